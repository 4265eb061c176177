"""Joining, trust, an operator's orders, and a time without etcd."""

import base64
import json

import pytest
from clusters import Cluster, Etcd, generating, listing
from mocks import STORES
from servers import TLS, headrace, trusting
from serving import eventually

MUTUAL = [*TLS, "--tls-client-ca", STORES / "authority.pem"]


def failure(node):
    assert node.launch().process.wait(60) == 1
    return node.log.read_text()


def command(node, *arguments):
    return headrace("cluster", *arguments, "--url", node.url)


def statuses(node):
    return [it["status"] for it in json.loads(command(node, "--json").stdout)]


def test_a_node_is_disconnected_connected_offloaded_and_removed_from_the_command_line(cluster):
    a, b, c = cluster.grow(3)
    ids, address = a.upload(generating()), f"127.0.0.1:{c.port}"
    assert "is not disconnected" in command(a, "remove", c.id).stderr
    assert a.order(c, "OFFLOADING").status == 409

    assert command(a, "disconnect", address).returncode == 0
    assert statuses(b) == ["CONNECTED", "CONNECTED", "DISCONNECTED"]
    assert c.request("GET", "/health/ready").status == 503
    assert c.call("POST", "/process-groups/root/funnels", {"revision": {"version": 0}, "component": {}}).status == 409
    refusal = a.call("DELETE", f"/connections/{ids['make-end']}?version=1")
    assert (refusal.status, f"node {address} is not connected" in refusal.text) == (409, True)
    missed = b.upload(generating())["group"]
    assert c.call("GET", f"/process-groups/{missed}").status == 404

    assert command(b, "connect", c.id).returncode == 0
    assert c.call("GET", f"/process-groups/{missed}?clusterNodeId={c.id}").status == 200

    table = command(a, "offload", address).stdout.splitlines()
    assert table[3].split()[:3] == [c.id, address, "OFFLOADED"]
    a.send("DELETE", f"/connections/{ids['make-end']}?version=1")
    assert command(a, "remove", address).returncode == 0
    assert statuses(b) == ["CONNECTED", "CONNECTED"]
    assert command(a, "disconnect", b.id).returncode == 0
    assert "is the only one connected" in command(a, "disconnect", a.id).stderr
    assert "has no node" in command(a, "connect", "nobody").stderr


def test_nodes_that_serve_one_file_deploy_it_once_and_a_restarted_one_catches_up(cluster, tmp_path):
    (tmp_path / "flow.json").write_text(json.dumps(generating()))
    a, b = cluster.grow(2, tmp_path / "flow.json")
    [group] = a.get("/process-groups/root/process-groups")["processGroups"]
    eventually(lambda: a.get("/flow/status")["controllerStatus"]["flowFilesQueued"] == 2)
    b.stop()
    a.await_status(b, "DISCONNECTED")
    a.schedule(group["id"], "STOPPED")
    later = a.upload(generating(5))
    a.schedule(later["group"], "RUNNING")
    b.start()
    eventually(lambda: b.queued(later["make-end"]) == 5)
    assert b.get(f"/flow/status?clusterNodeId={b.id}")["controllerStatus"]["flowFilesQueued"] == 6


