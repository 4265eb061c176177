import email
import gzip
import hashlib
import threading
from urllib.request import parse_http_list, parse_keqv_list

import pytest
from connectors.web.peers import PEM, has, proxy_server, received, tls_context, tls_properties, web_server
from definitions import chain, download, processor
from serving import eventually

import headrace as hr
from headrace.testing import Runner


def invoke(url, properties=None, files=(("", {}),), services=()):
    with Runner("InvokeHTTP", {"HTTP URL": url} | (properties or {}), services=services) as runner:
        for content, attributes in files:
            runner.enqueue(content, attributes)
        runner.run()
        return runner


def test_a_response_has_the_headers_as_they_were_sent(web):
    web.answer = lambda _: (201, [("X-Rate-LIMIT", "1"), ("x-rate-limit", "2"), ("Content-Type", "text/csv")], b"a,b")
    runner = invoke(web.url + "/a b/${id}?q=é 1&r=%2F#top", files=[("ignored", {"id": "7"})])
    [response], [original], [seen] = runner["Response"], runner["Original"], web.seen
    assert (seen.method, seen.path, seen.body) == ("GET", "/a%20b/7?q=%C3%A9%201&r=%2F", b"")
    assert (response.content, original.text) == (b"a,b", "ignored")
    status = {"invokehttp.status.code": "201", "invokehttp.status.message": "Created"}
    has(response, status | {"X-Rate-LIMIT": "1, 2", "mime.type": "text/csv", "id": "7"})
    has(original, status | {"invokehttp.tx.id": response.attributes["invokehttp.tx.id"], "X-Rate-LIMIT": None})
    has(original, {"invokehttp.response.url": web.url + seen.path, "invokehttp.response.body": None})


@pytest.mark.parametrize(
    ("status", "relationship", "penalized"), [(500, "Retry", 1), (404, "No Retry", 0), (300, "No Retry", 0)]
)
def test_another_status_leaves_the_start_of_the_body_on_the_request(web, status, relationship, penalized):
    web.answer = lambda _: (status, {"Content-Type": "text/plain; charset=ISO-8859-1"}, b"\xe9" * 300)
    runner = invoke(web.url)
    [request] = runner[relationship]
    has(request, {"invokehttp.response.body": "é" * 256})
    assert (runner["Response"], len(runner.penalized)) == ([], penalized)


def test_the_keys_of_nifi_1(web):
    web.answer = lambda _: (404, {"X-Why": "gone"}, b"not here")
    old = {"Always Output Response": "true", "Put Response Body In Attribute": "body", "Content-Type": "text/x-${t}"}
    old |= {"Max Length To Put In Attribute": "3", "Add Response Headers to Request": "true", "HTTP Method": "put"}
    runner = invoke(web.url, old | {"Proxy Type": "http", "Attributes to Send": "t|path"}, [("x", {"t": "a"})])
    has(runner["No Retry"][0], {"body": "not", "X-Why": "gone"})
    assert runner["Response"][0].text == "not here"
    [seen] = web.seen
    assert (seen.method, seen.headers["Content-Type"], seen.headers["t"]) == ("PUT", "text/x-a", "a")
    assert seen.headers["path"] is None


@pytest.mark.parametrize(
    ("properties", "header", "decode"),
    [
        ({}, ("Content-Length", "3000000"), bytes),
        ({"Request Chunked Transfer-Encoding Enabled": "true"}, ("Transfer-Encoding", "chunked"), bytes),
        ({"Request Content-Encoding": "GZIP"}, ("Content-Encoding", "gzip"), gzip.decompress),
    ],
)
def test_the_content_is_the_body(web, properties, header, decode):
    invoke(web.url, {"HTTP Method": "POST"} | properties, [(b"abc" * 1_000_000, {})])
    [seen] = web.seen
    assert decode(seen.body) == b"abc" * 1_000_000
    assert (seen.headers[header[0]], seen.headers["Content-Type"]) == (header[1], "application/octet-stream")


def test_a_form(web):
    form = {"HTTP Method": "POST", "Request Multipart Form-Data Name": "file", "post:form:who": "${who}"}
    invoke(web.url, form, [("1,2", {"who": "ada", "filename": 'a"\r\n.csv', "mime.type": "text/csv"})])
    [seen] = web.seen
    head = f"Content-Type: {seen.headers['Content-Type']}\r\n\r\n".encode()
    parts = email.message_from_bytes(head + seen.body).get_payload()
    assert [(part.get_filename(), part["Content-Type"], part.get_payload()) for part in parts] == [
        (None, None, "ada"),
        ("a%22%0D%0A.csv", "text/csv", "1,2"),
    ]


