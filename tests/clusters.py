"""A real etcd, and `headrace serve` processes that form a cluster on it."""

import contextlib
import json
import os
import signal
import subprocess
import uuid
from urllib.request import ProxyHandler, build_opener

from connectors.systems import System, free_port, require
from definitions import connection, download, processor
from servers import COMMAND, PASSWORD, Server
from serving import eventually

# A Python source, to be given its name and the body of `create`.
SOURCE = """\
import os, pathlib, time, uuid
from nifiapi.componentstate import Scope
from nifiapi.flowfilesource import FlowFileSource, FlowFileSourceResult

class {name}(FlowFileSource):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileSource"]

    class ProcessorDetails:
        version = "1"

    def __init__(self, **_):
        pass

    def create(self, context):
        store = context.getStateManager()
{body}
        return FlowFileSourceResult("success", contents="")
"""

SECRET = "what the nodes share"


class Etcd(System):
    def prepare(self):
        self.url, self.peer = f"http://{self.address}", f"http://127.0.0.1:{free_port()}"

    def command(self):
        return [
            *[require("etcd"), "--data-dir", "data", "--initial-cluster", f"default={self.peer}"],
            *["--listen-client-urls", self.url, "--advertise-client-urls", self.url],
            *["--listen-peer-urls", self.peer, "--initial-advertise-peer-urls", self.peer],
            *["--heartbeat-interval", "50", "--election-timeout", "250"],
        ]

    def post(self, path, body):
        with build_opener(ProxyHandler({})).open(f"{self.url}/v3/{path}", json.dumps(body).encode(), 5) as response:
            return json.load(response)

    def is_ready(self):
        return self.post("kv/range", {"key": "AA=="})


class Node(Server):
    """It keeps its port and its data when it is started again."""

    def __init__(self, folder, *arguments, port=None, secret=SECRET, tls=None, environment=None):
        folder.mkdir()
        self.data, self.log, self.port = folder / "data", folder / "log", port or free_port()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.arguments, self.secret, self.tls, self.token, self.process = arguments, secret, tls, None, None
        self.environment = environment or {}

    def launch(self):
        command = [*COMMAND, "serve", "--data", self.data, "--port", str(self.port), *self.arguments]
        environment = os.environ | {"HEADRACE_PASSWORD": PASSWORD, "HEADRACE_CLUSTER_SECRET": self.secret}
        environment |= self.environment
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        return self

    def is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        with contextlib.suppress(OSError):
            return self.request("GET", "/health/ready").status == 200

    def start(self):
        return self.launch().await_ready()

    def await_ready(self):
        eventually(self.is_ready, patience=180, pause=0.1)
        return self

    def stop(self):
        self.__exit__()

    def kill(self):
        self.process.kill()
        self.process.wait()

    @contextlib.contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    @property
    def id(self):
        return json.loads((self.data / "node").read_text())["id"]

    def send(self, method, path, body=None):
        response = self.call(method, path, body)
        assert response.status < 300, response.text
        return json.loads(response.text)

    def upload(self, flow):
        """Gives the ids of the new group, as `group`, and of its processors and connections, by their identifiers."""
        group = self.send("POST", "/process-groups/root/process-groups/import", {"flowSnapshot": flow})["id"]
        drawn = self.get(f"/flow/process-groups/{group}")["processGroupFlow"]["flow"]
        parts = [entity["component"] for kind in ["processors", "connections"] for entity in drawn[kind]]
        return {"group": group} | {part["versionedComponentId"]: part["id"] for part in parts}

    def schedule(self, group, state):
        self.send("PUT", f"/flow/process-groups/{group}", {"id": group, "state": state})

    def run_status(self, processor, state):
        revision = self.get(f"/processors/{processor}")["revision"]
        self.send("PUT", f"/processors/{processor}/run-status", {"revision": revision, "state": state})

    def queued(self, connection, figure="flowFilesQueued"):
        """On this node alone."""
        status = self.get(f"/flow/connections/{connection}/status?clusterNodeId={self.id}")
        return status["connectionStatus"]["aggregateSnapshot"][figure]

    def members(self):
        return {node["nodeId"]: node for node in self.get("/controller/cluster")["cluster"]["nodes"]}

    def order(self, node, status):
        return self.call("PUT", f"/controller/cluster/nodes/{node.id}", {"node": {"nodeId": node.id, "status": status}})

    def await_status(self, node, status):
        eventually(lambda: self.members()[node.id]["status"] == status)


class Cluster:
    """Nodes under a prefix of their own in etcd. It is a context manager."""

    def __init__(self, etcd, folder, timeout="10 sec"):
        self.etcd, self.folder, self.nodes = etcd, folder, []
        self.arguments = ["--etcd", f"{etcd.url}/{uuid.uuid4()}", "--node-timeout", timeout]

    def node(self, *arguments, **options):
        """One that has not been started."""
        self.nodes.append(Node(self.folder / f"node{len(self.nodes)}", *self.arguments, *arguments, **options))
        return self.nodes[-1]

    def grow(self, count, *arguments, **options):
        """Starts nodes at once, and gives them in the order in which they have joined."""
        nodes = [self.node(*arguments, **options).launch() for _ in range(count)]
        for node in nodes:
            node.await_ready()
        order = list(nodes[0].members())
        for node in nodes:
            eventually(lambda node=node: all(node.members()[it.id]["status"] == "CONNECTED" for it in nodes))
        return sorted(nodes, key=lambda node: order.index(node.id))

    def primary(self, asked):
        def elected():
            named = [id for id, member in asked.members().items() if "Primary Node" in member["roles"]]
            return next((node for node in self.nodes if node.process.poll() is None and node.id in named), None)

        return eventually(elected)

    def kill(self):
        """Gives the nodes that had been started."""
        started = [node for node in self.nodes if node.process]
        for node in started:
            node.kill()
        return started

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for node in self.kill():
            print(f"--- {node.url}\n{node.log.read_text()[-5000:]}")
            assert "panicked" not in node.log.read_text()


def source(name, kind, properties, **fields):
    """A group in which a source's FlowFiles stay in the connection `NAME-end`."""
    return {
        "name": name,
        "processors": [processor(name, properties, f"org.apache.nifi.processors.standard.{kind}", **fields)],
        "funnels": [{"identifier": "end"}],
        "connections": [connection(name, "end", "success")],
    }


def generating(count=1, **fields):
    """It makes `count` FlowFiles of five bytes on each node, each time that it is started."""
    properties = {"Custom Text": "hello", "Batch Size": str(count)}
    return download(source("make", "GenerateFlowFile", properties, schedulingPeriod="1 hour", **fields))


def listing(folder, location="Remote", **fields):
    properties = {"Input Directory": str(folder), "Input Directory Location": location}
    return download(source("list", "ListFile", properties, schedulingPeriod="50 ms", yieldDuration="50 ms", **fields))
