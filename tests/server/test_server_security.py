"""Who may call, and what no answer holds."""

import base64
import json
import re

import pytest
from definitions import chain, download, processor
from mocks import STORES
from nipyapi import canvas, nifi, parameters
from servers import MASK, PASSWORD, STAMP, TLS, Server, add, generate, headrace, queued, refused, sink, trusting
from serving import eventually

SECRET = "hunter2-hunter2"


def stored(server):
    return b"".join(path.read_bytes() for path in server.data.rglob("*") if path.is_file()) + server.log.read_bytes()


def test_a_generated_password_is_shown_once_and_stored_nowhere(tmp_path):
    with Server(tmp_path, password="") as server:
        [password] = re.findall(r"admin is (\w+)", server.output.read_text())
        assert server.log_in("").status == 400
    assert password.encode() not in stored(server)
    with Server(tmp_path, password="") as server:
        assert server.output.read_text() == ""
        assert [server.log_in(it).status for it in ["wrong", password]] == [400, 201]
        assert [server.log_in("wrong").status for _ in range(10)] == [400] * 9 + [429]
        assert server.log_in(password).status == 429


def test_a_token_ends_with_its_logout_and_cannot_be_changed(server):
    def status(authorization):
        return server.request("GET", "/nifi-api/flow/about", Authorization=authorization).status

    token = server.log_in().text
    head, _, signature = token.split(".")
    claims = base64.urlsafe_b64encode(b'{"sub":"admin","exp":99999999999}').decode().rstrip("=")
    assert [status(f"Bearer {it}") for it in [token, f"{head}.{claims}.{signature}", ""]] == [200, 401, 401]
    assert server.request("DELETE", "/nifi-api/access/logout", Authorization=f"Bearer {token}").status == 200
    assert status(f"Bearer {token}") == 401
    assert status("Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode()) == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "same-site"}, 403),
        ({"Host": "other.example"}, 421),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
    ],
)
def test_only_its_own_pages_may_call(server, headers, status):
    response = server.call("GET", "/flow/about", **headers)
    assert (response.status, response.getheader("Access-Control-Allow-Origin")) == (status, None)


def test_bodies_have_limits_and_must_be_whole(server):
    assert server.request("POST", "/nifi-api/access/token", Content_Length="5000").status == 413
    assert server.call("POST", "/parameter-contexts", Content_Length=str(5 << 20)).status == 413
    assert server.call("POST", "/parameter-contexts", "[" * 1000).status == 400
    cut = '--x\r\nContent-Disposition: form-data; name="file"\r\n\r\n{'
    path, form = "/process-groups/root/process-groups/upload", "multipart/form-data; boundary=x"
    assert "not whole" in server.call("POST", path, cut, Content_Type=form).text
    assert "cannot be read" in server.call("POST", path, cut + "\r\n--x--\r\n", Content_Type=form).text


def test_a_browser_runs_no_flowfile(server, group):
    source = generate(group, "<script>", **{"Mime Type": "text/html", "filename": 'a"\r\nb.html'})
    queue = sink(group, source)
    canvas.schedule_processor(source, "RUN_ONCE")
    response = server.call(
        "GET", f"/flowfile-queues/{queue.id}/flowfiles/{canvas.list_flowfiles(queue)[0].uuid}/content"
    )
    assert response.getheader("Content-Disposition") == "attachment; filename*=UTF-8''a%22%0D%0Ab.html"
    assert "sandbox" in response.getheader("Content-Security-Policy")


def test_plain_http_off_loopback_is_refused_before_anything_opens(tmp_path):
    done = headrace("serve", "--data", tmp_path / "data", "--host", "0.0.0.0", "--port", 0)
    assert (done.returncode, "--tls-certificate" in done.stderr, (tmp_path / "data").exists()) == (1, True, False)


def test_tls_lets_in_a_password_or_a_trusted_certificate(tmp_path):
    tls = [*TLS, "--tls-client-ca", STORES / "authority.pem"]
    path = "/nifi-api/flow/current-user"
    with Server(tmp_path, *tls, tls=trusting()) as server:
        assert (server.request("GET", path).status, server.get("/flow/current-user")["identity"]) == (401, "admin")
        assert "CN=" in json.loads(server.request("GET", path, tls=trusting("client")).text)["identity"]
        with pytest.raises(OSError):
            server.request("GET", path, tls=trusting("stranger"))
        own = [
            "--tls-ca",
            STORES / "authority.pem",
            "--tls-certificate",
            STORES / "client.pem",
            "--tls-key",
            STORES / "client.key",
        ]
        assert "flowContents" in headrace("export", "--url", server.url, *own, password="").stdout
    with Server(tmp_path, *tls, "--tls-client-subject", "CN=another", tls=trusting()) as server:
        assert server.request("GET", path, tls=trusting("client")).status == 403


def answers(server):
    paths = ["/flow/process-groups/root", "/process-groups/root/processors?includeDescendantGroups=true"]
    paths += ["/flow/parameter-contexts", "/process-groups/root/download", f"/flow/search-results?q={SECRET[:6]}"]
    return json.dumps([server.get(path) for path in paths])


def test_a_sensitive_property_is_masked_even_once_its_type_is_gone(tmp_path):
    (tmp_path / "Stamp.py").write_text(STAMP)
    with Server(tmp_path / "server", "--extensions", tmp_path) as server:
        root = server.use()
        source, stamp = generate(root), add(root, "Stamp", {"Key": SECRET}, ["original", "failure"])
        assert stamp.component.config.properties == {"Stamp": "!", "Key": MASK}
        canvas.update_processor(stamp, stamp.component.config)
        canvas.create_connection(source, stamp)
        queue = sink(root, stamp)
        canvas.schedule_process_group(root.id, True)
        eventually(lambda: queued(queue))
        assert canvas.peek_flowfiles(queue)[0].attributes["key.length"] == str(len(SECRET))
        assert SECRET not in answers(server)
    with Server(tmp_path / "server") as server:
        server.use()
        assert canvas.get_processor(stamp.id, "id").component.extension_missing
        assert SECRET not in answers(server)
    assert SECRET.encode() not in stored(server)


def test_a_users_own_property_can_be_sensitive(server, group):
    made = add(group, "UpdateAttribute", {"token": SECRET}, sensitive_dynamic_property_names=["token"])
    changed = canvas.update_processor(made, nifi.ProcessorConfigDTO(properties={"token": SECRET + "!"}))
    assert changed.component.config.properties["token"] == MASK
    assert SECRET not in answers(server)


def test_a_sensitive_parameter_stays_as_it_is(server, group):
    secret = parameters.prepare_parameter("key", SECRET, sensitive=True)
    context = parameters.create_parameter_context(group.id, parameters=[secret])
    assert context.component.parameters[0].parameter.value == MASK
    assert parameters.update_parameter_context(context).revision.version == context.revision.version
    plain = parameters.prepare_parameter("key", None, description="shown", sensitive=False)
    assert refused(parameters.upsert_parameter_to_context, context, plain)[0] == 409
    assert SECRET not in answers(server)


def test_an_undeclared_parameter_counts_as_sensitive(tmp_path):
    (tmp_path / "flow.json").write_text(json.dumps(download(chain(processor("mark", {"a": "#{token}"})))))
    with Server(tmp_path, tmp_path / "flow.json", "--param", f"token={SECRET}") as server:
        server.use()
        assert add(
            canvas.get_process_group("orders"), "SplitText", {"Line Split Count": "#{token}"}
        ).component.validation_errors
        assert SECRET not in answers(server)
        assert parameters.list_all_parameter_contexts()[0].component.parameters[0].parameter.sensitive
