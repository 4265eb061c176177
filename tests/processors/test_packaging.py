"""Archives and compression against Python's own readers and writers, and merging in a whole flow."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import threading
import zipfile
import zlib

import fastavro
import pytest
from running import run

import headrace as hr

LARGE = random.Random(1).randbytes(70_000) * 3
FORMATS = ["gzip", "deflate", "bzip2", "xz-lzma2", "lzma", "snappy", "snappy-framed", "lz4-framed", "zstd", "brotli"]


def chain(*steps):
    flow = hr.Flow("chain")
    end = flow.input("in")
    for kind, properties, relationship, others in steps:
        step = flow.add(kind, properties, terminate=others)
        end >> step
        end = step[relationship]
    end >> flow.output("out")
    return flow


def merging(properties):
    return ("MergeContent", properties, "merged", ["original", "failure"])


def zipped(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return data.getvalue()


def avro(records, kind="long", **options):
    data = io.BytesIO()
    fastavro.writer(
        data,
        {"type": "record", "name": "r", "fields": [{"name": "n", "type": kind}]},
        [{"n": n} for n in records],
        **options,
    )
    return data.getvalue()


def test_bundles_do_not_depend_on_how_the_input_is_batched():
    flow = chain(merging({"Correlation Attribute Name": "k", "Maximum Number of Entries": "700"}))
    bundles = flow.run(hr.FlowFile("x", {"k": str(n % 2)}) for n in range(3000))["out"]
    assert [len(bundle.content) for bundle in bundles] == [700, 700, 700, 700, 100, 100]


def test_the_end_of_the_input_merges_a_bin_that_is_short():
    [bundle] = chain(merging({"Minimum Number of Entries": "10"})).run(["a", "b"])["out"]
    assert (bundle.text, bundle.attributes["merge.reason"]) == ("ab", "TIMEOUT")


def test_splits_come_together_again():
    texts = ["\n".join(f"{part}-{n}" for n in range(2500)) for part in range(8)]
    split = ("SplitText", {"Line Split Count": "1"}, "splits", ["original", "failure"])
    flow = chain(split, merging({"Merge Strategy": "Defragment", "Delimiter Strategy": "Text", "Demarcator": "\n"}))
    assert [bundle.text for bundle in flow.run(texts)["out"]] == texts


def test_delimiters_come_from_files(tmp_path):
    (tmp_path / "between").write_bytes(b"\xff")
    [bundle] = run(
        "MergeContent", {"Delimiter Strategy": "Filename", "Demarcator": str(tmp_path / "between")}, "a", "b"
    )["merged"]
    assert bundle.content == b"a\xffb"


def test_python_reads_our_tar():
    attributes = {
        "filename": "é" * 80,
        "path": "./d/",
        "tar.permissions": "750",
        "file.lastModifiedTime": "2020-05-20T18:40:00+0000",
    }
    [bundle] = run("MergeContent", {"Merge Format": "TAR", "Keep Path": "true"}, hr.FlowFile(LARGE, attributes))[
        "merged"
    ]
    with tarfile.open(fileobj=bundle.open()) as archive:
        [entry] = archive.getmembers()
        assert (entry.name, entry.mode, entry.mtime) == ("d/" + "é" * 80, 0o750, 1_590_000_000)
        assert archive.extractfile(entry).read() == LARGE


@pytest.mark.parametrize("level", ["0", "9"])
def test_python_reads_our_zip(level):
    files = [hr.FlowFile(LARGE, {"filename": "é"}), hr.FlowFile("", {"filename": "empty"})]
    [bundle] = run("MergeContent", {"Merge Format": "ZIP", "Compression Level": level}, *files)["merged"]
    with zipfile.ZipFile(io.BytesIO(bundle.content)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {"é": LARGE, "empty": b""}


@pytest.mark.parametrize(
    ("strategy", "records", "owner"),
    [
        ("Do Not Merge Uncommon Metadata", [1, 2, 3], "ann"),
        ("Keep Only Common Metadata", [1, 2, 3, 5], "ann"),
        ("Use First Metadata", [1, 2, 3, 4, 5], "ann"),
        ("Ignore Metadata", [1, 2, 3, 4, 5], None),
    ],
)
def test_avro_files_merge_where_they_agree(strategy, records, owner):
    inputs = [avro([1, 2], metadata={"owner": "ann"}, sync_interval=1), avro([3]), avro([4], metadata={"owner": "bo"})]
    inputs += [avro([5], metadata={"other": "x"}), avro(["six"], "string"), avro([7], codec="deflate")]
    outputs = run("MergeContent", {"Merge Format": "Avro", "Metadata Strategy": strategy}, *inputs)
    reader = fastavro.reader(outputs["merged"][0].open())
    assert ([record["n"] for record in reader], reader.metadata.get("owner")) == (records, owner)
    assert len(outputs["failure"]) == 7 - len(records)


def test_every_flowfile_of_a_version_1_bundle_is_unpacked():
    [bundle] = run("MergeContent", {"Merge Format": "FlowFile Tar, v1"}, hr.FlowFile("a", {"k": "<&>"}), "b")["merged"]
    assert [(file.text, file.attributes.get("k")) for file in run("UnpackContent", {}, bundle)["success"]] == [
        ("a", "<&>"),
        ("b", None),
    ]


@pytest.mark.parametrize("name", ["../up", "a/../../up", "..\\up"])
def test_an_entry_cannot_lead_out_of_its_folder(name):
    assert list(run("UnpackContent", {"Packaging Format": "zip"}, zipped({"fine": "", name: ""}))) == ["failure"]


@pytest.mark.parametrize("format", ["zip", "tar"])
def test_an_absolute_entry_is_written_below_the_working_folder(format, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    target, tarred = tmp_path / "outside" / "a", io.BytesIO()
    with tarfile.open(fileobj=tarred, mode="w") as archive:
        archive.addfile(tarfile.TarInfo(str(target)))
    unpack = ("UnpackContent", {"Packaging Format": format}, "success", ["original", "failure"])
    flow = chain(unpack, ("PutFile", {"Directory": "${path}"}, "success", ["failure"]))
    flow.run([zipped({str(target): ""}) if format == "zip" else tarred.getvalue()])
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path.joinpath(*target.parts[1:])]


def test_content_cannot_expand_without_limit(caplog):
    # A Zstandard frame of blocks that each say: 128 KB of zeros.
    bomb = b"\x28\xb5\x2f\xfd\x00\x38" + b"\x02\x00\x10\x00" * 9000 + b"\x01\x00\x00"
    properties = {"Input Compression Strategy": "zstd", "Output Compression Strategy": "zstd"}
    assert list(run("ModifyCompression", properties, bomb)) == ["failure"]
    assert "expands to more than 1 GB" in caplog.text


@pytest.mark.parametrize("format", FORMATS)
def test_compression_goes_there_and_back(format):
    [packed] = run("ModifyCompression", {"Output Compression Strategy": format}, hr.FlowFile(LARGE, {"filename": "a"}))[
        "success"
    ]
    [again] = run(
        "ModifyCompression", {"Input Compression Strategy": format, "Output Compression Strategy": "gzip"}, packed
    )["success"]
    assert (gzip.decompress(again.content), again.attributes["filename"]) == (LARGE, "a.gz")


@pytest.mark.parametrize(("format", "module"), [("deflate", zlib), ("bzip2", bz2), ("xz-lzma2", lzma), ("lzma", lzma)])
def test_python_reads_our_compression(format, module):
    assert (
        module.decompress(run("CompressContent", {"Compression Format": format}, LARGE)["success"][0].content) == LARGE
    )


@pytest.mark.parametrize("relationship", ["success", "failure"])
def test_an_unknown_mime_type_goes_where_it_is_told_to(relationship):
    properties = {"Input Compression Strategy": "use mime.type attribute", "Unknown MIME Type Routing": relationship}
    assert run("ModifyCompression", properties, hr.FlowFile("x", {"mime.type": "a/b"}))[relationship][0].text == "x"


def damaged(data):
    chance = random.Random(2)
    for _ in range(150):
        copy = bytearray(data)
        for _ in range(3):
            copy[chance.randrange(min(len(copy), 700))] = chance.randrange(256)
        yield bytes(copy[: chance.choice([len(copy), chance.randrange(len(copy))])])


@pytest.mark.parametrize("format", ["TAR", "ZIP", "FlowFile Stream, v3", "FlowFile Stream, v2", "FlowFile Tar, v1"])
def test_a_damaged_package_is_unpacked_or_fails(format):
    [bundle] = run("MergeContent", {"Merge Format": format}, "one", "two")["merged"]
    outputs = run("UnpackContent", {}, *(hr.FlowFile(data, bundle.attributes) for data in damaged(bundle.content)))
    assert len(outputs["failure"]) + len(outputs.get("original", [])) == 150


def test_damaged_snappy_and_avro_are_read_or_fail():
    [packed] = run("CompressContent", {"Compression Format": "snappy"}, "tick tock " * 20)["success"]
    outputs = run("CompressContent", {"Mode": "decompress", "Compression Format": "snappy"}, *damaged(packed.content))
    assert sum(map(len, outputs.values())) == 150
    outputs = run("MergeContent", {"Merge Format": "Avro", "Maximum Number of Entries": "1"}, *damaged(avro(range(99))))
    assert len(outputs["failure"]) + len(outputs.get("original", [])) == 150


def test_a_bin_ages_out_while_the_input_is_silent():
    merged = threading.Event()

    def inputs():
        yield "a"
        assert merged.wait(30)
        yield "b"

    texts = []
    for _, bundle in chain(merging({"Minimum Number of Entries": "10", "Max Bin Age": "1 sec"})).stream(inputs()):
        texts.append(bundle.text)
        merged.set()
    assert texts == ["a", "b"]
