"""Any node takes any call, and answers for the cluster."""

import base64
import json
import random
from concurrent.futures import ThreadPoolExecutor

from clusters import generating
from definitions import connection, context, download, port, processor
from nipyapi import canvas, system
from servers import MASK
from serving import eventually


def total(node, queue):
    return node.get(f"/connections/{queue}")["status"]["aggregateSnapshot"]["flowFilesQueued"]


def filled(node, count):
    ids = node.upload(generating(count))
    node.run_status(ids["make"], "RUN_ONCE")
    eventually(lambda: total(node, ids["make-end"]) == 3 * count)
    eventually(lambda: node.get(f"/processors/{ids['make']}")["physicalState"] == "STOPPED")
    return ids


def test_nipyapi_sees_three_nodes_and_one_primary(three):
    root = three[1].use()
    nodes = system.get_cluster().cluster.nodes
    assert [(it.node_id, it.api_port, it.status) for it in nodes] == [(it.id, it.port, "CONNECTED") for it in three]
    assert [role for node in nodes for role in node.roles] == ["Primary Node"]
    assert three[2].get("/flow/cluster/summary")["clusterSummary"]["connectedNodes"] == "3 / 3"
    made = canvas.create_process_group(root, "by nipyapi", (0, 0))
    assert three[0].get(f"/process-groups/{made.id}")["component"]["name"] == "by nipyapi"


def test_an_edit_is_on_every_node_when_it_is_answered_and_has_one_revision(three):
    a, b, c = three
    make = a.upload(generating())["make"]
    change = {"revision": a.get(f"/processors/{make}")["revision"], "component": {"id": make, "name": "renamed"}}
    changed = b.send("PUT", f"/processors/{make}", change)
    for node in three:
        own = node.get(f"/processors/{make}?clusterNodeId={node.id}")
        assert (own["component"]["name"], own["revision"]["version"]) == ("renamed", changed["revision"]["version"])
    assert c.call("PUT", f"/processors/{make}", change).status == 400


def test_edits_on_all_nodes_at_once_are_all_kept(three):
    group = three[0].upload(download({"name": "crowded"}))["group"]

    def label(number):
        body = {"revision": {"version": 0}, "component": {"label": str(number)}}
        three[number % 3].send("POST", f"/process-groups/{group}/labels", body)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(label, range(18)))
    for node in three:
        labels = node.get(f"/process-groups/{group}/labels?clusterNodeId={node.id}")["labels"]
        assert sorted(int(it["component"]["label"]) for it in labels) == list(range(18))


def test_status_is_summed_and_given_by_node_on_request(three):
    group = filled(three[0], 400)["group"]
    status = three[1].get(f"/flow/process-groups/{group}/status?nodewise=true")["processGroupStatus"]
    whole = status["aggregateSnapshot"]
    assert (whole["flowFilesQueued"], whole["queued"]) == (1200, "1,200 (5.86 KB)")
    assert whole["processorStatusSnapshots"][0]["processorStatusSnapshot"]["taskCount"] == 3
    by_node = {it["nodeId"]: it["statusSnapshot"]["flowFilesQueued"] for it in status["nodeSnapshots"]}
    assert by_node == {node.id: 400 for node in three}
    assert "nodeSnapshots" not in three[1].get(f"/flow/process-groups/{group}/status")["processGroupStatus"]
    history = three[2].get(f"/flow/process-groups/{group}/status/history")["statusHistory"]
    assert history["aggregateSnapshots"][-1]["statusMetrics"]["queuedCount"] == 1200


