"""Load-balanced connections on three nodes."""

import shutil
from random import Random

import pytest
from balancing import BY_KEY, KEYS, ROUND_ROBIN, SINGLE_NODE, Lanes, await_whole, equip, soon
from clusters import Cluster
from definitions import chain, download, processor
from directories import check
from faults.network import Network

import headrace as hr

PRIORITY = {"prioritizers": ["org.apache.nifi.prioritizer.PriorityAttributePrioritizer"]}


def join(nodes):
    """One after the other, so that this is their order."""
    for node in nodes:
        equip(node).start()
    await_whole(nodes)
    return nodes


@pytest.fixture(scope="module")
def network():
    with Network() as network:
        yield network


@pytest.fixture(scope="module")
def nodes(etcd, network, tmp_path_factory):
    with Cluster(etcd, tmp_path_factory.mktemp("balancing")) as cluster:
        yield join([network.node(cluster) for _ in range(3)])


def await_arrivals(flow, nodes, count):
    flow.start("lane", "put")
    soon(lambda: sum(len(flow.arrived(node)) for node in nodes) == count)
    return [flow.arrived(node) for node in nodes]


def test_equal_values_land_on_the_node_that_nifi_would_choose(nodes):
    flow = Lanes(nodes[0], lane=BY_KEY)
    for node in nodes:
        for key in range(30):
            flow.feed(node, key=key, count=2)
    keys = [{path.name.split(".")[1] for path in paths} for paths in await_arrivals(flow, nodes, 180)]
    assert sum(map(len, keys)) == 30
    assert all(key in own for key, own in zip(KEYS, keys, strict=True))


def test_round_robin_is_even(nodes):
    flow = Lanes(nodes[0], lane=ROUND_ROBIN)
    flow.start("lane")
    for serial in range(30):
        flow.feed(nodes[1], serial, count=85 + serial)

    def shares():
        return [node.queued(flow.ids["lane-put"]) for node in nodes]

    soon(lambda: sum(shares()) == 2985)
    assert shares() == [pytest.approx(995, rel=0.02)] * 3


@pytest.mark.parametrize(
    ("compression", "least", "most"),
    [
        ("DO_NOT_COMPRESS", 1_100_000, 2_000_000),
        ("COMPRESS_ATTRIBUTES_ONLY", 1_000_000, 1_060_000),
        ("COMPRESS_ATTRIBUTES_AND_CONTENT", 300_000, 360_000),
    ],
)
def test_what_is_asked_for_is_compressed_and_all_arrives_whole(nodes, network, compression, least, most):
    flow = Lanes(nodes[0], lane=SINGLE_NODE | {"loadBalanceCompression": compression})
    contents, before = [b"", b"small", Random(0).randbytes(300_000), b"x" * 700_000], network.batch_bytes
    for serial, content in enumerate(contents):
        flow.feed(nodes[2], serial, key="k" * 100, count=1 if content else 300, content=content)
    arrived = await_arrivals(flow, nodes, 303)[0]
    assert [path.read_bytes() for path in arrived] == [b""] * 299 + contents
    assert least < network.batch_bytes - before < most


def test_a_transfer_is_in_the_provenance_of_both_nodes(nodes):
    flow = Lanes(nodes[0], lane=SINGLE_NODE)
    flow.feed(nodes[1])
    flow.await_queued(nodes, "lane", [1, 0, 0])
    connection = flow.ids["tag-lane"]
    request = {"provenance": {"request": {"searchTerms": {"ProcessorID": {"value": connection}}}}}
    events = nodes[2].send("POST", "/provenance", request)["provenance"]["results"]["provenanceEvents"]
    events = {event["eventType"]: event for event in events}
    assert set(events) == {"SEND", "DROP", "RECEIVE"}
    assert all(events[kind]["transitUri"].endswith(f"/loadbalance/{connection}") for kind in ["SEND", "RECEIVE"])
    assert events["SEND"]["flowFileUuid"] != events["RECEIVE"]["flowFileUuid"]


def test_a_new_strategy_moves_what_is_queued_and_swapped_out(nodes):
    flow = Lanes(nodes[0], lane={})
    flow.feed(nodes[1], count=21_000)
    flow.await_queued(nodes, "lane", [0, 21_000, 0])
    assert flow.partitions(nodes[1], "lane")[nodes[1].id]["swapFlowFileCount"] == 1000
    flow.configure("lane", **SINGLE_NODE)
    flow.await_queued(nodes, "lane", [21_000, 0, 0])
    connection = nodes[2].get(f"/connections/{flow.ids['tag-lane']}")
    assert connection["component"]["loadBalanceStatus"] == "LOAD_BALANCE_INACTIVE"


def held_back(nodes):
    """The first node is full with five, and five more wait for it on the second."""
    flow = Lanes(nodes[0], lane=SINGLE_NODE | PRIORITY | {"backPressureObjectThreshold": 5})
    flow.feed(nodes[1], 9, count=5)
    flow.await_queued(nodes, "lane", [5, 0, 0])
    for serial in [4, 2, 5, 1, 3]:
        flow.feed(nodes[1], serial)
    flow.await_queued(nodes, "lane", [5, 5, 0])
    return flow, f"/flowfile-queues/{flow.ids['tag-lane']}"


