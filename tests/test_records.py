"""CSV and JSON as people save them, and where Headrace reads them better than NiFi."""

import json

import format_tools
import pytest

import headrace as hr
from headrace.testing import Runner

CSV = 'name,note,amount\nZoë,"two\nlines",1.5\n李,"a, b",20.25\n'
RECORDS = [{"name": "Zoë", "note": "two\nlines", "amount": 1.5}, {"name": "李", "note": "a, b", "amount": 20.25}]
JSON = json.dumps(RECORDS, ensure_ascii=False, indent=2)


def schema(**types):
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    return {
        "Schema Access Strategy": "schema-text-property",
        "Schema Text": json.dumps({"type": "record", "name": "row", "fields": fields}),
    }


def convert(content, reader="CSVReader", reading=None, **settings):
    return format_tools.convert(content, reader, reading=reading, **settings)


@pytest.mark.parametrize("dialect", ["custom", "rfc-4180", "excel"])
@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CSV,
        CSV.replace("5\n", "5\r\n").replace("t\n", "t\r\n"),
        CSV.replace("5\n", "5\r").replace("t\n", "t\r"),
        "\n" + CSV.replace("5\n", "5\n\n  \n"),
        CSV.rstrip(),
    ],
    ids=["bom", "crlf", "cr", "blank-lines", "no-last-break"],
)
def test_csv_gives_the_same_records_however_it_was_saved(saved, dialect, caplog):
    assert convert(saved, reading={"CSV Format": dialect}).json() == RECORDS
    assert not caplog.messages


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + JSON,
        JSON.replace("\n", "\r\n\r\n"),
        JSON.encode("utf-16"),
        json.dumps(RECORDS),
        "\n\n".join(map(json.dumps, RECORDS)),
    ],
    ids=["bom", "crlf", "utf-16", "escaped", "lines"],
)
def test_json_gives_the_same_records_however_it_was_saved(saved, caplog):
    assert convert(saved, "JsonTreeReader").json() == RECORDS
    assert not caplog.messages


@pytest.mark.parametrize(
    ("content", "reading", "line", "setting"),
    [
        ("a;b\n1;2\n", {}, 1, "Value Separator"),
        ("Sales report\na,b\n1,2\n", {}, 2, "title"),
        ("Sales report,,\na,b,c\n1,2,3\n", {}, 1, "title"),
        ("a\nx\nZoë\n".encode("cp1252"), {}, 3, "Character Set"),
        ("a\nx\nZoë\n", {"Character Set": "windows-1252"}, 3, "seems to be UTF-8"),
        ("n\n-007\n", {}, 2, "leading zeros"),
        ("day\n07/03/2023\n2023-03-08\n", {"Date Format": "dd/MM/yyyy"}, 3, "Date Format"),
        ("day\n8 Mar 2023\n", {"Date Format": "dd/MM/yyyy"}, 2, "Date Format"),
        ("zip\n10115\n007\n", {}, 3, "Schema Access Strategy"),
        ("path\nC:\\new\n", {}, 2, "Escape Character"),
        ("a,a\n1,2\n", {}, 1, "Ignore CSV Header Column Names"),
        ("x\n1\n", {**schema(a=["null", "int"]), "Treat First Line as Header": "true"}, 1, "names none"),
    ],
)
def test_settings_that_do_not_fit_are_warned_of_once(content, reading, line, setting, caplog):
    assert "record.count" in convert(content, reading=reading).attributes
    (warning,) = caplog.records
    assert warning.levelname == "WARNING"
    assert f"line {line}: " in warning.message
    assert setting in warning.message


