"""Large CSV and JSON is rewritten in parts, on several cores. Nothing about the result may show it."""

import csv
import io
import json

import pytest

import headrace as hr
from headrace.testing import Runner

COUNT = 5_000
LATE = 4_000
SCHEMA = {
    "type": "record",
    "name": "row",
    "fields": [{"name": "id", "type": "int"}, {"name": "note", "type": "string"}],
}
GIVEN = {"Schema Access Strategy": "schema-text-property", "Schema Text": json.dumps(SCHEMA)}


def rows(note="é😀" + "x" * 450):
    return [{"id": number, "note": f"{note}{number}"} for number in range(COUNT)]


def as_csv(records, line_end="\n"):
    text = io.StringIO()
    writer = csv.DictWriter(text, ["id", "note"], lineterminator=line_end)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def as_lines(records):
    return "\n".join(json.dumps(record) for record in records)


def run(content, reader, reading=None, writer=("JsonRecordSetWriter", {}), kind="ConvertRecord", properties=None):
    assert len(content) > 2 << 20
    header = {"Treat First Line as Header": "true"} if reader == "CSVReader" else {}
    services = [hr.Service(reader, GIVEN | header | (reading or {}), id="r"), hr.Service(*writer, id="w")]
    with Runner(kind, {"Record Reader": "r", "Record Writer": "w", **(properties or {})}, services=services) as runner:
        runner.enqueue(content)
        runner.run()
    return runner


def assert_gives(runner, records):
    [output] = runner["success"]
    assert output.json() == records
    assert output.attributes["record.count"] == str(len(records))


@pytest.mark.parametrize(
    ("reader", "write"),
    [
        ("CSVReader", as_csv),
        ("CSVReader", lambda records: "\ufeff" + as_csv(records, "\r\n")),
        ("JsonTreeReader", as_lines),
        ("JsonTreeReader", json.dumps),
        ("JsonTreeReader", lambda records: json.dumps(records, indent=2)),
        ("JsonTreeReader", lambda records: json.dumps(records[:LATE]) + as_lines(records[LATE:])),
        ("JsonTreeReader", lambda records: as_lines(records[:10]) + json.dumps(records[10:])),
    ],
)
def test_every_record_comes_once_and_in_order(reader, write):
    assert_gives(run(write(rows()), reader), rows())


@pytest.mark.parametrize("first", [0, LATE])
def test_what_looks_like_rows_inside_quotes_stays_a_value(first):
    records = rows()[:first] + rows("1,a\n" * 120)[first:]
    assert_gives(run(as_csv(records), "CSVReader"), records)
    assert_gives(run(as_csv(records), "CSVReader", {"CSV Format": "excel"}), records)


def test_an_escaped_line_break_ends_no_row():
    records = rows("a\n1" * 120)
    text = "id,note\n" + "".join("{},{}\n".format(row["id"], row["note"].replace("\n", "\\\n")) for row in records)
    assert_gives(run(text, "CSVReader"), records)


def test_objects_inside_a_record_are_no_records():
    inner = [{"id": 1, "note": "inner"}] * 10
    assert_gives(run(json.dumps([row | {"more": inner} for row in rows()]), "JsonTreeReader"), rows())


def test_csv_is_written_with_one_header_and_one_byte_order_mark():
    writer = ("CSVRecordSetWriter", {"Character Set": "UTF-16"})
    [output] = run(as_lines(rows()), "JsonTreeReader", writer=writer)["success"]
    assert output.content == b"\xfe\xff" + as_csv(rows()).encode("utf-16-be")


def test_a_late_fault_is_named_by_its_line_in_the_whole():
    records = rows()
    records[LATE]["id"] = "none"
    [failed] = run(as_csv(records), "CSVReader")["failure"]
    assert failed.attributes["record.error.message"].startswith(f"line {LATE + 2}:")


def test_an_array_that_is_cut_short_fails():
    assert len(run(json.dumps(rows())[:-1], "JsonTreeReader")["failure"]) == 1


def test_a_late_doubt_is_told_once_with_its_line():
    lines = as_csv(rows()).splitlines()
    lines[LATE] += ",more"
    lines[-1] += ",more"
    runner = run("\n".join(lines), "CSVReader")
    assert_gives(runner, rows())
    [warning] = [entry for entry in runner.logs if entry.level == "WARNING"]
    assert f"line {LATE + 1}: the row has 3 values" in warning.message


@pytest.mark.parametrize(
    ("strategy", "value", "note"),
    [("record-path-value", "concat('#', /id)", "#{id}"), ("literal-value", "${record.index:minus(1)}", "{id}")],
)
def test_an_update_reaches_every_record(strategy, value, note):
    properties = {"Replacement Value Strategy": strategy, "/note": value}
    runner = run(as_lines(rows()), "JsonTreeReader", kind="UpdateRecord", properties=properties)
    assert_gives(runner, [row | {"note": note.format(**row)} for row in rows()])
