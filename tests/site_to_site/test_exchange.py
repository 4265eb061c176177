"""Headrace's client against Headrace's server."""

import os
import random
import socket
import socketserver
import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress

import pytest
from definitions import connection, download, port
from launching import once, outputs, refusal, saved
from mocks import STORES, Mock, Refusal
from remoting import DOOR, HATCH, TLS, receiver, sender
from serving import drain, eventually, load, numbers, texts

import headrace as hr
from headrace.testing import Runner


@pytest.fixture
def log_in(monkeypatch):
    def log_in(server, url=None):
        for name, value in server.login(url).items():
            monkeypatch.setenv(name, value)
        return server

    return log_in


@pytest.fixture
def engine(tmp_path):
    with hr.Engine(tmp_path / "edge") as engine:
        yield engine


def started(engine, group):
    group = engine.upload(load(group))
    group.start()
    return group


@contextmanager
def relay(server, up=bytes, down=bytes):
    """The port of a go-between that passes what crosses it through two functions. It also answers `CONNECT`."""

    def pump(source, target, change):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                while data.startswith(b"CONNECT") and not data.endswith(b"\r\n\r\n"):
                    data += source.recv(1 << 16) or b"\r\n\r\n"
                changed = change(data)
                if data.startswith(b"CONNECT "):
                    source.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    target.sendall(changed)
            target.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", server.port)) as onward:
                threading.Thread(target=pump, args=(self.request, onward, up), daemon=True).start()
                pump(onward, self.request, down)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as between:
        between.daemon_threads, between.block_on_close = True, False
        threading.Thread(target=between.serve_forever, args=(0.01,), daemon=True).start()
        yield between.server_address[1]
        between.shutdown()


@pytest.mark.parametrize("compressed", [False, True])
def test_flowfiles_go_there_and_back(serve, log_in, compressed):
    server, settings = log_in(serve()), {"useCompression": compressed}
    contents = [b"", b"x", random.Random(1).randbytes(200_000), bytes(9 << 20)]
    sent = [hr.FlowFile(content, {"filename": str(n), "note": "naïve 🙂"}) for n, content in enumerate(contents)]
    load(sender(f"{server.url}/nifi", settings)).run(sent)
    assert server.queued == 4

    received = load(receiver(server.url, settings)).run()["out"]
    assert [file.content for file in received] == contents
    expected = {
        "filename": "1",
        "note": "naïve 🙂",
        "s2s.host": "127.0.0.1",
        "s2s.address": f"127.0.0.1:{server.port}",
        "s2s.port.id": server.ports()[HATCH]["id"],
    }
    assert dict(received[1].attributes).items() >= expected.items()
    assert server.queued == 0


@pytest.mark.parametrize(("batch", "transactions"), [({"count": 4}, 3), ({"size": "5 B"}, 2), ({}, 1)])
def test_batch_settings_cut_transactions(serve, log_in, batch, transactions):
    server, seen = serve(), []
    with relay(server, up=lambda data: seen.append(data) or data) as between:
        log_in(server, url := f"http://127.0.0.1:{between}")
        load(sender(url, {"batchSize": batch | {"duration": "1 min"}})).run(numbers(10))
        assert b"".join(seen).count(b"responseCode=12") == transactions
        assert texts(load(receiver(url, {"batchSize": batch})).run()["out"]) == numbers(10)
        assert b"".join(seen).count(b"responseCode=12") == 2 * transactions


def test_a_port_is_found_by_its_identifier_first_and_a_missing_one_is_named(serve, log_in):
    server = log_in(serve())
    load(sender(server.url, {"name": "renamed", "targetId": server.ports()[DOOR]["id"]})).run(["x"])
    assert server.queued == 1
    with pytest.raises(hr.FlowFailed, match=r'no input port "renamed", only \["door"\]'):
        load(sender(server.url, {"name": "renamed"})).run(["x"])


def test_a_target_that_is_silent_times_out_and_the_next_is_tried(serve, log_in):
    server = log_in(serve())
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(hr.FlowFailed, match="timeout"):
            load(sender(url, communicationsTimeout="100 ms")).run(["x"])
        load(sender(f"{url},{server.url}", communicationsTimeout="2 sec")).run(["x"])
    assert server.queued == 1


def test_the_nodes_of_a_cluster_take_turns_and_a_failing_one_is_passed_over(serve, log_in):
    class Cluster(Mock):
        def answer(self, method, path, query, body):
            if path.endswith("/peers"):
                return 200, {"peers": [{"hostname": "127.0.0.1", "port": it, "secure": False} for it in nodes]}
            if method == "GET":
                return 200, server.get("/site-to-site")
            refused.append(path)
            raise Refusal(500, "")

    server, refused, seen = log_in(serve()), [], []
    with Cluster() as cluster, relay(server, up=lambda data: seen.append(data) or data) as between:
        nodes = [cluster.server_port, between, server.port]
        load(sender(f"{cluster.url},{server.url}", {"batchSize": {"count": 1}}, yieldDuration="1 min")).run(numbers(6))
    assert (server.queued, len(refused)) == (6, 1)
    assert 0 < b"".join(seen).count(b"responseCode=12") < 6


def test_a_proxy_is_used_with_its_login(serve, log_in):
    server, seen = log_in(serve()), []
    with relay(server, up=lambda data: seen.append(data) or data) as between:
        proxy = {"proxyHost": "127.0.0.1", "proxyPort": between, "proxyUser": "ada", "proxyPassword": "hunter2"}
        load(sender(server.url, **proxy)).run(["x"])
    assert seen[0].startswith(f"CONNECT 127.0.0.1:{server.port} ".encode())
    assert b64encode(b"ada:hunter2") in b"".join(seen)
    assert server.queued == 1


