"""Avro against fastavro, and files that are damaged or that lie."""

import hashlib
import io
import json
import zlib

import fastavro
import pytest
from fastavro.schema import fingerprint, to_parsing_canonical_form
from format_tools import convert, damage, failure, from_avro, process, record, sample, to_avro

SCHEMA = record("shop.Order", id="long", note=["null", "string"])
ORDERS = [{"id": at, "note": f"order {at}" if at % 3 else None} for at in range(20_000)]
CODECS = {"NONE": "null", "DEFLATE": "deflate", "SNAPPY": "snappy", "BZIP2": "bzip2", "LZO": "xz"}


def given(schema):
    return {"Schema Access Strategy": "schema-text-property", "Schema Text": json.dumps(schema)}


def bare(schema, records):
    output, parsed = io.BytesIO(), fastavro.parse_schema(schema)
    for item in records:
        fastavro.schemaless_writer(output, parsed, item)
    return output.getvalue()


def with_block(schema, count, block, codec="null", size=None):
    header = to_avro(schema, [], codec=codec)
    return header + bare("long", [count, len(block) if size is None else size]) + block + header[-16:]


@pytest.mark.parametrize("seed", range(150))
def test_any_records_round_trip_in_a_data_file_and_bare(seed):
    schema, records = sample(seed)
    content = convert(to_avro(schema, records), "AvroReader", "AvroRecordSetWriter").content
    assert from_avro(content) == records
    content = convert(content, "AvroReader", "AvroRecordSetWriter", writing={"Schema Write Strategy": "no-schema"})
    assert from_avro(convert(content.content, "AvroReader", "AvroRecordSetWriter", given(schema)).content) == records


@pytest.mark.parametrize(("choice", "codec"), CODECS.items())
def test_each_codec_is_read_and_written(choice, codec):
    theirs = to_avro(SCHEMA, ORDERS, codec=codec)
    ours = convert(theirs, "AvroReader", "AvroRecordSetWriter", writing={"Compression Format": choice})
    reader = fastavro.reader(io.BytesIO(ours.content))
    assert (reader.codec, list(reader)) == (codec, ORDERS)


def test_zstandard_is_read():
    assert convert(to_avro(SCHEMA, ORDERS, codec="zstandard"), "AvroReader").json() == ORDERS


def test_bare_records_may_be_larger_than_the_window():
    orders = [*ORDERS, {"id": -1, "note": "long " * 100_000}, *ORDERS[:3]]
    assert convert(bare(SCHEMA, orders), "AvroReader", reading=given(SCHEMA)).json() == orders


def test_nested_fields_keep_their_values_under_legal_names():
    content = convert('{"a b": {"c-d": 2}}', "JsonTreeReader", "AvroRecordSetWriter").content
    assert from_avro(content) == [{"a_b": {"c_d": 2}}]


def test_a_fraction_takes_the_branch_that_keeps_it():
    content = convert('{"a": 1.5}', "JsonTreeReader", "AvroRecordSetWriter", None, given(record(a=["long", "float"])))
    assert from_avro(content.content) == [{"a": 1.5}]


def test_a_data_file_must_have_the_given_schema():
    assert "Use Embedded" in failure(to_avro(SCHEMA, ORDERS[:1]), "AvroReader", reading=given(record(id="long")))


LIES = {
    "cut off": to_avro(SCHEMA, ORDERS[:9])[:-20],
    "is cut off": with_block(SCHEMA, 1, b"\0\0", size=2**60),
    "content is cut off": with_block(SCHEMA, 2**60, b"\0\0"),
    "the content is cut off": with_block(record(a="string"), 1, bare("long", [2**60])),
    "marker": to_avro(SCHEMA, ORDERS[:9])[:-16] + bytes(16),
    "more bytes than its items": with_block(SCHEMA, 1, b"\0\0\0\0"),
    "too many empty": with_block(record(a={"type": "array", "items": "null"}), 1, bare("long", [2**60, 0])),
    "many empty items": with_block(record(a="null"), 2**60, b""),
    "128 levels": with_block(record(next=["null", "row"]), 1, b"\2" * 100_000 + b"\0"),
    "no such branch": with_block(SCHEMA, 1, b"\0\x08"),
    "at most 256 MB": with_block(SCHEMA, 1, b"\xff\xff\xff\xff\x07" + bytes(4), "snappy"),
    "checksum": with_block(SCHEMA, 1, b"\2\4\0\0" + zlib.crc32(b"other").to_bytes(4, "big"), "snappy"),
    "not records": to_avro("int", [1]),
}


