import json
from urllib.parse import parse_qsl

import pytest
from connectors.systems import require_module
from connectors.web.peers import has
from mocks import STORES

import headrace as hr
from headrace.testing import Runner

WEB = hr.Service("StandardWebClientServiceProvider", {}, id="web")
JSON = [hr.Service("JsonTreeReader", {}, id="r"), hr.Service("JsonRecordSetWriter", {}, id="w")]


def issuing(web, refused=(), **fields):
    """Tokens are numbered from 1. Gives the forms that asked for them."""
    forms = []

    def answer(seen):
        if seen.path != "/token":
            return (
                (401 if seen.headers["Authorization"] in refused else 200),
                {},
                seen.headers["Authorization"].encode(),
            )
        forms.append(dict(parse_qsl(seen.body.decode())))
        return 200, {}, json.dumps({"access_token": f"t{len(forms)}", **fields}).encode()

    web.answer = answer
    return forms


def with_tokens(web, type, settings, count=2, properties=None, services=()):
    properties = {"HTTP URL": web.url, "Request OAuth2 Access Token Provider": "tokens"} | (properties or {})
    with Runner("InvokeHTTP", properties, services=[hr.Service(type, settings, id="tokens"), *services]) as runner:
        for _ in range(count):
            runner.enqueue()
        runner.run()
        return runner


def standard(web, settings, **options):
    settings = {"Authorization Server URL": web.url + "/token", "Client ID": "c", "Client Secret": "s&s"} | settings
    return with_tokens(web, "StandardOauth2AccessTokenProvider", settings, **options)


def test_a_token_is_kept_while_it_holds(web):
    forms = issuing(web, expires_in="3600")
    runner = standard(web, {"grant-type": "client_credentials", "scope": "a b", "FORM.tenant": "x"})
    assert [file.text for file in runner["Response"]] == ["Bearer t1"] * 2
    asked = {"grant_type": "client_credentials", "client_id": "c", "client_secret": "s&s"}
    assert forms == [asked | {"scope": "a b", "tenant": "x"}]


def test_an_expired_token_is_renewed_with_its_refresh_token(web):
    forms = issuing(web, expires_in=60, refresh_token="again")
    login = {"Username": "ada", "Password": "pass", "Client Authentication Strategy": "BASIC_AUTHENTICATION"}
    runner = standard(web, login | {"Refresh Window": "1 min"})
    assert [file.text for file in runner["Response"]] == ["Bearer t1", "Bearer t2"]
    assert forms == [
        {"grant_type": "password", "username": "ada", "password": "pass"},
        {"grant_type": "refresh_token", "refresh_token": "again"},
    ]
    assert web.seen[0].headers["Authorization"] == "Basic YzpzJnM="


def test_a_refused_token_is_replaced(web):
    forms = issuing(web, refused=["Bearer t1"])
    strategy = {"OAuth2 Access Token Refresh Strategy": "ON_UNAUTHORIZED_RESPONSE"}
    runner = standard(web, {"Grant Type": "refresh_token", "Refresh Token": "first"}, properties=strategy)
    assert (len(runner["No Retry"]), runner["Response"][0].text) == (1, "Bearer t2")
    assert [form["refresh_token"] for form in forms] == ["first", "first"]


def test_without_a_token_nothing_is_asked(web):
    web.answer = lambda _: (400, {}, b'{"error":"invalid_client"}')
    [failed] = standard(web, {"Grant Type": "client_credentials"}, count=1)["Failure"]
    assert "invalid_client" in failed.attributes["invokehttp.java.exception.message"]
    assert [seen.path for seen in web.seen] == ["/token"]


@pytest.mark.parametrize(("algorithm", "name"), [("RS256", "client"), ("PS384", "client"), ("ES256", "server")])
def test_a_signed_assertion(web, algorithm, name):
    jwt, x509 = require_module("jwt"), require_module("cryptography.x509")
    forms = issuing(web)
    keys = hr.Service("StandardPrivateKeyService", {"Key File": str(STORES / f"{name}.key")}, id="key")
    settings = {"Token Endpoint URL": web.url + "/token", "Web Client Service": "web", "Private Key Service": "key"}
    settings |= {"Signing Algorithm": algorithm, "Issuer": "me", "Audience": "a b", "CLAIM.role": "x", "Key ID": "k"}
    runner = with_tokens(web, "JWTBearerOAuth2AccessTokenProvider", settings, services=[WEB, keys])
    assert [file.text for file in runner["Response"]] == ["Bearer t1"] * 2
    [form] = forms
    key = x509.load_pem_x509_certificate((STORES / f"{name}.pem").read_bytes()).public_key()
    claims = jwt.decode(form["assertion"], key, [algorithm], audience="b", issuer="me")
    assert (claims["role"], claims["exp"] - claims["iat"]) == ("x", 3600)
    assert jwt.get_unverified_header(form["assertion"])["kid"] == "k"
    assert form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer"


