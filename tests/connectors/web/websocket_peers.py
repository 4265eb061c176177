"""The `websockets` package on a socket that the test has, so that the test decides when it is read and written."""

from connectors.systems import require_module
from serving import PATIENCE


def frame(message, masked):
    frames = require_module("websockets.frames")
    if isinstance(message, str):
        return frames.Frame(frames.Opcode.TEXT, message.encode()).serialize(mask=masked)
    return frames.Frame(frames.Opcode.BINARY, message).serialize(mask=masked)


def hear(peer, protocol):
    """The next request, response or frame."""
    peer.settimeout(PATIENCE)
    while not (events := protocol.events_received()):
        byte = peer.recv(1)
        assert byte, "the connection was closed"
        protocol.receive_data(byte)
    return events[0]


def accept_websocket(peer):
    protocol = require_module("websockets.server").ServerProtocol()
    protocol.send_response(protocol.accept(hear(peer, protocol)))
    peer.sendall(b"".join(protocol.data_to_send()))
    return protocol


def ask_for_websocket(peer):
    """Whether the server agrees."""
    address = require_module("websockets.uri").parse_uri(f"ws://127.0.0.1:{peer.getpeername()[1]}/")
    protocol = require_module("websockets.client").ClientProtocol(address)
    protocol.send_request(protocol.connect())
    peer.sendall(b"".join(protocol.data_to_send()))
    return hear(peer, protocol).status_code == 101
