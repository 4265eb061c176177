"""ExecuteSQL, the processors that poll a table, and the lookups."""

import datetime
import io
from decimal import Decimal

import fastavro
import pytest

import headrace as hr
from headrace.testing import Runner

JSON = {"Record Writer": hr.Service("JsonRecordSetWriter")}
POOL = "Database Connection Pooling Service"


def avro(file):
    return list(fastavro.reader(io.BytesIO(file.content)))


def fill(database, table, numbers):
    database.sql(f"CREATE TABLE IF NOT EXISTS {table} (id INTEGER, name VARCHAR(20))")
    database.sql(f"INSERT INTO {table} VALUES " + ", ".join(f"({n}, 'n''{n}')" for n in numbers))


def facts(files, *names):
    return [tuple(file.attributes.get(name) for name in names) for file in files]


@pytest.fixture(params=["postgres", "mariadb"])
def typed(request, table):
    database = request.getfixturevalue(request.param)
    stamp, binary = ("timestamp", "bytea") if request.param == "postgres" else ("DATETIME(3)", "BLOB")
    columns = f"a smallint, b bigint, c decimal(6, 2), d date, e time, f {stamp}, g boolean, h {binary}, i text"
    database.sql(f"CREATE TABLE {table} ({columns}, j double precision)")
    row = "1, 2, 3.50, '2020-02-29', '10:20:30', '2020-02-29 01:02:03.5', true, 'ab', 'é', 0.25"
    database.sql(f"INSERT INTO {table} VALUES ({row}), ({', '.join(['NULL'] * 10)})")
    return database


def test_avro_has_strings_for_decimals_and_dates(typed, table):
    [result] = typed.trigger("ExecuteSQL", {"SQL Query": f"SELECT * FROM {table}"})["success"]
    values = [1, 2, "3.50", "2020-02-29", "10:20:30", "2020-02-29 01:02:03.5", True, b"ab", "é", 0.25]
    assert [list(row.values()) for row in avro(result)] == [values, [None] * 10]
    schema = fastavro.reader(io.BytesIO(result.content)).writer_schema
    assert (schema["name"], schema["fields"][0]["type"]) == (f"any.data.{table}", ["null", "int"])
    assert facts([result], "executesql.row.count", "mime.type", "record.count") == [
        ("2", "application/avro-binary", None)
    ]


def test_avro_has_logical_types_if_asked(typed, table):
    properties = {"SQL Query": f"SELECT c, d, e, f FROM {table}", "Use Avro Logical Types": True}
    [result] = typed.trigger("ExecuteSQL", properties | {"Compression Format": "DEFLATE"})["success"]
    moment = datetime.datetime(2020, 2, 29, 1, 2, 3, 500000, datetime.timezone.utc)
    assert list(avro(result)[0].values()) == [Decimal("3.50"), moment.date(), datetime.time(10, 20, 30), moment]


def test_postgresqls_own_types(postgres):
    query = """SELECT ARRAY['a "b"', NULL, 'NULL'] a, ARRAY[1, 2] b, '{"k": 1}'::jsonb c,
        '2020-01-01 00:00+02'::timestamptz d, '{"k": 1}'::jsonb ?? 'k' e, repeat('x', 200000) f"""
    [result] = postgres.trigger("ExecuteSQLRecord", JSON | {"Use Avro Logical Types": True}, query)["success"]
    expected = {"a": ['a "b"', None, "NULL"], "b": [1, 2], "c": '{"k": 1}', "d": 1577829600000, "e": True}
    assert result.json() == [expected | {"f": "x" * 200000}]
    [result] = postgres.trigger("ExecuteSQL", {}, "SELECT ARRAY[1, 2] a")["success"]
    assert avro(result) == [{"a": b"{1,2}"}]


def test_statements_see_the_size_of_their_flowfile(sqlite):
    properties = {"SQL Pre-Query": "CREATE TABLE t${fileSize} (id INTEGER)", "SQL Query": "SELECT ${fileSize} AS size"}
    [result] = sqlite.trigger("ExecuteSQLRecord", JSON | properties, "123456789")["success"]
    assert result.json() == [{"size": 9}]
    putting = {"Record Reader": hr.Service("JsonTreeReader"), "Statement Type": "INSERT", "Table Name": "t${fileSize}"}
    assert len(sqlite.trigger("PutDatabaseRecord", putting, '{"id": 1}')["success"]) == 1
    fetching = {"Table Name": "t${fileSize}", "Additional WHERE Clause": "id < ${fileSize}", "Partition Size": 0}
    [page] = sqlite.trigger("GenerateTableFetch", fetching, "123456789")["success"]
    assert page.text == "SELECT * FROM t9 WHERE (id < 9)"