def test_a_login_goes_only_to_its_own_url_and_a_wrong_one_is_reported(serve, log_in, monkeypatch):
    server = log_in(serve(), "https://elsewhere.example")
    with pytest.raises(hr.FlowFailed, match="wants a client certificate or a login"):
        load(sender(server.url)).run(["x"])
    log_in(server)
    monkeypatch.setenv("HEADRACE_S2S_PASSWORD", "hunter2")
    with pytest.raises(hr.FlowFailed, match='the login as "admin" was refused'):
        load(sender(server.url)).run(["x"])


def test_tls_with_stores_from_the_ssl_key_or_the_environment(serve, tmp_path, monkeypatch):
    server = serve(*TLS)
    monkeypatch.chdir(tmp_path)
    sending = saved(download(sender(server.url))) | {"flowFiles": [{"nifi_content": "x"}]}
    assert "certificate is not trusted" in refusal(once(sending))
    ssl = {
        "keystore": str(STORES / "client.p12"),
        "keystorePass": "apachenifi",
        "truststore": str(STORES / "trust.jks"),
    }
    assert outputs(once(sending | {"ssl": ssl})) == []

    stores = {"KEYSTORE": ssl["keystore"], "KEYSTORE_PASSWORD": "apachenifi", "TRUSTSTORE": ssl["truststore"]}
    environment = os.environ | {f"HEADRACE_S2S_{name}": value for name, value in stores.items()}
    [output] = outputs(once(saved(download(receiver(server.url))), env=environment))
    assert output["content"] == "x"


def test_an_inner_flow_has_the_stores_of_the_stateless_ssl_context_service(serve, tmp_path, monkeypatch):
    server = serve(*TLS)
    monkeypatch.chdir(tmp_path)
    stores = {}
    for kind, name in [("Keystore", "client.p12"), ("Truststore", "trust.p12")]:
        stores |= {f"{kind} Filename": str(STORES / name), f"{kind} Type": "PKCS12", f"{kind} Password": "apachenifi"}
    services = [hr.Service("StandardSSLContextService", stores, id="tls")]
    inner = {"Dataflow File": saved(download(sender(server.url)))["flowPath"]}
    for more, way in [({}, "failure"), ({"Stateless SSL Context Service": "tls"}, "original")]:
        with Runner("ExecuteStateless", inner | more, services=services) as runner:
            runner.enqueue("x")
            runner.run()
            assert len(runner[way]) == 1


def test_damage_on_the_way_fails_the_checksum_and_loses_nothing(serve, log_in):
    def damage(data):
        return data.replace(b"payload", b"paXload")

    server = serve()
    with relay(server, up=damage, down=damage) as between:
        log_in(server, url := f"http://127.0.0.1:{between}")
        with pytest.raises(hr.FlowFailed, match="checksums differ"):
            load(sender(url)).run(["payload"])
        assert server.queued == 0

        load(sender(f"{server.url},{url}")).run(["payload"])
        with pytest.raises(hr.FlowFailed, match="checksums differ"):
            load(receiver(url)).run()
    assert texts(load(receiver(log_in(server).url)).run()["out"]) == ["payload"]


def test_a_run_that_fails_leaves_what_it_received_with_the_server(serve, log_in):
    server = log_in(serve())
    load(sender(server.url)).run(["x"])
    failing = receiver(server.url) | {"outputPorts": [port("out", portFunction="FAILURE")]}
    with pytest.raises(hr.FlowFailed):
        load(failing).run()
    assert texts(load(receiver(server.url)).run()["out"]) == ["x"]


def test_a_slow_run_keeps_its_transaction_alive(serve, log_in):
    server = log_in(serve("--transaction-ttl", "2 sec"))
    load(sender(server.url)).run(["x"])
    slow = receiver(server.url)
    pause = {"Command Path": "sleep", "Command Arguments": "3", "Output Destination Attribute": "said"}
    slow["processors"] = [port("pause", type="ExecuteStreamCommand", properties=pause)]
    slow["connections"] = [connection(HATCH, "pause"), connection("pause", "out", "original")]
    assert texts(load(slow).run()["out"]) == ["x"]
    assert server.queued == 0


def test_a_sender_waits_for_a_full_destination(serve, log_in, engine):
    server = log_in(serve(backPressureObjectThreshold=4))
    sending = started(engine, sender(server.url, {"batchSize": {"count": 2}}))
    sending.send(numbers(10))
    eventually(lambda: sending.queued == 6)
    time.sleep(0.3)
    assert (server.queued, sending.queued) == (4, 6)
    assert texts(drain(started(engine, receiver(server.url)), 10)) == numbers(10)


def test_a_server_that_is_killed_and_returns_has_all_that_it_confirmed(serve, log_in, engine):
    server = log_in(serve())
    sending = started(engine, sender(server.url))
    sending.send(numbers(5))
    eventually(lambda: sending.queued == 0)
    server.stop()
    sending.send(["later"])
    time.sleep(0.3)
    assert sending.queued == 1

    server.start()
    receiving = started(engine, receiver(server.url))
    assert texts(drain(receiving, 6)) == [*numbers(5), "later"]
    eventually(lambda: server.queued == 0)

    receiving.stop()
    sending.send(["unclaimed"])
    eventually(lambda: sending.queued == 0)
    time.sleep(0.3)
    assert (server.queued, receiving.queued) == (1, 0)
