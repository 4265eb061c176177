"""Remote Process Groups in a definition and on the canvas. Nothing here contacts a server."""

import json

import pytest
from definitions import port
from remoting import DOOR, receiver, sender
from serving import load

import headrace as hr

URL = "http://127.0.0.1:1/nifi"


def exported(group, tmp_path):
    group.export().save(tmp_path / "saved.json")
    return json.loads((tmp_path / "saved.json").read_text())["flowContents"]


@pytest.mark.parametrize(
    ("fields", "kind", "words"),
    [
        ({"transportProtocol": "RAW"}, "unsupported", "Transport Protocol is RAW, and Headrace has only HTTP"),
        ({"transportProtocol": None}, "unsupported", "Transport Protocol is RAW"),
        ({"localNetworkInterface": "eth0"}, "unsupported", "Local Network Interface"),
        ({"targetUris": "nifi.example"}, "invalid", "not a list of http or https URLs"),
        ({"targetUris": "https://ada:hunter2@nifi.example"}, "invalid", "not a list of http or https URLs"),
        ({"targetUris": "http://a.example, https://b.example"}, "invalid", "both http and https"),
        ({"communicationsTimeout": "soon"}, "invalid", "Communications Timeout"),
        ({"proxyHost": "proxy.example", "proxyPort": 70000}, "invalid", "proxy"),
    ],
)
def test_what_cannot_run_is_named(fields, kind, words):
    [problem] = load(sender(URL, **fields)).validate()
    assert problem.kind == kind
    assert words in problem.message
    assert "hunter2" not in problem.message


def test_the_empty_settings_of_an_export_are_unset():
    empty = {"localNetworkInterface": "", "proxyHost": "", "proxyUser": "", "proxyPort": None}
    assert load(receiver(URL, {"batchSize": {"count": None, "size": ""}}, **empty)).validate() == []


def test_a_remote_group_with_no_connection_needs_nothing():
    group = sender(URL)
    group["remoteProcessGroups"].append(port("idle", inputPorts=[port(DOOR)], outputPorts=[port("unused")]))
    group["connections"][0]["destination"]["groupId"] = "far"
    assert load(group).validate() == []


def test_the_canvas_stores_and_exports_a_remote_group(tmp_path):
    door = {"targetId": "theirs", "useCompression": True, "batchSize": {"count": 5, "size": "1 MB"}}
    proxy = {"proxyHost": "proxy.example", "proxyPort": 3128, "proxyUser": "ada", "proxyPassword": "hunter2"}
    with hr.Engine(tmp_path / "data") as engine:
        engine.upload(load(sender(URL, door, **proxy)))
    with hr.Engine(tmp_path / "data") as engine:
        contents = exported(engine["sender"], tmp_path)

    assert contents["processors"] == []
    assert "hunter2" not in json.dumps(contents)
    [far], [connection] = contents["remoteProcessGroups"], contents["connections"]
    assert (far["targetUris"], far["transportProtocol"], far["proxyPort"]) == (URL, "HTTP", 3128)
    assert far["inputPorts"][0].items() >= (door | {"identifier": DOOR, "remoteGroupId": "far"}).items()
    assert [port["name"] for port in far["outputPorts"]] == ["hatch"]
    assert connection["destination"].items() >= {"id": DOOR, "groupId": "far", "type": "REMOTE_INPUT_PORT"}.items()
    assert hr.Flow.load(tmp_path / "saved.json").validate() == []