def test_keys_see_the_size_of_their_flowfile(sqlite):
    row, key = '{"k17": 1,"v": 2}', "k${fileSize}"
    reading = {"Record Reader": hr.Service("JsonTreeReader"), "Table Name": "t"}
    creating = {"Create Table Strategy": "Create If Not Exists", "Primary Key Fields": key}
    assert len(sqlite.trigger("UpdateDatabaseTable", reading | creating, row)["success"]) == 1
    [schema] = sqlite.trigger("ExecuteSQLRecord", JSON | {"SQL Query": "SELECT sql FROM sqlite_master"}, "")["success"]
    assert "PRIMARY KEY (k17)" in schema.text
    updating = {"Statement Type": "UPDATE", "Table Name": "t", "Update Keys": key}
    assert len(sqlite.trigger("PutDatabaseRecord", reading | updating, row)["success"]) == 1
    [statement] = sqlite.trigger("ConvertJSONToSQL", updating, row)["sql"]
    assert statement.text == "UPDATE t SET v = ? WHERE k17 = ?"


def test_a_result_is_cut_into_fragments(database, table):
    fill(database, table, range(5000))
    attributes = {"sql.args.1.type": "4", "sql.args.1.value": "1000", "kept": "yes"}
    query = f"SELECT * FROM {table} WHERE id >= ? AND name <> '?%' ORDER BY id"
    parts = database.trigger("ExecuteSQLRecord", JSON | {"Max Rows Per FlowFile": 2000}, (query, attributes))["success"]
    assert facts(parts, "fragment.index", "fragment.count", "record.count", "kept") == [
        ("0", "2", "2000", "yes"),
        ("1", "2", "2000", "yes"),
    ]
    assert [row for part in parts for row in part.json()] == [{"id": n, "name": f"n'{n}"} for n in range(1000, 5000)]


def test_no_rows_no_result_and_an_error(database, table):
    fill(database, table, [1])
    statements = [f"SELECT * FROM {table} WHERE id = 0", f"UPDATE {table} SET id = 2", "SELECT * FROM absent"]
    runner = database.trigger("ExecuteSQL", {}, *statements)
    assert [avro(file) for file in runner["success"]] == [[], []]
    assert facts(runner["success"], "executesql.row.count", "executesql.resultset.index") == [("0", "0"), ("0", None)]
    assert "absent" in runner["failure"][0].attributes["executesql.error.message"]
    assert runner.penalized == runner["failure"]
    assert database.sql(f"SELECT id FROM {table}") == [(2,)]


def test_each_result_is_a_flowfile(database):
    options = "?allowMultiQueries=true" if database.dialect == "MySQL" else ""
    results = database.trigger("ExecuteSQLRecord", JSON, "SELECT 1 AS a; SELECT 'x' AS b", options=options)["success"]
    assert [(it.attributes["executesql.resultset.index"], it.json()) for it in results] == [
        ("0", [{"a": 1}]),
        ("1", [{"b": "x"}]),
    ]


def test_a_name_that_avro_does_not_allow(sqlite):
    [failed] = sqlite.trigger("ExecuteSQL", {}, 'SELECT 1 AS "1 a"')["failure"]
    assert "Normalize Table and Column Names" in failed.attributes["executesql.error.message"]
    [result] = sqlite.trigger("ExecuteSQL", {"dbf-normalize": True}, 'SELECT 1 AS "1 a"')["success"]
    assert avro(result) == [{"_1_a": 1}]


def test_without_auto_commit_a_failure_undoes_the_statements_before(database, table):
    fill(database, table, [1])
    properties = {"SQL Pre-Query": f"DELETE FROM {table}; SELECT '\\;'", "Set Auto Commit": False}
    [failed] = database.trigger("ExecuteSQL", properties, "SELECT * FROM absent")["failure"]
    assert "absent" in failed.attributes["executesql.error.message"]
    assert database.sql(f"SELECT id FROM {table}") == [(1,)]


def test_only_new_rows_are_read_and_the_state_has_nifis_keys(database, table):
    fill(database, table, [2, 1])
    with database.runner("QueryDatabaseTable", {"Table Name": table, "Maximum-value Columns": "ID, name"}) as runner:
        runner.run(2)
        assert runner.state("cluster") == {f"{table}@!@id": "2", f"{table}@!@name": "n'2"}
        fill(database, table, [3])
        runner.run(2)
        assert [[row["id"] for row in avro(file)] for file in runner["success"]] == [[2, 1], [3]]
        assert facts(runner["success"], "tablename", "querydbtable.row.count", "maxvalue.id")[1] == (table, "1", "3")