def test_an_attribute_cannot_add_a_header(web):
    runner = invoke(web.url, {"X-Note": "${note}"}, [("", {"note": "a\r\nX-Admin: yes"})])
    has(runner["Failure"][0], {"invokehttp.java.exception.class": "java.lang.IllegalArgumentException"})
    assert web.seen == []


@pytest.mark.parametrize(
    "raw",
    [
        b"HTTP/1.0 200 Fine by me\r\n\r\nwhole",
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 Fine by me\r\nTransfer-Encoding: chunked\r\n\r\n"
        b"2;a=b\r\nwh\r\n3\r\nole\r\n0\r\nLate: 1\r\n\r\n",
        b"HTTP/1.1 200 Fine by me\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(b"whole", mtime=0),
    ],
)
def test_each_way_to_send_a_body_and_a_connection_that_then_closes(web, raw):
    web.answer = lambda _: raw
    first, second = invoke(web.url, files=[("", {})] * 2)["Response"]
    assert (first.text, second.text) == ("whole", "whole")
    has(first, {"invokehttp.status.message": "Fine by me", "Content-Encoding": None})


@pytest.mark.parametrize(
    "raw",
    [
        b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: many\r\n\r\n",
        b"SSH-2.0\r\n\r\n",
        b"",
    ],
)
def test_a_broken_response_is_a_failure(web, raw):
    web.answer = lambda _: raw
    runner = invoke(web.url)
    assert (len(runner["Failure"]), runner["Response"]) == (1, [])


def test_no_server_and_a_silent_one(web, port):
    has(
        invoke(f"http://127.0.0.1:{port}")["Failure"][0],
        {"invokehttp.java.exception.class": "java.net.ConnectException"},
    )
    done = threading.Event()
    web.answer = lambda _: done.wait(60) and b""
    [failed] = invoke(web.url, {"Socket Read Timeout": "100 ms"})["Failure"]
    done.set()
    has(failed, {"invokehttp.java.exception.class": "java.net.SocketTimeoutException"})


@pytest.mark.parametrize(("status", "then"), [(302, ("GET", b"")), (307, ("POST", b"data"))])
def test_a_redirect_takes_no_password_to_another_origin(web, status, then):
    with web_server() as other:
        web.answer = lambda seen: (status, {"Location": "../c" if seen.path == "/a/b" else other.url + "/d"}, b"")
        login = {"HTTP Method": "POST", "Request Username": "ada", "Request Password": "secret"}
        runner = invoke(web.url + "/a/b", login, [("data", {})])
    assert [(seen.path, seen.headers["Authorization"]) for seen in web.seen + other.seen] == [
        ("/a/b", "Basic YWRhOnNlY3JldA=="),
        ("/c", "Basic YWRhOnNlY3JldA=="),
        ("/d", None),
    ]
    assert (other.seen[0].method, other.seen[0].body) == then
    has(runner["Response"][0], {"invokehttp.response.url": other.url + "/d"})


def test_redirects_end(web):
    web.answer = lambda _: (302, {"Location": "/"}, b"")
    assert len(invoke(web.url)["Failure"]) == 1
    assert len({seen.port for seen in web.seen}) == 1, "one connection serves them all"
    assert len(invoke(web.url, {"Response Redirects Enabled": "False"})["No Retry"]) == 1


@pytest.mark.parametrize(("name", "algorithm"), [("MD5", hashlib.md5), ("SHA-256", hashlib.sha256)])
def test_digest(web, name, algorithm):
    def answer(seen):
        given = parse_keqv_list(parse_http_list((seen.headers["Authorization"] or "")[7:]))
        hashed = lambda text: algorithm(text.encode()).hexdigest()  # noqa: E731
        proof = f"{hashed('ada:a, b:secret')}:n:{given.get('nc')}:{given.get('cnonce')}:auth:{hashed('GET:/x?y')}"
        challenge = f'Digest realm="a, b", qop="auth,auth-int", nonce="n", algorithm={name}'
        return (200 if given.get("response") == hashed(proof) else 401), {"WWW-Authenticate": challenge}, b""

    web.answer = answer
    login = {"Request Username": "ada", "Request Digest Authentication Enabled": "true"}
    assert len(invoke(web.url + "/x?y", login | {"Request Password": "secret"})["Original"]) == 1
    assert len(invoke(web.url + "/x?y", login | {"Request Password": "wrong"})["No Retry"]) == 1


