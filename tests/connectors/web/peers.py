"""The other ends of the tests' connections, made of Python's own HTTP and socket modules."""

import contextlib
import http.client
import select
import socket
import socketserver
import ssl
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from connectors.delivery import SOON
from definitions import connection, download, port, processor
from mocks import STORES
from serving import eventually

import headrace as hr

PEM = "PEMEncodedSSLContextProvider"


def tls_properties(name):
    return {
        "Private Key": (STORES / f"{name}.key").read_text(),
        "Certificate Chain": (STORES / f"{name}.pem").read_text(),
        "Certificate Authorities": (STORES / "authority.pem").read_text(),
    }


def tls_context(name=None, server=False):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if server else ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(STORES / "authority.pem")
    context.verify_mode = ssl.CERT_REQUIRED
    if name:
        context.load_cert_chain(STORES / f"{name}.pem", STORES / f"{name}.key")
    return context


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    body: bytes
    port: int


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def respond(self):
        request = Seen(self.command, self.path, self.headers, self.body(), self.client_address[1])
        self.server.seen.append(request)
        answer = self.server.answer(request)
        if isinstance(answer, bytes):
            self.close_connection = True
            return self.wfile.write(answer)
        status, headers, body = answer
        self.send_response(status)
        for name, value in [
            *(headers.items() if isinstance(headers, dict) else headers),
            ("Content-Length", len(body)),
        ]:
            self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = do_PATCH = respond

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(server):
    server.daemon_threads = True
    server.port = server.server_address[1]
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


def web_server(tls=None):
    """Its `answer` gives a status, headers and a body, or the bytes of a whole response."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.seen, server.answer = [], lambda _: (200, {}, b"fine")
    server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    return serving(server)


class Tunnel(socketserver.StreamRequestHandler):
    """An HTTP proxy's CONNECT, or SOCKS 5 with a password, to a port of this machine."""

    rbufsize = 0

    def handle(self):
        counted = lambda: self.rfile.read(self.rfile.read(1)[0])  # noqa: E731
        if self.rfile.read(1) == b"\5":
            counted(), self.wfile.write(b"\5\2"), self.rfile.read(1)
            login = counted(), counted()
            self.wfile.write(b"\1\0"), self.rfile.read(4), counted()
            target, greeting = int.from_bytes(self.rfile.read(2), "big"), b"\5\0\0\1" + bytes(6)
        else:
            target = int(self.rfile.readline().split()[1].split(b":")[1])
            login, greeting = http.client.parse_headers(self.rfile)["Proxy-Authorization"], b"HTTP/1.1 200 OK\r\n\r\n"
        self.server.logins.append(login)
        with socket.create_connection(("127.0.0.1", target)) as onward, contextlib.suppress(OSError):
            self.wfile.write(greeting)
            other = {onward: self.request, self.request: onward}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


def proxy_server():
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel)
    server.logins = []
    return serving(server)


def ask(port, method="POST", path="/", body=None, headers=None, tls=None):
    """The response, with its `body` read."""
    kind, options = (http.client.HTTPSConnection, {"context": tls}) if tls else (http.client.HTTPConnection, {})
    with contextlib.closing(kind("127.0.0.1", port, timeout=60, **options)) as client:
        client.request(method, path, body, headers or {})
        response = client.getresponse()
        response.body = response.read()
        return response


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def flow_of(processors, connections, services=None):
    """A flow with the port `out`. A service is a type and its properties, by identifier."""
    listed = [processor(name, properties, type) for name, (type, properties) in (services or {}).items()]
    group = {"identifier": "web", "name": "web", "processors": processors, "controllerServices": listed}
    return download(group | {"outputPorts": [port("out")], "connections": connections})


def alone(type, properties, services=None, relationships=("success",), **fields):
    subject = processor("subject", properties, type, **SOON, **fields)
    return flow_of([subject], [connection("subject", "out", selectedRelationships=list(relationships))], services)


@contextlib.contextmanager
def running(folder, flow, port=None):
    with hr.Engine(folder / "data") as engine:
        group = engine.upload(hr.Flow.load(flow))
        group.start()
        if port:
            eventually(lambda: is_open(port), "the port stayed closed")
        yield group


def received(group, count):
    found = []

    def has_all():
        with group.receive(timeout=0.2) as files:
            found.extend(hr.FlowFile(file.content, file.attributes) for file in files)
        return len(found) >= count

    eventually(has_all, "too little came")
    return found


def has(file, expected):
    assert {name: file.attributes.get(name) for name in expected} == expected
