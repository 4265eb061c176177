import base64
import json
import random

import pytest
from connectors.kafka_broker import PASSWORD, USER
from connectors.kafka_flows import JSON_IN, JSON_OUT, consuming, drain, formerly_consuming
from connectors.web.peers import web_server
from mocks import STORES

import headrace as hr
from headrace._shipped.kafka._brokers import Troubles
from headrace._shipped.kafka._ledger import Ledger, Span

NOON = 4_000_000_000_000
RECORDS = {"Processing Strategy": "RECORD", "Record Reader": JSON_IN, "Record Writer": JSON_OUT}
FORMER_RECORDS = {"record-reader": JSON_IN, "record-writer": JSON_OUT}
ORDER = {"value": '{"id": 1}', "key": b"\xc3\xa9", "headers": {"shop": "north", "other": "x"}, "timestamp": NOON}


def own(file):
    return {name: value for name, value in file.attributes.items() if name not in ("uuid", "filename", "path")}


def test_a_message_becomes_a_flowfile_and_is_not_read_twice(kafka, topic):
    kafka.publish(topic, [ORDER, {"value": None}])
    properties = consuming(kafka, topic, {"Header Name Pattern": r"s\p{Lower}+", "Header Name Prefix": "h."})
    order, tombstone = drain("ConsumeKafka", properties)
    assert order.json() == {"id": 1}
    assert own(order) == {
        "kafka.topic": topic,
        "kafka.partition": "0",
        "kafka.offset": "0",
        "kafka.timestamp": str(NOON),
        "kafka.key": "é",
        "kafka.header.count": "2",
        "kafka.consumer.offsets.committed": "true",
        "h.shop": "north",
    }
    names = "kafka.tombstone", "kafka.offset", "kafka.header.count", "kafka.key", "h.shop"
    assert (tombstone.content, *map(tombstone.attributes.get, names)) == (b"", "true", "1", "0", None, None)
    assert order.attributes["uuid"] != tombstone.attributes["uuid"]
    assert kafka.committed(topic, topic) == [2]
    assert drain("ConsumeKafka", properties) == []


def test_nifi_1_has_attributes_of_its_own(kafka, topic):
    kafka.publish(topic, [ORDER])
    properties = formerly_consuming(kafka, topic, {"key-attribute-encoding": "hex", "header-name-regex": "shop"})
    (order,) = drain("org.apache.nifi.processors.kafka.pubsub.ConsumeKafka_2_0", properties)
    assert own(order) == {
        "kafka.topic": topic,
        "kafka.partition": "0",
        "kafka.offset": "0",
        "kafka.max.offset": "0",
        "kafka.timestamp": str(NOON),
        "kafka.leader.epoch": "0",
        "kafka.key": "C3A9",
        "kafka.consumer.id": topic,
        "kafka.consumer.offsets.committed": "true",
        "shop": "north",
    }


def test_a_demarcator_joins_the_messages_of_a_partition_and_a_key(kafka):
    topic = kafka.topic(2)
    places = [("a", "x", 0), ("b", "y", 0), (None, "x", 0), ("c", "x", 0), ("d", "x", 1)]
    kafka.publish(topic, [{"value": value, "key": key, "partition": number} for value, key, number in places])
    joined = {"Processing Strategy": "DEMARCATOR", "Message Demarcator": "|", "Separate By Key": "true"}
    files = drain("ConsumeKafka", consuming(kafka, topic, joined))
    names = "kafka.key", "kafka.offset", "kafka.max.offset", "kafka.count"
    assert {file.text: [file.attributes[name] for name in names] for file in files} == {
        "a||c": ["x", "0", "3", "3"],
        "b": ["y", "1", "1", "1"],
        "d": ["x", "0", "0", "1"],
    }


def test_records_share_a_flowfile_by_schema_and_a_bad_message_leaves_whole(kafka, topic):
    kafka.publish(topic, ['{"id": 1}', '[{"id": 2}, {"id"', '{"name": "x"}', '[{"id": 3}, {"id": 4}]', None])
    (ids, names), (bad,) = drain("ConsumeKafka", consuming(kafka, topic, RECORDS), "parse failure")
    assert (ids.json(), names.json()) == ([{"id": 1}, {"id": 3}, {"id": 4}], [{"name": "x"}])
    assert [ids.attributes[name] for name in ("record.count", "kafka.offset", "kafka.max.offset")] == ["3", "0", "3"]
    assert (bad.text, bad.attributes["kafka.offset"]) == ('[{"id": 2}, {"id"', "1")
    assert kafka.committed(topic, topic) == [5]


