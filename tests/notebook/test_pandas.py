"""DataFrames as inputs, and results as DataFrames."""

import datetime
import decimal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import headrace as hr
from headrace.testing import Runner

TABLE = pd.DataFrame({"id": [1, 2**53 + 1], "share": [0.1 + 0.2, 1.5], "name": ['Zoë, "Z"', "A\\da"]})


def passing_flow():
    flow = hr.Flow("pass")
    flow.input("in") >> flow.output("out")
    return flow


@pytest.mark.parametrize("writer", ["JsonRecordSetWriter", "CSVRecordSetWriter", "ParquetRecordSetWriter"])
def test_a_frame_comes_back_as_it_went_in(writer):
    flow = hr.Flow("convert")
    services = {"Record Reader": hr.Service("JsonTreeReader"), "Record Writer": hr.Service(writer)}
    flow.input("in") >> flow.add("ConvertRecord", services, terminate=["failure"]) >> flow.output("out")
    pd.testing.assert_frame_equal(flow.run(TABLE)["out"][0].to_pandas(), TABLE, check_exact=True)
    twice = flow.run({"in": [TABLE, TABLE]}).to_pandas(records=True)
    pd.testing.assert_frame_equal(twice, pd.concat([TABLE, TABLE], ignore_index=True), check_exact=True)


def test_missing_values_times_and_a_named_index_become_json():
    columns = {
        "count": pd.array([7, None], dtype="Int64"),
        "share": [np.nan, 0.5],
        "at": pd.to_datetime(["2026-03-01T10:00:00Z", None]),
        "day": [datetime.date(2026, 3, 1), None],
        "price": [decimal.Decimal("1.10"), None],
        3: [np.array([1, 2]), None],
    }
    file = hr.FlowFile(pd.DataFrame(columns, index=pd.Index(["a", "b"], name="key")), {"filename": "rows.json"})
    assert file.json() == [
        {
            "key": "a",
            "count": 7,
            "share": None,
            "at": "2026-03-01T10:00:00+00:00",
            "day": "2026-03-01",
            "price": "1.10",
            "3": [1, 2],
        },
        {"key": "b", "count": None, "share": 0.5, "at": None, "day": None, "price": None, "3": None},
    ]
    assert file.attributes == {"mime.type": "application/json", "record.count": "2", "filename": "rows.json"}


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "several columns named 'a'"),
        (pd.DataFrame({"a": [np.inf]}), "cannot be written as JSON"),
        (pd.DataFrame({"a": [b"x"]}), "holds a bytes"),
    ],
)
def test_a_frame_that_json_cannot_hold_is_refused(frame, message):
    with pytest.raises(hr.HeadraceError, match=message):
        passing_flow().run(frame)


def test_a_runner_takes_a_frame():
    with Runner("SplitJson", {"JsonPath Expression": "$"}) as runner:
        runner.enqueue(TABLE)
        runner.run()
    assert [file.json()["name"] for file in runner["split"]] == list(TABLE["name"])


def test_a_result_has_a_row_for_each_flowfile():
    frame = passing_flow().run([hr.FlowFile("é", {"port": "8080"}), hr.FlowFile(b"\xff", {"port": "443"})]).to_pandas()
    rows = frame[["port", "content", "size", "attributes.port"]].to_numpy().tolist()
    assert rows == [["out", "é", 2, "8080"], ["out", b"\xff", 1, "443"]]


def test_nothing_gives_an_empty_frame():
    result = passing_flow().run()
    assert list(result.to_pandas("out")) == ["port", "content", "size"]
    assert result.to_pandas(records=True).empty
    assert passing_flow().run(pd.DataFrame()).to_pandas(records=True).empty


def test_csv_from_a_spreadsheet_keeps_its_values():
    file = hr.FlowFile('\ufeffcountry,folder\r\nNA,"C:\\new\\"\r\nUK,"say ""hi"""\r\n', {"filename": "x.csv"})
    assert file.to_pandas().to_dict("list") == {"country": ["NA", "UK"], "folder": ["C:\\new\\", 'say "hi"']}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.txt", "just words", "not JSON or Parquet"),
        ("x.json", '{"a": 1}\n{"a"', "line 2"),
        ("x.csv", "a;b\n1;2\n1,5;2", "separated by ';'"),
        ("x.csv", "Title\na,b\n1,2", "more fields"),
        ("x.csv", b"a\n\xe9", "utf-8"),
    ],
)
def test_content_that_gives_no_records_is_named(name, content, message):
    with pytest.raises(hr.HeadraceError, match=f"{name}: .*{message}"):
        hr.FlowFile(content, {"filename": name}).to_pandas()


def test_pandas_is_optional():
    script = """
import sys; sys.modules["pandas"] = None
import headrace as hr
flow = hr.Flow("pass"); flow.input("in") >> flow.output("out")
result = flow.run(["[{}, {}]"])
result._repr_html_(), result["out"][0]._repr_html_()
result.to_pandas()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.endswith("HeadraceError: this needs pandas: pip install pandas\n")


@pytest.mark.parametrize("wrap", [lambda frame: frame, lambda frame: hr.Output(frame, {"n": "1"})])
def test_a_function_may_return_a_frame(wrap):
    with Runner(hr.processor(lambda file: wrap(file.to_pandas() * 2))) as runner:
        runner.enqueue("a\n1\n2\n", {"mime.type": "text/csv"})
        runner.run()
    (output,) = runner["success"]
    assert (output.json(), output.attributes["mime.type"]) == ([{"a": 2}, {"a": 4}], "application/json")
