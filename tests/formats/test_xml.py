"""XML records and SplitXml, beyond what NiFi's recorded answers cover."""

import json
import random
from xml.etree import ElementTree

import pytest

import headrace as hr
from headrace.testing import Runner

ROWS = {"Expect Records as Array": "true"}
TAGS = {"Name of Root Tag": "rows", "Name of Record Tag": "row"}
LETTERS = "ab Z09<>&\"';#]-\t\n\ré日😀"


def convert(content, reader, writer):
    services = [hr.Service(*reader, id="r"), hr.Service(*writer, id="w")]
    with Runner("ConvertRecord", {"Record Reader": "r", "Record Writer": "w"}, services=services) as runner:
        runner.enqueue(content)
        runner.run()
    return runner.outputs


def read(content, properties=ROWS):
    return convert(content, ("XMLReader", properties), ("JsonRecordSetWriter", {}))


def given(**fields):
    return {"Schema Access Strategy": "schema-text-property", "Schema Text": json.dumps(record("row", **fields))}


def record(name, /, **fields):
    return {"type": "record", "name": name, "fields": [{"name": k, "type": ["null", v]} for k, v in fields.items()]}


def some_text(rng):
    return "".join(rng.choices(LETTERS, k=rng.randrange(8))) + "x" + "".join(rng.choices(LETTERS, k=rng.randrange(8)))


def some_row(rng):
    row = {
        "text": some_text(rng),
        "whole": rng.randrange(-(2**63), 2**63),
        "fraction": rng.uniform(-1e6, 1e6),
        "flag": rng.random() < 0.5,
        "tags": [some_text(rng) for _ in range(rng.randint(1, 3))],
        "counts": {f"k{n}": rng.randrange(100) for n in range(rng.randint(1, 3))},
        "parts": [{"name": some_text(rng)} for _ in range(rng.randint(1, 3))],
    }
    return {name: None if rng.random() < 0.2 else value for name, value in row.items()}


@pytest.mark.parametrize("seed", range(12))
def test_records_round_trip(seed):
    rng = random.Random(seed)
    schema = given(
        text="string",
        whole="long",
        fraction="double",
        flag="boolean",
        tags={"type": "array", "items": "string"},
        counts={"type": "map", "values": "int"},
        parts={"type": "array", "items": record("part", name="string")},
    )
    rows = [{**some_row(rng), "flag": True} for _ in range(40)]
    writer = {
        **TAGS,
        "Pretty Print XML": rng.choice(["true", "false"]),
        "Suppress Null Values": rng.choice(["never-suppress", "always-suppress"]),
        "Character Set": rng.choice(["UTF-8", "UTF-16", "US-ASCII"]),
    }
    [written] = convert(json.dumps(rows), ("JsonTreeReader", schema), ("XMLRecordSetWriter", writer))["success"]
    assert [row.findtext("text") or None for row in ElementTree.fromstring(written.content)] == [
        row["text"] for row in rows
    ]
    assert read(written, {**ROWS, **schema})["success"][0].json() == rows


def test_damaged_documents_are_refused_as_expat_refuses_them():
    rng = random.Random(0)
    whole = b"<r xmlns:p='u'><a k=\"1\" p:j='&lt;'>x &amp; &#233;<![CDATA[<]]></a><!-- c --><p:b/></r>"
    damaged = set()
    for _ in range(2000):
        at = rng.randrange(len(whole))
        damaged.add(whole[:at] + bytes(rng.choices(b"<>&\"'/;]- =a\xff\0", k=rng.randrange(2))) + whole[at + 1 :])

    def is_well_formed(content):
        try:
            return ElementTree.fromstring(content) is not None
        except ElementTree.ParseError:
            return False

    with Runner("SplitXml") as runner:
        for content in sorted(damaged):
            runner.enqueue(content)
        runner.run()
    assert {file.content for file in runner["original"]} == set(filter(is_well_formed, damaged))


def test_an_element_that_only_some_records_repeat_keeps_every_value():
    assert read("<s><r><a>1</a><a>2</a></r><r><a>3</a></r></s>")["success"][0].json() == [{"a": [1, 2]}, {"a": 3}]


def test_a_number_with_space_around_it_is_read_in_an_element_that_only_some_records_repeat():
    content = "<s><r><a><n> 1 </n></a><a><n>2</n></a></r><r><a><n>3</n></a></r></s>"
    assert read(content)["success"][0].json() == [{"a": [{"n": 1}, {"n": 2}]}, {"a": {"n": 3}}]


def test_space_counts_between_references_and_not_around_a_number():
    assert read("<s><r><a>&lt; &gt;</a><b>\n  7\n</b></r></s>")["success"][0].json() == [{"a": "< >", "b": 7}]


@pytest.mark.parametrize(
    ("content", "properties", "warning"),
    [
        ("<r>\n<a unit='m'>5</a></r>", {}, "line 2: the text of <a> is left out of its record; set Field Name for"),
        ("<r><zip>007</zip></r>", {}, '"007" is read as a number'),
        ("<r><a>1</a><a>2</a></r>", given(a="int"), '"a" has several values'),
        ("<r><d>31/12/2020</d></r>", {"Date Format": "yyyy-MM-dd"}, "set Date Format"),
    ],
)
def test_settings_that_do_not_fit_are_warned_of(caplog, content, properties, warning):
    assert read(content, properties)["success"]
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<s>\n<r>\n<a>\xe9</a></r></s>", "name its encoding"),
        ("<s>\n<r>\n<a>1</b></r></s>", "line 3"),
        ("<s><r><a>1</a></r></s>\n<s/>", "line 2: not well-formed XML: there is a second root"),
        ("<a>" * 100_000, "at most 128 levels"),
        ('<!DOCTYPE s [<!ENTITY e "x">]><s><r><a>&e;</a></r></s>', "&e;"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_content_fails_whole_with_its_cause(content, cause):
    [failed] = read(content)["failure"]
    assert failed.content == hr.FlowFile(content).content
    assert cause in failed.attributes["record.error.message"]


@pytest.mark.parametrize(("row", "cause"), [({"a b": 1}, "cannot be the name"), ({"a": "\x01"}, "U+0001")])
def test_what_xml_cannot_hold_is_not_written(row, cause):
    [failed] = convert(json.dumps(row), ("JsonTreeReader", {}), ("XMLRecordSetWriter", TAGS))["failure"]
    assert cause in failed.attributes["record.error.message"]


def test_parts_mean_what_they_meant_in_the_whole():
    rows = '<p:a xmlns:p="inner"/>' + '<p:a k="1&#10;2">x&#13;</p:a>' * 5000
    whole = f'<r xmlns:p="outer">{rows}</r>'
    with Runner("SplitXml") as runner:
        runner.enqueue(whole)
        runner.run()
    parts = [ElementTree.fromstring(file.content) for file in runner["split"]]
    assert [(e.tag, e.attrib, e.text) for e in parts] == [
        (e.tag, e.attrib, e.text) for e in ElementTree.fromstring(whole)
    ]
