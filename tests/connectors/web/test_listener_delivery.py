"""The delivery suite's counterpart for sources that are sent to, and cannot ask again for what they have missed."""

import contextlib
import http.client
import itertools
import json
import resource
import select
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from connectors.systems import free_port
from connectors.web.peers import alone, ask, flow_of, is_open, received, running
from connectors.web.websocket_peers import accept_websocket, ask_for_websocket, frame
from definitions import connection, processor
from serving import PATIENCE, eventually

import headrace as hr

PATH = "/contentListener"
HTTP = ["ListenHTTP", "HandleHttpRequest"]
ENGINE = """
import sys, headrace as hr
with hr.Engine(sys.argv[1]) as engine:
    engine.upload(hr.Flow.load(sys.argv[2])).start()
    sys.stdin.read()
"""


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)


def with_little_room(flow):
    flow["flowContents"]["connections"][0]["backPressureObjectThreshold"] = 1
    return flow


def texts_until(group, is_enough):
    texts = []

    def has_enough():
        with group.receive(timeout=0.2) as files:
            texts.extend(file.text for file in files)
        return is_enough(texts)

    eventually(has_enough, "messages were lost")
    return texts


def http_flow(type, port):
    if type == "ListenHTTP":
        return alone(type, {"Listening Port": str(port)})
    request = processor("request", {"Listening Port": str(port), "HTTP Context Map": "map"}, type)
    response = processor("response", {"HTTP Status Code": "200", "HTTP Context Map": "map"}, "HandleHttpResponse")
    ends = connection("response", "out", selectedRelationships=["success", "failure"])
    services = {"map": ("StandardHttpContextMap", {})}
    return flow_of([request, response], [connection("request", "response", "success"), ends], services)


@contextlib.contextmanager
def in_a_process(folder, flow, port):
    (folder / "flow.json").write_text(json.dumps(flow))
    command = [sys.executable, "-c", ENGINE, folder / "data", folder / "flow.json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        try:
            eventually(lambda: is_open(port), "the port stayed closed")
            yield process
        finally:
            process.kill()


def begin_post(client, length):
    """Returns once the listener is reading the body."""
    client.sendall(f"POST {PATH} HTTP/1.1\r\nContent-Length: {length}\r\nExpect: 100-continue\r\n\r\n".encode())
    interim = b"HTTP/1.1 100 Continue\r\n\r\n"
    assert b"".join(client.recv(1) for _ in interim) == interim


def status_at(client):
    with client.makefile("rb") as stream:
        return int(stream.readline().split()[1])


@pytest.mark.parametrize("type", HTTP)
def test_what_was_answered_survives_a_kill(tmp_path, port, type):
    answered, numbers = [], itertools.count()

    def post():
        with contextlib.suppress(OSError, http.client.HTTPException):
            for text in map(str, numbers):
                if ask(port, path=PATH, body=text).status == 200:
                    answered.append(text)

    with ThreadPoolExecutor() as pool, in_a_process(tmp_path, http_flow(type, port), port):
        posters = [pool.submit(post) for _ in range(4)]
        eventually(lambda: len(answered) >= 50, "too little was answered")
    assert [poster.result() for poster in posters] == [None] * 4
    with hr.Engine(tmp_path / "data") as engine:
        texts_until(engine["web"], set(answered).issubset)


@pytest.mark.parametrize("type", HTTP)
def test_a_request_that_a_stop_cuts_off_is_to_be_sent_again(tmp_path, port, type):
    with running(tmp_path, http_flow(type, port), port) as group, connect(port) as client:
        begin_post(client, 10)
        group.stop()
        assert (status_at(client), group.queued) == (503, 0)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it changes another process's limits")
def test_a_request_that_finds_no_descriptor_is_to_be_sent_again(tmp_path, port):
    too_large_for_memory = bytes((8 << 20) + 1)
    with in_a_process(tmp_path, http_flow("ListenHTTP", port), port) as process, connect(port) as client:
        begin_post(client, len(too_large_for_memory))
        resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (3, 3))
        client.sendall(too_large_for_memory)
        assert status_at(client) == 503


