"""Calls that concern a node which is silent or disconnected."""

import pytest
from clusters import Cluster, listing


@pytest.fixture
def two(etcd, tmp_path):
    """No lease ends during a test."""
    with Cluster(etcd, tmp_path, "1 hour") as cluster:
        yield cluster.grow(2)


def test_a_disconnected_node_does_not_export_as_if_there_were_no_cluster_state(two, tmp_path):
    a, b = two
    given = {"clusterState": {"all": "1"}}
    path = f"/process-groups/{a.upload(listing(tmp_path, componentState=given))['group']}/download"
    a.order(b, "DISCONNECTING")
    b.await_status(b, "DISCONNECTED")
    refusal = b.call("GET", f"{path}?includeComponentState=true")
    assert (refusal.status, "not connected" in refusal.text) == (409, True)
    assert b.call("GET", path).status == 200

    a.order(b, "CONNECTING")
    b.await_status(b, "CONNECTED")
    [lister] = b.get(f"{path}?includeComponentState=true")["flowContents"]["processors"]
    assert lister["componentState"] == given


def test_a_call_for_content_gives_up_on_a_frozen_node(two):
    a, b = two
    with b.frozen():
        refusal = a.call("GET", f"/provenance-events/1/content/output?clusterNodeId={b.id}")
    assert (refusal.status, "does not answer" in refusal.text) == (503, True)
