"""The settings of Kafka's Java client, as librdkafka spells them."""

import re
from collections.abc import Iterator, Mapping

from headrace._core import PropertyValue
from headrace._shipped.api import Problem

EXTENSION = "sasl_extension_"
LOGIN = "sasl.jaas.config"

_SHARED = (
    "client.id",
    "client.dns.lookup",
    "client.rack",
    "connections.max.idle.ms",
    "enable.metrics.push",
    "metadata.max.age.ms",
    "metadata.recovery.strategy",
    "reconnect.backoff.max.ms",
    "reconnect.backoff.ms",
    "retry.backoff.max.ms",
    "retry.backoff.ms",
    "socket.connection.setup.timeout.ms",
)
_CONSUMER = (
    "allow.auto.create.topics",
    "check.crcs",
    "fetch.max.bytes",
    "fetch.min.bytes",
    "group.instance.id",
    "group.protocol",
    "group.remote.assignor",
    "heartbeat.interval.ms",
    "isolation.level",
    "max.partition.fetch.bytes",
    "max.poll.interval.ms",
    "partition.assignment.strategy",
    "session.timeout.ms",
)
_PRODUCER = (
    "batch.size",
    "delivery.timeout.ms",
    "enable.idempotence",
    "linger.ms",
    "max.in.flight.requests.per.connection",
    "retries",
    "transaction.timeout.ms",
)
_RENAMED = {
    "buffer.memory": "queue.buffering.max.kbytes",
    "fetch.max.wait.ms": "fetch.wait.max.ms",
    "receive.buffer.bytes": "socket.receive.buffer.bytes",
    "request.timeout.ms": "socket.timeout.ms",
    "send.buffer.bytes": "socket.send.buffer.bytes",
    "ssl.endpoint.identification.algorithm": "ssl.endpoint.identification.algorithm",
}
_OVERRULED = (
    "acks",
    "auto.commit.interval.ms",
    "auto.offset.reset",
    "compression.type",
    "enable.auto.commit",
    "group.id",
    "max.request.size",
    "key.deserializer",
    "key.serializer",
    "value.deserializer",
    "value.serializer",
)
"""NiFi sets these itself, whatever the flow says."""
_ASSIGNORS = {
    "org.apache.kafka.clients.consumer.CooperativeStickyAssignor": "cooperative-sticky",
    "org.apache.kafka.clients.consumer.RangeAssignor": "range",
    "org.apache.kafka.clients.consumer.RoundRobinAssignor": "roundrobin",
}
_KNOWN = {*_SHARED, *_CONSUMER, *_PRODUCER, *_RENAMED, *_OVERRULED, LOGIN}


def refusals(given: Mapping[str, str]) -> Iterator[Problem]:
    for key, value in given.items():
        if key not in _KNOWN and not key.startswith(EXTENSION):
            yield Problem("unsupported", "Headrace's Kafka client has no such setting", "remove it", key)
        elif key == "partition.assignment.strategy" and not {*_classes(value)} <= _ASSIGNORS.keys():
            yield Problem("unsupported", "the assignor is not one of Headrace's", f"use {' or '.join(_ASSIGNORS)}", key)


def translate(given: Mapping[str, str], *, consuming: bool) -> dict[str, str]:
    """Those that this kind of client takes."""
    taken = {*_SHARED, *(_CONSUMER if consuming else _PRODUCER), *_RENAMED}
    settings = {_RENAMED.get(key, key): _value(key, value) for key, value in given.items() if key in taken}
    login = re.findall(r'\b(username|password)\s*=\s*"([^"]*)"', given.get(LOGIN, ""))
    return settings | {f"sasl.{name}": value for name, value in login}


def _value(key: str, value: str) -> str:
    if key.endswith(".ms") and value[-1:].isalpha():
        return str((PropertyValue(value)._nanoseconds() or 0) // 1_000_000)
    if key.endswith(".buffer.bytes") and value == "-1":
        return "0"
    if key == "buffer.memory":
        return str(int(value) // 1024)
    if key == "partition.assignment.strategy":
        return ",".join(_ASSIGNORS[name] for name in _classes(value))
    if key == "ssl.endpoint.identification.algorithm":
        return value.strip() or "none"
    return value


def _classes(names: str) -> list[str]:
    return [name.strip() for name in names.split(",")]
