"""PutDatabaseRecord, UpdateDatabaseTable and DatabaseRecordSink."""

import datetime
import json
from decimal import Decimal

import pytest

import headrace as hr
from headrace.testing import Runner

JSON = hr.Service("JsonTreeReader")
AWKWARD = [
    "tab\there",
    "line\nbreak\r",
    "back\\slash",
    "\\N",
    "\\.",
    "'); DROP TABLE x; --",
    "100% ? naïve 🐟",
    "",
    None,
]


def put(database, table, *batches, statement="INSERT", **more):
    properties = {"Record Reader": JSON, "Table Name": table, "Statement Type": statement}
    properties |= {"Database Type": database.dialect} | {key.replace("_", " "): value for key, value in more.items()}
    inputs = [(json.dumps(it[0]), it[1]) if isinstance(it, tuple) else json.dumps(it) for it in batches]
    return database.trigger("PutDatabaseRecord", properties, *inputs)


def create(database, table, *rows):
    database.sql(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, full_name VARCHAR(40))")
    for id, name in rows:
        database.sql(f"INSERT INTO {table} VALUES ({id}, {'NULL' if name is None else repr(name)})")


def rows(database, table):
    return database.sql(f"SELECT * FROM {table} ORDER BY 1")


@pytest.mark.parametrize("statement", ["INSERT", "UPSERT"])
def test_text_stays_data(database, table, statement):
    create(database, table)
    records = [{"ID": id, "fullName": text, "unknown": 1} for id, text in enumerate(AWKWARD)]
    runner = put(database, table, records, statement=statement, Maximum_Batch_Size=4)
    assert rows(database, table) == list(enumerate(AWKWARD))
    assert runner.counters == {f"{statement} updates performed": 9, "Batches Executed": 3}


def test_each_type_of_statement(database, table):
    create(database, table, (1, "ada"), (2, "bob"), (3, None), (4, "dan"))
    changes = [
        ("UPDATE", [{"id": 1, "full_name": "Ada"}]),
        ("UPSERT", [{"id": 2, "full_name": "b"}, {"id": 2, "full_name": "Bob"}, {"id": 5, "full_name": "Eve"}]),
        ("INSERT_IGNORE", [{"id": 1, "full_name": "no"}, {"id": 6, "full_name": "Fay"}]),
        ("DELETE", [{"id": 3, "full_name": None}, {"id": 4, "full_name": "other"}]),
        ("SQL", [{"sql": f"DELETE FROM {table} WHERE id = 5"}]),
    ]
    batches = [(records, {"statement.type": type}) for type, records in changes]
    runner = put(database, table, *batches, statement="Use statement.type Attribute", Field_Containing_SQL="sql")
    assert len(runner["success"]) == 5
    assert rows(database, table) == [(1, "Ada"), (2, "Bob"), (4, "dan"), (6, "Fay")]


def test_a_change_stream_is_applied_in_order(database, table):
    create(database, table)
    events = [("c", 1, "a"), ("c", 2, "b"), ("u", 1, "A"), ("d", 2, "b"), ("r", 2, "B")]
    records = [{"op": op, "after": {"id": id, "full_name": name}} for op, id, name in events]
    paths = {"Statement_Type_Record_Path": "/op", "Data_Record_Path": "/after"}
    put(database, table, records, statement="Use Record Path", **paths)
    assert rows(database, table) == [(1, "A"), (2, "B")]


def test_a_flowfile_commits_whole_or_not_at_all(database, table):
    create(database, table)
    bad = [{"id": id} for id in [*range(3000), 7]]
    runner = put(database, table, bad, [{"id": 9}])
    [failed] = runner["failure"]
    assert any(word in failed.attributes["putdatabaserecord.error"].lower() for word in ("duplicate", "unique"))
    assert rows(database, table) == [(9, None)]