def test_many_schemas_take_turns_and_no_record_keeps_anything_of_another(kafka, topic):
    shapes = [{f"field{number}": [number] * (number % 3), "inner": {f"of{number}": "x"}} for number in range(70)]
    kafka.publish(topic, [json.dumps(shape) for shape in shapes * 2])
    files, bad = drain("ConsumeKafka", consuming(kafka, topic, RECORDS), "parse failure")
    assert ([file.json() for file in files], bad) == ([[shape, shape] for shape in shapes], [])
    assert [file.attributes["kafka.max.offset"] for file in files] == [str(number) for number in range(70, 140)]


def test_a_reader_sees_each_messages_own_attributes(kafka, topic):
    keys = [json.dumps({"type": "record", "name": "r", "fields": [{"name": it, "type": "int"}]}) for it in "ab"]
    kafka.publish(topic, [{"value": '{"a": 1, "b": 2}', "key": key} for key in [*keys, None]])
    by_key = {"Schema Access Strategy": "schema-text-property", "Schema Text": "${kafka.key}"}
    properties = consuming(kafka, topic, RECORDS | {"Record Reader": hr.Service("JsonTreeReader", by_key)})
    good, (bad,) = drain("ConsumeKafka", properties, "parse failure")
    assert ([file.json() for file in good], bad.attributes["kafka.offset"]) == ([[{"a": 1}], [{"b": 2}]], "2")


def test_a_record_that_the_writer_refuses_takes_no_other_with_it(kafka, topic):
    kafka.publish(topic, [json.dumps({"id": text}) for text in ("1", "2", "three", "4")])
    schema = json.dumps({"type": "record", "name": "r", "fields": [{"name": "id", "type": "int"}]})
    writer = hr.Service(
        "JsonRecordSetWriter", {"Schema Access Strategy": "schema-text-property", "Schema Text": schema}
    )
    properties = formerly_consuming(kafka, topic, FORMER_RECORDS | {"record-writer": writer})
    good, bad = drain("ConsumeKafkaRecord_2_6", properties, "parse.failure")
    assert [record["id"] for file in good for record in file.json()] == [1, 2, 4]
    assert [file.json() for file in bad] == [{"id": "three"}]


def test_the_output_strategies_add_what_is_around_a_message(kafka, topic):
    kafka.publish(topic, [ORDER | {"key": '{"k":7}'}])
    position, headers = {"topic": topic, "partition": 0, "offset": 0, "timestamp": NOON}, ORDER["headers"]
    wrapper = {"metadata": position, "headers": headers, "value": {"id": 1}}
    key_records = {"Key Format": "record", "Key Record Reader": JSON_IN}
    for strategy, keys, expected in [
        ("USE_WRAPPER", {}, wrapper | {"key": list(b'{"k":7}')}),
        ("USE_WRAPPER", key_records, wrapper | {"key": {"k": 7}}),
        ("INJECT_OFFSET", {}, {"id": 1, "kafkaOffset": 0}),
        (
            "INJECT_METADATA",
            {"Key Format": "string"},
            {"id": 1, "kafkaMetadata": position | {"key": '{"k":7}', "headers": headers}},
        ),
    ]:
        properties = consuming(kafka, topic, RECORDS | keys | {"Output Strategy": strategy, "Commit Offsets": "false"})
        (file,), _ = drain("ConsumeKafka", properties, "parse failure")
        assert file.json() == [expected]


def test_nifi_1_wraps_a_tombstone_too(kafka, topic):
    kafka.publish(topic, [{"value": None, "key": "gone"}])
    wrapped = FORMER_RECORDS | {"output-strategy": "USE_WRAPPER", "key-format": "string"}
    (file,), _ = drain("ConsumeKafkaRecord_2_6", formerly_consuming(kafka, topic, wrapped), "parse.failure")
    assert list(file.json()[0].items())[:3] == [("key", "gone"), ("value", None), ("headers", {})]


