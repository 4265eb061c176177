"""Measures load balancing between nodes on this machine, and what a cluster adds to a call. It needs `etcd`."""

import argparse
import contextlib
import http.client
import json
import os
import socket
import statistics
import sys
import tempfile
import threading
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any

from peers.generate import order
from peers.run_peer import CACHE

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from balancing import STANDARD, await_whole, equip
from clusters import Cluster, Etcd, Node
from serving import eventually

MB = 1 << 20
Json = dict[str, Any]


@contextlib.contextmanager
def cluster(size: int) -> Iterator[tuple[Etcd, list[Node]]]:
    with Etcd() as etcd, tempfile.TemporaryDirectory(prefix="cluster-", dir=CACHE) as work:
        members = Cluster(etcd, Path(work))
        try:
            nodes = [equip(members.node()).start() for _ in range(size)]
            await_whole(nodes)
            yield etcd, nodes
        finally:
            members.kill()


def run(node: Node, contents: Json) -> str:
    """Starts a flow, and gives the id of its connection `balanced`."""
    ids = node.upload({"flowContents": contents})
    node.schedule(ids["group"], "RUNNING")
    return str(ids["balanced"])


def wait(condition: Callable[[], object]) -> None:
    eventually(condition, patience=120, pause=0.02)


def balanced(destination: str, **settings: object) -> Json:
    ends = {"source": {"id": "source"}, "destination": {"id": destination}, "selectedRelationships": ["success"]}
    return {"identifier": "balanced", "name": "balanced", **ends, **settings}


def orders_flow() -> Json:
    """The workload `attributes`, with a source on the primary node, and with nothing after its last processors."""
    flow: Json = json.loads((Path(__file__).parent / "flows/attributes.json").read_text())["flowContents"]
    [entrance], exits = flow.pop("inputPorts"), [port["identifier"] for port in flow.pop("outputPorts")]
    processors = {processor["identifier"]: processor for processor in flow["processors"]}
    for connection in list(flow["connections"]):
        source, destination = connection["source"]["id"], connection["destination"]["id"]
        if source == entrance["identifier"]:
            flow["connections"].append(balanced(destination, loadBalanceStrategy="ROUND_ROBIN"))
        elif destination in exits:
            processors[source]["autoTerminatedRelationships"] += connection["selectedRelationships"]
        else:
            continue
        flow["connections"].remove(connection)
    properties = {"Custom Text": order(Random(1), 0), "Batch Size": "1000", "source": "bench"}
    generate = {"type": f"{STANDARD}.GenerateFlowFile", "schedulingPeriod": "0 sec", "executionNode": "PRIMARY"}
    flow["processors"].append({"identifier": "source", "properties": properties, **generate})
    return flow


def flowfile_rate(size: int, seconds: float) -> float:
    """How many FlowFiles a second the processor after the balanced connection takes, on all nodes."""
    with cluster(size) as (_, (asked, *_)):
        first = asked.get(f"/connections/{run(asked, orders_flow())}")["destinationId"]

        def taken() -> tuple[int, float]:
            status = asked.get(f"/flow/processors/{first}/status")["processorStatus"]
            return status["aggregateSnapshot"]["flowFilesIn"], time.perf_counter()

        time.sleep(seconds / 4)
        before, start = taken()
        time.sleep(seconds)
        after, end = taken()
        return (after - before) / (end - start)


