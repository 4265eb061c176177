import gzip
import json
import os
import random
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from connectors.systems import free_port, require
from connectors.web.peers import PEM, alone, ask, flow_of, has, is_open, received, running, tls_context, tls_properties
from definitions import connection, processor
from serving import eventually

import headrace as hr
from headrace.testing import Runner

PATH = "/contentListener"


def listening(folder, port, properties=None, services=None, **fields):
    flow = alone("ListenHTTP", {"Listening Port": str(port)} | (properties or {}), services, **fields)
    return running(folder, flow, port)


def answering(port, request=None, response=None, context_map=None, services=None):
    """An echo, whose FlowFiles then leave by the port."""
    shared = {"HTTP Context Map": "map"}
    request = {"Listening Port": str(port), "Hostname": "127.0.0.1"} | shared | (request or {})
    response = {"HTTP Status Code": "200"} | shared | (response or {})
    return flow_of(
        [processor("request", request, "HandleHttpRequest"), processor("response", response, "HandleHttpResponse")],
        [
            connection("request", "response", "success"),
            connection("response", "out", selectedRelationships=["success", "failure"]),
        ],
        {"map": ("StandardHttpContextMap", context_map or {})} | (services or {}),
    )


def curl(*arguments):
    command = [require("curl"), "-sS", "--noproxy", "*", "-w", " %{http_code}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout


def test_a_post_is_stored_when_it_is_answered_whatever_the_schedule(tmp_path, port):
    kept = {"HTTP Headers to receive as Attributes (Regex)": "X-Or.*|Content-Type", "Return Code": "204"}
    with listening(tmp_path, port, kept, schedulingPeriod="1 hour") as group:
        headers = {"X-OrderID": "7", "content-type": "text/csv", "X-Other": "no", "filename": "a.csv"}
        assert (ask(port, path=PATH, body="a,b", headers=headers).status, group.queued) == (204, 1)
        zipped = gzip.compress(b"abc" * 1_000_000)
        assert (
            ask(port, path=PATH, body=iter([zipped[:9], zipped[9:]]), headers={"Content-Encoding": "gzip"}).status
            == 204
        )
        plain, large = received(group, 2)
    assert (plain.text, large.content) == ("a,b", b"abc" * 1_000_000)
    has(plain, {"X-OrderID": "7", "Content-Type": "text/csv", "X-Other": None, "filename": "a.csv"})
    has(plain, {"restlistener.remote.source.host": "127.0.0.1", "restlistener.remote.user.dn": "none"})
    assert not is_open(port)


def test_what_is_not_served(tmp_path, port):
    health = free_port()
    with listening(tmp_path, port, {"health-check-port": str(health)}) as group:
        eventually(lambda: is_open(health), "the health check stayed closed")
        assert ask(health, "GET", PATH + "/healthcheck").body == ask(port, "GET", PATH + "/healthcheck").body == b"OK"
        refused = [
            ask(health, path=PATH),
            ask(port, "GET", PATH),
            ask(port, path="/other", body=bytes(500_000)),
            ask(port, path=PATH, headers={"X-Long": "x" * 9000}),
            ask(port, path=PATH, body="plain", headers={"Content-Encoding": "gzip"}),
            ask(port, path=PATH, body=bytes(2 << 20), headers={"Content-Type": "multipart/form-data; boundary=b"}),
            ask(port, path=PATH, body="--b\r\n\r\ncut", headers={"Content-Type": "multipart/form-data; boundary=b"}),
        ]
        assert ([response.status for response in refused], group.queued) == ([405, 405, 404, 431, 400, 413, 400], 0)


def test_a_damaged_request_makes_no_part_of_a_flowfile(tmp_path, port):
    whole = f"POST {PATH} HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n2\r\nde\r\n0\r\n\r\n".encode()
    chance = random.Random(8)
    with listening(tmp_path, port) as group:
        for cut in chance.sample(range(len(whole)), 40):
            with socket.create_connection(("127.0.0.1", port), timeout=60) as client:
                client.sendall(whole[:cut])
                client.shutdown(socket.SHUT_WR)
                assert client.recv(12) in (b"", b"HTTP/1.1 400")
        assert group.queued == 0


def test_a_body_that_cannot_be_stored_is_not_the_clients_fault(tmp_path, port):
    definition = tmp_path / "flow.json"
    definition.write_text(json.dumps(alone("ListenHTTP", {"Listening Port": str(port)})))
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "headrace", "run", definition, "--continuous"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}, stdout=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: is_open(port), "the port stayed closed")
            shutil.rmtree(scratch)
            response = ask(port, path=PATH, body=bytes((8 << 20) + 1))
            assert response.status == 503
        finally:
            process.kill()