def test_a_full_node_pushes_back_on_its_peer_and_then_takes_by_priority(nodes):
    flow, queue = held_back(nodes)
    flow.feed(nodes[1], 6)
    soon(lambda: nodes[1].queued(flow.ids["copy-tag"]) == 1)
    waiting = {node: it["totalFlowFileCount"] for node, it in flow.partitions(nodes[1], "lane").items()}
    assert waiting == {nodes[0].id: 5, nodes[1].id: 0, nodes[2].id: 0}
    assert len(nodes[2].get(f"{queue}/diagnostics")["nodeSnapshots"]) == 3
    status = nodes[1].get(f"/flow/connections/{flow.ids['tag-lane']}/status?clusterNodeId={nodes[1].id}")
    assert status["connectionStatus"]["aggregateSnapshot"]["loadBalanceStatus"] == "LOAD_BALANCE_ACTIVE"

    flow.configure("lane", backPressureObjectThreshold=7)
    flow.await_queued(nodes, "lane", [7, 4, 0])
    listed = nodes[2].send("POST", f"{queue}/listing-requests")["listingRequest"]["flowFileSummaries"]
    serials = [[it["filename"][0] for it in listed if it["clusterNodeId"] == node.id] for node in nodes]
    assert serials == [list("1299999"), list("3456"), []]


def test_a_drop_empties_every_partition(nodes):
    flow, queue = held_back(nodes)
    for _ in range(2):
        # What waits can move to a node that has just been emptied.
        nodes[2].send("POST", f"{queue}/drop-requests")
        soon(lambda: flow.queued(nodes, "lane")[1] == 0)
    flow.await_queued(nodes, "lane", [0, 0, 0])


def test_a_node_is_offloaded_past_back_pressure_and_takes_its_share_again(cluster):
    nodes = a, _, c = join([cluster.node() for _ in range(3)])
    flow = Lanes(a, plain={}, lane=BY_KEY)
    for node, key in zip(nodes, KEYS, strict=True):
        flow.feed(node, key=key, count=20)
    flow.await_queued(nodes, "plain", [20, 20, 20])
    flow.configure("plain", backPressureObjectThreshold=5)

    a.order(c, "DISCONNECTING")
    a.await_status(c, "DISCONNECTED")
    a.order(c, "OFFLOADING")
    a.await_status(c, "OFFLOADED")
    flow.await_queued(nodes, "plain", [30, 30, 0])
    # Of two nodes, the second has the keys "1" and "2".
    flow.await_queued(nodes, "lane", [20, 40, 0])

    a.order(c, "CONNECTING")
    flow.await_queued(nodes, "lane", [20, 20, 20])
    assert flow.queued(nodes, "plain") == [30, 30, 0]


def test_a_share_waits_for_a_dead_node_and_moves_when_one_joins_or_is_removed(etcd, tmp_path):
    with Cluster(etcd, tmp_path, "5 sec") as cluster:
        nodes = a, b, c = [cluster.node() for _ in range(3)]
        join([a, b])
        flow = Lanes(a, lane=BY_KEY, turns=ROUND_ROBIN, brief=BY_KEY)
        flow.feed(a, 0, "2", count=10)
        flow.await_queued([a, b], "lane", [0, 10])
        flow.await_queued([a, b], "turns", [5, 5])
        equip(c).start()
        flow.await_queued(nodes, "lane", [0, 0, 10])
        flow.await_queued(nodes, "turns", [5, 5, 0])

        c.kill()
        a.await_status(c, "DISCONNECTED")
        flow.feed(a, 1, "2", count=10)
        flow.await_queued([a, b], "turns", [10, 10])
        assert flow.partitions(a, "lane")[c.id]["totalFlowFileCount"] == 10
        flow.configure("brief", flowFileExpiration="1 millis")
        flow.await_queued([a, b], "brief", [0, 0])

        a.stop()
        assert_opens_alone(a.data, tmp_path, flow.name, 20)
        a.start()
        a.send("DELETE", f"/controller/cluster/nodes/{c.id}")
        flow.await_queued([a, b], "lane", [0, 10])


def assert_opens_alone(data, folder, name, count):
    """A copy and a salvage of a node's directory have all its partitions, and take back what waits in them."""
    done = check(data, "--salvage", folder / "saved")
    assert (done.returncode, "damaged" in done.stdout) == (0, False), done.stdout
    for copy in [folder / "saved", shutil.copytree(data, folder / "copy")]:
        with hr.Engine(copy) as engine:
            assert engine[name].queued == count


def test_a_cluster_refuses_a_partition_by_no_attribute(nodes):
    group = chain(processor("tag"))
    group["connections"][0] |= BY_KEY | {"partitioningAttribute": ""}
    response = nodes[0].call("POST", "/process-groups/root/process-groups/import", {"flowSnapshot": download(group)})
    assert (response.status, "names no attribute" in response.text) == (400, True)


def test_a_flowfile_whose_content_cannot_be_read_is_kept_and_holds_up_no_other(nodes, tmp_path):
    first, sender, _ = nodes
    flow, before = Lanes(first, lane={}), set((sender.data / "content").iterdir())
    flow.feed(sender, 0, content=b"x" * (1 << 20))
    flow.await_queued(nodes, "lane", [0, 1, 0])
    [file] = set((sender.data / "content").iterdir()) - before
    file.rename(tmp_path / "away")
    flow.feed(sender, 1, count=5)
    flow.await_queued(nodes, "lane", [0, 6, 0])

    flow.configure("lane", **SINGLE_NODE)
    flow.await_queued(nodes, "lane", [5, 1, 0])
    # Any earlier trouble with that peer delays the warning by up to a minute.
    soon(lambda: f"its content cannot be read: {file}" in sender.log.read_text())
    (tmp_path / "away").rename(file)
    assert sorted(path.stat().st_size for path in await_arrivals(flow, nodes, 6)[0]) == [0] * 5 + [1 << 20]
