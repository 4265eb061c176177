import pytest
from connectors.kafka_flows import JSON_IN, JSON_OUT, consuming, drain, publishing
from running import run
from schema_registries import SchemaRegistry

import headrace as hr


def test_avro_crosses_kafka_by_reference_and_waits_for_a_registry_that_is_down(kafka, topic):
    with SchemaRegistry() as mock:
        mock.register("orders", {"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}]})
        registry = {"Schema Registry": hr.Service("ConfluentSchemaRegistry", {"Schema Registry URLs": mock.url})}
        by_name = {"Schema Access Strategy": "schema-name", "Schema Name": "orders"}
        writer = hr.Service("AvroRecordSetWriter", registry | by_name | {"Schema Write Strategy": "confluent-encoded"})
        records = {"Record Reader": JSON_IN, "Record Writer": writer}
        run("PublishKafka", publishing(kafka, topic, records), '[{"id": 1}, {"id": 2}]')
        assert [message.value() for message in kafka.messages(topic)] == [b"\0\0\0\0\x65\2", b"\0\0\0\0\x65\4"]

        reader = hr.Service("AvroReader", registry | {"Schema Access Strategy": "confluent-encoded"})
        records = {"Processing Strategy": "RECORD", "Record Reader": reader, "Record Writer": JSON_OUT}
        mock.is_down = True
        with pytest.raises(hr.FlowFailed, match="cannot ask the schema registry"):
            drain("ConsumeKafka", consuming(kafka, topic, records), "parse failure")
        mock.is_down = False
        (file,), bad = drain("ConsumeKafka", consuming(kafka, topic, records), "parse failure")
        assert (file.json(), bad) == ([{"id": 1}, {"id": 2}], [])