def test_a_pattern_is_javas_and_matches_whole_names(kafka, topic):
    for suffix in "-1", "-2", "-2x":
        kafka.publish(kafka.topic(name=topic + suffix), [suffix])
    files = drain("ConsumeKafka", consuming(kafka, topic, {"Topics": rf"\Q{topic}\E-\d", "Topic Format": "pattern"}))
    assert {file.text: file.attributes["kafka.topic"] for file in files} == {"-1": f"{topic}-1", "-2": f"{topic}-2"}


def test_aborted_messages_are_passed_over_unless_they_are_asked_for(kafka, topic):
    producer = kafka.producer(**{"transactional.id": topic})
    producer.init_transactions(60)
    for text, end in ("aborted", producer.abort_transaction), ("kept", producer.commit_transaction):
        producer.begin_transaction()
        producer.produce(topic, text)
        producer.flush()
        end(60)
    kafka.publish(topic, ["last"])
    assert kafka.values(topic) == ["kept", "last"]
    for level, expected in ("read_uncommitted", ["aborted", "kept", "last"]), ("read_committed", ["kept", "last"]):
        properties = consuming(kafka, topic, {"Group ID": topic + level}, {"isolation.level": level})
        assert [file.text for file in drain("ConsumeKafka", properties)] == expected


def test_a_failed_run_commits_nothing_and_the_next_gets_it_all(kafka, topic):
    kafka.publish(topic, ["a", "b"])
    with hr.Flow("failing") as flow:
        flow.add("ConsumeKafka", consuming(kafka, topic))["success"] >> flow.output("no", failure=True)
        with pytest.raises(hr.FlowFailed):
            flow.run(timeout=90)
    assert kafka.committed(topic, topic) == [0]
    later = consuming(kafka, topic, {"auto.offset.reset": "latest"})
    assert [file.text for file in drain("ConsumeKafka", later)] == ["a", "b"]


def test_a_member_whose_callback_raises_takes_no_more(kafka, topic):
    from headrace._shipped.kafka._member import Member, Terms

    faults = [ConnectionError("no token")]

    def refuse(_):
        if faults:
            raise faults.pop()

    settings = {"bootstrap.servers": kafka.address, "group.id": topic, "statistics.interval.ms": 1, "stats_cb": refuse}
    member = Member(settings, Terms([topic], None, True, 10, 1000, 0, 60), Troubles(), print)
    with pytest.raises(ConnectionError, match="no token"):
        for _ in range(100):
            member.take()
    assert member.is_broken
    member.close()


def test_no_offset_and_no_reset_is_an_error(kafka, topic):
    with pytest.raises(hr.FlowFailed, match="no previously committed offset"):
        drain("ConsumeKafka", consuming(kafka, topic, {"auto.offset.reset": "none"}))


def sasl(kafka, mechanism, password=PASSWORD):
    login = {"sasl.mechanism": mechanism, "sasl.username": USER, "sasl.password": password}
    return {"bootstrap.servers": kafka.sasl_address, "security.protocol": "SASL_PLAINTEXT", **login}


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
def test_it_logs_in(kafka, topic, mechanism):
    kafka.publish(topic, ["a"])
    assert len(drain("ConsumeKafka", consuming(kafka, topic, {}, sasl(kafka, mechanism)))) == 1


def test_it_logs_in_with_a_bearer_token(kafka, topic):
    kafka.publish(topic, ["a"])
    parts = {"alg": "none"}, {"sub": USER, "exp": NOON // 1000}
    token = "".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in parts)
    with web_server() as web:
        web.answer = lambda _: (200, {}, json.dumps({"access_token": token, "expires_in": 3600}).encode())
        client = {"Grant Type": "client_credentials", "Client ID": USER, "Client Secret": PASSWORD}
        tokens = hr.Service("StandardOauth2AccessTokenProvider", {"Authorization Server URL": web.url, **client})
        login = {"oauth2-access-token-provider-service": tokens, "sasl_extension_logicalCluster": "one"}
        assert len(drain("ConsumeKafka", consuming(kafka, topic, {}, sasl(kafka, "OAUTHBEARER") | login))) == 1