def test_without_etcd_the_flow_runs_on_but_is_not_edited_and_no_node_is_primary(tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    with Etcd() as etcd, Cluster(etcd, tmp_path, "3 sec") as cluster:
        nodes = a, b = cluster.grow(2)
        alone, everywhere = a.upload(listing(inbox, executionNode="PRIMARY")), a.upload(listing(inbox, "Local"))
        a.schedule("root", "RUNNING")
        with etcd.down():
            for node in nodes:
                eventually(lambda it=node: not it.get("/flow/cluster/summary")["clusterSummary"]["connectedToCluster"])
            (inbox / "file").touch()
            eventually(lambda: [node.queued(everywhere["list-end"]) for node in nodes] == [1, 1])
            assert [node.queued(alone["list-end"]) for node in nodes] == [0, 0]
            assert a.call("PUT", "/flow/process-groups/root", {"state": "STOPPED"}).status == 409
        eventually(lambda: sum(node.queued(alone["list-end"]) for node in nodes) == 1)
        eventually(lambda: b.call("PUT", "/flow/process-groups/root", {"state": "STOPPED"}).status == 200)


def test_nodes_trust_each_other_by_mutual_tls_and_a_stranger_is_not_admitted(cluster):
    a, b = (cluster.node(*MUTUAL, secret="", tls=trusting()).start() for _ in range(2))
    a.await_status(b, "CONNECTED")
    ids = b.upload(generating())
    a.schedule(ids["group"], "RUNNING")
    eventually(lambda: b.get("/flow/status")["controllerStatus"]["flowFilesQueued"] == 2)
    for query in ["", f"?clusterNodeId={b.id}"]:
        assert a.call("POST", f"/controller/cluster/key{query}").status == 403

    cluster.arguments[-1] = "2 sec"
    own = ["--tls-certificate", STORES / "stranger.pem", "--tls-key", STORES / "stranger.key"]
    assert "no node of the cluster admits this one" in failure(cluster.node(*own, *MUTUAL[-2:], secret=""))
    assert "trusts by mutual TLS" in failure(cluster.node())
    assert len(a.members()) == 2


def test_a_node_finds_back_to_its_cluster_after_a_mistyped_name_which_may_stand_on_any_url(cluster, etcd):
    node = cluster.node(*MUTUAL, secret="", tls=trusting()).start()

    def restart(urls):
        node.stop()
        node.arguments, node.token = ["--etcd", urls, *MUTUAL], None
        return node.start()

    stray = restart(f"{cluster.arguments[1]}-mistyped").upload(generating())["group"]
    assert restart(f"{etcd.url},{cluster.arguments[1]}").call("GET", f"/process-groups/{stray}").status == 404


def test_a_node_with_another_secret_or_another_flow_is_not_admitted(cluster):
    first = cluster.node().start()
    assert "is not the secret of this cluster" in failure(cluster.node(secret="some other secret"))
    other = cluster.node()
    joining, other.arguments = other.arguments, []
    other.start().upload(generating())
    other.stop()
    other.arguments = joining
    assert "has a flow that is not the cluster's" in failure(other)
    assert list(first.members()) == [first.id]


def test_a_node_reaches_etcd_over_mutual_tls_at_the_second_of_its_addresses(tmp_path):
    class Secure(Etcd):
        def prepare(self):
            super().prepare()
            self.plain, self.url = self.url, self.url.replace("http:", "https:")

        def command(self):
            own = ["--cert-file", STORES / "server.pem", "--key-file", STORES / "server.key"]
            return [*super().command(), *own, "--client-cert-auth", "--trusted-ca-file", STORES / "authority.pem"]

        def is_ready(self):
            return "ready to serve client requests" in self.log.read_text()

    with Secure() as etcd, Cluster(etcd, tmp_path) as cluster:
        cluster.arguments = ["--etcd", f"{etcd.plain},{etcd.url}", "--etcd-ca", STORES / "authority.pem"]
        node = cluster.node("--etcd-certificate", STORES / "client.pem", "--etcd-key", STORES / "client.key").start()
        assert cluster.primary(node) is node


@pytest.mark.parametrize(
    ("arguments", "secret", "message"),
    [
        ([], "", "nodes need a way to trust each other"),
        ([], "short", "at least 12 characters"),
        (["--advertise", "node-1:8080"], "long enough a secret", "--advertise must be an http or https URL"),
        (["--etcd", "etcd:2379"], "long enough a secret", "not an http or https URL"),
    ],
)
def test_what_cannot_make_a_node_is_refused(cluster, arguments, secret, message):
    assert message in failure(cluster.node(*arguments, secret=secret))


def test_urls_that_name_two_clusters_are_refused(cluster, etcd):
    assert "name two clusters" in failure(cluster.node("--etcd", f"{etcd.url}/another"))


def test_a_node_with_flowfiles_in_a_connection_that_is_gone_keeps_them_and_says_so(cluster):
    a, b = cluster.grow(2)
    ids = a.upload(generating())
    queue = ids["make-end"]
    a.run_status(ids["make"], "RUN_ONCE")
    eventually(lambda: a.queued(queue) == b.queued(queue) == 1)
    b.stop()
    a.send("DELETE", f"/controller/cluster/nodes/{b.id}")
    a.send("POST", f"/flowfile-queues/{queue}/drop-requests")
    eventually(lambda: a.call("DELETE", f"/connections/{queue}?version=1").status == 200)

    b.launch()
    eventually(lambda: "holds 1 FlowFiles" in json.dumps(a.members().get(b.id)), patience=180, pause=0.1)
    assert (a.members()[b.id]["status"], b.queued(queue)) == ("CONNECTING", 1)
    stored = cluster.etcd.post("kv/range", {"key": "AA==", "range_end": "AA=="})["kvs"]
    assert not [entry for entry in stored if b"holds 1 FlowFiles" in base64.b64decode(entry.get("value", ""))]
    b.send("POST", f"/flowfile-queues/{queue}/drop-requests")
    assert b.await_ready().call("GET", f"/connections/{queue}").status == 404


def test_a_cluster_is_founded_anew_when_etcd_has_lost_everything_and_a_new_password_holds_for_all(cluster):
    a, b = cluster.grow(2)
    group = a.upload(generating())["group"]
    for node in [a, b]:
        node.stop()
        node.arguments, node.token = ["--etcd", f"{cluster.arguments[1]}-empty"], None
    assert b.start().call("GET", f"/process-groups/{group}").status == 200
    a.environment = {"HEADRACE_PASSWORD": "another"}
    a.start()
    eventually(lambda: b.call("GET", "/flow/about").status == 401)
    assert (b.log_in().status, b.log_in("another").status) == (400, 201)