def test_cookies_go_back_where_they_belong(web):
    cookies = ["all=1; Path=/", "here=2", "tls=3; Secure", "old=4; Expires=Wed, 21-Oct-2015 07:28:00 GMT"]
    web.answer = lambda _: (200, [("Set-Cookie", cookie) for cookie in cookies], b"")
    files = [("", {"to": to}) for to in ["a/1", "a/2", "ab"]]
    invoke(web.url + "/${to}", {"Response Cookie Strategy": "ACCEPT_ALL"}, files)
    assert [seen.headers["Cookie"] for seen in web.seen] == [None, "here=2; all=1", "all=1"]


def test_the_cache_fills_in_what_has_not_changed(web):
    web.answer = lambda seen: (304, {}, b"") if seen.headers["If-None-Match"] else (200, {"ETag": '"1"'}, b"page")
    runner = invoke(web.url, {"Response Cache Enabled": "true"}, [("", {})] * 2)
    assert [file.text for file in runner["Response"]] == ["page", "page"]
    assert web.seen[1].headers["If-None-Match"] == '"1"'


def test_with_no_input_it_is_a_source(web):
    runner = invoke(web.url + "/data/list.csv?x", {"Response FlowFile Naming Strategy": "URL_PATH"}, files=[])
    assert (runner["Response"][0].attributes["filename"], runner["Original"]) == ("list.csv", [])
    has(invoke(web.url, {"Response Body Attribute Name": "body"}, files=[])["Original"][0], {"body": "fine"})
    invoke(web.url, {"HTTP Method": "POST"}, files=[])
    assert len(web.seen) == 2


def test_concurrent_tasks_ask_together(web, tmp_path):
    both = threading.Barrier(2, timeout=60)
    web.answer = lambda _: (200, {}, str(both.wait()).encode())
    ended = ["Original", "Retry", "No Retry", "Failure"]
    properties = {"HTTP URL": web.url, "Socket Read Timeout": "1 min"}
    ask = processor(
        "ask", properties, "InvokeHTTP", concurrentlySchedulableTaskCount=2, autoTerminatedRelationships=ended
    )
    flow = chain(ask)
    flow["connections"][1]["selectedRelationships"] = ["Response"]
    with hr.Engine(tmp_path) as engine:
        group = engine.upload(hr.Flow.load(download(flow)))
        group.start()
        group.send(["a"])
        eventually(lambda: web.seen, "nothing was asked")
        group.send(["b"])
        assert sorted(file.text for file in received(group, 2)) == ["0", "1"]


@pytest.mark.parametrize(("kind", "login"), [(None, None), ("HTTP", "Basic dTpwYXNz"), ("SOCKS", (b"u", b"pass"))])
def test_mutual_tls_direct_and_through_a_proxy(kind, login):
    with web_server(tls_context("server", server=True)) as web, proxy_server() as proxy:
        route = {"Proxy Type": kind or "DIRECT", "Proxy Server Host": "127.0.0.1", "Proxy Server Port": str(proxy.port)}
        route |= {"Proxy User Name": "u", "Proxy User Password": "pass"}
        services = [
            hr.Service(PEM, tls_properties("client"), id="tls"),
            hr.Service("StandardProxyConfigurationService", route, id="proxy"),
        ]
        runner = invoke(
            web.url, {"SSL Context Service": "tls", "Proxy Configuration Service": "proxy"}, services=services
        )
    has(runner["Response"][0], {"invokehttp.remote.dn": "CN=localhost"})
    assert proxy.logins == ([login] if kind else [])


def test_an_unknown_authority_is_not_trusted():
    with web_server(tls_context("stranger", server=True)) as web:
        runner = invoke(
            web.url, {"SSL Context Service": "t"}, services=[hr.Service(PEM, tls_properties("client"), id="t")]
        )
    has(runner["Failure"][0], {"invokehttp.java.exception.class": "javax.net.ssl.SSLHandshakeException"})
    assert (
        "the server's certificate is not trusted"
        in runner["Failure"][0].attributes["invokehttp.java.exception.message"]
    )


def test_a_proxy_gets_a_plain_request_whole(web, port):
    proxy = {"Proxy Host": "127.0.0.1", "Proxy Port": str(web.port), "invokehttp-proxy-user": "u"}
    invoke(f"http://127.0.0.1:{port}/x", proxy | {"invokehttp-proxy-password": "pass"})
    [seen] = web.seen
    assert (seen.path, seen.headers["Proxy-Authorization"]) == (f"http://127.0.0.1:{port}/x", "Basic dTpwYXNz")
