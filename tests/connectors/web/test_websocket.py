import contextlib
import threading

import pytest
from connectors.delivery import SOON
from connectors.systems import require_module
from connectors.web.peers import PEM, alone, flow_of, has, received, running, tls_context, tls_properties
from definitions import connection, processor
from definitions import port as flow_port
from serving import eventually

import headrace as hr
from headrace.testing import Runner

client = require_module("websockets.sync.client")
server = require_module("websockets.sync.server")
errors = require_module("websockets.exceptions")

EVENTS = ["connected", "disconnected", "text message", "binary message"]


def echo(number, put=None, settings=None):
    listen = {"websocket-server-controller-service": "server", "server-url-path": "/echo"}
    put = {"WebSocket Message Type": "${websocket.message.type}"} | (put or {})
    return flow_of(
        [processor("listen", listen, "ListenWebSocket"), processor("put", put, "PutWebSocket")],
        [
            connection("listen", "put", selectedRelationships=EVENTS[2:]),
            connection("listen", "out", selectedRelationships=EVENTS[:2]),
            connection("put", "out", selectedRelationships=["success", "failure"]),
        ],
        {
            "server": (
                "JettyWebSocketServer",
                {"Port": str(number), "Max Binary Message Size": "1 MB"} | (settings or {}),
            ),
            "tls": (PEM, tls_properties("server")),
        },
    )


def connect(number, tls=None):
    opened = []

    def is_open():
        with contextlib.suppress(errors.InvalidStatus):
            opened.append(client.connect(f"{'wss' if tls else 'ws'}://127.0.0.1:{number}/echo", ssl=tls, proxy=None))
        return opened

    eventually(is_open, "the path was not served")
    return opened[0]


@contextlib.contextmanager
def serving(handler):
    with server.serve(handler, "127.0.0.1", 0) as running_server:
        threading.Thread(target=running_server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{running_server.socket.getsockname()[1]}"


@pytest.mark.parametrize("secure", [False, True])
def test_an_echo(tmp_path, port, secure):
    with running(tmp_path, echo(port, settings={"SSL Context Service": "tls"} if secure else {}), port) as group:
        with connect(port, tls_context() if secure else None) as socket:
            assert socket.ping().wait(60)
            for sent, wanted in [("é", "é"), (["in ", "parts"], "in parts"), ("x" * 200,) * 2, (bytes(70_000),) * 2]:
                socket.send(sent)
                assert socket.recv(60) == wanted
        files = received(group, 6)
    assert len({file.attributes["websocket.session.id"] for file in files}) == 1
    has(files[0], {"websocket.endpoint.id": "/echo", "websocket.local.address": f"/127.0.0.1:{port}"})


def test_no_session_means_all_and_a_long_message_ends_only_its_own(tmp_path, port):
    with running(tmp_path, echo(port, {"WebSocket Session Id": "${none}"}), port) as group:
        with connect(port) as first, connect(port) as second:
            received(group, 2)
            first.send("all")
            assert (first.recv(60), second.recv(60)) == ("all", "all")
            second.send("x" * 70_000)
            with pytest.raises(errors.ConnectionClosed):
                second.recv(60)
            first.send("still")
            assert first.recv(60) == "still"
        with pytest.raises(errors.InvalidStatus, match="404"):
            client.connect(f"ws://127.0.0.1:{port}/other", proxy=None)


def test_a_client_connects_again_when_the_server_closes(tmp_path):
    def greet(socket):
        socket.send(socket.request.headers["Authorization"])

    with serving(greet) as url:
        settings = {"WebSocket URI": url, "Session Maintenance Interval": "50 ms", "Username": "u", "Password": "pass"}
        properties = {"WebSocket Client Controller Service": "client", "WebSocket Client Id": "feed"}
        services = {"client": ("JettyWebSocketClient", settings)}
        flow = alone("ConnectWebSocket", properties, services, EVENTS[2:], autoTerminatedRelationships=["connected"])
        with running(tmp_path, flow) as group:
            first, second, *_ = received(group, 2)
    assert (first.text, second.text) == ("Basic dTpwYXNz",) * 2
    has(second, {"websocket.session.id": first.attributes["websocket.session.id"], "websocket.message.type": "TEXT"})


def test_a_flowfile_opens_a_connection_and_another_subscribes_on_it(tmp_path):
    def answer(socket):
        socket.send(f"{socket.request.path} {socket.request.headers['X-Key']} {socket.recv()!r}")
        list(socket)

    properties = {"WebSocket Client Controller Service": "client", "WebSocket Client Id": "feed"}
    with serving(answer) as url:
        flow = flow_of(
            [
                processor("connect", properties, "ConnectWebSocket", autoTerminatedRelationships=EVENTS[3:], **SOON),
                processor("put", {}, "PutWebSocket", autoTerminatedRelationships=["success", "failure"]),
            ],
            [
                connection("in", "connect"),
                connection("connect", "put", "connected"),
                connection("connect", "out", "text message"),
            ],
            {"client": ("JettyWebSocketClient", {"WebSocket URI": url + "/${topic}"})},
        )
        flow["flowContents"]["inputPorts"] = [flow_port("in")]
        with running(tmp_path, flow) as group:
            group.send([hr.FlowFile("", {"topic": "news", "header.X-Key": "k"})])
            assert received(group, 1)[0].text == "/news k ''"


def test_without_a_connection_sending_fails():
    with Runner("PutWebSocket") as runner:
        runner.enqueue("x", {"websocket.controller.service.id": "none", "websocket.endpoint.id": "/"})
        runner.run()
        assert "none" in runner["failure"][0].attributes["websocket.failure.detail"]
