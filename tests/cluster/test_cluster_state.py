"""The primary node, cluster-scoped state, and moving state in and out."""

import json
import os

import pytest
from clusters import SOURCE, Cluster, listing
from definitions import connection, download, processor
from servers import Server, headrace
from serving import eventually

LATE = """\
        own = pathlib.Path(os.environ["OWN_FOLDER"])
        (own / "waiting").touch()
        while not (own / "go").exists():
            time.sleep(0.02)
        store.setState({"by": own.name}, Scope.CLUSTER)
"""
CLAIMS = """\
        for key in [str(uuid.uuid4()) for _ in range(15)]:
            while (known := store.getState(Scope.CLUSTER)).get(key) is None:
                store.replace(known, known.toMap() | {key: "claimed"}, Scope.CLUSTER)
"""


def python_source(folder, name, body, **fields):
    """The options of a server that has this type, and a flow of it."""
    (folder / "types").mkdir()
    (folder / "types" / f"{name}.py").write_text(SOURCE.format(name=name, body=body))
    made = processor("source", {}, name, schedulingPeriod="1 hour", **fields)
    group = {"name": name, "processors": [made], "funnels": [{"identifier": "end"}]}
    group["connections"] = [connection("source", "end", "success")]
    return ["--extensions", folder / "types", "--host-environment"], download(group)


def state(node, component, scope="clusterState"):
    entries = node.get(f"/processors/{component}/state")["componentState"][scope]["state"]
    return {entry["key"]: entry["value"] for entry in entries}


def add_files(folder, numbers):
    """Each is a second newer than the one before, and appears whole."""
    folder.mkdir(exist_ok=True)
    for number in numbers:
        hidden = folder / f".{number}"
        hidden.touch()
        os.utime(hidden, (1_700_000_000 + number,) * 2)
        hidden.rename(folder / str(number))


def has_listed(node, lister, number):
    return state(node, lister).get("listing.timestamp") == str((1_700_000_000 + number) * 1000)


def listed(node, queue):
    request = node.send("POST", f"/flowfile-queues/{queue}/listing-requests")["listingRequest"]
    return sorted(int(it["filename"]) for it in request["flowFileSummaries"])


def stop(node, group):
    node.schedule(group, "STOPPED")
    status = f"/flow/process-groups/{group}/status"
    eventually(lambda: node.get(status)["processGroupStatus"]["aggregateSnapshot"]["activeThreadCount"] == 0)


@pytest.fixture
def hasty(etcd, tmp_path):
    with Cluster(etcd, tmp_path, "4 sec") as cluster:
        yield cluster


def test_a_primary_only_list_file_lists_each_file_once_across_a_kill_a_stop_and_a_disconnection(hasty, tmp_path):
    nodes, inbox = hasty.grow(3), tmp_path / "inbox"
    add_files(inbox, range(10))
    ids = nodes[0].upload(listing(inbox, executionNode="PRIMARY"))
    nodes[0].schedule(ids["group"], "RUNNING")
    eventually(lambda: has_listed(nodes[0], ids["list"], 9))
    assert sorted(node.queued(ids["list-end"]) for node in nodes) == [0, 0, 10]

    for first, fault in [(10, "kill"), (20, "stop"), (30, "disconnect")]:
        primary = hasty.primary(nodes[0])
        other = next(node for node in nodes if node is not primary)
        other.order(primary, "DISCONNECTING") if fault == "disconnect" else getattr(primary, fault)()
        other.await_status(primary, "DISCONNECTED")
        add_files(inbox, range(first, first + 10))
        eventually(lambda other=other, first=first: has_listed(other, ids["list"], first + 9))
        assert hasty.primary(other) is not primary
        other.order(primary, "CONNECTING") if fault == "disconnect" else primary.start()
        for node in nodes:
            node.await_status(primary, "CONNECTED")
    assert listed(nodes[0], ids["list-end"]) == list(range(40))


def test_the_late_write_of_a_primary_that_was_frozen_is_refused(hasty, tmp_path):
    options, flow = python_source(tmp_path, "Late", LATE, executionNode="PRIMARY")
    old, new = (hasty.node(*options, environment={"OWN_FOLDER": str(tmp_path / f"node{n}")}).start() for n in [0, 1])
    assert hasty.primary(new) is old
    ids = new.upload(flow)
    new.schedule(ids["group"], "RUNNING")
    eventually((tmp_path / "node0/waiting").exists)
    assert not (tmp_path / "node1/waiting").exists()
    with old.frozen():
        (tmp_path / "node1/go").touch()
        eventually(lambda: new.queued(ids["source-end"]) == 1)
        assert state(new, ids["source"]) == {"by": "node1"}
    new.await_status(old, "CONNECTED")
    (tmp_path / "node0/go").touch()
    eventually(lambda: "its latest state was refused" in old.log.read_text())
    assert state(old, ids["source"]) == state(new, ids["source"]) == {"by": "node1"}
    assert hasty.primary(old) is new


def test_replace_is_a_compare_and_set_across_nodes(cluster, tmp_path):
    options, flow = python_source(tmp_path, "Claims", CLAIMS)
    nodes = cluster.grow(3, *options)
    ids = nodes[0].upload(flow)
    nodes[0].schedule(ids["group"], "RUNNING")
    eventually(lambda: all(node.queued(ids["source-end"]) == 1 for node in nodes))
    assert len(state(nodes[1], ids["source"])) == 45


