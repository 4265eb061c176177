"""RecordPath from Python, and the record processors where NiFi's answer is a fault, random or not to be had."""

import datetime as dt
import decimal
import io
import json
import re

import pytest

import headrace as hr
from headrace.testing import Runner

ORDERS = [
    {"id": 1, "who": None, "lines": []},
    {"id": 2, "who": {"zip": "80"}, "lines": [{"sku": "A", "n": 1}, {"sku": "B", "n": 4}, {"sku": "C", "n": 5}]},
]


def runner_for(kind, properties):
    services = [hr.Service("JsonTreeReader", id="r"), hr.Service("JsonRecordSetWriter", id="w")]
    reader = {} if kind == "GenerateRecord" else {"Record Reader": "r"}
    return Runner(kind, {**reader, "Record Writer": "w", **properties}, services=services)


def process(kind, properties, records=None, relationship="success"):
    with runner_for(kind, properties) as runner:
        if records is not None:
            runner.enqueue(json.dumps(records))
        runner.run()
    (output,) = runner[relationship]
    return output.json()


@pytest.mark.parametrize(
    "value",
    [
        2**70,
        decimal.Decimal("1.50"),
        b"\x00\xff",
        dt.date(2024, 2, 29),
        dt.time(1, 2, 3, 4000),
        dt.datetime(2024, 2, 29, 1, 2, 3, 4, dt.timezone(dt.timedelta(hours=2))),
        [{"a": [1.5, None]}],
    ],
)
def test_a_value_comes_back_as_it_went_in(value):
    assert hr.record_path("/v", {"v": value}) == [value]


def test_a_record_that_holds_itself_or_a_foreign_object_is_refused():
    loop = {}
    loop["self"] = loop
    with pytest.raises(ValueError, match="may nest 128 deep"):
        hr.record_path("/a", loop)
    with pytest.raises(TypeError, match="type BytesIO"):
        hr.record_path("/a", {"a": io.BytesIO()})


@pytest.mark.parametrize(
    ("path", "message"),
    [("toUppercase(/a)", 'did you mean "toUpperCase"'), ("/a[0", "at column 5"), ("trim(" * 9999, "may nest 64 deep")],
    ids=["misspelt", "unclosed", "deep"],
)
def test_a_bad_path_says_what_is_wrong(path, message):
    with pytest.raises(hr.ExpressionError, match=message):
        hr.record_path(path, {})


def test_an_update_within_a_null_record_leaves_the_record_whole():
    properties = {"Replacement Value Strategy": "record-path-value", "/who/zip": "/id"}
    assert process("UpdateRecord", properties, ORDERS)[0] == ORDERS[0]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ({"/who/zip": "code"}, {**ORDERS[1], "who": {"code": "80"}}),
        ({"//zip": "code"}, {**ORDERS[1], "who": {"code": "80"}}),
        ({"/*": "${field.name:toUpper()}"}, {name.upper(): value for name, value in ORDERS[1].items()}),
        ({"/lines[*]/n": "m"}, {**ORDERS[1], "lines": [{"sku": x["sku"], "m": x["n"]} for x in ORDERS[1]["lines"]]}),
        ({"//n": "m"}, {**ORDERS[1], "lines": [{"sku": x["sku"], "m": x["n"]} for x in ORDERS[1]["lines"]]}),
    ],
)
def test_a_renamed_field_keeps_its_values_when_the_first_record_has_none(names, expected):
    assert process("RenameRecordField", names, ORDERS)[1] == expected


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        ("/lines[0,1]", [{"sku": "C", "n": 5}]),
        ("/lines[*][./n > 1]", [{"sku": "A", "n": 1}]),
        ("/lines[*][./n > 4]/sku", [{"sku": "A", "n": 1}, {"sku": "B", "n": 4}, {"sku": None, "n": 5}]),
    ],
)
def test_removal_takes_what_the_path_picks_and_no_more(path, lines):
    assert process("RemoveRecordField", {"gone": path}, ORDERS)[1]["lines"] == lines


def test_extracted_records_have_their_own_schema_though_the_first_array_is_empty():
    properties = {"Mode": "extract", "Include Parent Fields": "true", "lines": "/lines"}
    expected = [{**line, "id": 2, "who": {"zip": "80"}} for line in ORDERS[1]["lines"]]
    assert process("ForkRecord", properties, ORDERS, "fork") == expected


def test_splitting_on_one_array_leaves_the_other_whole():
    forks = process("ForkRecord", {"a": "/a", "b": "/b"}, [{"a": [1, 2], "b": [3, 4]}], "fork")
    assert sorted((fork["a"], fork["b"]) for fork in forks) == [
        ([1], [3, 4]),
        ([1, 2], [3]),
        ([1, 2], [4]),
        ([2], [3, 4]),
    ]


def test_extracting_from_a_field_with_several_kinds_of_array_keeps_the_first_records_fields():
    first = [{"n": 1, "a": "x", "b": {"id": 2}}]
    records = [{"items": first}, {"items": [{"n": 2, "b": {"k": "y"}}]}, {"items": [{"n": 3, "b": {"id": 1}}]}]
    assert process("ForkRecord", {"Mode": "extract", "p": "/items"}, records, "fork")[:1] == first


def test_partitions_are_numbered_in_the_order_of_their_first_records():
    with runner_for("PartitionRecord", {"k": "/k"}) as runner:
        runner.enqueue(json.dumps([{"k": key} for key in "cabac"]))
        runner.run()
    assert [(part.attributes["fragment.index"], part.attributes["k"]) for part in runner["success"]] == [
        ("0", "c"),
        ("1", "a"),
        ("2", "b"),
    ]


def test_a_fragment_with_no_count_fails():
    with runner_for("MergeRecord", {"Merge Strategy": "Defragment"}) as runner:
        runner.enqueue('{"a":1}', {"fragment.identifier": "x"})
        runner.run()
    assert [file.text for file in runner["failure"]] == ['{"a":1}']


def test_generates_values_of_each_category():
    records = process(
        "GenerateRecord", {"mail": "Internet.emailAddress", "n": "Number.Integer", "at": "Address.zipCode"}
    )
    assert len(records) == 100
    assert len({record["n"] for record in records}) > 90
    assert all(re.fullmatch(r"[\w.]+@example\.\w+ \d{5}", f"{record['mail']} {record['at']}") for record in records)


def test_generates_records_that_follow_a_recursive_schema():
    kinds = ["boolean", "int", "long", "float", "double", "string", {"type": "map", "values": "int"}, ["null", "node"]]
    fields = [{"name": f"f{index}", "type": kind} for index, kind in enumerate(kinds)]
    schema = json.dumps({"type": "record", "name": "node", "fields": fields})
    records = process("GenerateRecord", {"Schema Text": schema, "Number of Records": 5})
    checks = {"Schema Access Strategy": "schema-text-property", "Schema Text": schema, "Strict Type Checking": False}
    assert len(process("ValidateRecord", checks, records, "valid")) == 5


@pytest.mark.parametrize("properties", [{"game": "Zelda.game"}, {"Predefined Schema": "PERSON"}])
def test_what_cannot_be_generated_is_refused_by_name(properties):
    with runner_for("GenerateRecord", properties) as runner:
        (problem,) = runner.validate()
    assert problem.kind == "unsupported"
    assert next(iter(properties.values())) in problem.message
