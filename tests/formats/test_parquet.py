"""Parquet against pyarrow, and files that are damaged or that lie."""

import datetime
import decimal
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from format_tools import UTC, convert, damage, failure, from_avro, process, record, sample, to_avro

import headrace as hr
from headrace.testing import Runner

PLAIN_LISTS = {"Avro Add List Element Records": "false"}
ORDERS = [{"id": at, "note": f"order {at % 7}" if at % 3 else None} for at in range(5000)]


def theirs(table, **options):
    output = io.BytesIO()
    pq.write_table(table, output, **options)
    return output.getvalue()


def ours(schema, records, **writing):
    return convert(to_avro(schema, records), "AvroReader", "ParquetRecordSetWriter", writing=writing).content


def read_here(content, reading=PLAIN_LISTS):
    return from_avro(convert(content, "ParquetReader", "AvroRecordSetWriter", reading).content)


def read_there(content):
    return pq.ParquetFile(io.BytesIO(content)).read()


@pytest.mark.parametrize("old_lists", ["true", "false"])
@pytest.mark.parametrize("seed", range(80))
def test_any_records_round_trip(seed, old_lists):
    schema, records = sample(seed)
    assert read_here(ours(schema, records, **{"Avro Write Old List Structure": old_lists}), None) == records


@pytest.mark.parametrize("old_lists", ["true", "false"])
@pytest.mark.parametrize("seed", range(80))
def test_any_records_pass_through_pyarrow(seed, old_lists):
    schema, records = sample(seed, mixed_unions=False)
    table = read_there(ours(schema, records, **{"Avro Write Old List Structure": old_lists}))
    assert table.to_pylist(maps_as_pydicts="strict") == records
    content = theirs(table.replace_schema_metadata(), row_group_size=7, data_page_version=["1.0", "2.0"][seed % 2])
    assert read_here(content) == records


@pytest.mark.parametrize("version", ["PARQUET_1_0", "PARQUET_2_0"])
@pytest.mark.parametrize("codec", ["UNCOMPRESSED", "SNAPPY", "GZIP", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"])
def test_each_codec_is_written_in_row_groups_and_read(codec, version):
    settings = {"Compression Type": codec, "Writer Version": version, "Row Group Size": "100 KB"}
    content = ours(record(id="long", note=["null", "string"]), ORDERS, **settings)
    assert pq.ParquetFile(io.BytesIO(content)).num_row_groups > 1
    assert read_there(content).to_pylist() == ORDERS
    name = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}.get(codec, codec)
    assert read_here(theirs(pa.Table.from_pylist(ORDERS), compression=name)) == ORDERS


def test_lzo_is_refused_by_name():
    services = [
        hr.Service("AvroReader", id="r"),
        hr.Service("ParquetRecordSetWriter", {"compression-type": "LZO"}, id="w"),
    ]
    with Runner("ConvertRecord", {"Record Reader": "r", "Record Writer": "w"}, services=services) as runner:
        assert "unsupported" in [problem.kind for problem in runner.validate()]


def test_list_elements_stay_in_records_by_default():
    content = theirs(pa.table({"tags": [["a", None]]}))
    assert convert(content, "ParquetReader").json() == [{"tags": [{"element": "a"}, {"element": None}]}]


def test_types_that_avro_lacks():
    moment = datetime.datetime(2024, 1, 2)
    columns = {
        "first name": ["Ana"],
        "u32": pa.array([2**32 - 1], pa.uint32()),
        "u64": pa.array([2**64 - 1], pa.uint64()),
        "small": pa.array([decimal.Decimal("-1.25")], pa.decimal128(5, 2)),
        "local": pa.array([moment], pa.timestamp("us")),
        "zoned": pa.array([moment.replace(tzinfo=UTC)], pa.timestamp("us", "UTC")),
        "by_id": pa.array([[(7, "x")]], pa.map_(pa.int32(), pa.string())),
        "nothing": [None],
    }
    content = theirs(pa.table(columns), store_decimal_as_integer=True)
    values = ["Ana", 2**32 - 1, 2**64 - 1, -1.25, 1704153600000000, 1704153600000, {"7": "x"}, None]
    assert convert(content, "ParquetReader").json() == [dict(zip(columns, values, strict=True))]
    assert read_here(content)[0]["first_name"] == "Ana"


def test_int96_keeps_its_bytes():
    table = pa.table({"at": pa.array([datetime.datetime(2024, 1, 2, 3)], pa.timestamp("ns"))})
    content = theirs(table, use_deprecated_int96_timestamps=True)
    content = convert(content, "ParquetReader", "ParquetRecordSetWriter", writing={"INT96 Fields": "at"}).content
    assert read_there(content).to_pylist() == table.to_pylist()


def test_a_field_of_several_types_has_a_column_for_each():
    content = convert('[{"a": 1}, {"a": "x"}, {}]', "JsonTreeReader", "ParquetRecordSetWriter").content
    expected = [{"member0": 1, "member1": None}, {"member0": None, "member1": "x"}, None]
    assert read_there(content)["a"].to_pylist() == expected


def test_attributes_select_a_part():
    content = theirs(pa.Table.from_pylist(ORDERS), row_group_size=2000)
    rows = {"record.offset": "3998", "record.count": "4"}
    assert convert(content, "ParquetReader", attributes=rows).json() == ORDERS[3998:4002]
    start = pq.ParquetFile(io.BytesIO(content)).metadata.row_group(2).column(0).dictionary_page_offset
    last_group = {"parquet.file.range.startOffset": str(start)}
    assert convert(content, "ParquetReader", attributes=last_group).json() == ORDERS[4000:]


def test_convert_avro_to_parquet():
    content = to_avro(record(tags={"type": "array", "items": "int"}), [{"tags": [1, 2]}])
    (output,) = process("ConvertAvroToParquet", {}, content, {"filename": "a.b.avro"})["success"]
    assert read_there(output.content).to_pylist() == [{"tags": [1, 2]}]
    assert (output.attributes["filename"], output.attributes["record.count"]) == ("a.b.parquet", "1")


def test_a_recursive_schema_cannot_be_written():
    content = to_avro(record(next=["null", "row"]), [{"next": None}])
    assert "recursive" in failure(content, "AvroReader", writer="ParquetRecordSetWriter")


def with_footer(footer):
    return b"PAR1" + footer + len(footer).to_bytes(4, "little") + b"PAR1"


# In Thrift: a version, then a schema of 2^17 required groups, each named "a" and with one child.
DEEP = b"\x15\x02\x19\xfc\x80\x80\x08" + b"\x35\x00\x18\x01a\x15\x02\x00" * 2**17 + b"\0"
LIES = {
    "not a Parquet file": json.dumps(ORDERS[:2]).encode(),
    "longer than the file": b"PAR1\xff\xff\xff\x7fPAR1",
    "128 levels": with_footer(DEEP),
    "cut off": with_footer(b"\x15\x02\x19\xfc\xff\xff\xff\xff\x07"),
}


@pytest.mark.parametrize("cause", LIES)
def test_a_file_that_lies_fails(cause):
    assert cause in failure(LIES[cause], "ParquetReader")


@pytest.mark.parametrize("seed", range(200))
def test_a_damaged_file_is_converted_or_kept(seed):
    table = read_there(ours(*sample(seed, mixed_unions=False))).replace_schema_metadata()
    content = damage(theirs(table, compression="NONE", store_schema=False, write_statistics=False), seed)
    output = convert(content, "ParquetReader")
    assert "record.count" in output.attributes or output.content == content
