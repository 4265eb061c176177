"""What the recorded cases cannot ask: features newer than the oracle's NiFi, files, and deliberate differences."""

import json

import pytest
from running import run, texts

import headrace as hr
from headrace.testing import Runner

RENAME = json.dumps([{"operation": "shift", "spec": {"a": "b"}}])
SCHEMA = json.dumps({"required": ["id"]})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("type_name", "properties", "relationship", "expected"),
    [
        ("EvaluateJsonPath", {"a": "$.a[0]"}, "matched", "é"),
        ("SplitJson", {"JsonPath Expression": "$.a"}, "split", "é"),
        ("JoltTransformJSON", {"Jolt Specification": RENAME}, "success", '{"b":["é"]}'),
    ],
)
def test_a_file_saved_on_windows_is_read(encoding, type_name, properties, relationship, expected):
    outputs = run(type_name, properties, '{\r\n"a": ["é"]}\r\n'.encode(encoding))
    assert [file.text for file in outputs[relationship]] == [expected]


def test_a_path_that_cannot_be_evaluated_fails_the_flowfile_and_writes_nothing():
    properties = {"Destination": "flowfile-attribute", "id": "$.id", "total": "$.prices.sum()"}
    (failed,) = run("EvaluateJsonPath", properties, '{"id": 1, "prices": []}')["failure"]
    assert "id" not in failed.attributes


def test_jolt_transforms_each_line_or_keeps_the_whole_input():
    properties = {"Jolt Specification": RENAME, "JSON Source": "JSON_LINES"}
    outputs = run("JoltTransformJSON", properties, '{"a":1}\r\n\r\n{"a":2}', '{"a":1}\n{')
    assert texts(outputs) == {"success": ['{"b":1}\n{"b":2}\n'], "failure": ['{"a":1}\n{']}
    assert outputs["success"][0].attributes["mime.type"] == "application/jsonl"


def test_jolt_transforms_an_attribute():
    properties = {
        "Jolt Specification": RENAME,
        "JSON Source": "ATTRIBUTE",
        "JSON Source Attribute": "body",
        "Retain Unicode Escape Sequences": "true",
    }
    (file,) = run("JoltTransformJSON", properties, "kept", attributes={"body": '{"a":"é"}'})["success"]
    assert (file.text, file.attributes["body"]) == ("kept", r'{"b":"\u00E9"}')


def test_jolt_reads_its_specification_from_a_file_under_the_keys_of_nifi_1(tmp_path):
    spec = tmp_path / "spec.json"
    spec.write_text(f"// Renames a.\n{RENAME}", encoding="utf-8-sig")
    properties = {"jolt-transform": "jolt-transform-chain", "jolt-spec": str(spec), "pretty_print": "false"}
    assert texts(run("JoltTransformJSON", properties, '{"a":1}')) == {"success": ['{"b":1}']}


@pytest.mark.parametrize(
    ("properties", "kind"),
    [
        ({"Jolt Transform": "jolt-transform-custom", "Jolt Specification": "{}"}, "unsupported"),
        ({"Jolt Specification": '[{"operation": "com.example.Mine"}]'}, "unsupported"),
        ({"Jolt Specification": "/no/such/spec.json"}, "environment"),
        ({"Jolt Specification": '[{"operation": "shfit"}]'}, "invalid"),
    ],
)
def test_jolt_says_what_kind_of_problem_it_has(properties, kind):
    with Runner("JoltTransformJSON", properties) as runner:
        assert [problem.kind for problem in runner.validate()] == [kind]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("replaceAll('a1b22', '([0-9]+)', '<$1>')", "a<1>b<22>"),
        ("multiplyAndRound(1, 'half_even', 0.5, 0.5)", 0.2),
        ("max(1, 1.5)", 1.5),
        ("fromEpochMilli(86400000)", "1970-01-02T00:00:00Z"),
        ("toEpochMilli('1970-01-02', 'yyyy-MM-dd', '+01:00')", 82_800_000),
        ("dateAdd('2024-01-31', 'yyyy-MM-dd', 'P1M', 'UTC')", "2024-02-29"),
    ],
)
def test_jolt_has_the_functions_of_the_community_edition(call, expected):
    spec = json.dumps([{"operation": "modify-overwrite", "spec": {"x": f"={call}"}}])
    assert run("JoltTransformJSON", {"Jolt Specification": spec}, "{}")["success"][0].json() == {"x": expected}


def jolt_records(spec, content):
    fields = [
        {"name": "day", "type": {"type": "int", "logicalType": "date"}},
        {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2}},
        {"name": "tags", "type": {"type": "array", "items": "string"}},
    ]
    schema = json.dumps({"type": "record", "name": "row", "fields": fields})
    reading = {"Schema Access Strategy": "schema-text-property", "Schema Text": schema, "Date Format": "yyyy-MM-dd"}
    services = [
        hr.Service("JsonTreeReader", reading, id="r"),
        hr.Service("JsonRecordSetWriter", {"Date Format": "dd.MM.yyyy"}, id="w"),
    ]
    properties = {
        "Jolt Transform": "jolt-transform-shift",
        "Jolt Specification": json.dumps(spec),
        "Record Reader": "r",
        "Record Writer": "w",
    }
    return run("JoltTransformRecord", properties, content, services=services)


ROW = '[{"day": "2024-03-01", "price": "1.50", "tags": ["a", "b"]}]'


@pytest.mark.parametrize(
    ("spec", "content", "expected", "count"),
    [
        ({"day": "at.day", "price": "cost"}, ROW, '[{"at":{"day":"01.03.2024"},"cost":1.50}]', "1"),
        ({"tags": {"*": "[&].tag"}}, ROW, '[{"tag":"a"},{"tag":"b"}]', "2"),
        ({"day": "day"}, "[]", "[]", "0"),
    ],
)
def test_jolt_reshapes_records_and_keeps_their_types(spec, content, expected, count):
    outputs = jolt_records(spec, content)
    assert texts(outputs) == {"success": [expected], "original": [content]}
    assert outputs["success"][0].attributes["record.count"] == count


def test_a_jolt_result_that_is_no_record_fails():
    assert texts(jolt_records({"tags": ""}, ROW)) == {"failure": [ROW]}


def test_validation_names_the_first_invalid_line():
    outputs = run("ValidateJson", {"JSON Schema": SCHEMA, "Input Format": "JSON_LINES"}, '{"id":1}\n\n{}\n{}')
    assert outputs["invalid"][0].attributes["json.validation.errors"].startswith("JSON at line 3 is invalid: ")


@pytest.mark.parametrize(
    ("name", "content", "relationship"),
    [("order", '{"id":1}', "valid"), ("order", "{}", "invalid"), ("other", "{}", "failure")],
)
def test_validation_finds_its_schema_in_a_registry(name, content, relationship):
    properties = {"Schema Access Strategy": "SCHEMA_NAME_PROPERTY", "JSON Schema Registry": "schemas"}
    services = [hr.Service("StandardJsonSchemaRegistry", {"order": SCHEMA}, id="schemas")]
    outputs = run("ValidateJson", properties, content, attributes={"schema.name": name}, services=services)
    assert texts(outputs) == {relationship: [content]}
