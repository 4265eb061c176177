import json

import pytest
from connectors.kafka_flows import JSON_IN, JSON_OUT, formerly_consuming, publishing
from running import run, texts

import headrace as hr

RECORDS = {"Record Reader": JSON_IN, "Record Writer": JSON_OUT}
OF_NIFI_1 = "org.apache.nifi.processors.kafka.pubsub.Partitioners$"
MURMUR2 = {"21": -973932308, "foobar": -790332482, "a-little-bit-long-string": -985981536, "abc": 479470107}
"""From the tests of Kafka's Java client."""


def former(kafka, topic, properties):
    return {"bootstrap.servers": kafka.address, "topic": topic} | properties


def places(kafka, topic):
    return {message.value().decode(): message.partition() for message in kafka.messages(topic)}


def test_a_flowfile_becomes_a_message(kafka, topic):
    properties = publishing(kafka, "${to}", {"FlowFile Attribute Header Pattern": "shop.*", "compression.type": "zstd"})
    order, gone = {"to": topic, "kafka.key": "é", "shop.name": "north"}, {"to": topic, "kafka.tombstone": "true"}
    outputs = run("PublishKafka", properties, ("one", order), ("", gone), ("", {"to": topic}), ("nowhere", {}))
    assert texts(outputs) == {"success": ["one", "", ""], "failure": ["nowhere"]}
    assert outputs["success"][0].attributes["msg.count"] == "1"
    assert [(it.key(), it.value(), it.headers()) for it in kafka.messages(topic)] == [
        ("é".encode(), b"one", [("shop.name", b"north")]),
        (None, None, None),
        (None, b"", None),
    ]


def test_a_key_goes_where_java_puts_it(kafka):
    topic = kafka.topic(7)
    run("PublishKafka", publishing(kafka, topic, {"Kafka Key": "${k}"}), *((key, {"k": key}) for key in MURMUR2))
    assert places(kafka, topic) == {key: (code & 0x7FFFFFFF) % 7 for key, code in MURMUR2.items()}


def test_the_other_partitioners(kafka):
    turns, hashed, by_path = (kafka.topic(7) for _ in range(3))
    in_turn = {"partitioner.class": f"{OF_NIFI_1}RoundRobinPartitioner", "message-demarcator": ","}
    run("PublishKafka_2_6", former(kafka, turns, in_turn), "a,b,,c,")
    assert places(kafka, turns) == {"a": 0, "b": 1, "c": 2}

    # In Java, "hello".hashCode() is 99162322, and "Hello World".hashCode() is -862545276.
    by_text = {"partitioner.class": f"{OF_NIFI_1}ExpressionLanguagePartitioner", "partition": "${p}"}
    run("PublishKafka_2_6", former(kafka, hashed, by_text), ("a", {"p": "hello"}), ("b", {"p": "Hello World"}))
    assert places(kafka, hashed) == {"a": 99162322 % 7, "b": 862545276 % 7}

    path = {"partitioner.class": f"{OF_NIFI_1}RecordPathPartitioner", "partition": "/*"}
    records = {"record-reader": JSON_IN, "record-writer": JSON_OUT}
    run("PublishKafkaRecord_2_6", former(kafka, by_path, path | records), '{"a":"hello","b":3}')
    assert places(kafka, by_path) == {'{"a":"hello","b":3}': (99162322 + 3) % 7}


def test_each_record_is_a_message(kafka, topic):
    properties = publishing(kafka, topic, RECORDS | {"Message Key Field": "id"})
    outputs = run("PublishKafka", properties, '[{"id": "a", "n": 1}, {"id": null, "n": 2}]', "[]")
    assert [file.attributes["msg.count"] for file in outputs["success"]] == ["2", "0"]
    sent = [(message.key(), message.value()) for message in kafka.messages(topic)]
    assert sent == [(b"a", b'{"id":"a","n":1}'), (None, b'{"id":null,"n":2}')]