def test_a_form_from_curl(tmp_path, port):
    (tmp_path / "big.bin").write_bytes(data := random.Random(1).randbytes(1_500_000))
    with listening(tmp_path, port, {"Multipart Request Max Size": "2 MB"}) as group:
        assert curl("-F", "who=ada", "-F", f"doc=@{tmp_path}/big.bin", f"http://127.0.0.1:{port}{PATH}") == " 200"
        who, doc = received(group, 2)
    assert (who.text, doc.content) == ("ada", data)
    has(doc, {"http.multipart.name": "doc", "http.multipart.filename": "big.bin", "http.multipart.size": "1500000"})
    has(who, {"http.multipart.fragments.sequence.number": "1", "http.multipart.fragments.total.number": "2"})


def test_records(tmp_path, port):
    services = {"r": ("JsonTreeReader", {}), "w": ("CSVRecordSetWriter", {})}
    with listening(tmp_path, port, {"Record Reader": "r", "Record Writer": "w"}, services) as group:
        assert [ask(port, path=PATH, body=body).status for body in ['{"a":', '[{"a":1},{"a":2}]']] == [400, 200]
        assert received(group, 1)[0].text == "a\n1\n2\n"


def test_a_full_queue_turns_clients_away_and_keeps_nothing_of_theirs(tmp_path, port):
    flow = alone("ListenHTTP", {"Listening Port": str(port)})
    flow["flowContents"]["connections"][0]["backPressureObjectThreshold"] = 1
    with running(tmp_path, flow, port) as group:
        assert [ask(port, path=PATH, body=text).status for text in "ab"] == [200, 503]
        assert [file.text for file in received(group, 1)] == ["a"]
        assert ask(port, path=PATH, body="c").status == 200
        assert [file.text for file in received(group, 1)] == ["c"]


def test_only_a_matching_certificate_may_post(tmp_path, port):
    properties = {"SSL Context Service": "tls", "Authorized DN Pattern": "CN=edge.*"}
    with listening(tmp_path, port, properties, {"tls": (PEM, tls_properties("server"))}) as group:
        assert [ask(port, path=PATH, tls=tls_context(name)).status for name in ["client", "server"]] == [200, 403]
        with pytest.raises(OSError):
            ask(port, path=PATH, tls=tls_context())
        [file] = received(group, 1)
    has(file, {"restlistener.remote.user.dn": 'CN=edge, OU=NiFi, O="Acme, Inc."'})


@pytest.mark.parametrize("properties", [{"HTTP Protocols": "H2"}, {"Max Data to Receive per Second": "1 KB"}])
def test_what_is_unsupported(properties):
    properties = {"Listening Port": "1", "SSL Context Service": "tls"} | properties
    with Runner("ListenHTTP", properties, services=[hr.Service(PEM, tls_properties("server"), id="tls")]) as runner:
        assert [problem.kind for problem in runner.validate()] == ["unsupported"]


def test_a_request_and_its_response(tmp_path, port):
    response = {"HTTP Status Code": "${http.query.param.code}", "X-Path": "${http.request.uri}", "X-None": "${none}"}
    with running(tmp_path, answering(port, {"Parameters to Attributes": "q"}, response), port) as group:
        headers = {
            "X-OrderID": "7",
            "Content-Type": "text/csv",
            "Cookie": "a=1; b=2",
            "Accept-Language": "en;q=0.5,de-ch",
        }
        answer = ask(port, "PUT", "/a%20b?code=201&q=%C3%A9+1&flag", "a,b", headers)
        assert (answer.status, answer.body, answer.headers["X-Path"], group.queued) == (201, b"a,b", "/a%20b", 1)
        assert "X-None" not in answer.headers
        [file] = received(group, 1)
    has(file, {"http.method": "PUT", "http.query.string": "code=201&q=é 1&flag", "http.query.param.flag": ""})
    has(
        file,
        {"http.headers.X-OrderID": "7", "mime.type": "text/csv", "http.cookie.b.value": "2", "http.param.q": "é 1"},
    )
    has(
        file,
        {"http.request.url": f"http://127.0.0.1:{port}/a%20b", "http.server.port": str(port), "http.locale": "de_CH"},
    )