@pytest.mark.parametrize(
    ("properties", "state", "expected"),
    [
        ({}, {"{}@!@id": "3"}, [4, 5]),
        ({}, {"id": "4"}, [5]),
        ({"initial.maxvalue.id": "2", "Additional WHERE Clause": "id <> 4 OR id = 1"}, {}, [3, 5]),
        ({"Initial Load Strategy": "Start at Current Maximum Values"}, {}, []),
        ({"Custom Query": "SELECT id * 10 AS id FROM {}"}, {"{}@!@id": "35"}, [40, 50]),
        ({"Max Rows Per FlowFile": "1", "Maximum Number of Fragments": "2"}, {}, [1, 2, 3, 4]),
    ],
)
def test_where_polling_starts(postgres, table, properties, state, expected):
    fill(postgres, table, [5, 4, 3, 2, 1])
    properties = {key: value.format(table) for key, value in properties.items()}
    properties |= JSON | {"Table Name": table, "Maximum-value Columns": "id", "Transaction Isolation Level": "8"}
    with postgres.runner("QueryDatabaseTableRecord", properties) as runner:
        runner.set_state({key.format(table): value for key, value in state.items()}, "cluster")
        runner.run(2)
        assert sorted(row["id"] for file in runner["success"] for row in file.json()) == expected


@pytest.mark.parametrize(
    ("column", "text"),
    [("c", "3.50"), ("d", "2020-02-29"), ("e", "10:20:30.000"), ("f", "2020-02-29 01:02:03.5"), ("j", "0.25")],
)
def test_a_maximum_is_kept_as_java_prints_it(typed, table, column, text):
    with typed.runner("QueryDatabaseTable", {"Table Name": table, "Maximum-value Columns": column}) as runner:
        runner.run(2)
        assert (runner.state("cluster"), len(runner["success"])) == ({f"{table}@!@{column}": text}, 1)


@pytest.mark.parametrize(
    ("properties", "queries"),
    [
        (
            {"Maximum-value Columns": "id"},
            ["* FROM t WHERE id <= 13 ORDER BY id LIMIT 2", "* FROM t WHERE id <= 13 ORDER BY id LIMIT 2 OFFSET 2"],
        ),
        (
            {"Column for Value Partitioning": "id", "Columns to Return": "name"},
            ["name FROM t WHERE 1=1 AND id >= 11 AND id < 13", "name FROM t WHERE id <= 13 AND id >= 13"],
        ),
        ({"Partition Size": 0, "Additional WHERE Clause": "id > 11"}, ["* FROM t WHERE (id > 11)"]),
        (
            {"Database Type": "MS SQL 2012+", "Custom ORDER BY Column": "name", "Partition Size": 5},
            ["* FROM t WHERE 1=1 ORDER BY name OFFSET 0 ROWS FETCH NEXT 5 ROWS ONLY"],
        ),
        (
            {"Database Type": "Oracle", "Partition Size": 5},
            ["* FROM (SELECT a.*, ROWNUM rnum FROM (SELECT * FROM t WHERE 1=1) a WHERE ROWNUM <= 5) WHERE rnum > 0"],
        ),
    ],
)
def test_the_queries_for_pages(sqlite, properties, queries):
    fill(sqlite, "t", [11, 12, 13])
    pages = sqlite.trigger("GenerateTableFetch", {"Table Name": "t", "Partition Size": 2} | properties)["success"]
    assert [page.text for page in pages] == [f"SELECT {query}" for query in queries]


def test_pages_go_on_from_the_state_and_an_attribute_is_only_a_name(database, table):
    fill(database, table, [1, 2])
    with database.runner("GenerateTableFetch", {"Table Name": "${table}", "Maximum-value Columns": "id"}) as runner:
        runner.set_state({f"{table}@!@id": "1"}, "cluster")
        for name in (table, table, f"{table}; DROP TABLE {table}"):
            runner.enqueue("", {"table": name})
        runner.run()
        assert facts(runner["success"], "generatetablefetch.whereClause") == [("id > 1 AND id <= 2",)]
        assert runner.state("cluster") == {f"{table}@!@id": "2"}
        assert "not the name of a table" in runner["failure"][0].attributes["generatetablefetch.sql.error"]