def test_a_wrapper_gives_the_key_the_headers_and_the_place(kafka, topic):
    other = kafka.topic(2)
    wrapped = {
        "Publish Strategy": "USE_WRAPPER",
        "Record Metadata Strategy": "FROM_RECORD",
        "Record Key Writer": JSON_OUT,
    }
    record = {"key": {"k": 1}, "value": {"v": 2}, "headers": {"h": 3}, "metadata": {"topic": other, "partition": 1}}
    run(
        "PublishKafka", publishing(kafka, topic, RECORDS | wrapped), json.dumps(record), '{"key": [1, 2], "value": "x"}'
    )
    (routed,), (plain,) = kafka.messages(other), kafka.messages(topic)
    assert (routed.key(), routed.value(), routed.headers()) == (b'{"k":1}', b'{"v":2}', [("h", b"3")])
    assert (routed.partition(), plain.key(), plain.value()) == (1, b"\1\2", b"x")


def test_a_transaction_leaves_nothing_of_a_flowfile_that_fails_halfway(kafka, topic):
    properties = publishing(kafka, topic, {"Message Demarcator": ",", "max.request.size": "2 KB"})
    large = "c," + "x" * 3000 + ",d"
    assert texts(run("PublishKafka", properties, "a,b", large, "e")) == {"success": ["a,b", "e"], "failure": [large]}
    kafka.publish(topic, ["last"])
    assert kafka.values(topic) == ["a", "b", "e", "last"]


def test_rollback_keeps_the_flowfile_from_failure(kafka, topic):
    with pytest.raises(hr.HeadraceError, match="larger than the 1024 bytes"):
        run(
            "PublishKafka",
            publishing(kafka, topic, {"Failure Strategy": "Rollback", "max.request.size": "1 KB"}),
            "x" * 2000,
        )


def test_a_transaction_needs_all_replicas():
    flow = hr.Flow("careless")
    flow.input("in") >> flow.add("PublishKafka_2_6", {"topic": "t", "acks": "0"}, terminate=["success", "failure"])
    assert [(problem.kind, problem.property) for problem in flow.validate()] == [("invalid", "acks")]


def test_offsets_commit_in_the_publishers_transaction(kafka, topic):
    copy = kafka.topic()
    kafka.publish(topic, ["a", "b"])
    with hr.Flow("exactly once") as flow:
        source = flow.add("ConsumeKafka_2_6", formerly_consuming(kafka, topic, {"Commit Offsets": "false"}))
        source["success"] >> flow.add("PublishKafka_2_6", former(kafka, copy, {}), terminate=["success", "failure"])
        flow.run(timeout=90)
    assert (kafka.committed(topic, topic), kafka.values(copy)) == ([2], ["a", "b"])


def test_no_offset_commits_beyond_a_flowfile_that_was_not_sent(kafka, topic):
    source = {"kafka.consumer.id": topic, "kafka.topic": topic, "kafka.partition": "0"}
    source["kafka.consumer.offsets.committed"] = "false"
    contents = ["x" * 2000, "small"]
    files = [hr.FlowFile(text, source | {"kafka.max.offset": str(at)}) for at, text in enumerate(contents)]
    result = run("PublishKafka_2_6", former(kafka, topic, {"max.request.size": "1 KB"}), *files)
    assert (texts(result), kafka.committed(topic, topic)) == ({"failure": contents}, [None])


def test_the_record_sink(kafka, topic):
    settings = {"acks": "all", "retries": "0", "buffer.memory": "1048576"}
    sink = hr.Service("KafkaRecordSink_2_6", former(kafka, topic, {"record-sink-record-writer": JSON_OUT} | settings))
    outputs = run("PutRecord", {"Record Reader": JSON_IN, "Record Destination Service": sink}, '[{"n": 1}, {"n": 2}]')
    assert list(outputs) == ["success"]
    assert kafka.values(topic) == ['{"n":1}', '{"n":2}']