def test_a_queue_is_listed_read_and_emptied_through_any_node(three):
    a, b, c = three
    ids = filled(a, 2)
    queue = f"/flowfile-queues/{ids['make-end']}"
    submitted = a.send("POST", f"{queue}/listing-requests")["listingRequest"]
    files = b.get(f"{queue}/listing-requests/{submitted['id']}")["listingRequest"]["flowFileSummaries"]
    assert sorted(it["clusterNodeId"] for it in files) == sorted(node.id for node in three * 2)
    for file in files:
        assert c.call("GET", f"{queue}/flowfiles/{file['uuid']}/content").text == "hello"
        named = c.get(f"{queue}/flowfiles/{file['uuid']}?clusterNodeId={file['clusterNodeId']}")
        assert named["flowFile"]["uuid"] == file["uuid"]

    a.send("POST", f"{queue}/drop-requests?clusterNodeId={a.id}")
    eventually(lambda: total(a, ids["make-end"]) == 4)
    refusal = a.call("DELETE", f"/connections/{ids['make-end']}?version=1")
    assert (refusal.status, "holds FlowFiles on another node" in refusal.text) == (409, True)

    drop = f"{queue}/drop-requests/" + b.send("POST", f"{queue}/drop-requests")["dropRequest"]["id"]
    eventually(lambda: c.get(drop)["dropRequest"]["finished"])
    assert a.send("DELETE", drop)["dropRequest"]["dropped"] == "4 / 20 bytes"
    a.send("DELETE", f"/connections/{ids['make-end']}?version=1")
    assert c.call("GET", f"/connections/{ids['make-end']}").status == 404


def test_provenance_is_searched_on_all_nodes_and_an_event_is_read_from_its_own(three):
    a, b, _ = three
    request = {"searchTerms": {"ProcessorID": {"value": filled(a, 1)["make"]}}, "maxResults": 10}
    events = a.send("POST", "/provenance", {"provenance": {"request": request}})["provenance"]["results"]
    assert events["totalCount"] == 3
    for event in events["provenanceEvents"]:
        path = f"/provenance-events/{event['eventId']}"
        found = b.get(f"{path}?clusterNodeId={event['clusterNodeId']}")["provenanceEvent"]
        assert found["flowFileUuid"] == event["flowFileUuid"]
        assert b.call("GET", f"{path}/content/output?clusterNodeId={event['clusterNodeId']}").text == "hello"
        assert b.call("GET", path).status == 400


def test_the_latest_event_is_replayed_on_the_primary_node_alone_or_on_all(three):
    flow, kind = generating(), "org.apache.nifi.processors.attributes.UpdateAttribute"
    flow["flowContents"]["processors"].append(processor("tag", {"seen": "yes"}, kind))
    flow["flowContents"]["connections"] = [connection("make", "tag", "success"), connection("tag", "end", "success")]
    ids = three[0].upload(flow)
    three[0].schedule(ids["group"], "RUNNING")
    eventually(lambda: total(three[0], ids["tag-end"]) == 3)
    three[0].schedule(ids["group"], "STOPPED")
    eventually(lambda: three[0].get(f"/processors/{ids['tag']}")["physicalState"] == "STOPPED")
    roles = [len(three[0].members()[node.id]["roles"]) for node in three]
    asked = three[roles.index(0)]
    for nodes, queued in [("PRIMARY", roles), ("ALL", [count + 1 for count in roles])]:
        asked.send("POST", "/provenance-events/latest/replays", {"componentId": ids["tag"], "nodes": nodes})
        assert [node.queued(ids["make-tag"]) for node in three] == queued


def test_counters_are_summed_and_reset_everywhere(three):
    flow = generating(2)
    counting = {"Counter Name": "seen"}
    kind = "org.apache.nifi.processors.standard.UpdateCounter"
    flow["flowContents"]["processors"].append(
        processor("count", counting, kind, autoTerminatedRelationships=["success"])
    )
    flow["flowContents"]["connections"] = [connection("make", "count", "success")]
    three[0].schedule(three[0].upload(flow)["group"], "RUNNING")

    def values(node):
        return {it["value"] for it in node.get("/counters")["counters"]["aggregateSnapshot"]["counters"]}

    eventually(lambda: values(three[1]) == {"6"})
    three[2].send("PUT", "/counters")
    assert values(three[0]) == {"0"}