def test_each_of_many_clients_gets_its_own_response(tmp_path, port):
    with running(tmp_path, answering(port), port), ThreadPoolExecutor(16) as pool:
        texts = [str(number).encode() for number in range(200)]
        assert list(pool.map(lambda text: ask(port, body=text).body, texts)) == texts


def test_methods_paths_and_expiry(tmp_path, port):
    request = {"Allowed Paths": "/open/.*", "Allow GET": "false", "Additional HTTP Methods": "patch"}
    flow = answering(port, request, {"X-Echo": "${http.query.param.echo}"}, {"Request Expiration": "2 sec"})
    with running(tmp_path, flow, port):
        calls = [("GET", "/open/a"), ("POST", "/shut"), ("POST", "/open/../shut"), ("POST", "/open/a?echo=a%0D%0Ab:c")]
        assert [ask(port, *call).status for call in calls] == [405, 404, 404, 503]
        eventually(lambda: ask(port, "PATCH", "/open/a").status == 200, "PATCH was not served")


def test_the_parts_of_a_form_share_one_response(tmp_path, port):
    with running(tmp_path, answering(port, {"parameters-to-attributes": "b"}), port) as group:
        assert curl("-F", "a=1", "-F", "b=2", f"http://127.0.0.1:{port}/") == "1 200"
        first, second = received(group, 2)
    has(first, {"http.context.identifier": second.attributes["http.context.identifier"], "http.param.b": "2"})


def test_a_clients_certificate_is_described(tmp_path, port):
    request = {"SSL Context Service": "tls", "Client Authentication": "Need Authentication"}
    with running(tmp_path, answering(port, request, services={"tls": (PEM, tls_properties("server"))}), port) as group:
        assert ask(port, body="x", tls=tls_context("server")).body == b"x"
        [file] = received(group, 1)
    has(file, {"http.subject.dn": "CN=localhost", "http.certificate.sans.0.nameType": "dNSName"})
    has(file, {"http.issuer.dn": "CN=Test authority", "http.certificate.sans.1.name": "127.0.0.1"})


def test_a_continuous_run_answers_too(tmp_path, port):
    hr.Flow.load(answering(port)).save(tmp_path / "echo.json")
    command = [sys.executable, "-m", "headrace", "run", "echo.json", "--continuous", "--output", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: is_open(port), "the port stayed closed")
            assert [ask(port, body=text).body for text in "abc"] == [b"a", b"b", b"c"]
            assert sorted(path.read_text() for path in (tmp_path / "out/out").iterdir()) == ["a", "b", "c"]
        finally:
            process.terminate()


@pytest.mark.parametrize("whole", [True, False])
def test_post_http_confirms_what_listen_http_holds(tmp_path, port, whole):
    properties = {"URL": f"http://127.0.0.1:{port}{PATH}", "Send as FlowFile": str(whole), "Compression Level": "1"}
    with listening(tmp_path, port) as group, Runner("PostHTTP", properties) as runner:
        for text in "ab":
            runner.enqueue(text, {"own": text})
        runner.run()
        assert (len(runner["success"]), group.queued) == (2, 2)
        files = received(group, 2)
    assert [(file.text, file.attributes.get("own")) for file in files] == [(it, it if whole else None) for it in "ab"]


def test_a_hold_enters_the_flow_only_when_it_is_confirmed(tmp_path, port):
    with listening(tmp_path, port) as group:
        held = ask(port, path=PATH, body="a", headers={"x-prefer-acknowledge-uri": "true"})
        assert (held.status, group.queued) == (303, 0)
        assert [ask(port, "DELETE", held.headers["Location"]).status for _ in range(2)] == [200, 404]
        assert group.queued == 1