def test_rollback_on_failure_keeps_the_flowfile(sqlite, table):
    create(sqlite, table, (1, "a"))
    properties = {"Record Reader": JSON, "Table Name": table, "Statement Type": "INSERT", "Rollback On Failure": True}
    with sqlite.runner("PutDatabaseRecord", properties) as runner:
        runner.enqueue('{"id": 1}')
        with pytest.raises(hr.HeadraceError, match="UNIQUE"):
            runner.run()
        assert len(runner.queued) == 1


@pytest.mark.parametrize(
    ("record", "more", "cause"),
    [
        (
            {"id": 1, "x": 1},
            {"Unmatched_Field_Behavior": "Fail on Unmatched Fields"},
            'the field "x" matches no column',
        ),
        ({"full_name": "a"}, {}, 'no field for the required column "id"'),
        ({"ID": 1}, {"Translate_Field_Names": False}, "no field matches a column"),
        ({"id": 1}, {"Schema_Name": "elsewhere"}, "there is no table elsewhere."),
        ({"id": 1}, {"statement": "DELETE", "Delete_Keys": "id, absent"}, 'the delete key "absent"'),
        (
            {"full_name": "a"},
            {"statement": "UPDATE", "Unmatched_Column_Behavior": "Ignore Unmatched Columns"},
            "needs a field for a key",
        ),
    ],
)
def test_records_that_do_not_fit_fail(postgres, table, record, more, cause):
    create(postgres, table, (1, "kept"))
    [failed] = put(postgres, table, [record], **more)["failure"]
    assert cause in failed.attributes["putdatabaserecord.error"]
    assert rows(postgres, table) == [(1, "kept")]


@pytest.mark.parametrize("statement", ["INSERT", "UPSERT"])
def test_values_are_converted_to_postgresqls_types(postgres, table, statement):
    columns = (
        "id int PRIMARY KEY, n numeric, ok boolean, d date, ts timestamptz, t time, b bytea, j jsonb, a text[], s text"
    )
    postgres.sql(f'CREATE TABLE {table} ({columns}, "Order" bigint)')
    record = {
        "id": 1.9,
        "n": "12.50",
        "ok": "TRUE",
        "d": "2020-02-29",
        "ts": 1582934400123,
        "t": "10:20:30",
        "b": "AAE=",
    }
    record |= {"j": {"k": [1]}, "a": ['x"y', None, "a b"], "s": 5, "order": ""}
    put(postgres, table, [record], statement=statement, Binary_String_Format="Base64")
    moment = datetime.datetime(2020, 2, 29, 0, 0, 0, 123000, datetime.timezone.utc)
    expected = (1, Decimal("12.50"), True, moment.date(), moment, datetime.time(10, 20, 30), b"\0\1", {"k": [1]})
    assert rows(postgres, table) == [(*expected, ['x"y', None, "a b"], "5", None)]


def test_values_are_converted_to_mysqls_types(mariadb, table):
    mariadb.sql(f"CREATE TABLE {table} (n DECIMAL(6, 2), ok BOOLEAN, d DATE, ts DATETIME(3), b BLOB, id SERIAL)")
    put(mariadb, table, [{"n": 12.5, "ok": True, "d": 1582934400000, "ts": 1582934400123, "b": "é"}])
    moment = datetime.datetime(2020, 2, 29, 0, 0, 0, 123000)
    assert rows(mariadb, table) == [(Decimal("12.50"), 1, moment.date(), moment, "é".encode(), 1)]


def test_a_date_whose_day_and_month_may_be_either_way_round_fails(postgres, table):
    postgres.sql(f"CREATE TABLE {table} (d date)")
    [failed] = put(postgres, table, [{"d": "01/02/2020"}])["failure"]
    assert "give the reader the format" in failed.attributes["putdatabaserecord.error"]


def test_a_rule_is_obeyed_although_copy_would_pass_it_by(postgres, table):
    create(postgres, table)
    create(postgres, f"{table}_real")
    postgres.sql(f"CREATE RULE r AS ON INSERT TO {table} DO INSTEAD INSERT INTO {table}_real VALUES (NEW.*)")
    put(postgres, table, [{"id": 1}])
    assert (rows(postgres, table), rows(postgres, f"{table}_real")) == ([], [(1, None)])


