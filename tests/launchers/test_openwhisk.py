"""The action protocol, as OpenWhisk's guide for new runtimes describes it."""

import http.client
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from definitions import chain, connection, download, port, processor
from launching import guarded, marking, put_file, python_processor, refusal, saved, sourced, stateless
from serving import eventually

MARKER = "XXX_THE_END_OF_A_WHISK_ACTIVATION_XXX\n"


class Action:
    def __init__(self, process):
        self.process = process
        self.port = int(eventually(lambda: re.search(r"listening on http://127.0.0.1:(\d+)\n", process.log()))[1])

    def post(self, path, body, headers=()):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as client:
            client.request("POST", path, body if isinstance(body, str) else json.dumps(body), dict(headers))
            response = client.getresponse()
            return response.status, json.load(response)

    def init(self, code):
        return self.post("/init", {"value": {"name": "a", "main": "main", "binary": False, "code": code}})

    def load(self, configuration):
        status, answer = self.init(json.dumps(configuration))
        assert status == 200, answer

    def run(self, value, **context):
        return self.post("/run", {"value": value, "activation_id": "1", "api_key": "hunter2", **context})

    def result(self, value):
        status, answer = self.run(value)
        assert (status, list(answer)) == (200, ["result"]), answer
        return answer["result"]


@pytest.fixture
def action(start):
    Path("extensions").mkdir()
    return Action(start("--extensions", "extensions", "RunOpenwhiskActionServer", 0))


def error(reply):
    status, answer = reply
    assert status != 200
    assert list(answer) == ["error"]
    return answer["error"]


def test_a_call_makes_one_flowfile_and_ends_both_streams_with_the_marker(action, registry):
    action.load(registry.add("f", marking("${name} ${n} ${nested}")))
    for _ in range(2):
        [file] = action.result({"name": "❄ ☃", "n": 1, "nested": {"a": [True]}, "nifi_content": "x" * 2_000_000})
        assert (file["port"], len(file["content"])) == ("out", 2_000_000)
        assert file["attributes"]["mark"] == '❄ ☃ 1 {"a":[true]}'
    assert (action.process.out(), len(registry.requests)) == (MARKER * 2, 1)
    assert action.process.log().endswith(MARKER * 2)
    action.process.terminate()
    assert action.process.wait(30) == 0


def test_a_python_processor_stays_started_between_calls(action):
    probe = python_processor("Probe", "return Result('success', contents=f'{self.starts} {self.calls}')")
    action.load(saved(download(chain(probe))))
    assert [action.result({})[0]["content"] for _ in range(3)] == ["1 1", "1 2", "1 3"]


def test_calls_that_overlap_share_no_flowfile_and_no_failure(action):
    meet = "open('met-' + file.getAttribute('n'), 'w').close()\n        "
    meet += "while sum(name.startswith('met-') for name in os.listdir()) < 4: time.sleep(0.005)\n        "
    meet += "return Result('success' if int(file.getAttribute('n')) % 2 else 'failure')"
    group = guarded(python_processor("Meet", meet) | {"autoTerminatedRelationships": ["original"]})
    action.load(saved(download(group)) | {"failurePortIds": ["failed"]})
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda n: action.run({"n": n}), range(4)))
    assert [status for status, _ in replies] == [500, 200, 500, 200]
    assert [[file["attributes"]["n"] for file in answer["result"]] for _, answer in replies[1::2]] == [["1"], ["3"]]


def test_a_failed_call_is_an_error_and_rolls_its_state_back(action):
    stateful = {"Store State": "Store state locally", "Stateful Variables Initial Value": "0"}
    total = processor("total", stateful | {"total": "${getStateValue('total'):plus(1)}"})
    route = processor("route", {"bad": "${bad:notNull()}"}, "RouteOnAttribute")
    group = chain(total | {"autoTerminatedRelationships": ["set state fail"]}, route)
    group["connections"][-1]["selectedRelationships"] = ["unmatched"]
    group["outputPorts"].append(port("failed"))
    group["connections"].append(connection("route", "failed", "bad"))
    action.load(saved(download(group)) | {"failurePortIds": ["failed"]})
    assert action.result({})[0]["attributes"]["total"] == "1"
    assert 'reached the failure port "failed"' in error(action.run({"bad": 1}))
    assert action.result({})[0]["attributes"]["total"] == "2"
    assert action.process.out() == MARKER * 3
    assert "hunter2" not in action.process.log()


def test_a_call_ends_at_its_deadline_and_the_next_one_works(action):
    nap = python_processor("Nap", "time.sleep(int(file.getAttribute('seconds'))); return Result('success')")
    action.load(saved(download(chain(nap))))
    assert "time-out" in error(action.run({"seconds": 600}, deadline=str(int(time.time() * 1000) + 300)))
    assert len(action.result({"seconds": 0})) == 1


def test_a_flow_with_no_input_port_has_its_source_triggered_by_each_call(action):
    action.load(saved(download(sourced(chain(processor("make", {"Custom Text": "x"}, "GenerateFlowFile"))))))
    assert [len(action.result({})) for _ in range(2)] == [1, 1]


def test_the_configurations_own_flowfiles_are_run_at_the_start(action):
    action.load(saved(download(guarded(put_file("outbox")))) | {"flowFiles": [{"filename": "first"}]})
    assert Path("outbox/first").exists()
    assert len(action.result({})) == 1


def test_a_generic_action_takes_a_configuration_with_each_call(action, registry):
    assert action.init("GENERIC")[0] == 200
    for name in "aab":
        code = registry.add(name, marking(name)) | {"flowFiles": [{}]}
        assert [file["attributes"]["mark"] for file in action.result({"code": json.dumps(code)})] == [name]
    assert len(registry.requests) == 2
    assert "value.code" in error(action.run({}))


def test_what_the_protocol_forbids(action, registry):
    configuration = registry.add("f", marking("1"))
    assert "not been initialized" in error(action.run({}))
    assert "value.code" in error(action.post("/init", {}))
    assert "is empty" in error(action.init(""))
    assert "archive" in error(action.post("/init", {"value": {"code": "UEsD", "binary": True}}))
    assert "bucket ID does not exist" in error(action.init(json.dumps(configuration | {"bucketId": "other"})))
    action.load(configuration)
    assert "more than once" in error(action.init("GENERIC"))
    assert "not JSON" in error(action.post("/run", "{"))
    assert "not an object" in error(action.run([1]))
    assert "web page" in error(action.post("/run", {}, {"Origin": "http://example.org"}))


def test_a_body_over_the_limit_is_refused_unread(action):
    with closing(http.client.HTTPConnection("127.0.0.1", action.port, timeout=30)) as client:
        client.request("POST", "/run", headers={"Content-Length": str(65 << 20)})
        assert client.getresponse().status == 413


def test_a_port_that_is_taken(action):
    assert f"cannot listen on 127.0.0.1:{action.port}" in refusal(stateless("RunOpenwhiskActionServer", action.port))
