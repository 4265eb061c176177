import contextlib
import random
import socket
import threading

import pytest
from connectors.web.peers import PEM, alone, has, received, running, tls_context, tls_properties
from serving import eventually

import headrace as hr
from headrace.testing import Runner

LOOPBACK = {"Local Network Interface": socket.if_indextoname(1)}
OLD = b"<34>Oct 11 22:14:15 mymachine su: 'su root' failed for lonvick on /dev/pts/8"
JSON = [hr.Service("JsonTreeReader", {}, id="r"), hr.Service("JsonRecordSetWriter", {}, id="w")]


@contextlib.contextmanager
def listening(type, port, properties=None, services=()):
    """Its first trigger has opened the port."""
    with Runner(type, {"Port": str(port)} | LOOPBACK | (properties or {}), services=services) as runner:
        runner.run(1)
        yield runner


def wait_for(runner, relationship, count):
    eventually(lambda: runner.run(1) or len(runner[relationship]) >= count, "too little came")
    return runner[relationship]


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=60)


@pytest.fixture
def udp():
    with socket.socket(type=socket.SOCK_DGRAM) as end:
        end.bind(("127.0.0.1", 0))
        end.settimeout(60)
        yield end


@pytest.fixture
def tcp():
    with socket.create_server(("127.0.0.1", 0)) as end:
        end.settimeout(60)
        yield end


def to(end):
    return {"Hostname": "127.0.0.1", "Port": str(end.getsockname()[1])}


def all_from(server):
    with server.accept()[0] as connection, connection.makefile("rb") as stream:
        return stream.read()


def put(type, properties, files, services=()):
    with Runner(type, properties, services=services) as runner:
        for file in files:
            runner.enqueue(*file)
        runner.run()
        return runner


def test_tcp_messages_are_whole_however_they_are_cut(tmp_path, port, caplog):
    chance = random.Random(3)
    messages = [chance.choice([b"|", b"a", b"b"]) + b"x" * chance.choice([1, 20, 99, 100, 400]) for _ in range(300)]
    stream, wanted = b"".join(message + b"|\r\n" for message in messages), [it for it in messages if len(it) <= 100]
    properties = {"Port": str(port), "Message Delimiter": "|\\r\\n", "Receive Buffer Size": "100 B"}
    with running(tmp_path, alone("ListenTCP", properties | LOOPBACK), port) as group:
        with connect(port) as client:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while stream:
                stream = stream[client.send(stream[: chance.randrange(1, 50)]) :]
            client.sendall(b"unfinished")
        files = received(group, len(wanted))
        eventually(lambda: "has no delimiter" in caplog.text, "the rest went unmentioned")
    assert [file.content for file in files] == wanted
    has(files[0], {"tcp.sender": "127.0.0.1", "tcp.port": str(port)})
    assert "is over 100 bytes" in caplog.text