def test_amazons_service_logs_in_with_scram(kafka, topic):
    kafka.publish(topic, ["a"])
    service = hr.Service("AmazonMSKConnectionService", sasl(kafka, "SCRAM-SHA-512"))
    assert len(drain("ConsumeKafka", consuming(kafka, topic, {"Kafka Connection Service": service}))) == 1


def test_javas_settings_are_translated(kafka, topic):
    kafka.publish(topic, ["a"])
    settings = sasl(kafka, "PLAIN") | {
        "sasl.username": None,
        "sasl.password": None,
        "sasl.jaas.config": f'PlainLoginModule required username="{USER}" password="{PASSWORD}";',
        "partition.assignment.strategy": "org.apache.kafka.clients.consumer.CooperativeStickyAssignor",
        "request.timeout.ms": "1 min",
        "receive.buffer.bytes": "-1",
        "ssl.endpoint.identification.algorithm": " ",
    }
    assert len(drain("ConsumeKafka_2_6", formerly_consuming(kafka, topic, settings))) == 1
    assert kafka.committed(topic, topic) == [1]


def test_a_wrong_password_is_named(kafka, topic):
    with pytest.raises(hr.FlowFailed, match="Invalid username or password"):
        drain("ConsumeKafka", consuming(kafka, topic, {}, sasl(kafka, "PLAIN", "wrong")))


def test_tls_with_javas_stores(kafka, topic):
    kafka.publish(topic, ["a"])
    stores = {"Keystore Filename": STORES / "client.p12", "Truststore Filename": STORES / "trust.p12"}
    for store in "Keystore", "Truststore":
        stores |= {f"{store} Password": "apachenifi", f"{store} Type": "PKCS12"}
    secure = {"bootstrap.servers": kafka.tls_address, "security.protocol": "SSL"}
    service = hr.Service("StandardSSLContextService", {name: str(value) for name, value in stores.items()})
    assert len(drain("ConsumeKafka", consuming(kafka, topic, {}, secure | {"SSL Context Service": service}))) == 1
    older = secure | {"ssl.context.service": service}
    assert len(drain("ConsumeKafka_2_6", formerly_consuming(kafka, topic, older | {"group.id": "older"}))) == 1
    with pytest.raises(hr.FlowFailed, match="certificate verify failed"):
        drain("ConsumeKafka", consuming(kafka, topic, {}, secure | {"default.api.timeout.ms": "2 sec"}))


@pytest.mark.parametrize(
    ("properties", "refused"),
    [
        ({"sasl.mechanism": "GSSAPI", "session.timeout.ms": "10 sec", "key.deserializer": "x"}, None),
        ({"security.protocol": "SASL_SSL"}, "sasl.mechanism"),
        ({"interceptor.classes": "org.example.Spy"}, "interceptor.classes"),
        ({"partitions.node-1": "0,1"}, "partitions.node-1"),
        ({"partition.assignment.strategy": "org.example.Mine"}, "partition.assignment.strategy"),
    ],
)
def test_what_the_client_cannot_do_is_refused(properties, refused):
    flow = hr.Flow("refusals")
    flow.add("ConsumeKafka_2_6", {"topic": "t", "group.id": "g", **properties}, terminate=["success"])
    assert [(it.kind, it.property) for it in flow.validate()] == ([("unsupported", refused)] if refused else [])


@pytest.mark.parametrize("seed", range(20))
def test_the_ledger_never_passes_an_unsafe_message_and_reaches_the_end(seed):
    chance, ledger, partition = random.Random(seed), Ledger(), ("t", 0)
    position, unsettled, safe = 0, [], set()
    while position < 100 or unsettled or ledger.rewinds:
        position = ledger.rewinds.pop(partition, position)
        if position < 100 and chance.random() < 0.5:
            unsettled.append(Span(partition, position, position := min(100, position + chance.randint(1, 9))))
            ledger.open(unsettled[-1])
        elif unsettled:
            span = unsettled.pop(chance.randrange(len(unsettled)))
            if chance.random() < 0.8:
                safe.update(range(span.start, span.stop))
                ledger.commit(span)
            else:
                ledger.roll_back(span)
        assert safe >= set(range(ledger.safe.get(partition, 0)))
    assert ledger.safe[partition] == 100
