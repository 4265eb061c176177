"""The servers that stand in for the clouds."""

import contextlib
import json
import signal
import sys
import threading
import uuid
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from connectors.relay import Relay
from connectors.systems import System, free_port, require, require_module
from serving import eventually

import headrace as hr

ACCESS_KEY, SECRET_KEY = "headrace", "correct-horse"


def unique():
    return f"t{uuid.uuid4().hex[:12]}"


class Tunnel(Relay):
    """An HTTP proxy that leads every CONNECT to the same server."""

    def service(self):
        proxy = {"proxy-type": "HTTP", "proxy-server-host": "127.0.0.1", "proxy-server-port": str(self.port)}
        return {"Proxy Configuration Service": hr.Service("StandardProxyConfigurationService", proxy)}

    def _pass(self, client):
        with client.makefile("rb") as head:
            while head.readline().strip():
                pass
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        super()._pass(client)


class Mock(ThreadingHTTPServer):
    """`answer` takes the request, with its `body`, and gives a status, headers, and bytes or what JSON can hold."""

    def __init__(self, answer=None, context=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if context:
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.answer, self.requests = answer or self.answer, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if len(self.body) < int(self.headers.get("Content-Length", 0)):
            return
        self.server.requests.append(self)
        status, headers, body = self.server.answer(self)
        if not isinstance(body, bytes):
            headers, body = {"Content-Type": "application/json", **headers}, json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass


class Amazon(System):
    @property
    def url(self):
        return f"http://{self.address}"

    def client(self, api):
        session = require_module("botocore.session").Session()
        config = require_module("botocore.config").Config(retries={"total_max_attempts": 1}, read_timeout=30)
        keys = {"aws_access_key_id": ACCESS_KEY, "aws_secret_access_key": SECRET_KEY}
        return session.create_client(api, "us-east-1", endpoint_url=self.url, config=config, **keys)


class Moto(Amazon):
    def command(self):
        require_module("moto")
        return [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", self.port]

    def environment(self):
        return {"AWS_EC2_METADATA_DISABLED": "true", "MOTO_EC2_LOAD_DEFAULT_AMIS": "false"}


class SeaweedStore(System):
    """Keeps the objects."""

    def command(self):
        parts = [f"-{part}.port{kind}={free_port()}" for part in ("master", "volume") for kind in ("", ".grpc")]
        self.grpc = free_port()
        return [
            *(require("weed"), "server", "-ip=127.0.0.1", f"-dir={self.folder}", *parts, "-master.peers=none"),
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=64", "-volume.minFreeSpace=0"),
            *("-filer", f"-filer.port={self.port}", f"-filer.port.grpc={self.grpc}"),
            f"-filer.localSocket={self.folder}/filer.sock",
        ]


class SeaweedS3(Amazon):
    """The gateway, which checks signatures."""

    stop_signal = signal.SIGKILL

    def __init__(self, store):
        super().__init__()
        self.filer, self.grpc = f"{store.address}.{store.grpc}", free_port()

    def prepare(self):
        keys = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
        user = {"name": "tests", "credentials": keys, "actions": ["Admin", "Read", "Write", "List", "Tagging"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [user]}))

    def command(self):
        return [
            *(require("weed"), "s3", "-ip.bind=127.0.0.1", f"-port={self.port}", f"-port.grpc={self.grpc}"),
            *("-port.iceberg=0", f"-filer={self.filer}", "-config=s3.json", f"-localSocket={self.folder}/s3.sock"),
        ]

    def is_ready(self):
        return super().is_ready() and self.client("s3").list_buckets()

    def warm_up(self):
        """After its first volume a new store makes none for 15 seconds, and fails large uploads meanwhile."""
        client, errors = self.client("s3"), require_module("botocore.exceptions")

        def takes_an_object(bucket):
            with contextlib.suppress(errors.ClientError, errors.BotoCoreError):
                return client.put_object(Bucket=bucket, Key="first", Body=b"1")

        for bucket in unique(), unique():
            client.create_bucket(Bucket=bucket)
            eventually(partial(takes_an_object, bucket), "the store takes nothing")
            client.delete_bucket(Bucket=bucket)
