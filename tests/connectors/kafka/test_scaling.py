"""Runners of one flow share a topic, as members of a consumer group."""

import itertools
import json
import subprocess
import sys
from collections import Counter

from connectors.delivery import until
from connectors.kafka_flows import consuming

import headrace as hr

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
        until(lambda: counts().keys() == sent, "messages were lost")
        return [len({*received(name)} & {*texts}) for name in runners]

    try:
        start("a")
        assert shares() == [6]
        start("b")
        start("c")
        until(lambda: shares() == [2, 2, 2], "the partitions were not shared out")
        runners["a"].terminate()
        until(lambda: shares() == [0, 3, 3], "nobody took over from the runner that left")
        assert set(counts().values()) == {1}
        runners["b"].kill()
        assert shares()[2] == 6
    finally:
        for runner in runners.values():
            runner.kill()
            runner.wait()
