"""State that a run starts from, and that `--state` keeps."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from definitions import around, chain, connection, download
from nesting import count, judged
from serving import eventually

import headrace as hr

COMMAND = [sys.executable, "-m", "headrace", "run", "flow.json", "-", "--json", "--lines"]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(group):
    Path("flow.json").write_text(json.dumps(download(group)))


def exported(*nodes):
    return count() | {"componentState": {"localNodeStates": [{"state": state} for state in nodes]}}


def run(*arguments):
    return subprocess.run([*COMMAND, *arguments], input="x", capture_output=True, text=True, timeout=60)


def next_count(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["attributes"]["count"]


def stored():
    return {key: entry["state"] for key, entry in json.loads(Path("state.json").read_text())["components"].items()}


def test_a_run_starts_from_the_export_unless_the_file_knows_better():
    save(around(chain(exported({"count": "40"}))))
    assert [next_count(), next_count()] == ["41", "41"]
    assert [next_count("--state", "state.json") for _ in range(2)] == ["41", "42"]
    with hr.Flow.load("flow.json") as flow:
        assert flow.run(["x"])["out"][0].attributes["count"] == "41"


def test_state_from_several_nodes_is_refused():
    [problem] = hr.Flow.load(download(chain(exported({"count": "1"}, {"count": "2"})))).validate()
    assert (problem.kind, "2 nodes" in problem.message) == ("invalid", True)


def test_a_failed_run_and_outputs_that_cannot_be_stored_leave_the_file():
    save(judged(count()))
    assert next_count("--state", "state.json") == "1"
    assert run("--state", "state.json", "--attribute", "bad=yes", "--failure-port", "failed").returncode == 1
    Path("folder").mkdir()
    Path("folder/out").touch()
    assert run("--state", "state.json", "--output", "folder").returncode == 1
    assert stored() == {"count": {"count": "1"}}


def test_copies_of_a_group_keep_their_own_state():
    first, second = chain(exported({"count": "10"}), name="first"), chain(count(), name="second")
    group = around(first)
    group["processGroups"].append(second)
    onward = {"source": {"id": "out", "groupId": "first"}, "destination": {"id": "in", "groupId": "second"}}
    group["connections"][1]["source"]["groupId"] = "second"
    group["connections"].append(connection("out", "in") | onward)
    save(group)
    assert [next_count("--state", "state.json") for _ in range(2)] == ["1", "2"]
    assert stored() == {"count": {"count": "12"}, "count#2": {"count": "2"}}


def test_a_continuous_run_writes_at_each_commit_and_has_the_file_to_itself():
    save(chain(count()))
    command = [*COMMAND, "--continuous", "--state", "state.json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0) as process:
        for number in "12":
            process.stdin.write(b"x\n")
            eventually(lambda number=number: Path("state.json").exists() and stored() == {"count": {"count": number}})
        assert "another run is using it" in run("--state", "state.json").stderr
        process.kill()
    assert next_count("--state", "state.json") == "3"


@pytest.mark.parametrize(
    "content", [b'{"stateFormat": 1, "comp', b'{"stateFormat": 2, "components": {}}', b"{}", b"\xe9"]
)
def test_a_file_that_is_not_state_is_named_and_left_alone(content):
    save(chain(count()))
    Path("state.json").write_bytes(content)
    done = run("--state", "state.json")
    assert (done.returncode, done.stdout, Path("state.json").read_bytes()) == (1, "", content)
    assert "the state file state.json" in done.stderr
