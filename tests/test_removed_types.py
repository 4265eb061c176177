"""Types that NiFi 2 removed, and those that need a JVM. NiFi 1's own answers are in `cases/removed.jsonl`."""

import hashlib

import pytest
from definitions import chain, download, processor

import headrace as hr


def flow_with(class_name, properties=None):
    step = processor("step", properties, type=f"org.apache.nifi.{class_name}", autoTerminatedRelationships=["failure"])
    return hr.Flow.load(download(chain(step)))


def test_a_flow_names_a_removed_type_by_its_old_class():
    (output,) = flow_with("processors.standard.HashContent", {"Hash Algorithm": "BLAKE2B-256"}).run(["abc"])["out"]
    assert output.attributes["hash.value"] == hashlib.blake2b(b"abc", digest_size=32).hexdigest()


def test_the_caches_run_under_their_old_names():
    def service(name, properties):
        return processor(name.rpartition(".")[2], properties, type=f"org.apache.nifi.distributed.cache.{name}")

    services = [
        service("server.map.DistributedMapCacheServer", {"maximum-read-size": "1 MB"}),
        service("server.DistributedSetCacheServer", {"Port": "4558"}),
        service("client.DistributedMapCacheClientService", {"Server Hostname": "localhost"}),
        service("client.DistributedSetCacheClientService", {"Server Hostname": "localhost", "Server Port": "4558"}),
    ]
    put = processor(
        "put",
        {
            "Cache Entry Identifier": "one",
            "Distributed Cache Service": "DistributedMapCacheClientService",
            "Cache update strategy": "keeporiginal",
        },
        type="org.apache.nifi.processors.standard.PutDistributedMapCache",
        autoTerminatedRelationships=["failure"],
    )
    with hr.Flow.load(download(chain(put, controllerServices=services))) as flow:
        assert [output.text for output in flow.run(["first", "second"])["out"]] == ["first"]


def test_parse_cef_reads_one_event_however_its_line_ends():
    header = "CEF:0|Acme|Gate|1|100|Scan|7|"
    with flow_with("processors.standard.ParseCEF", {"FIELDS_DESTINATION": "flowfile-attribute"}) as flow:
        outputs = flow.run([f"\ufeff{header}spt=80\r\n", header, f"{header}act=a\n{header}act=b"])["out"]
    found = [(output.attributes["cef.header.name"], output.attributes.get("cef.extension.spt")) for output in outputs]
    assert found == [("Scan", "80"), ("Scan", None)]


def test_a_value_that_the_successor_lacks_is_unsupported():
    (problem,) = flow_with("processors.standard.HashContent", {"Hash Algorithm": "WHIRLPOOL"}).validate()
    assert (problem.kind, problem.property) == ("unsupported", "Hash Algorithm")
    assert "WHIRLPOOL" in problem.cause


@pytest.mark.parametrize(
    ("class_name", "advice"),
    [
        ("processors.groovyx.ExecuteGroovyScript", "Python processor, which `headrace new"),
        ("processors.script.InvokeScriptedProcessor", "Python processor, which `headrace new"),
        ("processors.script.ScriptedTransformRecord", "Python processor, which `headrace new"),
        ("processors.kite.InferAvroSchema", "ExtractRecordSchema"),
        ("processors.standard.UpdateGauge", "UpdateCounter"),
    ],
)
def test_a_type_that_cannot_run_says_what_to_use(class_name, advice):
    (problem,) = flow_with(class_name).validate()
    assert problem.kind == "unsupported"
    assert advice in problem.fix
    with pytest.raises(hr.InvalidFlow, match=advice):
        hr.Flow("built").add(class_name.rpartition(".")[2])