def test_statements_before_and_after_share_the_transaction(postgres, table):
    create(postgres, table, (1, "old"))
    around = {"Pre-Processing SQL": f"DELETE FROM {table}", "Post-Processing SQL": "SELECT 1 / ${divisor}"}
    put(postgres, table, ([{"id": 2}], {"divisor": "0"}), **around)
    assert rows(postgres, table) == [(1, "old")]
    put(postgres, table, ([{"id": 2}], {"divisor": "1"}), **around)
    assert rows(postgres, table) == [(2, None)]


def test_a_table_is_created_and_then_widened(database, table):
    properties = {"Record Reader": JSON, "Table Name": table, "Database Type": database.dialect}
    properties |= {"Create Table Strategy": "Create If Not Exists", "Primary Key Fields": "id, line"}
    hostile = "x int); drop table y; --"
    first, second = {"id": 1, "line": 2, "unit_price": 1.5}, {"id": 1, "line": 3, hostile: "yes"}
    runner = database.trigger("UpdateDatabaseTable", properties, json.dumps(first), json.dumps(second))
    assert [file.attributes["output.table"] for file in runner["success"]] == [table, table]
    put(database, table, [first], [second], [second], statement="UPSERT")
    assert database.sql(f"SELECT * FROM {table} ORDER BY line") == [(1, 2, 1.5, None), (1, 3, None, "yes")]


def test_fields_are_renamed_to_their_columns_and_a_missing_table_fails(postgres, table):
    create(postgres, table)
    properties = {"Record Reader": JSON, "Table Name": "${table}", "Update Field Names": True}
    properties["Record Writer"] = hr.Service("JsonRecordSetWriter")
    inputs = [('{"ID": 1, "Full_Name": "a"}', {"table": name}) for name in (table, "absent")]
    runner = postgres.trigger("UpdateDatabaseTable", properties, *inputs)
    assert [file.json() for file in runner["success"]] == [[{"id": 1, "full_name": "a"}]]
    assert len(runner["failure"]) == 1


def test_the_sink_inserts(database, table):
    create(database, table)
    sink = hr.Service(
        "DatabaseRecordSink", {"Database Connection Pooling Service": database.service(), "Table Name": table}
    )
    with Runner("PutRecord", {"Record Reader": JSON, "Record Destination Service": sink}) as runner:
        runner.enqueue('[{"id": 1, "fullname": "a"}, {"id": 2}]')
        runner.run()
    assert rows(database, table) == [(1, "a"), (2, None)]


def test_an_update_needs_the_whole_key(sqlite, table):
    sqlite.sql(f"CREATE TABLE {table} (a INTEGER, b INTEGER, name TEXT, PRIMARY KEY (a, b))")
    sqlite.sql(f"INSERT INTO {table} VALUES (1, 1, 'kept'), (1, 2, 'kept')")
    lenient = {"statement": "UPDATE", "Unmatched_Column_Behavior": "Ignore Unmatched Columns"}
    [failed] = put(sqlite, table, [{"a": 1, "name": "lost"}], **lenient)["failure"]
    assert 'the key column "b"' in failed.attributes["putdatabaserecord.error"]
    assert sqlite.sql(f"SELECT name FROM {table}") == [("kept",), ("kept",)]


def test_each_flowfile_finds_the_table_on_its_own_search_path(postgres, table):
    schemas = [f"{table}_north", f"{table}_south"]
    for schema in schemas:
        postgres.sql(f"CREATE SCHEMA {schema}")
        create(postgres, f"{schema}.{table}")
    batches = [([{"id": id}], {"schema": schema}) for id, schema in enumerate(schemas)]
    put(postgres, table, *batches, **{"Pre-Processing SQL": "SET LOCAL search_path TO ${schema}"})
    assert [rows(postgres, f"{schema}.{table}") for schema in schemas] == [[(0, None)], [(1, None)]]
