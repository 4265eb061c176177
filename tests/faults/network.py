"""Stands before each node of a cluster. It can part two of them, or hand a batch that is on its way to the test."""

import contextlib
import http.client
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from connectors.systems import free_port
from serving import PATIENCE

# A question is shorter, and any batch is longer.
QUESTION = 80


class Message:
    """A call from one node to another. Its sender hears `answer` or, without one, a broken connection."""

    def __init__(self, request, body, sender, receiver):
        self._request, self.body, self.sender, self.receiver = request, body, sender, receiver
        self.answer, self.released = None, threading.Event()

    @contextlib.contextmanager
    def begun(self, length):
        """The receiver has had this much of it."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.receiver.port, PATIENCE)) as onward:
            headers = {name: it for name, it in self._request.headers.items() if name.lower() != "transfer-encoding"}
            headers["content-length"] = len(self.body)
            onward.request(self._request.command, self._request.path, self.body[:length], headers)
            yield onward

    def deliver(self):
        """The receiver's status and body, if it gives any."""
        with contextlib.suppress(OSError, http.client.HTTPException), self.begun(len(self.body)) as onward:
            response = onward.getresponse()
            return response.status, response.read(), response.headers["content-type"]


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        chunks = [self.rfile.read(int(self.headers.get("content-length", 0)))]
        while self.headers["transfer-encoding"] and chunks[1:][-1:] != [b""]:
            chunks.append(self.rfile.read(int(self.rfile.readline(), 16)))
            self.rfile.readline()
        network, signer = self.server.network, self.headers["headrace-node"].split()[0]
        sender = next(node for node in network.nodes if (node.data / "node").exists() and node.id == signer)
        answer = network.carry(Message(self, b"".join(chunks), sender, self.server.node), self.path)
        self.close_connection = not answer
        if answer:
            status, body, media_type = answer
            self.send_response_only(status)
            self.send_header("content-type", media_type)
            self.send_header("content-length", len(body))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = relay


class Network(contextlib.ExitStack):
    def __init__(self):
        super().__init__()
        self.nodes, self.parted, self.batch_bytes = [], set(), 0
        self._traps = queue.SimpleQueue()

    def node(self, cluster):
        """A new node of the cluster, which the others reach through this."""
        server = self.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Relay))
        node = cluster.node("--advertise", f"http://127.0.0.1:{server.server_port}", port=free_port())
        # A node that is killed breaks off in the middle of anything.
        server.network, server.node, server.handle_error = self, node, lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        self.callback(server.shutdown)
        self.nodes.append(node)
        return node

    def carry(self, message, path):
        if {message.sender, message.receiver} == self.parted:
            return None
        if "/cluster/queues/" in path and len(message.body) > QUESTION:
            self.batch_bytes += len(message.body)
            with contextlib.suppress(queue.Empty):
                self._traps.get_nowait().put(message)
                message.released.wait()
                return message.answer
        return message.deliver()

    @contextlib.contextmanager
    def caught(self, provoke):
        """The next batch, after `provoke` is called. It goes nowhere unless the test delivers it."""
        trap = queue.SimpleQueue()
        self._traps.put(trap)
        provoke()
        message = trap.get(timeout=PATIENCE)
        try:
            yield message
        finally:
            message.released.set()
