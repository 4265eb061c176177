"""Small flows around Kafka's processors."""

import headrace as hr

JSON_IN, JSON_OUT = hr.Service("JsonTreeReader", {}), hr.Service("JsonRecordSetWriter", {})
QUICK = {"fetch.max.wait.ms": "20"}


def consuming(kafka, topic, properties=None, connection=None):
    """The properties of a ConsumeKafka, whose group has the topic's name."""
    service = hr.Service("Kafka3ConnectionService", kafka.connection() | QUICK | (connection or {}))
    own = {"Kafka Connection Service": service, "Topics": topic, "Group ID": topic, "auto.offset.reset": "earliest"}
    return own | (properties or {})


def formerly_consuming(kafka, topic, properties=None):
    own = {"bootstrap.servers": kafka.address, "topic": topic, "group.id": topic, "auto.offset.reset": "earliest"}
    return own | QUICK | {"max-uncommit-offset-wait": "100 ms"} | (properties or {})


def publishing(kafka, topic, properties=None, connection=None):
    service = hr.Service("Kafka3ConnectionService", kafka.connection() | (connection or {}))
    return {"Kafka Connection Service": service, "Topic Name": topic} | (properties or {})


def drain(kind, properties, *others):
    """Runs a source once, and gives what came to `success` and to the other relationships."""
    with hr.Flow("drain") as flow:
        source = flow.add(kind, properties)
        for name in "success", *others:
            source[name] >> flow.output(name)
        result = flow.run(timeout=90)
    return [result[name] for name in ("success", *others)] if others else result["success"]
