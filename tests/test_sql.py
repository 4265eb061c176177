"""QueryRecord's SQL: NiFi's recorded answers, the right ones where NiFi's are faults, and queries of any shape."""

import collections
import json
import random
import re
from pathlib import Path

import pytest

import headrace as hr
from headrace.testing import Runner

FOLDER = Path(__file__).with_name("cases") / "sql"
TABLES = json.loads((FOLDER / "tables.json").read_bytes())
CASES = [json.loads(line) for line in (FOLDER / "queries.jsonl").read_bytes().splitlines()]


def cases_where(chosen):
    return pytest.mark.parametrize("case", [pytest.param(case, id=case["id"]) for case in CASES if chosen(case)])


def runner_for(query, table="people"):
    services = [
        hr.Service(TABLES[table]["reader"], TABLES[table]["properties"], id="r"),
        hr.Service("JsonRecordSetWriter", {"Schema Write Strategy": "full-schema-attribute"}, id="w"),
    ]
    return Runner("QueryRecord", {"Record Reader": "r", "Record Writer": "w", "out": query}, services=services)


def ask(query, table="people", content=None):
    """The result, or None if the FlowFile fails, which must leave it whole."""
    content = content or TABLES[table]["content"]
    with runner_for(query, table) as runner:
        runner.enqueue(content)
        runner.run()
    assert [file.text for file in runner["original"] + runner["failure"]] == [content]
    return runner["out"][0] if runner["original"] else None


def problems(query):
    with runner_for(query) as runner:
        return runner.validate()


def values(query, **source):
    return [value for row in ask(query, **source).json() for value in row.values()]


@cases_where(lambda case: "result" in case and not {"differs", "unsupported"} & set(case))
def test_the_result_is_nifis(case):
    result = ask(case["query"], case["table"])
    if case.get("order") == "any":
        assert sorted(result.json(), key=repr) == sorted(json.loads(case["result"]), key=repr)
    else:
        assert result.text == case["result"]
    if "schema" in case:
        assert result.attributes["avro.schema"] == case["schema"]


@cases_where(lambda case: "result" not in case and not {"differs", "unsupported"} & set(case))
def test_what_nifi_refuses_is_refused(case):
    kinds = [problem.kind for problem in problems(case["query"])]
    if case["outcome"] == "invalid" or case.get("refused") == "sooner":
        assert kinds == ["invalid"]
    else:
        assert ask(case["query"], case["table"]) is None


@cases_where(lambda case: "unsupported" in case)
def test_what_is_not_implemented_is_refused_by_name(case):
    (problem,) = problems(case["query"])
    assert problem.kind == "unsupported"
    assert case["unsupported"] in problem.message


@pytest.mark.parametrize(
    ("condition", "ids"),
    [
        ("id = '2'", [2]),
        ("zip IN (8000, 1100)", [1, 4]),
        ("cost = 2.5", [1]),
        ("active = 'true'", [1, 3]),
        ("name <> '李'", [1, 2, 3, 4, 5]),
        ("YEAR(born) < 1990", [2, 5]),
        ("(id, name) <> (1, 'Ana')", [2, 3, 4, 5]),
        ("id = ANY (SELECT qty FROM FLOWFILE)", [3]),
        ("id IN (SELECT id FROM FLOWFILE EXCEPT SELECT qty FROM FLOWFILE)", [1, 2, 4, 5]),
        ("qty * big = 15000000000", [1]),
        ("CAST(seen AS TIMESTAMP) = CAST('2024-03-10T10:05:00+02:00' AS TIMESTAMP)", [2]),
    ],
)
def test_a_condition_that_nifi_fails_on_or_gets_wrong_has_its_standard_meaning(condition, ids):
    assert values(f"SELECT id FROM FLOWFILE WHERE {condition}") == ids


def test_each_side_of_a_union_has_its_own_columns():
    query = "SELECT name FROM FLOWFILE WHERE id = 1 UNION ALL SELECT city FROM FLOWFILE WHERE id = 2"
    assert values(query) == ["Ana", "Beja"]


def test_a_float_equals_the_digits_that_it_was_read_from():
    assert values('SELECT id FROM FLOWFILE WHERE "Unit-Price" = 19.99', table="csv") == [2]


def test_rpath_gives_any_value_as_a_column():
    query = "SELECT RPATH(who, '/age') AS a, RPATH(who, '/home') AS b FROM FLOWFILE"
    assert values(query, table="nested") == [41, {"city": "Faro"}, 25, None]


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("SELECT 2147483647 + id FROM FLOWFILE", "CAST an operand"),
        ("SELECT SUM(id * 400000000) FROM FLOWFILE", "CAST an operand"),
        ("SELECT nmae FROM FLOWFILE", "no column nmae among [id, name,"),
        ("SELECT CONCAT(name, city) FROM FLOWFILE", "write a || b"),
        ("SELECT CAST(name AS INTEGER) FROM FLOWFILE", 'cannot cast "Ana"'),
    ],
)
def test_a_failure_says_why(query, advice, caplog):
    assert ask(query) is None
    assert advice in caplog.text


