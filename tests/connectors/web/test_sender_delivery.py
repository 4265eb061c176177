"""The delivery suite for the senders whose protocols acknowledge nothing."""

import socket

import pytest
from connectors import delivery
from connectors.web import test_web_delivery as web
from connectors.web.peers import PEM, flow_of, received, running, tls_context, tls_properties
from connectors.web.websocket_peers import accept_websocket, frame, hear
from definitions import connection, processor
from definitions import port as flow_port
from serving import PATIENCE

import headrace as hr
from headrace.testing import Runner

SYSLOG = {"Message Priority": "34", "Message Hostname": "edge", "Message Body": "${filename}"}


class TestPutSyslog(web.TestPutTCP):
    type = "PutSyslog"
    terminated = ("success", "invalid")

    def properties(self):
        address = {"Hostname": "127.0.0.1", "Port": str(self.system.port), "Protocol": "TCP"}
        return address | SYSLOG | {"Timeout": "200 ms", "Max Size of Socket Send Buffer": "4 KB"}

    def received(self):
        return [line.split()[-1] for line in super().received()]

    def test_a_silent_server_pushes_back_and_times_out(self):
        with self.system.frozen(), Runner(self.type, self.properties()) as runner:
            while not runner["failure"]:
                assert len(runner["success"]) < 1000, "it was not held back"
                runner.enqueue("", {"filename": "x" * 50_000})
                runner.run()


@pytest.mark.parametrize(("type", "properties"), [("PutUDP", {}), ("PutSyslog", SYSLOG)])
def test_datagrams_are_lost_only_while_the_receiver_is_away(port, type, properties):
    with Runner(type, {"Hostname": "127.0.0.1", "Port": str(port)} | properties) as runner:

        def send(text):
            runner.enqueue(text, {"filename": text})
            runner.run()

        for text in delivery.messages(0, 2):
            with socket.socket(type=socket.SOCK_DGRAM) as receiver:
                receiver.bind(("127.0.0.1", port))
                receiver.settimeout(PATIENCE)
                send(text)
                assert receiver.recv(100).endswith(text.encode())
            send("unheard")
        assert len(runner["success"]) == 4


def websocket_client(url):
    """It sends what comes from the port `in` on its one connection."""
    connect = {"WebSocket Client Controller Service": "client", "WebSocket Client Id": "feed"}
    settings = {"WebSocket URI": url, "Session Maintenance Interval": "50 ms", "Max Binary Message Size": "100 MB"}
    put = processor(
        "put", {"WebSocket Message Type": "BINARY"}, "PutWebSocket", autoTerminatedRelationships=["success"]
    )
    events = ["connected", "disconnected", "text message", "binary message"]
    flow = flow_of(
        [processor("connect", connect, "ConnectWebSocket"), put],
        [
            connection("in", "put"),
            connection("connect", "out", selectedRelationships=events),
            connection("put", "out", "failure"),
        ],
        {
            "client": (
                "JettyWebSocketClient",
                settings | {"SSL Context Service": "tls", "Connection Timeout": f"{PATIENCE} sec"},
            ),
            "tls": (PEM, tls_properties("client")),
        },
    )
    flow["flowContents"]["inputPorts"] = [flow_port("in")]
    return flow


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        for buffer in [socket.SO_RCVBUF, socket.SO_SNDBUF]:
            server.setsockopt(socket.SOL_SOCKET, buffer, 1 << 16)
        yield server


def test_a_websocket_message_fails_while_the_server_is_away_and_goes_when_it_returns(tmp_path, server):
    with running(tmp_path, websocket_client(f"ws://127.0.0.1:{server.getsockname()[1]}")) as group:
        with server.accept()[0] as peer:
            accept_websocket(peer)
        connected, _disconnected = received(group, 2)
        group.send([hr.FlowFile("again", connected.attributes)])
        [failed] = received(group, 1)
        assert "is not open" in failed.attributes["websocket.failure.detail"]
        with server.accept()[0] as peer:
            protocol = accept_websocket(peer)
            received(group, 1)
            group.send([failed])
            assert hear(peer, protocol).data == b"again"


@pytest.mark.parametrize("secure", [False, True])
def test_a_websocket_is_read_while_a_message_waits_to_be_sent(tmp_path, server, secure):
    """The server reads no more until it has sent its own message, and neither fits into the buffers."""
    large, head = bytes(8 << 20), 14
    url = f"{'wss' if secure else 'ws'}://127.0.0.1:{server.getsockname()[1]}"
    with running(tmp_path, websocket_client(url)) as group:
        peer = server.accept()[0]
        with tls_context("server", server=True).wrap_socket(peer, server_side=True) if secure else peer as peer:
            accept_websocket(peer)
            [connected] = received(group, 1)
            group.send([hr.FlowFile(large, connected.attributes)])
            with peer.makefile("rb") as stream:
                stream.read(head)
                peer.sendall(frame(large, masked=False))
                assert len(stream.read(len(large))) == len(large)
            assert received(group, 1)[0].content == large
