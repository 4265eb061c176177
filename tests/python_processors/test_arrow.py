"""Functions that take records as Arrow batches."""

import datetime
import decimal
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import headrace as hr
from headrace.testing import Runner

IO = {"Record Reader": "r", "Record Writer": "w"}
SALES = "city,unit price,count\nOslo,19.99,2\nLima,5,1\nOslo,0.5,\n"


def services(reader="CSVReader", writer="JsonRecordSetWriter"):
    plain_lists = {"Avro Add List Element Records": "false"} if reader == "ParquetReader" else {}
    return [hr.Service(reader, plain_lists, id="r"), hr.Service(writer, {}, id="w")]


def run(function, content=SALES, batch=None, **formats):
    with Runner(hr.processor(arrow=True, batch=batch)(function), IO, services=services(**formats)) as runner:
        runner.enqueue(content)
        runner.run()
    return runner


def test_polars_with_a_property(both):
    both.module(
        "dear.py",
        """
        import polars as pl

        @hr.processor(arrow=True)
        def dear(records, *, least: float):
            return pl.from_arrow(records).filter(pl.col("unit price") >= least)
        """,
    )
    runner = both.open("dear", {**IO, "least": "${least}"}, services=services(), host_environment=True)
    runner.enqueue(SALES, {"least": "5"})
    runner.run()
    [file] = runner["success"]
    assert file.json() == [
        {"city": "Oslo", "unit price": 19.99, "count": 2},
        {"city": "Lima", "unit price": 5.0, "count": 1},
    ]
    assert (file.attributes["record.count"], runner["original"][0].text) == ("2", SALES)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (
            lambda frame: frame.groupby("city")[["count"]].count(),
            [{"city": "Lima", "count": 1}, {"city": "Oslo", "count": 1}],
        ),
        (lambda frame: frame.iloc[[2, 0, 1]][["city"]], [{"city": "Oslo"}, {"city": "Oslo"}, {"city": "Lima"}]),
    ],
    ids=["named", "unnamed"],
)
def test_a_pandas_index_is_a_column_only_if_it_has_a_name(change, expected):
    assert run(lambda records: change(records.to_pandas()))["success"][0].json() == expected


def test_batches_of_a_size_join_in_one_flowfile_for_each_partition():
    def sizes(records):
        yield {"rows": [records.num_rows]}
        yield hr.Output(records.select(["city"]), {"kind": "cities"})

    first, second = run(sizes, batch=2)["success"]
    assert first.json() == [{"rows": 2}, {"rows": 1}]
    assert (second.attributes["kind"], [row["city"] for row in second.json()]) == ("cities", ["Oslo", "Lima", "Oslo"])


def test_types_cross_both_ways_unchanged():
    table = pa.table(
        {
            "at": [datetime.datetime(2024, 2, 29, 1, 2, 3, 456789, datetime.timezone.utc), None],
            "day": [datetime.date(1969, 12, 31), None],
            "exact": [decimal.Decimal("12345678901234567890.123"), None],
            "raw": [b"\xff\x00", None],
            "flag": [True, None],
            "items": [[{"sku": "å", "sizes": [1, None]}], []],
        }
    )
    pq.write_table(table, sink := io.BytesIO())
    seen = []
    runner = run(
        lambda it: seen.extend(it.to_pylist()) or it,
        sink.getvalue(),
        reader="ParquetReader",
        writer="ParquetRecordSetWriter",
    )
    assert seen == table.to_pylist()
    assert pq.read_table(io.BytesIO(runner["success"][0].content)).to_pylist() == table.to_pylist()


def test_a_field_of_several_types_is_one_column():
    records = [{"code": 1, "list": [1], "box": {"a": 1}}, {"code": "x", "list": ["y"], "box": {"b": 2}}]
    assert run(lambda it: it, json.dumps(records), reader="JsonTreeReader")["success"][0].json() == [
        {"code": "1", "list": ["1"], "box": {"a": 1, "b": None}},
        {"code": "x", "list": ["y"], "box": {"a": None, "b": 2}},
    ]


@pytest.mark.parametrize("function", [lambda it: None, lambda it: it.slice(0, 0)])
def test_no_rows_give_only_the_original(function):
    assert [name for name, files in run(function).outputs.items() if files] == ["original"]


@pytest.mark.parametrize(("function", "cause"), [(lambda it: 1 / 0, "ZeroDivisionError"), (lambda it: "x", "not str")])
def test_a_fault_fails_the_flowfile(function, cause, caplog):
    assert {name: files[0].text for name, files in run(function).outputs.items() if files} == {"failure": SALES}
    assert cause in caplog.text


def test_a_worker_without_pyarrow_says_so(workers):
    workers.module("same.py", "@hr.processor(arrow=True)\ndef same(records): return records")
    flow = hr.Flow("arrow", extensions=[workers.path])
    flow.input("in") >> flow.add("same", terminate=["success", "failure"])
    assert [(each.kind, "pyarrow is missing" in each.cause) for each in flow.validate()] == [("environment", True)]
