"""ConsumeKafka's rate against that of the bare client that it is built on: kafka.py [MESSAGES].

Each reads the same backlog from a broker on loopback, with the same settings, and commits as it goes. The clock runs
from the first messages to the last, so joining the group is left out. It needs `scripts/install-servers kafka`.
"""

import gc
import json
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from confluent_kafka import Consumer

import headrace as hr

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from connectors.kafka_broker import Kafka

PARTITIONS, BATCH, ROUNDS = 4, 10_000, 9
STRATEGIES = {
    "DEMARCATOR": {"Message Demarcator": "\n"},
    "FLOW_FILE": {},
    "RECORD": {
        "Record Reader": hr.Service("JsonTreeReader", {}),
        "Record Writer": hr.Service("JsonRecordSetWriter", {}),
    },
}


def bare(address: str, topic: str) -> Iterator[int]:
    gc.set_threshold(100_000)  # As ConsumeKafka's worker does.
    settings = {"group.id": str(uuid.uuid4()), "auto.offset.reset": "earliest", "enable.auto.commit": False}
    with Consumer(
        {"bootstrap.servers": address, "check.crcs": True, "fetch.queue.backoff.ms": 10, **settings}
    ) as client:
        client.subscribe([topic])
        while True:
            if values := [message.value() for message in client.consume(BATCH, 0.1) if not message.error()]:
                client.commit()
                yield len(values)


def consuming(strategy: str, address: str, topic: str) -> hr.Flow:
    cluster = hr.Service("Kafka3ConnectionService", {"bootstrap.servers": address, "security.protocol": "PLAINTEXT"})
    properties = {"Kafka Connection Service": cluster, "Topics": topic, "Group ID": str(uuid.uuid4())}
    properties |= {"auto.offset.reset": "earliest", "Processing Strategy": strategy, **STRATEGIES[strategy]}
    flow, unwanted = hr.Flow("consume"), ["parse failure"] if strategy == "RECORD" else []
    flow.add("ConsumeKafka", properties, terminate=unwanted, every="0 sec")["success"] >> flow.output("out")
    return flow


def in_a_flow(strategy: str, address: str, topic: str) -> Iterator[int]:
    with consuming(strategy, address, topic) as flow, closing(flow.stream()) as files:
        for _, file in files:
            yield 1 if strategy == "FLOW_FILE" else int(file.attributes["kafka.count"])


def in_an_engine(address: str, topic: str) -> Iterator[int]:
    with tempfile.TemporaryDirectory() as directory, hr.Engine(directory) as engine:
        group = engine.upload(consuming("FLOW_FILE", address, topic))
        group.start()
        while True:
            with group.receive(most=BATCH) as files:
                count = len(files)
            yield count


def rate(counts: Iterator[int], total: int) -> float:
    with closing(counts):
        seen = first = next(counts)
        start = time.perf_counter()
        while seen < total:
            seen += next(counts)
        return (seen - first) / (time.perf_counter() - start)


def main(total: int = 2_000_000) -> None:
    with Kafka() as kafka:
        topic, producer = kafka.topic(PARTITIONS), kafka.producer(**{"linger.ms": 50})
        for number in range(total):
            producer.produce(topic, json.dumps({"id": number, "note": "x" * 170}), partition=number % PARTITIONS)
            if number % 50_000 == 0:
                producer.flush()
        producer.flush()
        readers = {"bare client": bare} | {name: partial(in_a_flow, name) for name in STRATEGIES}
        readers["durable"] = in_an_engine
        rates: dict[str, list[float]] = {name: [] for name in readers}
        for _ in range(ROUNDS):
            for name, reader in readers.items():
                share = total if name in ("bare client", "DEMARCATOR") else max(total // 4, 2 * BATCH)
                rates[name].append(rate(reader(kafka.address, topic), share))
    peer = statistics.median(rates["bare client"])
    for name, measured in rates.items():
        middle, spread = statistics.median(measured), f"{min(measured):,.0f} to {max(measured):,.0f}"
        print(f"{name:12} {middle:10,.0f} messages/s {middle / peer:5.0%}   ({spread})")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
