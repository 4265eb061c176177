"""A flow on a cluster that takes files from each node's own folder, and leaves them in that of the node they reach."""

import uuid

from definitions import connection, download, processor
from serving import eventually

STANDARD = "org.apache.nifi.processors.standard"
UNLIMITED = {"backPressureObjectThreshold": 0, "backPressureDataSizeThreshold": "0 B"}
ROUND_ROBIN = {"loadBalanceStrategy": "ROUND_ROBIN"}
SINGLE_NODE = {"loadBalanceStrategy": "SINGLE_NODE"}
BY_KEY = {"loadBalanceStrategy": "PARTITION_BY_ATTRIBUTE", "partitioningAttribute": "key"}
# The keys that NiFi sends to the first, second and third of three nodes.
KEYS = ["4", "1", "2"]


def soon(condition):
    return eventually(condition, patience=120, pause=0.05)


def await_whole(nodes):
    """Until each sees all connected."""
    for asked in nodes:
        soon(lambda asked=asked: [it["status"] for it in asked.members().values()] == ["CONNECTED"] * len(nodes))


def equip(node):
    node.environment["NODE_FOLDER"] = str(node.data.parent)
    return node


class Lanes:
    """`get` and `tag`, a connection with the given settings to each lane's processor, and `put`.

    A file is named SERIAL.KEY.COUNT, and becomes COUNT FlowFiles. Each leaves as SERIAL.KEY.COUNT.ORIGIN.LANE.UUID,
    where ORIGIN is the `uuid` that it had before the lanes. Only `get`, `copy` and `tag` are started.
    """

    def __init__(self, node, **lanes):
        self.node, self.name = node, str(uuid.uuid4())
        field = "${filename:getDelimitedField(%d, '.')%s}"
        get = {"Input Directory": f"${{NODE_FOLDER}}/in-{self.name}", "Batch Size": "100", "Polling Interval": "0 sec"}
        tag = {"origin": "${uuid}", "key": field % (2, ""), "priority": field % (1, "")}
        put = {"Directory": f"${{NODE_FOLDER}}/out-{self.name}"}
        processors = [
            processor("get", get, f"{STANDARD}.GetFile", schedulingPeriod="20 millis"),
            processor("copy", {"Number of Copies": field % (3, ":minus(1)")}, f"{STANDARD}.DuplicateFlowFile"),
            processor("tag", tag),
            processor("put", put, f"{STANDARD}.PutFile", autoTerminatedRelationships=["success", "failure"]),
        ]
        connections = [connection("get", "copy", "success"), connection("copy", "tag", "success")]
        for lane, settings in lanes.items():
            processors.append(processor(lane, {"filename": f"${{filename}}.${{origin}}.{lane}.${{uuid}}"}))
            connections.append(connection("tag", lane, "success", **UNLIMITED | settings))
            connections.append(connection(lane, "put", "success", **UNLIMITED))
        for folder in node.data.parent.parent.glob("node*"):
            (folder / f"in-{self.name}").mkdir()
        group = {"identifier": "lanes", "name": self.name, "processors": processors, "connections": connections}
        self.ids = node.upload(download(group))
        self.start("get", "copy", "tag")

    def start(self, *processors):
        for name in processors:
            self.node.run_status(self.ids[name], "RUNNING")

    def stop(self, name):
        self.node.run_status(self.ids[name], "STOPPED")

    def configure(self, lane, **settings):
        path = f"/connections/{self.ids[f'tag-{lane}']}"
        entity = self.node.get(path)
        self.node.send("PUT", path, {"revision": entity["revision"], "component": {"id": entity["id"], **settings}})

    def inbox(self, node):
        return node.data.with_name(f"in-{self.name}")

    def feed(self, node, serial=0, key="", count=1, content=b""):
        hidden = self.inbox(node) / ".next"
        hidden.write_bytes(content)
        hidden.rename(hidden.with_name(f"{serial}.{key}.{count}"))

    def arrived(self, node):
        return sorted(node.data.with_name(f"out-{self.name}").glob("[!.]*"))

    def queued(self, nodes, lane):
        return [node.queued(self.ids[f"tag-{lane}"]) for node in nodes]

    def await_queued(self, nodes, lane, counts):
        try:
            soon(lambda: self.queued(nodes, lane) == counts)
        except AssertionError:
            raise AssertionError(f"{lane} has {self.queued(nodes, lane)}, and not {counts}") from None

    def partitions(self, node, lane):
        """What each of a node's partitions holds, by the node that it is for."""
        path = f"/flowfile-queues/{self.ids[f'tag-{lane}']}/diagnostics?clusterNodeId={node.id}"
        [snapshot] = node.get(path)["nodeSnapshots"]
        remote = {partition["nodeIdentifier"]: partition for partition in snapshot["remoteQueuePartitions"]}
        return {node.id: snapshot["localQueuePartition"], **remote}
