import io
import json
import struct

import fastavro
import pytest
from connectors.web.peers import web_server
from definitions import chain, download, processor
from running import run, texts
from schema_registries import SchemaRegistry

import headrace as hr

FIRST = {"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]}
SECOND = FIRST | {"fields": [*FIRST["fields"], {"name": "shop", "type": "string"}]}
ORDER, SUBJECT = {"id": 7, "shop": "north"}, "shop/orders value"
JSON_IN, JSON_OUT = hr.Service("JsonTreeReader", {}), hr.Service("JsonRecordSetWriter", {})

# The references to the second version, by the wire formats' documentation.
CONFLUENT = struct.pack(">bi", 0, 102)
HORTONWORKS = {"1": struct.pack(">bqi", 1, 1, 2), "2": struct.pack(">bq", 2, 102), "3": struct.pack(">bi", 3, 102)}


@pytest.fixture
def registry():
    with SchemaRegistry() as mock:
        mock.register(SUBJECT, FIRST)
        mock.register(SUBJECT, SECOND)
        yield mock


def datum(record, schema=SECOND):
    fastavro.schemaless_writer(buffer := io.BytesIO(), schema, record)
    return buffer.getvalue()


def confluent(registry, **properties):
    return hr.Service("ConfluentSchemaRegistry", {"Schema Registry URLs": registry.url, **properties})


def hortonworks(registry):
    return hr.Service("HortonworksSchemaRegistry", {"url": f"{registry.url}/api/v1"})


def by_reference(service, kind="AvroReader"):
    reference = hr.Service("ConfluentEncodedSchemaReferenceReader", {})
    access = {"Schema Access Strategy": "schema-reference-reader", "Schema Reference Reader": reference}
    return hr.Service(kind, access | {"Schema Registry": service})


def by_name(service, strategy, kind="AvroRecordSetWriter", **others):
    access = {"Schema Access Strategy": "schema-name", "Schema Name": SUBJECT, "Schema Registry": service}
    return hr.Service(kind, access | {"Schema Write Strategy": strategy} | others)


def convert(reader, writer, *inputs):
    return run("ConvertRecord", {"Record Reader": reader, "Record Writer": writer}, *inputs)


def test_each_content_is_read_with_the_schema_that_it_refers_to(registry):
    old, new = struct.pack(">bi", 0, 101) + datum({"id": 1}, FIRST), CONFLUENT + datum(ORDER)
    bad = [struct.pack(">bi", 0, 999) + datum(ORDER), b"\1" + new[1:], b"\0\0"]
    outputs = convert(by_reference(confluent(registry)), JSON_OUT, old, new, new, *bad)
    assert [file.json() for file in outputs["success"]] == [[{"id": 1}], [ORDER], [ORDER]]
    assert [file.content for file in outputs["failure"]] == bad
    assert registry.requests.count("/schemas/ids/102") == 1


@pytest.mark.parametrize(
    ("kind", "content"), [("JsonTreeReader", b'{"id": 7, "shop": "north"}'), ("CSVReader", b"7,north\n")]
)
def test_text_may_follow_a_reference(registry, kind, content):
    (file,) = convert(by_reference(confluent(registry), kind), JSON_OUT, CONFLUENT + content)["success"]
    assert file.json() == [ORDER]


def test_confluents_reference_is_written(registry):
    service = {"Schema Reference Writer": hr.Service("ConfluentEncodedSchemaReferenceWriter", {})}
    for writer, expected in [
        (by_name(confluent(registry), "schema-reference-writer", **service), CONFLUENT + datum(ORDER)),
        (by_name(confluent(registry), "confluent-encoded"), CONFLUENT + datum(ORDER)),
        (by_name(confluent(registry), "confluent-encoded", **{"Schema Version": "1"}), b"\0\0\0\0\x65\x0e"),
    ]:
        assert convert(JSON_IN, writer, '{"id": 7, "shop": "north"}')["success"][0].content == expected


def test_a_schema_from_no_registry_cannot_be_referred_to():
    writer = hr.Service("AvroRecordSetWriter", {"Schema Write Strategy": "confluent-encoded"})
    assert texts(convert(JSON_IN, writer, '{"id": 7}')) == {"failure": ['{"id": 7}']}


@pytest.mark.parametrize("protocol", HORTONWORKS)
@pytest.mark.parametrize("strategy", ["hwx-content-encoded-schema", "hwx-schema-ref-attributes"])
def test_hortonworks_references_go_there_and_back(registry, strategy, protocol):
    writer = by_name(hortonworks(registry), strategy, **{"schema-protocol-version": protocol})
    (file,) = convert(JSON_IN, writer, '{"id": 7, "shop": "north"}')["success"]
    if strategy == "hwx-content-encoded-schema":
        assert file.content == HORTONWORKS[protocol] + datum(ORDER)
    else:
        ids = {"schema.identifier": "1", "schema.version": "2"} if protocol == "1" else {"schema.version.id": "102"}
        assert file.attributes.items() >= (ids | {"schema.protocol.version": protocol}).items()
    reader = hr.Service("AvroReader", {"Schema Access Strategy": strategy, "Schema Registry": hortonworks(registry)})
    assert convert(reader, JSON_OUT, file)["success"][0].json() == [ORDER]


def test_the_next_server_is_tried(registry):
    with SchemaRegistry() as broken:
        broken.is_down = True
        service = confluent(registry, **{"Schema Registry URLs": f"{broken.url},{registry.url}"})
        assert list(convert(by_reference(service), JSON_OUT, CONFLUENT + datum(ORDER))) == ["success"]
        assert broken.requests


def test_it_logs_in_and_sends_its_headers():
    with web_server() as web:
        web.answer = lambda _: (200, {}, json.dumps({"schema": json.dumps(SECOND)}).encode())
        login = {"Authentication Type": "BASIC", "Username": "Aladdin", "Password": "open sesame"}
        service = confluent(web, **login, **{"request.header.X-Tenant": "north"})
        assert list(convert(by_reference(service), JSON_OUT, CONFLUENT + datum(ORDER))) == ["success"]
    headers = web.seen[0].headers
    assert (headers["Authorization"], headers["X-Tenant"]) == ("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==", "north")


def test_kerberos_is_refused():
    service = processor(
        "registry", {"url": "http://127.0.0.1", "kerberos-principal": "me"}, "HortonworksSchemaRegistry"
    )
    by_name = {"Schema Access Strategy": "schema-name", "Schema Registry": "registry"}
    services = [service, processor("reader", by_name, "AvroReader"), processor("writer", {}, "JsonRecordSetWriter")]
    records = {"Record Reader": "reader", "Record Writer": "writer"}
    step = processor("convert", records, "ConvertRecord", autoTerminatedRelationships=["failure"])
    flow = hr.Flow.load(download(chain(step, controllerServices=services)))
    assert [problem.kind for problem in flow.validate()] == ["unsupported"]
