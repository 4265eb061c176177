"""Runners of one flow share a topic, as members of a consumer group."""

import itertools
import json
import subprocess
import sys
import threading
from collections import Counter

from connectors.kafka_flows import consuming
from serving import PATIENCE, eventually

import headrace as hr
from headrace._shipped.kafka._brokers import Troubles

PARTITIONS = 6


def test_three_runners_share_the_partitions_and_take_over_from_one_another(kafka, tmp_path):
    topic, numbers, sent, runners = kafka.topic(PARTITIONS), itertools.count(), set(), {}
    flow = hr.Flow("share")
    watchful = {"session.timeout.ms": "4000", "heartbeat.interval.ms": "200"}
    source = flow.add("ConsumeKafka", consuming(kafka, topic, {}, watchful), every="0 sec")
    source["success"] >> flow.output("out")
    flow.save(tmp_path / "flow.json")

    def start(name):
        with open(tmp_path / name, "w") as output:
            command = [sys.executable, "-m", "headrace", "run", tmp_path / "flow.json", "--continuous", "--json"]
            runners[name] = subprocess.Popen(command, stdout=output)

    def received(name):
        return [json.loads(line)["content"] for line in (tmp_path / name).read_text().split("\n")[:-1]]

    def counts():
        return Counter(text for name in runners for text in received(name))

    def shares():
        """Sends a message to each partition, and gives how many of them each runner got."""
        texts = [str(next(numbers)) for _ in range(PARTITIONS)]
        kafka.publish(topic, [{"value": text, "partition": place} for place, text in enumerate(texts)])
        sent.update(texts)
        eventually(lambda: counts().keys() == sent, "messages were lost")
        return [len({*received(name)} & {*texts}) for name in runners]

    try:
        start("a")
        assert shares() == [6]
        start("b")
        start("c")
        eventually(lambda: shares() == [2, 2, 2], "the partitions were not shared out")
        runners["a"].terminate()
        eventually(lambda: shares() == [0, 3, 3], "nobody took over from the runner that left")
        assert set(counts().values()) == {1}
        runners["b"].kill()
        assert shares()[2] == 6
    finally:
        for runner in runners.values():
            runner.kill()
            runner.wait()


def test_what_the_flow_finishes_during_a_rebalance_is_committed_and_the_rebalance_ends(kafka, topic, monkeypatch):
    from headrace._shipped.kafka import _member

    monkeypatch.setattr(_member, "_HANDOVER", PATIENCE)
    is_revoking, spans = threading.Event(), []

    class Watched(_member.Member):
        def _on_revoke(self, client, positions):
            is_revoking.set()
            super()._on_revoke(client, positions)

    def take_until_revoked():
        while not is_revoking.is_set():
            spans.extend(member.take()[1])

    settings = {"bootstrap.servers": kafka.address, "group.id": topic, "heartbeat.interval.ms": 100, "log_level": 0}
    terms = _member.Terms([topic], None, True, 1, 1000, 0, PATIENCE)
    member = Watched(settings | {"auto.offset.reset": "earliest"}, terms, Troubles(), print)
    kafka.publish(topic, ["a", "b"])
    taking = threading.Thread(target=take_until_revoked, daemon=True)
    taking.start()
    eventually(lambda: len(spans) == 2, "nothing came")
    newcomer = kafka.library.Consumer(settings)
    newcomer.subscribe([topic])
    assert is_revoking.wait(PATIENCE)
    # The engine settles one after another, so none may wait for the client.
    threading.Thread(target=lambda: [member.settle([span], True) for span in spans], daemon=True).start()
    taking.join(PATIENCE / 2)
    assert not taking.is_alive(), "the member is stuck"
    assert kafka.committed(topic, topic) == [2]
    member.close()
    newcomer.close()