def test_a_full_container_queue_refuses_and_keeps_only_what_it_took(tmp_path, port):
    properties = {"Listening Port": str(port), "HTTP Context Map": "map", "Container Queue Size": "2"}
    flow = alone("HandleHttpRequest", properties, {"map": ("StandardHttpContextMap", {})})
    with running(tmp_path, with_little_room(flow), port) as group, contextlib.ExitStack() as stack:
        clients = {stack.enter_context(connect(port)): text for text in "abcd"}
        for client, text in clients.items():
            client.sendall(f"POST / HTTP/1.1\r\nContent-Length: 1\r\n\r\n{text}".encode())
            eventually(lambda: group.queued, "nothing came")
        [refused] = select.select(list(clients), [], [], PATIENCE)[0]
        assert (status_at(refused), group.queued) == (503, 1)
        del clients[refused]
        assert sorted(file.text for file in received(group, 3)) == list(clients.values())


def test_a_client_that_is_silent_within_a_request_is_let_go(tmp_path):
    """The limit is 30 seconds and has no property, so the listeners wait side by side."""
    ports = {type: free_port() for type in HTTP}
    with contextlib.ExitStack() as stack:
        waiting = []
        for type, port in ports.items():
            group = stack.enter_context(running(tmp_path / type, http_flow(type, port), port))
            in_head, in_body = stack.enter_context(connect(port)), stack.enter_context(connect(port))
            in_head.sendall(b"POST ")
            begin_post(in_body, 10)
            waiting += [(group, in_head), (group, in_body)]
        assert [(status_at(client), group.queued) for group, client in waiting] == [(400, 0)] * 4


class Stream:
    """A source that reads messages from a connection."""

    def flow(self, idle="0 sec"):
        raise NotImplementedError

    def peer(self):
        """The other end of a new connection."""
        return connect(self.port)

    def frame(self, text):
        return f"{text}\n".encode()

    @pytest.fixture(autouse=True)
    def prepare(self, port):
        self.port = port

    def running(self, folder, flow):
        return running(folder, flow, self.port)

    def test_a_full_queue_holds_the_peer_back_and_loses_nothing(self, tmp_path):
        with self.running(tmp_path, with_little_room(self.flow())) as group, self.peer() as peer:
            sent = []
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 16)
            peer.settimeout(0.3)
            with pytest.raises(TimeoutError):
                for number in range(20_000):
                    peer.sendall(self.frame(text := f"{number:8000}"))
                    sent.append(text)
            texts = texts_until(group, lambda texts: len(texts) >= len(sent))
        assert [text.rstrip() for text in texts[: len(sent)]] == sent

    def test_it_goes_on_when_the_peer_goes_and_returns(self, tmp_path):
        with self.running(tmp_path, self.flow()) as group:
            for text in ["before", "after"]:
                with self.peer() as peer:
                    peer.sendall(self.frame(text))
                assert received(group, 1)[0].text.rstrip() == text

    def test_a_silent_peer_is_probed_and_does_not_hold_up_a_stop(self, tmp_path):
        with self.running(tmp_path, self.flow()) as group, self.peer() as peer:
            peer.sendall(self.frame("whole") + self.frame("cut off")[:-1])
            received(group, 1)
            eventually(lambda: has_keep_alive(peer), "a peer that has vanished would keep its connection")
            began = time.monotonic()
            group.stop(timeout=PATIENCE)
            assert time.monotonic() - began < PATIENCE, "it had to be terminated"
            assert group.queued == 0


def has_keep_alive(peer):
    """Whether the other end of the connection runs the timer that Linux numbers 2."""
    ends = [f"{peer.getpeername()[1]:04X}", f"{peer.getsockname()[1]:04X}"]
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()]
    return any([end[-4:] for end in row[1:3]] == ends and row[5].startswith("02:") for row in rows)


class Impatient(Stream):
    def test_a_silent_peer_times_out(self, tmp_path):
        with self.running(tmp_path, self.flow(idle="200 ms")), self.peer() as peer:
            while peer.recv(100):
                pass


class Dialling(Stream):
    """The source connects to its peer."""

    @pytest.fixture(autouse=True)
    def prepare(self):
        with socket.create_server(("127.0.0.1", 0)) as self.server:
            self.server.settimeout(PATIENCE)
            self.address = f"127.0.0.1:{self.server.getsockname()[1]}"
            yield

    def running(self, folder, flow):
        return running(folder, flow)

    def peer(self):
        peer = self.server.accept()[0]
        peer.settimeout(PATIENCE)
        return peer