def test_tables_are_listed_once(database, table):
    fill(database, f"{table}_a", [1, 2])
    database.sql(f"CREATE VIEW {table}_v AS SELECT 1 AS a")
    with database.runner("ListDatabaseTables", {"Table Name Pattern": f"{table}\\_%", "Include Count": True}) as runner:
        runner.run(2)
        full = {"PostgreSQL": "public.", "MariaDB": "shop.", "SQLite": ""}[type(database).__name__] + f"{table}_a"
        assert facts(runner["success"], "db.table.fullname", "db.table.type", "db.table.count") == [
            (full, "TABLE", "2")
        ]
        assert list(runner.state("cluster")) == [full]
    views = JSON | {"Table Name Pattern": f"{table}\\_%", "Table Types": "VIEW"}
    [listing] = database.trigger("ListDatabaseTables", views)["success"]
    assert [row["tableName"] for row in listing.json()] == [f"{table}_v"]


def test_a_record_is_looked_up(database, table):
    fill(database, table, [1])
    found = {
        POOL: database.service(),
        "Table Name": table,
        "Lookup Key Column": "id",
        "Lookup Value Columns": "name, id",
    }
    properties = JSON | {"Record Reader": hr.Service("JsonTreeReader"), "key": "/k", "Result RecordPath": "/found"}
    with Runner(
        "LookupRecord", properties | {"Lookup Service": hr.Service("DatabaseRecordLookupService", found)}
    ) as runner:
        runner.enqueue('[{"k": 1}, {"k": 2}]')
        runner.run()
        assert [row.get("found") for row in runner["success"][0].json()] == [{"name": "n'1", "id": 1}, None]


def test_a_text_is_looked_up_and_remembered(postgres, table):
    fill(postgres, table, [1])
    found = {POOL: postgres.service(), "Table Name": table, "Lookup Key Column": "id", "Lookup Value Column": "name"}
    service = hr.Service("SimpleDatabaseLookupService", found | {"Cache Size": 5})
    with Runner("LookupAttribute", {"Lookup Service": service, "name": "${id}"}) as runner:
        for _ in range(2):
            runner.enqueue("", {"id": "1"})
            runner.run()
            postgres.sql(f"DELETE FROM {table}")
        assert facts(runner["matched"], "name") == [("n'1",), ("n'1",)]


def test_pools_with_one_address_do_not_share_what_was_looked_up(postgres, table):
    schemas = {f"{table}_north": "Ada", f"{table}_south": "Bob"}
    for schema, name in schemas.items():
        postgres.sql(f"CREATE SCHEMA {schema} CREATE VIEW {table} AS SELECT 1 AS id, '{name}' AS name")
    pools = hr.Service("DBCPConnectionPoolLookup", {it: postgres.service(f"?currentSchema={it}") for it in schemas})
    found = {POOL: pools, "Table Name": table, "Lookup Key Column": "id", "Lookup Value Column": "name"}
    service = hr.Service("SimpleDatabaseLookupService", found | {"Cache Size": 5})
    with Runner("LookupAttribute", {"Lookup Service": service, "name": "1"}) as runner:
        for schema in schemas:
            runner.enqueue("", {"database.name": schema})
        runner.run()
        assert facts(runner["matched"], "name") == [("Ada",), ("Bob",)]


def test_a_limit_on_fragments_loses_no_row_that_ties(database, table):
    fill(database, table, [3, 1, 1, 2, 1, 2])
    limits = {"Max Rows Per FlowFile": "2", "Maximum Number of Fragments": "1"}
    properties = JSON | limits | {"Table Name": table, "Maximum-value Columns": "id"}
    with database.runner("QueryDatabaseTableRecord", properties) as runner:
        runner.run()
        assert [[row["id"] for row in file.json()] for file in runner["success"]] == [[1, 1], [1]]
        runner.run(3)
        assert [row["id"] for file in runner["success"] for row in file.json()] == [1, 1, 1, 2, 2, 3]


def test_a_maximum_stays_data_where_backslashes_escape(postgres, table):
    postgres.sql(f"CREATE TABLE {table} (name TEXT)")
    postgres.sql(f"INSERT INTO {table} VALUES (%s)", "it\\'s")
    properties = {"Table Name": table, "Maximum-value Columns": "name"}
    with postgres.runner("QueryDatabaseTable", properties, "?options=-cstandard_conforming_strings=off") as runner:
        runner.run(2)
        assert len(runner["success"]) == 1
