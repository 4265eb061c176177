"""No fault makes a transfer lose, change or repeat a FlowFile. The account is kept outside the nodes.

HEADRACE_FAULTS=100 gives the long form, and HEADRACE_SEED other faults. `pytest -s` prints the ledger.
"""

import json
import os
import sys
import time
from collections import Counter
from random import Random

import pytest
from balancing import BY_KEY, KEYS, ROUND_ROBIN, Lanes, await_whole, equip, soon
from clusters import Cluster
from directories import check
from faults.disk import Disk, compile_shim
from faults.ledger import content
from faults.network import Network

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the shim needs LD_PRELOAD and /proc")

SEED = int(os.environ.get("HEADRACE_SEED", "0"))
LIMIT = 30
LANES = {
    "turns": ROUND_ROBIN | {"loadBalanceCompression": "COMPRESS_ATTRIBUTES_AND_CONTENT"},
    "keys": BY_KEY | {"backPressureObjectThreshold": LIMIT},
}


class Ledger:
    """Each file goes down both lanes. Nothing leaves the nodes until the faults are over, so no sink repeats one."""

    def __init__(self, cluster, network, shim):
        self.random, self.etcd, self.network, self.issued = Random(SEED), cluster.etcd, network, 0
        self.nodes = [equip(network.node(cluster)) for _ in KEYS]
        self.disks = {node: Disk(shim, node.data.parent) for node in self.nodes}
        for node in self.nodes:
            self.start(node)
        await_whole(self.nodes)
        self.flow = Lanes(self.nodes[0], **LANES)
        self.flow.start(*LANES)

    def start(self, node):
        node.environment |= self.disks[node].environment()
        node.start()

    def issue(self, node, key):
        self.flow.feed(node, self.issued, key, content=content(str(self.issued)).encode())
        self.issued += 1

    def feed(self):
        for node in self.nodes:
            for key in KEYS + self.random.choices(KEYS, k=self.random.randrange(8)):
                self.issue(node, key)

    def trade(self, seconds):
        """Feeds all the nodes for some time up to this."""
        for _ in range(3):
            self.feed()
            time.sleep(self.random.uniform(0, seconds / 3))

    def crash(self, node):
        node.kill()
        self.disks[node].lose_power(self.random)

    def await_empty(self, *connections):
        """In the order of the flow, so that no FlowFile slips by."""
        soon(lambda: not any(any(self.flow.inbox(node).iterdir()) for node in self.nodes))
        for name in ["get-copy", "copy-tag", "tag-turns", "tag-keys", *connections]:
            for node in self.nodes * 2:
                soon(lambda node=node, name=name: node.queued(self.flow.ids[name]) == 0)

    def settle(self):
        """Lets all out, and holds it against what went in."""
        self.flow.start("put")
        self.await_empty("turns-put", "keys-put")
        arrivals, serials = {lane: Counter() for lane in LANES}, set()
        for node in self.nodes:
            for path in self.flow.arrived(node):
                serial, key, _, origin, lane, _ = path.name.split(".")
                assert path.read_text() == content(serial), f"{path} is corrupt"
                assert lane != "keys" or node is self.nodes[KEYS.index(key)], f"{path} is on the wrong node"
                arrivals[lane][origin] += 1
                serials.add(int(serial))
        turns, keys = arrivals.values()
        lost = len(set(range(self.issued)) ^ serials) + len(set(turns) ^ set(keys))
        repeated = sum(counts.total() - len(counts) for counts in arrivals.values())
        print(f"{self.issued} files issued, {turns.total() + keys.total()} FlowFiles came, {lost=}, {repeated=}")
        print(f"{len(turns) - len(serials)} files were read again by GetFile after a crash")
        assert (lost, repeated) == (0, 0)


def killed(whom, when):
    def fault(ledger):
        with ledger.network.caught(ledger.feed) as batch:
            node = getattr(batch, whom)
            if when == "mid-batch":
                with batch.begun(ledger.random.randrange(len(batch.body))):
                    ledger.crash(node)
            else:
                answer = batch.deliver()
                ledger.crash(node)
                batch.answer = ledger.random.choice([answer, None])
        ledger.trade(0.3)
        ledger.start(node)

    fault.__name__ = f"{whom} killed {when}"
    return fault


def answer_lost(ledger):
    with ledger.network.caught(ledger.feed) as batch:
        batch.deliver()


def batch_repeated(ledger):
    with ledger.network.caught(ledger.feed) as batch:
        first, batch.answer = batch.deliver(), batch.deliver()
        if first[0] == batch.answer[0] == 200:
            assert json.loads(batch.answer[1])["taken"] == json.loads(first[1])["taken"]
    ledger.trade(0.1)
    batch.deliver()


def bit_flipped(ledger):
    with ledger.network.caught(ledger.feed) as batch:
        batch.body = bytearray(batch.body)
        batch.body[ledger.random.randrange(len(batch.body))] ^= 1 << ledger.random.randrange(8)
        batch.answer = batch.deliver()


def nodes_parted(ledger):
    with ledger.network.caught(ledger.feed) as batch:
        ledger.network.parted = {batch.sender, batch.receiver}
        if ledger.random.random() < 0.5:
            batch.deliver()
    ledger.trade(1)
    ledger.network.parted = set()


def etcd_restarted(ledger):
    """Sometimes for longer than the leases last."""
    ledger.feed()
    with ledger.etcd.down():
        ledger.trade(6)


def receiver_queue_full(ledger):
    ledger.await_empty()
    ledger.flow.stop("keys")
    sender, receiver = ledger.random.sample(ledger.nodes, 2)
    for _ in range(LIMIT + 15):
        ledger.issue(sender, KEYS[ledger.nodes.index(receiver)])
    ledger.flow.await_queued([sender, receiver], "keys", [15, LIMIT])
    ledger.flow.start("keys")


def receiver_disk_full(ledger):
    with ledger.network.caught(ledger.feed) as batch:
        disk = ledger.disks[batch.receiver]
        disk.fill(ledger.random.choice(["writes", "syncs"]))
        batch.answer = batch.deliver()
    ledger.trade(0.5)
    disk.make_room()


FAULTS = [
    *(killed(whom, when) for whom in ["sender", "receiver"] for when in ["mid-batch", "after the sync"]),
    *[answer_lost, batch_repeated, bit_flipped, nodes_parted, etcd_restarted, receiver_queue_full, receiver_disk_full],
]


def test_nothing_is_lost_or_repeated(etcd, tmp_path):
    count = int(os.environ.get("HEADRACE_FAULTS", len(FAULTS)))
    with Network() as network, Cluster(etcd, tmp_path, "3 sec") as cluster:
        ledger = Ledger(cluster, network, compile_shim(tmp_path))
        faults = ledger.random.sample((FAULTS * count)[:count], count)
        for fault in faults:
            print(fault.__name__, flush=True)
            fault(ledger)
            await_whole(ledger.nodes)
        ledger.settle()
        print(dict(Counter(fault.__name__ for fault in faults)))
    for node in ledger.nodes:
        assert (done := check(node.data)).returncode == 0, done.stdout