class TestListenTCP(Impatient):
    def flow(self, idle="0 sec"):
        limits = {"Max Size of Message Queue": "10", "Max Size of Socket Buffer": "64 KB"}
        return alone("ListenTCP", {"Port": str(self.port), "Idle Connection Timeout": idle} | limits)


class TestListenSyslog(Stream):
    def flow(self):
        limits = {"Max Size of Message Queue": "10", "Max Size of Socket Buffer": "64 KB"}
        properties = {"Protocol": "TCP", "TCP Port": str(self.port), "Parse Messages": "false"}
        return alone("ListenSyslog", properties | limits, autoTerminatedRelationships=["invalid"])


class TestGetTCP(Dialling):
    def flow(self, longest="16 MB"):
        properties = {"endpoint-list": self.address, "reconnect-interval": "50 ms", "end-of-message-byte": "10"}
        return alone("GetTCP", properties | {"receive-buffer-size": longest}, relationships=["Success", "Partial"])

    def test_a_message_with_no_end_comes_in_parts(self, tmp_path):
        with self.running(tmp_path, self.flow(longest="4 B")) as group:
            with self.peer() as peer:
                peer.sendall(b"abcdef")
                assert received(group, 1)[0].text == "abcd"
            assert received(group, 1)[0].text == "ef"


class WebSocket(Impatient):
    def only_text(self, type, properties, service):
        others = ["connected", "binary message"]
        return alone(type, properties, {"service": service}, ["text message"], autoTerminatedRelationships=others)

    def frame(self, text):
        return frame(text, masked=not isinstance(self, Dialling))


class TestListenWebSocket(WebSocket):
    def flow(self, idle="0 sec"):
        properties = {"WebSocket Server Controller Service": "service", "Server URL Path": "/"}
        service = ("JettyWebSocketServer", {"Port": str(self.port), "Idle Timeout": idle})
        return self.only_text("ListenWebSocket", properties, service)

    def peer(self):
        return eventually(self.upgraded, "the path was not served")

    def upgraded(self):
        peer = connect(self.port)
        return peer if ask_for_websocket(peer) else peer.close()


class TestConnectWebSocket(Dialling, WebSocket):
    def flow(self, idle="0 sec"):
        properties = {"WebSocket Client Controller Service": "service", "WebSocket Client Id": "feed"}
        times = {"Idle Timeout": idle, "Session Maintenance Interval": "50 ms", "Connection Timeout": f"{PATIENCE} sec"}
        service = ("JettyWebSocketClient", {"WebSocket URI": f"ws://{self.address}/"} | times)
        return self.only_text("ConnectWebSocket", properties, service)

    def peer(self):
        accept_websocket(peer := super().peer())
        return peer


RECORDS = {"reader": ("JsonTreeReader", {}), "writer": ("JsonRecordSetWriter", {})}


@pytest.mark.parametrize(
    ("type", "properties", "others"),
    [
        ("ListenUDP", {}, []),
        ("ListenSyslog", {"Parse Messages": "false"}, ["invalid"]),
        (
            "ListenUDPRecord",
            {"Record Reader": "reader", "Record Writer": "writer", "Batch Size": "1"},
            ["parse.failure"],
        ),
    ],
)
def test_a_full_queue_drops_datagrams_and_then_goes_on(tmp_path, port, type, properties, others):
    limits = {"Port": str(port), "Max Size of Message Queue": "10", "Max Size of Socket Buffer": "8 KB"}
    flow = alone(type, properties | limits, RECORDS, autoTerminatedRelationships=others)
    with running(tmp_path, with_little_room(flow)) as group, socket.socket(type=socket.SOCK_DGRAM) as peer:

        def send(word):
            peer.sendto(json.dumps({"word": word}).encode(), ("127.0.0.1", port))

        eventually(lambda: send("first") or group.queued, "nothing came")
        for _ in range(300):
            send("flood")
            time.sleep(0.001)
        texts = texts_until(group, lambda texts: send("last") or any("last" in text for text in texts))
    assert sum("flood" in text for text in texts) < 100
