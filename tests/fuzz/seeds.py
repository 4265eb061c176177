"""What each target starts from: inputs out of the cases and examples, and the sources whose words it may insert.

An input is a pair of byte strings: what is parsed, and the data that it is applied to.
"""

import gzip
import io
import json
import struct
import tarfile
import zlib
from pathlib import Path

from definitions import FLOW_XML, TEMPLATE, around, chain, context, download, processor

ROOT = Path(__file__).parents[2]
JOLT_OPERATIONS = {"card": "cardinality"}


def cases(pattern="*"):
    for path in sorted(ROOT.glob(f"tests/cases/{pattern}.jsonl")):
        yield from map(json.loads, path.read_bytes().splitlines())


def dump(value):
    return json.dumps(value, separators=(",", ":")).encode()


def encode(text):
    return text.encode(errors="replace")


def contents(case):
    return [encode(given["content"]) for given in case.get("inputs", []) if isinstance(given.get("content"), str)]


def expression():
    return [(encode(case["expression"]), dump(case["attributes"])) for case in cases("el*")]


def record_path():
    return [(encode(case["path"]), dump(case["record"])) for case in cases("recordpath*")]


def json_path():
    for case in cases("json"):
        paths = [value for value in case["properties"].values() if str(value).startswith("$")]
        yield from ((encode(path), content) for path in paths for content in contents(case))


def jolt():
    for case in cases("json"):
        if spec := case["properties"].get("Jolt Specification"):
            name = case["properties"].get("Jolt Transform", "chain").removeprefix("jolt-transform-")
            if name != "chain":
                spec = f'[{{"operation":"{JOLT_OPERATIONS.get(name, name)}","spec":{spec}}}]'
            yield from ((encode(spec), content) for content in contents(case))


def flow():
    """Every envelope and format, and then a few cases of each processor as a flow of their own."""
    inner = chain(processor("tag", {"a": "#{A}"}, schedulingStrategy="CRON_DRIVEN", schedulingPeriod="0 0/5 * * * ?"))
    contexts = context("main", {"A": "#{B}"}, inherits=["base"]), context("base", {"B": "1"}, sensitive=["B"])
    remote = {"identifier": "far", "targetUris": "http://localhost", "inputPorts": [{"identifier": "out", "name": "x"}]}
    documents = [TEMPLATE.encode(), FLOW_XML.encode()] * 20 + [gzip.compress(FLOW_XML.encode(), mtime=0)]
    for fields in (
        {"executionEngine": "STATELESS", "maxConcurrentTasks": 2, "statelessFlowTimeout": "1 min"},
        {"flowFileConcurrency": "SINGLE_BATCH_PER_NODE", "flowFileOutboundPolicy": "BATCH_OUTPUT"},
        {"remoteProcessGroups": [remote], "outputPorts": [], "funnels": [{"identifier": "in"}]},
    ):
        group = around(around(inner | fields | {"parameterContextName": "main"}, name="middle", **fields))
        canvas, snapshot = {"rootGroup": group, "parameterContexts": contexts}, download(group, *contexts)
        documents += map(dump, [canvas, snapshot, {"content": {"flowSnapshot": snapshot}}] * 5)
    for path in sorted([*ROOT.glob("examples/*/*.json"), *ROOT.glob("benches/flows/*.json")]):
        documents.append(dump(json.loads(path.read_bytes())))
    alone = {}
    for case in cases():
        if "type" in case:
            services = [processor(it["id"], it.get("properties"), it["type"]) for it in case.get("services", [])]
            one = processor("one", case.get("properties"), case["type"], autoTerminatedRelationships=["failure"])
            kind = case["type"], len(one["properties"]) // 3, *(service["type"] for service in services)
            alone[kind] = dump(download(chain(one, controllerServices=services)))
    return [(document, b"") for document in [*documents, *alone.values()]]


def package():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        attributes = b'<?xml version="1.0"?><properties><entry key="a&amp;">&lt;&#252;</entry></properties>'
        for name, content in ("flowfile.attributes", attributes), ("flowfile.content", b"content"):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    stream = b"\0\2\0\1a\0\1b\0\1c\xff\xff\0\0\0\1d" + struct.pack(">Q", 7) + b"content"
    return [(packed, b"") for packed in (archive.getvalue()[:2048], stream * 2, (b"NiFiFF3" + stream) * 2)]


def worker():
    def pack(*parts):
        """A number or a text as the wire has it, and bytes as they are."""
        as_bytes = {int: lambda it: struct.pack("<Q", it), str: lambda it: pack(len(it)) + it.encode(), bytes: bytes}
        return b"".join(as_bytes[type(part)](part) for part in parts)

    pairs = pack(2, "a", "b", "filename", "")
    upcalls = [
        {"Log": {"level": 2, "message": "text"}},
        {"SetState": {"cluster": False, "state": {"a": "b"}, "if_written": 1}},
        {"Service": {"property": "a", "method": "lookup", "arguments": [{"key": [1.5]}]}},
    ]
    messages = [
        pack(7, '{"call":"trigger"}', 2, pairs, 1, "content", pairs, 2, 0, 9, "file", 0),
        pack(0, 2, "success", pairs, 1, "content", b"\1\0\1\1", "uri", 1, pairs, "one", "failure", 0, 0, bytes(4), ""),
        pack(1, "Traceback"),
        pack(3, '{"ok":{}}'),
        *(pack(2, 7, json.dumps(upcall)) for upcall in upcalls),
    ]
    return [(message, b"") for message in messages]


def peer():
    """Messages, both bare and in frames, each with a verdict."""

    def frame(compressed, body, plain):
        return struct.pack("<BII", compressed, len(body), zlib.crc32(plain)) + body

    # In postcard's format: a ticket and its passports, or a question.
    passports = b"\4" + b"".join(b"\2\3key\1%c\4uuid\1u\2\x80\x01\x80\x01\0" % key for key in b"abcd")
    heads = {b"\0\5\0\1" + passports: b"contents", b"\0\5\1\4\1" + passports: b"contents", b"\1\5\0": b""}
    messages = [struct.pack("<Q", len(head)) + head + content for head, content in heads.items()]
    plain = messages[0]
    zstandard = b"\x28\xb5\x2f\xfd\x20%c" % len(plain) + (len(plain) << 3 | 1).to_bytes(3, "little") + plain
    messages += [frame(flag, body, plain) + frame(0, b"", plain) for flag, body in enumerate([plain, zstandard])]
    verdicts = [dump({"taken": taken, "latest": 5, "room": {"files": 1, "bytes": 99}}) for taken in (True, False)]
    return [(message, verdict) for message in messages for verdict in verdicts]


TARGETS = {
    "expression": (expression, ["expression", "java/datetime"]),
    "record-path": (record_path, ["record/path"]),
    "json-path": (json_path, ["json/path"]),
    "jolt": (jolt, ["json/jolt"]),
    "flow": (flow, ["flow", "component"]),
    "package": (package, ["flow/definition/legacy"]),
    "worker": (worker, ["python/processor"]),
    "peer": (peer, ["cluster/transfer"]),
}
