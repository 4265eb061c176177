"""Stand-ins for NiFi Registry and for YARN's services API, written from their API descriptions."""

import json
import re
import ssl
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

STORES = Path(__file__).with_name("stores")


def tls(identity="server", clients=()):
    """A server's settings. If `clients` names certificates, a client must show one that they vouch for."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(STORES / f"{identity}.pem", STORES / f"{identity}.key")
    for name in clients:
        context.load_verify_locations(STORES / f"{name}.pem")
        context.verify_mode = ssl.CERT_REQUIRED
    return context


class Refusal(Exception):
    """A status and a body."""


class Handler(BaseHTTPRequestHandler):
    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body

    def handle_request(self):
        body = self.read_body()
        url = urlsplit(self.path)
        try:
            if body and self.headers.get_content_type() != "application/json":
                raise Refusal(415, "")
            status, answer = self.server.answer(self.command, url.path, parse_qs(url.query), json.loads(body or "null"))
        except Refusal as refusal:
            status, answer = refusal.args
        data = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if isinstance(answer, str) else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = handle_request

    def log_message(self, *_):
        pass


class Mock(ThreadingHTTPServer):
    def __init__(self, context=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if context:
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if context else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Registry(Mock):
    """The flows of `BucketFlowResource`. `tools/registry-check` tries it with NiFi's own client."""

    BUCKET = "3aa885db-30c8-4c87-989c-d32b8ea1d3d8"
    ROUTE = re.compile(r"/nifi-registry-api/buckets/([^/]+)/flows(?:/([^/]+)/versions(?:/(latest|\d+))?)?")

    def __init__(self, context=None):
        self.flows, self.names, self.requests, self.is_down = {}, {}, [], False
        super().__init__(context)

    def add(self, flow_id, *versions):
        """Stores downloads as a flow's versions, and gives a configuration that names it."""
        self.flows[flow_id], self.names[flow_id] = list(versions), flow_id
        return {"registryUrl": self.url, "bucketId": self.BUCKET, "flowId": flow_id}

    def answer(self, method, path, query, body):
        self.requests.append(path)
        if self.is_down:
            raise Refusal(503, "<html>Service Unavailable</html>")
        if path == "/nifi-registry-api/buckets":
            return 200, [{"identifier": self.BUCKET, "name": "flows"}]
        if not (route := self.ROUTE.fullmatch(path)):
            raise Refusal(404, "Resource not found.")
        bucket, flow, version = (part and unquote(part) for part in route.groups())
        if bucket != self.BUCKET:
            raise Refusal(404, "The specified bucket ID does not exist in this registry.")
        if flow and flow not in self.flows:
            raise Refusal(404, "The specified flow ID does not exist in this bucket.")
        if method == "POST" and not version:
            return 200, self.create_version(flow, body) if flow else self.create_flow(body)
        if method == "GET" and not flow:
            return 200, [self.flow(each) for each in self.flows]
        if method == "GET" and version:
            return 200, self.snapshot(flow, len(self.flows[flow]) if version == "latest" else int(version))
        raise Refusal(405, "")

    def create_flow(self, body):
        if not body.get("name") or body.get("bucketIdentifier", self.BUCKET) != self.BUCKET:
            raise Refusal(400, "Cannot create versioned flow")
        if body["name"] in self.names.values():
            raise Refusal(409, "A versioned flow with the same name already exists in the selected bucket")
        flow = str(uuid.uuid4())
        self.flows[flow], self.names[flow] = [], body["name"]
        return self.flow(flow)

    def create_version(self, flow, body):
        metadata, following = body.pop("snapshotMetadata", None), len(self.flows[flow]) + 1
        if not metadata or not body.get("flowContents"):
            raise Refusal(400, "Cannot create versioned flow snapshot")
        if (metadata.get("bucketIdentifier", self.BUCKET), metadata.get("flowIdentifier", flow)) != (self.BUCKET, flow):
            raise Refusal(400, "The identifiers in the path and in the body differ")
        if metadata.get("version") not in (-1, following):
            raise Refusal(409, "Version must be a one-up number")
        self.flows[flow].append({**body, "snapshotMetadata": {"comments": metadata.get("comments")}})
        return self.snapshot(flow, following)

    def flow(self, flow):
        described = {"identifier": flow, "name": self.names[flow], "bucketIdentifier": self.BUCKET, "type": "Flow"}
        return described | {"versionCount": len(self.flows[flow])}

    def snapshot(self, flow, version):
        if not 1 <= version <= len(self.flows[flow]):
            raise Refusal(404, "The specified versioned flow snapshot does not exist for this flow.")
        stored = self.flows[flow][version - 1]
        metadata = {"bucketIdentifier": self.BUCKET, "flowIdentifier": flow, "version": version, "author": "anonymous"}
        return stored | {
            "snapshotMetadata": stored.get("snapshotMetadata", {}) | metadata | {"timestamp": int(time.time() * 1000)},
            "flow": self.flow(flow),
            "bucket": {"identifier": self.BUCKET, "name": "flows"},
        }


class Yarn(Mock):
    """`POST /app/v1/services`, with the fields that the API requires of a Docker service."""

    def __init__(self):
        self.services, self.users = {}, []
        super().__init__()

    def answer(self, method, path, query, body):
        if (method, path) != ("POST", "/app/v1/services"):
            raise Refusal(404, "")
        self.users += query["user.name"]
        for component in body["components"]:
            assert component["name"]
            assert component["artifact"]["id"]
            assert type(component["number_of_containers"]) is type(component["resource"]["cpus"]) is int
            assert component["resource"]["memory"].isdecimal()
        if not body["version"] or not re.fullmatch("[a-z][a-z0-9-]{0,62}", body["name"]):
            raise Refusal(400, {"diagnostics": f"Invalid name, with {component['configuration']}"})
        if body["name"] in self.services:
            raise Refusal(400, {"diagnostics": f"Service name {body['name']} is already taken."})
        self.services[body["name"]] = body
        return 202, {"uri": f"/v1/services/{body['name']}", "diagnostics": "Application ID: 1", "state": "ACCEPTED"}
