"""The lookups in files, and the record sinks. The values found in clean files are NiFi 2.6's."""

import os

import pytest

import headrace as hr

PEOPLE = 'id,name,city,zip\n1,Ada,London,N1\n2,"Lin, Yu",,007\n\n3, Bo ,Oslo,1\n1,Ada2,Bath,B2\n'
PROPERTIES = (
    "# c\n! d\na=1\nb : two words \nc three\nlong=x,\\\n   y\nu=\\u00e9\\t|\nwin=C:\\dir\\\\x\nrep=1\nrep=2\n"
    "k\\ ey\\:=v\nempty=\nalone\nref=${a}\ncomma=a\\,b\n"
)
XML = (
    '<c top="t"><db port="5"><host> h </host><user>a</user><user id="2">b</user><none/><only x="1"/></db>'
    "<a.b>dot</a.b><e>&amp;<![CDATA[<]]></e></c>"
)
FOUND = {"zip": "007", "city": "", "name": "Lin, Yu"}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "table"


def names(file, **settings):
    columns = {"Lookup Key Column": "id", "Lookup Value Column": "name"}
    return hr.Service("SimpleCsvFileLookupService", {"CSV File": str(file), **columns, **settings})


@pytest.fixture
def lookup(headrace_runner):
    return lambda service: headrace_runner("LookupAttribute", {"Lookup Service": service, "value": "${key}"})


def ask(runner, keys):
    for key in keys:
        runner.enqueue("", {"key": key})
    runner.run()
    return {file.attributes["key"]: file.attributes["value"] for file in runner["matched"]}


@pytest.mark.parametrize("saved", [PEOPLE, "\ufeff" + PEOPLE.replace("\n", "\r\n") + ",,,"])
@pytest.mark.parametrize(("dialect", "third"), [("default", " Bo "), ("custom", "Bo")])
def test_a_csv_column(lookup, file, saved, dialect, third):
    file.write_bytes(saved.encode())
    runner = lookup(names(file, **{"CSV Format": dialect}))
    assert ask(runner, "1234") == {"1": "Ada2", "2": "Lin, Yu", "3": third, "4": "null"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PEOPLE, 'line 6: the key "1" is repeated'),
        ("id,name\n,Ada\n", "line 2: the key is empty"),
        ("id;name\n1;Ada\n", 'no column "id", only "id;name"; check CSV Format'),
    ],
)
def test_an_unusable_table_is_a_problem(lookup, file, text, cause):
    file.write_text(text)
    [problem] = lookup(names(file, **{"Ignore Duplicates": "false"})).validate()
    assert (problem.kind, cause in problem.message) == ("environment", True)


def test_a_changed_table_is_read_again_unless_it_is_broken(lookup, file, headrace_clock):
    file.write_text("id,name\n1,Ada\n")
    runner = lookup(names(file))
    assert ask(runner, "1") == {"1": "Ada"}
    for modified, text in enumerate(["id,name\n1,Bo\n", "other\n"]):
        file.write_text(text)
        os.utime(file, (modified, modified))
        headrace_clock.advance(30)
        assert ask(runner, "1") == {"1": "Bo"}
    assert "earlier contents stay in use" in runner.logs[-1].message


@pytest.mark.parametrize("saved", [PROPERTIES, "\ufeff" + PROPERTIES.replace("\n", "\r\n").rstrip()])
def test_a_properties_file(lookup, file, saved):
    file.write_bytes(saved.encode())
    expected = {"a": "1", "b": "two words", "c": "three", "long": "x,y", "u": "é\t|", "win": "C:\\dir\\x"}
    expected |= {"rep": "[1, 2]", "k ey:": "v", "empty": "", "alone": "", "ref": "${a}", "comma": "a\\,b"}
    assert (
        ask(lookup(hr.Service("PropertiesFileLookupService", {"Configuration File": str(file)})), expected) == expected
    )


def test_an_xml_file(lookup, file):
    file.write_text(XML)
    expected = {"[@top]": "t", "db": "null", "db[@port]": "5", "db.host": "h", "db.user": "[a, b]", "db.user(1)": "b"}
    expected |= {"db.user[@id]": "2", "db.none": "", "db.only": "null", "a..b": "dot", "e": "&<", "c.db": "null"}
    assert ask(lookup(hr.Service("XMLFileLookupService", {"Configuration File": str(file)})), expected) == expected


def test_an_xml_file_has_no_entities_of_its_own(lookup, file):
    file.write_text('<!DOCTYPE c [<!ENTITY x "y">]>\n<c><a>&x;</a></c>')
    [problem] = lookup(hr.Service("XMLFileLookupService", {"Configuration File": str(file)})).validate()
    assert "line 2: not well-formed XML: &x; is not" in problem.message


@pytest.mark.parametrize(
    ("path", "contents", "missed", "matched"),
    [
        ("/v", "insert-entire-record", {"v": None}, {"v": FOUND}),
        ("/v", "record-fields", {"v": None}, {"v": FOUND}),
        ("/o", "insert-entire-record", {}, {"o": FOUND}),
        ("/o", "record-fields", {"o": {"x": 1, **dict.fromkeys(FOUND)}}, {"o": {"x": 2, **FOUND}}),
        ("/", "record-fields", dict.fromkeys(FOUND), FOUND),
        ("/", "insert-entire-record", {"root": None}, {"root": FOUND}),
    ],
)
def test_a_csv_row_as_a_record(headrace_runner, file, path, contents, missed, matched):
    file.write_text(PEOPLE)
    properties = {
        "Record Reader": hr.Service("JsonTreeReader"),
        "Record Writer": hr.Service("JsonRecordSetWriter", {"Pretty Print JSON": "true"}),
        "Lookup Service": hr.Service("CSVRecordLookupService", {"CSV File": str(file), "Lookup Key Column": "id"}),
    }
    runner = headrace_runner(
        "LookupRecord", {**properties, "key": "/k", "Result RecordPath": path, "Record Result Contents": contents}
    )
    runner.enqueue('[{"k": 9, "o": {"x": 1}}, {"k": 2, "o": {"x": 2}}]')
    runner.run()
    records = runner["success"][0].json()
    assert records == [{"k": 9, "o": {"x": 1}, **missed}, {"k": 2, "o": {"x": 2}, **matched}]
    assert list(records[1]) == list({"k": 2, "o": None, **matched})


def test_records_go_to_the_sink_that_is_named(headrace_runner):
    log = hr.Service("LoggingRecordSink", {"Record Writer": hr.Service("JsonRecordSetWriter"), "Log Level": "WARN"})
    sink = hr.Service("RecordSinkServiceLookup", {"log": log})
    runner = headrace_runner(
        "PutRecord", {"Record Reader": hr.Service("CSVReader"), "Record Destination Service": sink}
    )
    for content, name in [("a\n1\n2\n", "log"), ("a\n3\n", "other"), ('a\n"4', "log")]:
        runner.enqueue(content, {"record.sink.name": name})
    runner.run()
    assert [entry.message for entry in runner.logs[:2]] == ['{"a":1}', '{"a":2}']
    assert [file.text for file in runner["success"]] == ["a\n1\n2\n"]
    assert [file.text for file in runner["failure"]] == ["a\n3\n", 'a\n"4']
