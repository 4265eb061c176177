"""What the tests of Site-to-Site share: flows with a Remote Process Group, and a server for them."""

import json
import os
import re
import ssl
import subprocess
import sys
from base64 import b64encode
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection

from definitions import chain, connection, download, port
from mocks import STORES
from serving import eventually

DOOR, HATCH = "door", "hatch"
PASSWORD = "a long enough password"
VERSION = "x-nifi-site-to-site-protocol-version"
TLS = ["--tls-certificate", STORES / "server.pem", "--tls-key", STORES / "server.key"]
TLS += ["--tls-client-ca", STORES / "authority.pem"]


def remote(url, **fields):
    """A remote group with the ports of `depot`. Their identifiers are not the server's, so names find them."""
    settings = {"targetUris": url, "transportProtocol": "HTTP", "yieldDuration": "50 ms"}
    return port("far", inputPorts=[port(DOOR)], outputPorts=[port(HATCH)], **settings | fields)


def sender(url, door=None, **fields):
    """A group that sends all that enters it."""
    far = remote(url, **fields)
    far["inputPorts"][0] |= door or {}
    return chain(name="sender", outputPorts=[], remoteProcessGroups=[far], connections=[connection("in", DOOR)])


def receiver(url, hatch=None, **fields):
    """A group that gives out all that it receives."""
    far = remote(url, **fields)
    far["outputPorts"][0] |= hatch or {}
    return chain(name="receiver", inputPorts=[], remoteProcessGroups=[far], connections=[connection(HATCH, "out")])


def depot(**queue):
    """A server's group: one queue between two ports that allow remote access."""
    door, hatch = (port(name, allowRemoteAccess=True) for name in (DOOR, HATCH))
    return chain(name="depot", inputPorts=[door], outputPorts=[hatch], connections=[connection(DOOR, HATCH, **queue)])


class Depot:
    """`headrace serve` with the flow `depot`."""

    def __init__(self, folder, arguments, queue):
        self.folder, self.arguments, self.port = folder, arguments, 0
        self.scheme = "https" if "--tls-certificate" in arguments else "http"
        (folder / "depot.json").write_text(json.dumps(download(depot(**queue))))

    @property
    def url(self):
        return f"{self.scheme}://127.0.0.1:{self.port}"

    def start(self):
        command = [sys.executable, "-m", "headrace", "serve", "depot.json", "--port", self.port, *self.arguments]
        log, environment = self.folder / "log", os.environ | {"HEADRACE_PASSWORD": PASSWORD}
        with log.open("w") as output:
            self.process = subprocess.Popen(list(map(str, command)), cwd=self.folder, env=environment, stderr=output)
        self.port = int(eventually(lambda: re.search(r"serving \w+://[\d.]+:(\d+)", log.read_text()))[1])
        eventually(lambda: [port["state"] for port in self.ports().values()] == ["RUNNING"] * 2)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def call(self, method, path, body=None, headers=None):
        """The status, headers and body of the answer to a request under `/nifi-api`."""
        trust = {"context": ssl.create_default_context(cafile=STORES / "authority.pem")}
        trust["context"].verify_flags &= ~ssl.VERIFY_X509_STRICT
        kind, options = (HTTPSConnection, trust) if self.scheme == "https" else (HTTPConnection, {})
        login = {"Authorization": "Basic " + b64encode(f"admin:{PASSWORD}".encode()).decode()}
        with closing(kind("127.0.0.1", self.port, timeout=30, **options)) as link:
            link.request(method, f"/nifi-api{path}", body, login | {VERSION: "1"} | (headers or {}))
            answer = link.getresponse()
            return answer.status, answer.headers, answer.read()

    def get(self, path):
        return json.loads(self.call("GET", path)[2])

    def ports(self):
        controller = self.get("/site-to-site")["controller"]
        return {port["name"]: port for port in controller["inputPorts"] + controller["outputPorts"]}

    @property
    def queued(self):
        return self.get("/flow/status")["controllerStatus"]["flowFilesQueued"]

    def login(self, url=None):
        """The variables with which a client logs in."""
        values = {"LOGIN_URL": url or self.url, "USERNAME": "admin", "PASSWORD": PASSWORD}
        return {f"HEADRACE_S2S_{name}": value for name, value in values.items()}