def test_state_is_cleared_on_every_node(three, tmp_path):
    a, b, c = three
    add_files(tmp_path, range(3))
    for location, fields, copies in [("Remote", {"executionNode": "PRIMARY"}, 1), ("Local", {}, 3)]:
        ids = a.upload(listing(tmp_path, location, **fields))
        for times in [copies, 2 * copies]:
            a.schedule(ids["group"], "RUNNING")
            eventually(lambda ids=ids, times=times: listed(b, ids["list-end"]) == sorted([0, 1, 2] * times))
            assert b.call("POST", f"/processors/{ids['list']}/state/clear-requests").status == 409
            stop(c, ids["group"])
            b.send("POST", f"/processors/{ids['list']}/state/clear-requests")
            assert state(a, ids["list"]) == state(a, ids["list"], "localState") == {}


def exported(node, group):
    return node.get(f"/process-groups/{group}/download?includeComponentState=true")


def test_each_node_gets_the_local_state_of_its_ordinal_and_the_cluster_its_own_once(three, tmp_path):
    given = {"clusterState": {"all": "1"}, "localNodeStates": [{"state": {"own": "a"}}, None, {"state": {"own": "c"}}]}
    ids = three[1].upload(listing(tmp_path, componentState=given))
    entries = three[0].get(f"/processors/{ids['list']}/state")["componentState"]["localState"]["state"]
    assert {it["clusterNodeId"]: it["value"] for it in entries} == {three[0].id: "a", three[2].id: "c"}
    for node in three:
        assert exported(node, ids["group"])["flowContents"]["processors"][0]["componentState"] == given
    assert "componentState" not in json.dumps(three[0].get(f"/process-groups/{ids['group']}/download"))
    three[0].schedule(ids["group"], "RUNNING")
    assert three[2].call("GET", f"/process-groups/{ids['group']}/download?includeComponentState=true").status == 409
    stop(three[0], ids["group"])


def test_state_from_more_nodes_than_there_are_is_refused_and_nothing_is_added(three, tmp_path):
    flow = listing(tmp_path, componentState={"localNodeStates": [{"state": {"own": "a"}}] * 4})
    before = three[0].get("/process-groups/root/process-groups")["processGroups"]
    refusal = three[0].call("POST", "/process-groups/root/process-groups/import", {"flowSnapshot": flow})
    assert refusal.status == 409
    assert "local state from 4 nodes, and this cluster has 3 connected" in refusal.text
    assert len(three[0].get("/process-groups/root/process-groups")["processGroups"]) == len(before)


def test_a_flow_moves_from_one_server_to_a_cluster_and_back_and_lists_nothing_again(three, tmp_path):
    inbox, moved = tmp_path / "inbox", tmp_path / "moved.json"
    flow = listing(inbox, executionNode="PRIMARY")
    flow["flowContents"]["name"] = "moving"
    moved.write_text(json.dumps(flow))
    with Server(tmp_path / "first") as first, Server(tmp_path / "last") as last:
        for server, numbers in [(first, [0, 1]), (three[1], [2, 3, 4]), (last, [5])]:
            add_files(inbox, numbers)
            assert headrace("import", moved, "--start", "--url", server.url).returncode == 0
            groups = server.get("/process-groups/root/process-groups")["processGroups"]
            [group] = [it["id"] for it in groups if it["component"]["name"] == "moving"]
            [queue] = server.get(f"/process-groups/{group}/connections")["connections"]

            def names(server=server, queue=queue):
                answer = server.call("POST", f"/flowfile-queues/{queue['id']}/listing-requests").text
                return sorted(int(it["filename"]) for it in json.loads(answer)["listingRequest"]["flowFileSummaries"])

            assert eventually(names) == numbers
            done = headrace("export", "moving", "--stop", "--include-state", "-o", moved, "--url", server.url)
            assert done.returncode == 0, done.stderr


def test_a_server_founds_a_cluster_with_its_flow_its_queues_and_its_state(cluster, tmp_path):
    inbox, founder = tmp_path / "inbox", cluster.node()
    add_files(inbox, range(3))
    joining, founder.arguments = founder.arguments, []
    ids = founder.start().upload(listing(inbox, executionNode="PRIMARY"))
    founder.schedule(ids["group"], "RUNNING")
    eventually(lambda: listed(founder, ids["list-end"]))
    founder.stop()
    founder.arguments, founder.token = joining, None
    founder.start()
    second = cluster.node().start()
    add_files(inbox, [3])
    eventually(lambda: has_listed(second, ids["list"], 3))
    assert listed(second, ids["list-end"]) == [0, 1, 2, 3]


def test_an_edit_that_etcd_refuses_gives_a_removed_processor_its_local_state_back(three, tmp_path):
    given = {"localNodeStates": [{"state": {"own": name}} for name in "abc"]}
    ids = three[0].upload(listing(tmp_path, "Local", componentState=given))
    too_large = download({"name": "large", "labels": [{"identifier": "label", "label": os.urandom(1_800_000).hex()}]})
    path = f"/process-groups/{ids['group']}"
    replacement = {"processGroupRevision": three[0].get(path)["revision"], "versionedFlowSnapshot": too_large}
    assert "the flow cannot be stored" in three[0].call("PUT", f"{path}/flow-contents", replacement).text
    entries = three[0].get(f"/processors/{ids['list']}/state")["componentState"]["localState"]["state"]
    assert sorted(entry["value"] for entry in entries) == ["a", "b", "c"]
