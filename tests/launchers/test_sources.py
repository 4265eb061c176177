"""Where flows come from, nested versioned groups, and commits."""

import json
import subprocess
from pathlib import Path

import pytest
from definitions import around, chain, context, download, port, processor
from launching import marking, once, outputs, refusal, saved, stateless
from mocks import Registry

ONE = {"flowFiles": [{"nifi_content": "a\n1\n"}]}


def mark(configuration):
    [output] = outputs(once(configuration | ONE))
    return output["attributes"]["mark"]


def reference(flow, version=1, **coordinates):
    """A nested group as a Registry stores it."""
    coordinates = {"bucketId": Registry.BUCKET, "flowId": flow, "version": version, **coordinates}
    return {"identifier": f"use-of-{flow}", "name": flow, "versionedFlowCoordinates": coordinates}


def test_nested_groups_are_fetched_at_their_versions_with_their_parameters(registry):
    inner = marking("#{Outer}#{Inner}", parameterContextName="shared")["flowContents"]
    registry.add("inner", download(inner, context("shared", {"Outer": "x", "Inner": "b"})), marking("newer"))
    registry.add("middle", download(around(reference("inner"), "middle")))
    outer = download(around(reference("middle")), context("shared", {"Outer": "a"}))
    assert mark(registry.add("outer", outer)) == "ab"


def test_a_nested_group_finds_an_outer_service_by_name(registry):
    properties = {"Record Reader": "elsewhere", "Record Writer": "w"}
    convert = processor("convert", properties, "ConvertRecord", autoTerminatedRelationships=["failure"])
    inner = chain(convert, controllerServices=[processor("w", {}, "JsonRecordSetWriter")])
    external = {"elsewhere": {"identifier": "elsewhere", "name": "reader"}}
    registry.add("inner", download(inner, externalControllerServices=external))
    outer = around(reference("inner"), controllerServices=[processor("r", {}, "CSVReader", name="reader")])
    [output] = outputs(once(registry.add("outer", download(outer)) | ONE))
    assert json.loads(output["content"]) == [{"a": 1}]


@pytest.mark.parametrize("key", ["registryUrl", "storageLocation"])
def test_a_nested_group_may_be_in_another_registry(registry, key):
    with Registry() as other:
        other.add("inner", marking("far"))
        path = f"/nifi-registry-api/buckets/{other.BUCKET}/flows/inner/versions/1" * (key == "storageLocation")
        outer = download(around(reference("inner", **{key: other.url + path})))
        assert mark(registry.add("outer", outer)) == mark(saved(outer)) == "far"


@pytest.mark.parametrize(("nested", "cause"), [("outer", "contains itself"), ("gone", "flow ID does not exist")])
def test_a_nested_group_that_cannot_be_had_is_named(registry, nested, cause):
    line = refusal(once(registry.add("outer", download(around(reference(nested))))))
    assert f'the nested group "{nested}"' in line
    assert cause in line


def test_a_flow_from_a_url(registry):
    registry.add("f", marking("1"))
    url = f"{registry.url}/nifi-registry-api/buckets/{registry.BUCKET}/flows/f/versions/1"
    assert mark({"flowUrl": url}) == "1"


def commit_to_git(path, flow):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", "-C", "repository", *identity, *arguments], text=True).strip()

    Path("repository", path).parent.mkdir(parents=True, exist_ok=True)
    saved(flow, f"repository/{path}")
    git("init", "--quiet", "--initial-branch=main")
    git("add", ".")
    git("commit", "--quiet", "--message=flow")
    return git("rev-parse", "HEAD")


def test_a_flow_from_git_with_a_nested_group_at_an_earlier_commit():
    first = commit_to_git("flows/parts/inner.json", marking("first"))
    commit_to_git("flows/parts/inner.json", marking("second"))
    commit_to_git("flows/jobs/outer.json", download(around(reference("inner", first, bucketId="parts"))))
    inner = {"url": "repository", "path": "flows/parts/inner.json"}
    assert mark({"git": inner}) == mark({"git": inner | {"ref": "main"}}) == "second"
    assert mark({"git": inner | {"ref": first}}) == mark({"git": inner | {"path": "flows/jobs/outer.json"}}) == "first"
    assert "no-such-branch" in refusal(once({"git": inner | {"ref": "no-such-branch"}}))
    assert "does not exist" in refusal(once({"git": inner | {"path": "other.json"}}))


def test_a_commit_leaves_out_state_and_secrets_and_can_be_run(registry):
    state = {"componentState": {"localNodeStates": [{"state": {"count": "hunter2"}}]}}
    inner = chain(processor("mark", {"mark": "kept", "componentState": "a property"}, **state))
    service = processor("s", {}, "CSVReader", **state)
    secrets = context("c", {"Password": "hunter2"}, sensitive=["Password"])
    saved(download(around(inner, controllerServices=[service], funnels=[port("f")]), secrets))

    def commit(**keys):
        target = {"registryUrl": registry.url, "bucketId": registry.BUCKET, **keys}
        return stateless("CommitToRegistry", "flow.json", "--comments", "why", "--json", json.dumps(target))

    [first] = outputs(commit())
    [second] = outputs(commit(flowId=first["flowId"]))
    assert (first["flowVersion"], second["flowVersion"], registry.names[first["flowId"]]) == (1, 2, "outer")
    stored = registry.flows[first["flowId"]][1]
    assert stored["snapshotMetadata"]["comments"] == "why"
    assert "hunter2" not in json.dumps(stored)
    assert json.dumps(stored).count("componentState") == 1
    assert mark({"registryUrl": registry.url, **second}) == "kept"
    assert "409 Conflict: A versioned flow with the same name" in refusal(commit())