@pytest.mark.parametrize("cause", LIES)
def test_a_file_that_lies_fails(cause):
    assert cause in failure(LIES[cause], "AvroReader")


@pytest.mark.parametrize("seed", range(100))
def test_a_damaged_file_is_converted_or_kept(seed):
    content = damage(to_avro(*sample(seed), codec=list(CODECS.values())[seed % 3]), seed)
    output = convert(content, "AvroReader", "AvroRecordSetWriter")
    assert "record.count" in output.attributes or output.content == content


@pytest.mark.parametrize("transfer", [True, False])
def test_split_avro_makes_data_files(transfer):
    content = to_avro(SCHEMA, ORDERS[:5], codec="deflate", metadata={"team": "a"}, sync_interval=30)
    runner = process("SplitAvro", {"Output Size": "2", "Transfer Metadata": str(transfer).lower()}, content)
    readers = [fastavro.reader(io.BytesIO(part.content)) for part in runner["split"]]
    assert [list(reader) for reader in readers] == [ORDERS[:2], ORDERS[2:4], ORDERS[4:5]]
    assert {(reader.codec, "team" in reader.metadata) for reader in readers} == {("deflate", transfer)}
    assert [part.attributes["fragment.index"] for part in runner["split"]] == ["0", "1", "2"]
    assert runner["original"][0].attributes["fragment.count"] == "3"


def test_split_avro_makes_bare_records_with_the_metadata_in_attributes():
    content = to_avro(SCHEMA, ORDERS[:2], metadata={"team": "a"})
    parts = process("SplitAvro", {"Output Strategy": "Bare Record"}, content)["split"]
    assert [part.content for part in parts] == [bare(SCHEMA, [order]) for order in ORDERS[:2]]
    assert (parts[0].attributes["team"], json.loads(parts[0].attributes["avro.schema"])["type"]) == ("a", "record")


@pytest.mark.parametrize("processor", ["SplitAvro", "ExtractAvroMetadata", "ConvertAvroToJSON", "ConvertAvroToParquet"])
def test_other_content_goes_to_failure(processor):
    assert [output.text for output in process(processor, {}, "a,b")["failure"]] == ["a,b"]


@pytest.mark.parametrize("schema", [sample(seed)[0] for seed in range(10)] + [SCHEMA, "int", ["null", SCHEMA]])
def test_fingerprints_are_those_of_the_specification(schema):
    form = to_parsing_canonical_form(schema)
    expected = {"CRC-64-AVRO": fingerprint(form, "CRC-64-AVRO"), "SHA-256": hashlib.sha256(form.encode()).hexdigest()}
    for algorithm, digest in expected.items():
        (output,) = process("ExtractAvroMetadata", {"Fingerprint Algorithm": algorithm}, to_avro(schema, []))["success"]
        assert output.attributes["schema.fingerprint"] == digest


def test_metadata_becomes_attributes():
    content = to_avro(SCHEMA, ORDERS, metadata={"team": "a", "other": "b"})
    (output,) = process("ExtractAvroMetadata", {"Metadata Keys": "team , no", "Count Items": "true"}, content)[
        "success"
    ]
    names = ["schema.type", "schema.name", "item.count", "team", "other"]
    assert [output.attributes.get(name) for name in names] == ["record", "Order", "20000", "a", None]


@pytest.mark.parametrize(
    ("count", "properties", "expected"),
    [
        (0, {}, "{}"),
        (1, {}, '{"a": 0}'),
        (1, {"Wrap Single Record": "true"}, '[{"a": 0}]'),
        (2, {}, '[{"a": 0},{"a": 1}]'),
        (2, {"JSON container options": "none"}, '{"a": 0}\n{"a": 1}'),
    ],
)
def test_convert_avro_to_json_puts_records_together(count, properties, expected):
    content = to_avro(record(a="int"), [{"a": at} for at in range(count)])
    assert process("ConvertAvroToJSON", properties, content)["success"][0].text == expected


def test_convert_avro_to_json_leaves_values_as_they_are_stored():
    pair = {"type": "fixed", "name": "pair", "size": 2}
    schema = record(day={"type": "int", "logicalType": "date"}, raw="bytes", pair=pair, odd="double")
    content = bare(schema, [{"day": 3, "raw": b"a\x01\xe9", "pair": b"\x01\xff", "odd": float("nan")}])
    (output,) = process("ConvertAvroToJSON", {"Avro schema": json.dumps(schema)}, content)["success"]
    assert output.text == '{"day": 3, "raw": "a\\u0001é", "pair": [1, -1], "odd": "NaN"}'