@pytest.mark.parametrize(
    ("content", "reader", "reading", "line", "setting"),
    [
        (b"a,b\n1,2\n3\n", "CSVReader", {}, 3, "Value Separator"),
        (b'a,b\n1,"open\n3,4\n', "CSVReader", {}, 2, "Quote Character"),
        ("a\n1\n".encode("utf-16"), "CSVReader", {}, 1, "Character Set"),
        (b"id\n1\n", "CSVReader", schema(id="int"), 1, "Treat First Line as Header"),
        (b"0\n2023-03-07\n", "CSVReader", schema(day={"type": "int", "logicalType": "date"}), 2, "Date Format"),
        (b'{"a": 1}\n{"a": 2,}', "JsonTreeReader", {}, 2, "Parsing Strategy"),
        ('{"a": 1}\n{"a": "é"}'.encode("cp1252"), "JsonTreeReader", {}, 2, "UTF-8"),
        (b'{"a": "long enough"}', "JsonTreeReader", {"Max String Length": "5 B"}, 1, "Max String Length"),
        (b'{"a": 12345678901234567890}', "JsonTreeReader", schema(a="long"), 1, "LONG"),
    ],
)
def test_bad_data_fails_whole_and_says_what_to_set(content, reader, reading, line, setting):
    failed = convert(content, reader, reading)
    assert failed.content == content
    assert failed.attributes["record.error.message"].startswith(f"line {line}: ")
    assert setting in failed.attributes["record.error.message"]


@pytest.mark.parametrize("number", ["1234567.89", "40.7127761", "0.12345678901234567891", "123456789012345678901.5"])
def test_inference_keeps_every_digit(number):
    expected = f'[{{"n":{number}}}]'
    assert convert(f"n\n{number}\n").text == expected
    assert convert(expected, "JsonTreeReader", writing={"Serialized JSON Input Handling": "DISABLED"}).text == expected


def test_an_inferred_float_gains_no_digits_as_a_double():
    assert convert("n\n19.99\n", writing=schema(n="double")).text == '[{"n":19.99}]'


def test_a_null_string_or_a_repeated_name_costs_no_other_column():
    assert convert("a,b\nNA,1\n", reading={"Null String": "NA"}).json() == [{"a": None, "b": 1}]
    assert convert("a,a,b\n1,2,3\n").json() == [{"a": 1, "b": 3}]


def test_a_value_that_is_no_object_takes_no_record_with_it(caplog):
    assert convert('[1, {"a": 1}, null, {"a": 2}]', "JsonTreeReader").json() == [{"a": 1}, {"a": 2}]
    assert "was skipped" in caplog.text


def test_a_date_format_of_digits_alone_is_honoured():
    output = convert("d\n07/03/2023\n", reading={"Date Format": "dd/MM/yyyy"}, writing={"Date Format": "yyyyMMdd"})
    assert output.json() == [{"d": "20230307"}]


def test_text_in_the_character_set_that_is_set_gives_no_warning(caplog):
    assert convert("a\nZoë\nRené".encode("cp1252"), reading={"Character Set": "windows-1252"}).json() == [
        {"a": "Zoë"},
        {"a": "René"},
    ]
    assert not caplog.messages


def test_windows_events_that_nifi_cannot_read():
    def event(number, data):
        system = f"<System><EventRecordID>{number}</EventRecordID></System>"
        return f"<Event>{system}<EventData>{data}</EventData><RenderingInfo><Level>x</Level></RenderingInfo></Event>"

    first = event(1, '<Data Name="user"/><Data Name="port">445</Data><Binary>57AB</Binary>')
    second = event(2**32, '<Data Name="user">Zoë</Data><Data Name="port">-</Data>')
    records = convert(f"\ufeff<Events>{first}\r\n{second}</Events>", "WindowsEventLogReader").json()
    assert [(record["System"]["EventRecordID"], record["EventData"]) for record in records] == [
        (1, {"user": "", "port": "445", "Binary": "57AB"}),
        (2**32, {"user": "Zoë", "port": "-", "Binary": None}),
    ]


def test_lenient_parsing():
    content = "# rows\n[{id: +007, 'name': 'Ana', /* last */},]"
    assert convert(content, "JsonTreeReader", {"Parsing Strategy": "LENIENT"}).json() == [{"id": 7, "name": "Ana"}]


def test_a_cached_schema_stands_in_for_inference():
    services = [
        hr.Service("VolatileSchemaCache", id="cache"),
        hr.Service("JsonTreeReader", {"Schema Inference Cache": "cache"}, id="r"),
        hr.Service("JsonRecordSetWriter", {"Schema Cache": "cache"}, id="w"),
    ]
    with Runner("ConvertRecord", {"Record Reader": "r", "Record Writer": "w"}, services=services) as runner:
        runner.enqueue('{"a": 1}')
        runner.run()
        runner.enqueue('{"a": 2, "b": 3}', runner["success"][0].attributes)
        runner.run()
    assert runner["success"][1].json() == [{"a": 2}]