def transfer_rate(content: bytes, count: int) -> float:
    """MB a second, from the change of strategy that sets queued files moving until their sender has let go of all."""
    get = {
        "identifier": "source",
        "type": f"{STANDARD}.GetFile",
        "properties": {"Input Directory": "${NODE_FOLDER}/in"},
    }
    connection = balanced("end", backPressureDataSizeThreshold="0 B")
    flow = {"name": "large", "processors": [get], "funnels": [{"identifier": "end"}], "connections": [connection]}
    with cluster(2) as (_, (receiver, sender)):
        for node in (receiver, sender):
            node.data.with_name("in").mkdir()
        inbox = sender.data.with_name("in")
        for number in range(count):
            (inbox / str(number)).write_bytes(content)
        queue = run(receiver, flow)
        wait(lambda: not any(inbox.iterdir()))
        os.sync()
        revision = receiver.get(f"/connections/{queue}")["revision"]
        change = {"revision": revision, "component": {"id": queue, "loadBalanceStrategy": "SINGLE_NODE"}}
        start = time.perf_counter()
        receiver.send("PUT", f"/connections/{queue}", change)
        wait(lambda: sender.queued(queue) == 0)
        seconds = time.perf_counter() - start
        if receiver.queued(queue, "bytesQueued") != count * len(content):
            sys.exit("the receiver does not have all")
        return count * len(content) / MB / seconds


def control_costs(size: int) -> str:
    """What a node's share of the control plane costs, on a flow that is not running."""

    def median_ms(call: Callable[[], object]) -> str:
        return f"{statistics.median(timeit.repeat(call, number=1, repeat=200)) * 1000:.1f} ms"

    with cluster(size) as (etcd, (node, *_)):
        group = node.upload({"flowContents": orders_flow()})["group"]
        funnel = {"revision": {"version": 0}, "component": {"position": {"x": 0, "y": 0}}}
        status = median_ms(lambda: node.get(f"/flow/process-groups/{group}/status"))
        edit = median_ms(lambda: node.send("POST", f"/process-groups/{group}/funnels", funnel))
        with contextlib.closing(http.client.HTTPConnection(etcd.address)) as gateway:

            def post(path: str, body: Json) -> Any:
                gateway.request("POST", f"/v3/{path}", json.dumps(body))
                return json.loads(gateway.getresponse().read())

            lease = post("lease/grant", {"TTL": 60})["ID"]
            renewal = median_ms(lambda: post("lease/keepalive", {"ID": lease}))
        return f"a group's status {status}, an edit {edit}, a lease's renewal {renewal}"


def tcp_rate(content: bytes, count: int) -> float:
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def send() -> None:
            with socket.create_connection(listener.getsockname()) as sending:
                for _ in range(count):
                    sending.sendall(content)

        buffer, start = bytearray(MB), time.perf_counter()
        threading.Thread(target=send).start()
        with listener.accept()[0] as receiving:
            while receiving.recv_into(buffer):
                pass
        return count * len(content) / MB / (time.perf_counter() - start)


def disk_rate(content: bytes, count: int) -> float:
    with tempfile.TemporaryFile(dir=CACHE) as file:
        start = time.perf_counter()
        file.writelines([content] * count)
        file.flush()
        os.fsync(file.fileno())
        return count * len(content) / MB / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=12, help="of each timed stream of FlowFiles (default 12)")
    parser.add_argument("--files", type=int, default=32, help="how many large files to move (default 32)")
    parser.add_argument("--megabytes", type=int, default=64, help="the size of each (default 64)")
    options = parser.parse_args()
    CACHE.mkdir(parents=True, exist_ok=True)

    one, two = (flowfile_rate(size, options.seconds) for size in [1, 2])
    print(
        f"- `round-robin`: {two:,.0f} FlowFiles a second on two nodes, {one:,.0f} on one: {two / one:.2f} of its rate"
    )
    content = os.urandom(options.megabytes * MB)
    tcp, disk, moved = (rate(content, options.files) for rate in [tcp_rate, disk_rate, transfer_rate])
    print(
        f"- `large-content`: {moved:,.0f} MB a second; loopback TCP has {tcp:,.0f} and the disk {disk:,.0f}: "
        f"{moved / min(tcp, disk):.2f} of the lower"
    )
    for size in [1, 3]:
        print(f"- `control`, cluster of {size}: {control_costs(size)}")


if __name__ == "__main__":
    main()