def test_a_changed_parameter_restarts_its_users_on_every_node_and_etcd_cannot_read_it(three, etcd):
    a, b, c = three
    flow = generating()
    flow["flowContents"]["processors"][0]["properties"]["Custom Text"] = "#{text}"
    flow["flowContents"]["parameterContextName"] = "words"
    flow["parameterContexts"] = {"words": context("words", {"text": "x", "key": "hunter2"}, sensitive=["key"])}
    ids = a.upload(flow)
    a.schedule(ids["group"], "RUNNING")
    eventually(lambda: total(a, ids["make-end"]) == 3)
    [words] = b.get("/flow/parameter-contexts")["parameterContexts"]
    assert MASK in json.dumps(words)
    change = {"id": words["id"], "parameters": [{"parameter": {"name": "text", "value": "longer"}}]}
    path = f"/parameter-contexts/{words['id']}/update-requests"
    request = b.send("POST", path, {"revision": words["revision"], "component": change})["request"]
    assert c.get(f"{path}/{request['requestId']}")["request"]["complete"]
    eventually(lambda: c.get(f"/connections/{ids['make-end']}")["status"]["aggregateSnapshot"]["bytesQueued"] == 21)
    stored = etcd.post("kv/range", {"key": "AA==", "range_end": "AA=="})["kvs"]
    assert not any(b"hunter2" in base64.b64decode(it["value"]) for it in stored)


def test_a_token_is_good_on_every_node_until_it_is_logged_out_on_one(three):
    a, b, c = three
    bearer = f"Bearer {a.log_in().text}"
    assert b.request("GET", "/nifi-api/flow/about", Authorization=bearer).status == 200
    assert b.request("DELETE", "/nifi-api/access/logout", Authorization=bearer).status == 200
    eventually(lambda: c.request("GET", "/nifi-api/flow/about", Authorization=bearer).status == 401)


def test_only_a_node_may_make_a_nodes_calls(three):
    a, b, _ = three
    assert a.request("POST", "/nifi-api/cluster/survey").status == 401
    assert a.call("POST", "/cluster/survey").status == 403
    assert a.call("POST", "/controller/cluster/key").status == 403
    assert a.request("GET", "/nifi-api/flow/status", headrace_node=f"{b.id} 0 00").status == 403


def test_a_flow_that_is_too_large_for_etcd_is_refused_and_undone(three):
    a, b, _ = three
    noise = base64.b64encode(random.Random(1).randbytes(1_700_000)).decode()
    group = a.upload(download({"name": "large"}))["group"]
    body = {"revision": {"version": 0}, "component": {"label": noise}}
    refusal = a.call("POST", f"/process-groups/{group}/labels", body)
    assert (refusal.status, "--max-request-bytes" in refusal.text) == (400, True)
    b.send("POST", f"/process-groups/{group}/funnels", {"revision": {"version": 0}, "component": {}})
    assert a.get(f"/process-groups/{group}/labels")["labels"] == []


def test_a_stateless_group_with_a_primary_only_source_runs_on_one_node(three):
    inner = generating(2, executionNode="PRIMARY")["flowContents"]
    inner |= {"identifier": "inner", "executionEngine": "STATELESS", "funnels": [], "outputPorts": [port("end")]}
    leaving = connection("end", "rest") | {"source": {"id": "end", "groupId": "inner"}}
    outer = {"name": "outer", "processGroups": [inner], "funnels": [{"identifier": "rest"}], "connections": [leaving]}
    ids = three[0].upload(download(outer))
    three[1].schedule(ids["group"], "RUNNING")
    eventually(lambda: total(three[2], ids["end-rest"]))
    three[1].schedule(ids["group"], "STOPPED")
    assert sorted(node.queued(ids["end-rest"]) for node in three) == [0, 0, 2]
