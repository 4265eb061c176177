"""PutSQL and ConvertJSONToSQL."""

import datetime
import json
from decimal import Decimal

import pytest

import headrace as hr
from headrace.testing import Clock, Runner


def arguments(*given):
    parts = ("type", "value", "format")
    numbered = ((n, dict(zip(parts, each, strict=False))) for n, each in enumerate(given, 1))
    return {f"sql.args.{n}.{part}": str(text) for n, each in numbered for part, text in each.items()}


def insert(table, id, **attributes):
    return f"INSERT INTO {table} VALUES (?)", arguments((4, id)) | {
        k.replace("_", "."): str(v) for k, v in attributes.items()
    }


def ids(database, table):
    return [id for (id,) in database.sql(f"SELECT id FROM {table} ORDER BY 1")]


def test_parameters_have_jdbcs_types(postgres, table):
    postgres.sql(
        f"CREATE TABLE {table} (a bigint, b numeric, c bool, d date, e timestamp, f time, g bytea, h text, i int)"
    )
    given = [(-5, 2**40), (3, "1.50"), (-7, "t"), (91, "29.02.2020", "dd.MM.yyyy"), (93, "2020-02-29 01:02:03.004")]
    given += [(92, "10:20:30", "ISO_LOCAL_TIME"), (-2, "00ff", "hex"), (12, "'; --"), (4,)]
    sql = f"INSERT INTO {table} /* ? */ VALUES (?, ?, ?, ?, ?, ?, ?, ? || '?' || $x$?$x$, ?); -- ?"
    postgres.trigger("PutSQL", {}, (sql, arguments(*given)))
    moment = datetime.datetime(2020, 2, 29, 1, 2, 3, 4000)
    expected = (
        2**40,
        Decimal("1.50"),
        True,
        moment.date(),
        moment,
        datetime.time(10, 20, 30),
        b"\0\xff",
        "'; --??",
        None,
    )
    assert postgres.sql(f"SELECT * FROM {table}") == [expected]


@pytest.mark.parametrize(("atomic", "kept"), [(True, []), (False, [1, 2])])
def test_a_bad_statement_fails_its_batch_or_itself_alone(database, table, atomic, kept):
    database.sql(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY)")
    inputs = [insert(table, id) for id in (1, 1, 2)]
    runner = database.trigger("PutSQL", {"Support Fragmented Transactions": atomic}, *inputs)
    assert (ids(database, table), len(runner["success"]), len(runner["failure"])) == (kept, len(kept), 3 - len(kept))
    facts = runner["failure"][0].attributes
    expected = {"PostgreSQL": ("23505", None), "MariaDB": ("23000", "1062"), "SQLite": (None, "19")}
    assert (facts.get("error.sql.state"), facts.get("error.code")) == expected[type(database).__name__]


def test_a_value_that_is_not_of_its_type_fails(sqlite):
    [failed] = sqlite.trigger("PutSQL", {}, insert("t", "one"))["failure"]
    assert failed.attributes["error.message"] == 'sql.args.1.value is "one", which is no Integer'


def test_generated_keys(database, table):
    key = {"PostgreSQL": "serial", "MariaDB": "SERIAL", "SQLite": "INTEGER PRIMARY KEY"}[type(database).__name__]
    database.sql(f"CREATE TABLE {table} (id {key}, n INTEGER)")
    properties = {"SQL Statement": f"INSERT INTO {table} (n) VALUES (7);", "Obtain Generated Keys": True}
    runner = database.trigger("PutSQL", properties, "", "")
    assert [file.attributes["sql.generated.key"] for file in runner["success"]] == ["1", "2"]


def test_fragments_wait_for_each_other_and_run_in_order(sqlite, table):
    sqlite.sql(f"CREATE TABLE {table} (id INTEGER)")
    clock, pool = Clock(), sqlite.service()

    def fragment(name, index):
        return insert(table, index, fragment_identifier=name, fragment_index=index, fragment_count=3)

    with Runner("PutSQL", {"JDBC Connection Pool": pool, "Transaction Timeout": "1 min"}, clock=clock) as runner:
        for each in [fragment("a", 2), fragment("b", 1), fragment("a", 0)]:
            runner.enqueue(*each)
        runner.run()
        assert ids(sqlite, table) == []
        runner.enqueue(*fragment("a", 1))
        runner.run()
        assert sqlite.sql(f"SELECT id FROM {table} ORDER BY rowid") == [(0,), (1,), (2,)]
        clock.advance(datetime.timedelta(seconds=61))
        runner.run()
        assert [file.attributes["fragment.identifier"] for file in runner["failure"]] == ["b"]


@pytest.mark.parametrize(
    ("statement", "sql", "given"),
    [
        ("INSERT", "INSERT INTO {} (id, full_name, ok) VALUES (?, ?, ?)", [(4, 1), (12, "Ada"), (-7, 1)]),
        ("UPDATE", "UPDATE {} SET full_name = ?, ok = ? WHERE id = ?", [(12, "Ada"), (-7, 1), (4, 1)]),
        ("DELETE", "DELETE FROM {} WHERE id = ? AND full_name = ? AND ok = ?", [(4, 1), (12, "Ada L"), (-7, 1)]),
    ],
)
def test_json_becomes_a_statement(postgres, table, statement, sql, given):
    postgres.sql(f"CREATE TABLE {table} (id int PRIMARY KEY, full_name varchar(3), ok boolean)")
    properties = {"Statement Type": statement, "Table Name": table}
    runner = postgres.trigger("ConvertJSONToSQL", properties, '{"id": 1, "fullName": "Ada L", "ok": true}', "[1]", "{")
    [made] = runner["sql"]
    assert made.text == sql.format(table)
    assert {key: text for key, text in made.attributes.items() if key.startswith("sql.args")} == arguments(*given)
    assert (len(runner["original"]), len(runner["failure"])) == (1, 2)


def test_json_goes_into_a_table_as_one_transaction(database, table):
    database.sql(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY)")
    flow, pool = hr.Flow("load"), {"JDBC Connection Pool": database.service()}
    convert = flow.add(
        "ConvertJSONToSQL", pool | {"Statement Type": "INSERT", "Table Name": table}, terminate=["original"]
    )
    put = flow.add("PutSQL", pool, terminate=["success"])
    flow.input("in") >> convert
    convert["sql"] >> put
    convert["failure"] >> flow.output("failed")
    put["failure", "retry"] >> flow.output("failed")
    result = flow.run([json.dumps([{"id": id} for id in each]) for each in (range(300), [500, 500])])
    assert (ids(database, table), len(result["failed"])) == (list(range(300)), 2)


def test_what_follows_mysqls_values_may_have_parameters(mariadb, table):
    mariadb.sql(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, name TEXT)")
    sql = f"INSERT INTO {table} VALUES (?, ?) ON DUPLICATE KEY UPDATE name = ?"
    runner = mariadb.trigger("PutSQL", {}, *[(sql, arguments((4, 1), (12, "old"), (12, "new")))] * 2)
    assert len(runner["success"]) == 2
    assert mariadb.sql(f"SELECT * FROM {table}") == [(1, "new")]