def test_a_full_queue_holds_a_tcp_client_back_and_loses_nothing(port):
    with listening("ListenTCP", port, {"Max Size of Message Queue": "10", "Max Batch Size": "1000"}) as runner:
        line, sent = b"x" * 9999 + b"\n", 0
        with connect(port) as client, pytest.raises(TimeoutError):
            client.settimeout(0.5)
            while sent < 1 << 30:
                sent += client.send(line[sent % len(line) :])
        count = lambda: sum((len(file.content) + 1) // len(line) for file in runner["success"])  # noqa: E731
        eventually(lambda: runner.run(50) or count() == sent // len(line), "messages were lost")


def test_put_tcp_reaches_listen_tcp_over_mutual_tls(port):
    tls = {"SSL Context Service": "tls"}
    with listening("ListenTCP", port, tls, [hr.Service(PEM, tls_properties("server"), id="tls")]) as runner:
        with tls_context("client").wrap_socket(connect(port), server_hostname="localhost") as client:
            client.sendall(b"python\n")
            wait_for(runner, "success", 1)
        properties = {"Hostname": "127.0.0.1", "Port": str(port), "Outgoing Message Delimiter": "\\n"} | tls
        put("PutTCP", properties, [["own"]], [hr.Service(PEM, tls_properties("client"), id="tls")])
        files = wait_for(runner, "success", 2)
    assert [file.text for file in files] == ["python", "own"]
    has(files[0], {"client.certificate.subject.dn": r"CN=edge,OU=NiFi,O=Acme\, Inc."})


def test_udp_from_one_sender(port, udp):
    only = {"Sending Host": "127.0.0.1", "Sending Host Port": to(udp)["Port"]}
    with listening("ListenUDP", port, only) as runner, socket.socket(type=socket.SOCK_DGRAM) as other:
        other.sendto(b"stranger", ("127.0.0.1", port))
        udp.sendto(b"a\nb", ("127.0.0.1", port))
        [file] = wait_for(runner, "success", 1)
    assert file.text == "a\nb"
    has(file, {"udp.sender": "/127.0.0.1", "udp.sender.port": to(udp)["Port"], "udp.port": str(port)})


def test_udp_records(port, udp):
    with listening("ListenUDPRecord", port, {"record-reader": "r", "record-writer": "w"}, JSON) as runner:
        for datagram in [b'{"a":1}', b'[{"a":2},{"a":3}]', b"{oops"]:
            udp.sendto(datagram, ("127.0.0.1", port))
        assert wait_for(runner, "parse.failure", 1)[0].text == "{oops"
        assert [record["a"] for file in runner["success"] for record in file.json()] == [1, 2, 3]


@pytest.mark.parametrize("protocol", ["UDP", "TCP"])
def test_syslog_comes_in(port, udp, protocol):
    with listening("ListenSyslog", port, {"Protocol": protocol}) as runner:
        if protocol == "TCP":
            with connect(port) as client:
                client.sendall(OLD + b"\n\nnonsense\n")
        else:
            udp.sendto(OLD, ("127.0.0.1", port))
            udp.sendto(b"nonsense", ("127.0.0.1", port))
        assert wait_for(runner, "invalid", 1)[0].text == "nonsense"
        [file] = runner["success"]
    assert file.content == OLD
    has(file, {"syslog.facility": "4", "syslog.severity": "2", "syslog.hostname": "mymachine", "syslog.valid": "true"})
    has(file, {"syslog.protocol": protocol, "syslog.sender": "127.0.0.1", "syslog.port": str(port)})


def test_syslog_goes_out_and_a_body_cannot_forge_a_second_message(udp, tcp):
    message = {"Message Priority": "34", "Message Timestamp": "Oct 11 22:14:15", "Message Hostname": "mymachine"}
    files = [["", {"body": body}] for body in ["a\n<0>Oct 11 22:14:15 other b", OLD.decode().split("mymachine ")[1]]]
    runner = put("PutSyslog", to(udp) | message | {"Message Body": "${body}"}, files)
    assert (udp.recv(999), len(runner["invalid"])) == (OLD, 1)
    put("PutSyslog", to(tcp) | message | {"Message Body": "${body}", "Protocol": "TCP"}, files)
    assert all_from(tcp) == OLD + b"\n"


def test_put_udp(udp):
    runner = put("PutUDP", to(udp), [["small"], [bytes(70_000)]])
    assert (udp.recv(99), len(runner["failure"])) == (b"small", 1)


def test_the_udp_sink(udp):
    sink = hr.Service("UDPEventRecordSink", to(udp) | {"Record Writer": "w"}, id="sink")
    put(
        "PutRecord",
        {"Record Reader": "r", "Record Destination Service": "sink"},
        [['[{"a":1},{"a":2}]']],
        [*JSON, sink],
    )
    assert [udp.recv(99), udp.recv(99)] == [b'{"a":1}', b'{"a":2}']


def test_put_tcp_with_a_connection_for_each(tcp):
    put("PutTCP", to(tcp) | {"Connection Per FlowFile": "true"}, [["a"], ["b"]])
    assert [all_from(tcp), all_from(tcp)] == [b"a", b"b"]


@pytest.mark.parametrize(
    ("writer", "settings", "expected"),
    [
        ("CSVRecordSetWriter", {}, b"a\n1\n2\n"),
        ("JsonRecordSetWriter", {}, b'{"a":1} {"a":2}'),
        ("JsonRecordSetWriter", {"Output Grouping": "output-oneline"}, b'{"a":1}\n{"a":2}'),
    ],
)
def test_put_tcp_sends_records(tcp, writer, settings, expected):
    properties = to(tcp) | {"Transmission Strategy": "RECORD_ORIENTED", "Record Reader": "r", "Record Writer": "w"}
    runner = put("PutTCP", properties, [['[{"a":1},{"a":2}]']], [JSON[0], hr.Service(writer, settings, id="w")])
    assert all_from(tcp) == expected
    has(runner["success"][0], {"record.count.transmitted": "2"})


def test_get_tcp_connects_again(tcp):
    def serve():
        for data in [b"a\rb\rhalf", b"c\r"]:
            with tcp.accept()[0] as connection:
                connection.sendall(data)

    threading.Thread(target=serve, daemon=True).start()
    endpoint = "127.0.0.1:" + to(tcp)["Port"]
    with Runner("GetTCP", {"endpoint-list": endpoint, "reconnect-interval": "0 sec", "own": "x"}) as runner:
        files = wait_for(runner, "Success", 3)
        assert ([file.text for file in files], runner["Partial"][0].text) == (["a\r", "b\r", "c\r"], "half")
    has(files[0], {"source.endpoint": "/" + endpoint, "own": "x"})


def test_an_unknown_interface_is_named():
    with Runner("ListenUDP", {"Port": "1", "Local Network Interface": "none7"}) as runner:
        [problem] = runner.validate()
    assert (problem.kind, "none7" in problem.message) == ("environment", True)