def test_names_and_literals_stay_text():
    odd = "c0\"; DROP TABLE t0; --'"
    name, literal = odd.replace('"', '""'), odd.replace("'", "''")
    query = f'SELECT "{name}" FROM FLOWFILE WHERE "{name}" = \'{literal}\''
    assert ask(query, content=json.dumps([{odd: odd}, {odd: "other"}])).json() == [{odd: odd}]


@pytest.mark.parametrize("function", ["sqlite_version()", "load_extension('x')", "f0(1)"])
def test_no_function_of_the_engine_can_be_called(function):
    assert ask(f"SELECT {function} FROM FLOWFILE") is None


@pytest.mark.parametrize("nested", ["(" * 10_000, "NOT " * 10_000, "1 + " * 10_000, "(SELECT " * 10_000], ids=len)
def test_deep_nesting_is_refused(nested):
    assert "nests more than" in problems(f"SELECT {nested}1")[0].message


def test_pivot_is_not_taken_for_an_alias():
    (problem,) = problems("SELECT * FROM FLOWFILE PIVOT (SUM(qty) FOR city IN ('Faro'))")
    assert (problem.kind, "PIVOT is not supported" in problem.message) == ("unsupported", True)


def test_a_table_may_be_as_wide_as_the_limit(caplog):
    widest = {f"c{number}": number for number in range(1999)}
    assert ask("SELECT * FROM FLOWFILE", content=json.dumps(widest)).json() == [widest]
    assert ask("SELECT * FROM FLOWFILE", content=json.dumps({**widest, "more": 0})) is None
    assert "more than 1999 columns" in caplog.text


def test_one_query_serves_flowfiles_of_different_schemas():
    tables = [[{"a": 1}], [{"b": "x", "a": 2.5}], [{"a": 3}], [{"b": "y"}], [{"a": 4}]]
    with runner_for("SELECT a FROM FLOWFILE") as runner:
        for table in tables:
            runner.enqueue(json.dumps(table))
        runner.run()
    assert [file.json() for file in runner["out"]] == [[{"a": 1}], [{"a": 2.5}], [{"a": 3}], [{"a": 4}]]
    assert [file.json() for file in runner["failure"]] == [[{"b": "y"}]]


@pytest.mark.parametrize("seed", range(5))
def test_groups_and_joins_agree_with_python(seed):
    chance = random.Random(seed)
    rows = [{"k": chance.randrange(300), "n": chance.randrange(-99, 99)} for _ in range(2000)]
    totals = collections.Counter()
    for row in rows:
        totals[row["k"]] += row["n"]
    query = """SELECT f.k, f.n, total FROM FLOWFILE f
        JOIN (SELECT k, SUM(n) AS total FROM FLOWFILE GROUP BY k) g ON f.k = g.k ORDER BY f.k, f.n"""
    expected = [{**row, "total": totals[row["k"]]} for row in sorted(rows, key=lambda row: (row["k"], row["n"]))]
    assert ask(query, content=json.dumps(rows)).json() == expected


@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL"])
@pytest.mark.parametrize("key", ["b.own", "b.text", "CAST(b.text AS DECIMAL(9, 1))", "RPATH_INT(b.nested, '/own')"])
def test_every_kind_of_join_agrees_with_python(kind, key):
    chance = random.Random(kind + key)
    keys = [[chance.choice([None, *range(40)]) for _ in range(2)] for _ in range(60)]
    rows = [
        {"id": id, "other": other, "own": own, "text": None if own is None else str(own), "nested": {"own": own}}
        for id, (other, own) in enumerate(keys)
    ]
    ids = range(len(keys))
    pairs = [(a, b) for a in ids for b in ids if keys[a][0] is not None and keys[a][0] == keys[b][1] and a != b]
    lone_left = [(a, None) for a in ids if kind in ("LEFT", "FULL") and all(a != pair[0] for pair in pairs)]
    lone_right = [(None, b) for b in ids if kind in ("RIGHT", "FULL") and all(b != pair[1] for pair in pairs)]
    query = f"SELECT a.id AS x, b.id AS y FROM FLOWFILE a {kind} JOIN FLOWFILE b ON a.other = {key} AND a.id <> b.id"
    found = [(row["x"], row["y"]) for row in ask(query, content=json.dumps(rows)).json()]
    assert collections.Counter(found) == collections.Counter(pairs + lone_left + lone_right)


@pytest.mark.parametrize("seed", range(4))
def test_no_query_panics(seed):
    """A panic would raise. The queries are recorded ones, with some words taken from others."""
    chance = random.Random(seed)
    queries = [re.findall(r"'[^']*'|[\w.]+|\S+?", case["query"]) for case in CASES if case["table"] == "people"]
    with runner_for("${query}") as runner:
        for _ in range(1000):
            words = list(chance.choice(queries))
            at, count = chance.randrange(len(words)), chance.choice([0, 1, 1, 1, 2])
            words[at : at + count] = chance.choices(chance.choice(queries), k=chance.choice([0, 1, 1, 1]))
            runner.enqueue(TABLES["people"]["content"], {"query": " ".join(words)})
        runner.run()
    assert len(runner["out"]) + len(runner["failure"]) == 1000
    assert len(runner["out"]) > 50