def look_up(settings, coordinates):
    rest = hr.Service("RestLookupService", {"Record Reader": "r"} | settings, id="rest")
    properties = {"Record Reader": "r", "Record Writer": "w", "Lookup Service": "rest", "Result RecordPath": "/found"}
    with Runner("LookupRecord", properties | coordinates, services=[*JSON, rest]) as runner:
        runner.enqueue('{"id": 7, "verb": "post", "type": "text/plain"}', {"tenant": "t"})
        runner.run()
        return runner


def test_a_rest_lookup(web):
    web.answer = lambda _: (200, {}, b'{"user": {"name": "Ada"}}')
    settings = {"rest-lookup-url": web.url + "/${tenant}/${id}", "Record Path": "/user/name", "X-Tenant": "${tenant}"}
    [file] = look_up(settings, {"id": "/id"})["success"]
    assert file.json()[0]["found"] == {"name": "Ada"}
    look_up({"URL": web.url}, {"request.method": "/verb", "request.body": "/id", "mime.type": "/type"})
    assert {(seen.method, seen.path, seen.body) for seen in web.seen} == {("GET", "/t/7", b""), ("POST", "/", b"7")}
    assert web.seen[0].headers["X-Tenant"] == "t"
    assert web.seen[-1].headers["Content-Type"] == "text/plain; charset=utf-8"


@pytest.mark.parametrize(("strategy", "relationship"), [("RETURNED", "success"), ("EVALUATED", "failure")])
def test_a_rest_lookup_that_is_refused(web, strategy, relationship):
    web.answer = lambda _: (404, {}, b'{"error": "none"}')
    assert len(look_up({"URL": web.url, "Response Handling Strategy": strategy}, {"id": "/id"})[relationship]) == 1


@pytest.mark.parametrize(
    ("size", "bodies"),
    [
        ("0", [[{"a": 1}, {"a": 2}, {"a": 3}]]),
        ("1", [{"a": 1}, {"a": 2}, {"a": 3}]),
        ("2", [[{"a": 1}, {"a": 2}], [{"a": 3}]]),
    ],
)
def test_the_record_sink(web, size, bodies):
    settings = {
        "API URL": web.url,
        "Maximum Batch Size": size,
        "Record Writer": "w",
        "Web Service Client Provider": "web",
    }
    services = [*JSON, WEB, hr.Service("HttpRecordSink", settings, id="sink")]
    with Runner("PutRecord", {"Record Reader": "r", "Record Destination Service": "sink"}, services=services) as runner:
        runner.enqueue('[{"a":1},{"a":2},{"a":3}]')
        runner.run()
        assert [json.loads(seen.body) for seen in web.seen] == bodies
        web.answer = lambda _: (500, {}, b"")
        runner.enqueue('{"a":1}')
        runner.run()
        assert (len(runner["success"]), len(runner["retry"])) == (1, 1)
    assert web.seen[0].headers["Content-Type"] == "application/json"


def test_get_http_fetches_only_what_has_changed(web):
    def answer(seen):
        if seen.headers["Authorization"] != "Basic dTpwYXNz":
            return 401, {"WWW-Authenticate": 'Basic realm="r"'}, b""
        return (304, {}, b"") if seen.headers["If-None-Match"] == '"1"' else (200, {"ETag": '"1"'}, b"page")

    web.answer = answer
    with Runner("GetHTTP", {"URL": web.url, "Filename": "p.html", "Username": "u", "Password": "pass"}) as runner:
        runner.run(2)
        [file] = runner["success"]
        assert runner.state()[f"ETag:{web.url}"].endswith(':"1"')
    assert (file.text, len(web.seen)) == ("page", 4)
    has(file, {"filename": "p.html", "gethttp.remote.source": "127.0.0.1"})
