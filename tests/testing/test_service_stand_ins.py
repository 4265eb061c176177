from unittest import mock

import pytest
from definitions import chain, download, processor

import headrace as hr
from headrace.testing import FlowRunner

SERVICES = [
    {"identifier": "remote", "name": "remote", "type": "com.example.Remote"},
    {"identifier": "reader", "name": "reader", "type": "JsonTreeReader"},
    {"identifier": "writer", "name": "writer", "type": "JsonRecordSetWriter"},
]


def run(type, properties, relationships, stand_in, *inputs):
    """Runs one processor that uses the service `remote`. Its first relationship leads to `out`."""
    user = processor("user", properties, type, autoTerminatedRelationships=relationships[1:])
    group = chain(user, controllerServices=SERVICES)
    group["connections"][1]["selectedRelationships"] = relationships[:1]
    with FlowRunner(download(group)) as flow:
        flow.replace("remote", stand_in)
        for item in inputs:
            flow.enqueue(item)
        flow.run()
    return flow


def ids(*values):
    return [hr.FlowFile(f"content {value}", {"id": value}) for value in values]


@pytest.mark.parametrize("stand_in", [{"1": "Ada"}, lambda key: "Ada" if key == "1" else None])
def test_a_lookup_of_attributes(stand_in):
    properties = {"Lookup Service": "remote", "name": "${id}", "Include Empty Values": "false"}
    flow = run("LookupAttribute", properties, ["matched", "unmatched", "failure"], stand_in, *ids("1", "2"))
    assert [file.attributes["name"] for file in flow["out"]] == ["Ada"]
    assert [file.attributes["id"] for file in flow.sent("user", "unmatched")] == ["2"]


@pytest.mark.parametrize(
    ("coordinates", "stand_in"),
    [
        ({"key": "/id"}, {"1": {"name": "Ada"}}),
        ({"shop": "/shop", "id": "/id"}, lambda shop, id: {("eu", 1): {"name": "Ada"}}[shop, id]),
    ],
)
def test_a_lookup_of_records(coordinates, stand_in):
    services = {"Lookup Service": "remote", "Record Reader": "reader", "Record Writer": "writer"}
    properties = services | coordinates | {"Result RecordPath": "/customer"}
    flow = run("LookupRecord", properties, ["success", "failure"], stand_in, '{"shop": "eu", "id": 1}')
    assert flow["out"][0].json() == [{"shop": "eu", "id": 1, "customer": {"name": "Ada"}}]


CACHING = {"Distributed Cache Service": "remote", "Cache Entry Identifier": "${id}"}


def test_a_dict_is_a_cache():
    cache = {"1": "known"}
    run("PutDistributedMapCache", CACHING, ["success", "failure"], cache, *ids("2"))
    assert cache == {"1": "known", "2": b"content 2"}
    flow = run("FetchDistributedMapCache", CACHING, ["success", "not-found", "failure"], cache, *ids("1", "2", "3"))
    assert [file.text for file in flow["out"]] == ["known", "content 2"]


def test_nothing_is_an_empty_cache_and_a_function_cannot_be_written_to():
    relationships = ["non-duplicate", "duplicate", "failure"]
    assert len(run("DetectDuplicate", CACHING, relationships, None, *ids("1", "2", "1"))["out"]) == 2
    with pytest.raises(hr.HeadraceError, match="needs a dict"):
        run("DetectDuplicate", CACHING, relationships, lambda key: None, *ids("1"))


def test_a_record_sink_and_its_outage():
    properties = {"Record Reader": "reader", "Record Destination Service": "remote"}
    sink = mock.Mock(side_effect=[None, OSError("down")])
    flow = run("PutRecord", properties, ["success", "retry", "failure"], sink, '[{"a": 1}, {"a": 2}]', '{"a": 3}')
    assert sink.call_args_list == [mock.call([{"a": 1}, {"a": 2}]), mock.call([{"a": 3}])]
    assert (len(flow["out"]), len(flow.sent("user", "retry"))) == (1, 1)
