"""The server, request by request, with bodies that are laid out as NiFi's codec has them."""

import json
import struct
import zlib

from definitions import download
from remoting import DOOR, HATCH, sender
from serving import eventually

COMPRESSED = {"x-nifi-site-to-site-use-compression": "true"}


def packet(content, **attributes):
    texts = [text.encode() for pair in attributes.items() for text in pair]
    head = struct.pack(">i", len(attributes)) + b"".join(struct.pack(">i", len(text)) + text for text in texts)
    return head + struct.pack(">q", len(content)) + content


def transactions(server, name):
    kind = "input" if name == DOOR else "output"
    return f"/data-transfer/{kind}-ports/{server.ports()[name]['id']}/transactions"


def begin(server, name, headers=None):
    status, answered, _ = server.call("POST", transactions(server, name), headers=headers)
    assert (status, answered["x-location-uri-intent"]) == (201, "transaction-url")
    return answered["location"].removeprefix(f"{server.url}/nifi-api")


def outcome(answer):
    return answer[0], json.loads(answer[2])["responseCode"]


def upload(server, body):
    url = begin(server, DOOR)
    status, _, checksum = server.call("POST", f"{url}/flow-files", body)
    assert (status, int(checksum)) == (202, zlib.crc32(body))
    return url


def test_only_a_confirmation_lets_flowfiles_in(serve):
    server = serve(backPressureObjectThreshold=2)
    for refusal in (15, 19):
        url = upload(server, packet(b"x"))
        assert outcome(server.call("DELETE", f"{url}?responseCode={refusal}")) == (200, 15)
        assert outcome(server.call("DELETE", f"{url}?responseCode=12")) == (404, 250)
    first, second = upload(server, packet(b"x")), upload(server, packet(b"y"))
    assert server.queued == 0
    assert outcome(server.call("DELETE", f"{first}?responseCode=12")) == (200, 13)
    assert outcome(server.call("DELETE", f"{second}?responseCode=12")) == (200, 14)
    assert outcome(server.call("POST", transactions(server, DOOR))) == (503, 202)
    assert server.queued == 2


def test_flowfiles_return_after_a_bad_checksum_and_after_silence(serve):
    def fetch():
        url = begin(server, HATCH)
        status, _, body = server.call("GET", f"{url}/flow-files")
        return status == 202 and (url, body)

    server = serve("--transaction-ttl", "2 sec")
    server.call("DELETE", upload(server, packet(b"kept", uuid="theirs")) + "?responseCode=12")
    url, body = fetch()
    assert body.endswith(b"kept")
    assert b"s2s.address" in body
    assert b"theirs" not in body
    assert outcome(server.call("DELETE", f"{url}?responseCode=12&checksum={zlib.crc32(body) ^ 1}")) == (400, 19)

    silent, _ = fetch()
    url, body = eventually(fetch)
    assert outcome(server.call("PUT", silent)) == (404, 250)
    assert outcome(server.call("DELETE", f"{url}?responseCode=12&checksum={zlib.crc32(body)}")) == (200, 12)
    assert server.queued == 0


def test_a_bad_body_is_refused_by_its_cause(serve):
    server = serve()
    for body, headers, words in [
        (b"", None, "no FlowFile"),
        (packet(b"whole") + packet(b"cut off")[:-1], None, "end in the middle"),
        (struct.pack(">i", 25_001), None, "25001 attributes"),
        (struct.pack(">ii", 1, 1 << 30), None, "attributes of over"),
        (struct.pack(">iq", 0, -1), None, "end in the middle"),
        (packet(b"plain"), COMPRESSED, "said to be compressed"),
        (b"SYNC" + struct.pack(">ii", 1 << 30, 1), COMPRESSED, "over the limit"),
        (b"SYNC" + struct.pack(">ii", 12, 3) + b"bad\0", COMPRESSED, "damaged"),
    ]:
        status, _, answer = server.call("POST", f"{begin(server, DOOR, headers)}/flow-files", body)
        assert status == 400
        assert words in json.loads(answer)["message"]
    assert server.queued == 0


def test_a_port_must_be_public_and_running_and_the_client_known(serve):
    def change(path, **fields):
        entity = {"revision": server.get(door)["revision"], **fields}
        status, _, answer = server.call("PUT", door + path, json.dumps(entity), {"Content-Type": "application/json"})
        assert status == 200, answer

    server = serve()
    url, identifier = transactions(server, DOOR), server.ports()[DOOR]["id"]
    door = f"/input-ports/{identifier}"
    assert server.call("POST", url, headers={"Authorization": "Bearer none"})[0] == 401
    assert outcome(server.call("POST", url.replace("input-ports", "output-ports"))) == (404, 200)
    change("/run-status", state="STOPPED")
    assert outcome(server.call("POST", url)) == (503, 201)
    change("", component={"id": identifier, "allowRemoteAccess": False})
    assert outcome(server.call("POST", url)) == (404, 200)
    assert list(server.ports()) == [HATCH]
    change("", component={"id": identifier, "allowRemoteAccess": True})
    assert list(server.ports()) == [DOOR, HATCH]


def test_a_remote_group_is_read_and_switched_over_rest(serve):
    def switch(path, state, version=0):
        body = json.dumps({"state": state, "revision": {"version": version}})
        return server.call("PUT", f"/remote-process-groups/{path}/run-status", body)[0]

    server = serve()
    flow = download(sender(server.url, proxyHost="127.0.0.1", proxyPort=server.port, proxyPassword="hunter2"))
    body = {"groupName": "edge", "positionDTO": {"x": 0, "y": 0}, "revisionDTO": {"version": 0}, "flowSnapshot": flow}
    status, _, answer = server.call("POST", "/process-groups/root/process-groups/import", json.dumps(body))
    assert status == 201, answer
    group = json.loads(answer)["id"]

    [far] = server.get(f"/process-groups/{group}/remote-process-groups")["remoteProcessGroups"]
    assert (far["component"]["targetUris"], far["component"]["transmitting"]) == (server.url, False)
    assert [ports[0]["connected"] for ports in far["component"]["contents"].values()] == [True, False]
    assert "hunter2" not in json.dumps([far, server.get(f"/flow/process-groups/{group}")])
    assert switch(far["id"], "TRANSMITTING", far["revision"]["version"]) == 200
    assert server.get(f"/remote-process-groups/{far['id']}")["component"]["transmitting"]
    assert switch(far["id"], "STOPPED", far["revision"]["version"]) == 400
    assert switch(f"process-group/{group}", "STOPPED") == 200
    assert not server.get(f"/remote-process-groups/{far['id']}")["component"]["transmitting"]
