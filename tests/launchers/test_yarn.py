"""What is submitted to YARN, and what its containers then do."""

import json
import os
import socket
from pathlib import Path

import pytest
from launching import marking, outputs, refusal, stateless
from mocks import Yarn
from serving import eventually

AWKWARD = "a,b; {{PWD}} ${HOME} 'c' ❄"


@pytest.fixture
def yarn(monkeypatch):
    monkeypatch.setenv("HADOOP_USER_NAME", "j doe&co")
    with Yarn() as mock:
        yield mock


@pytest.fixture
def configuration(registry):
    secret = {"Password": {"sensitive": "true", "value": "hunter2"}}
    return json.dumps(
        registry.add("f", marking("1")) | {"parameters": secret, "flowFiles": [{"nifi_content": AWKWARD}]}
    )


def submit(url, *arguments, name="kafka-to-solr"):
    return stateless("RunYARNServiceFromRegistry", url, "headrace:latest", name, 3, *arguments)


def test_the_submitted_command_runs_the_flow_and_holds_no_secret(yarn, configuration, start):
    Path("c.json").write_text(configuration)
    done = submit(yarn.url, "--file", "c.json", "--cpus", 2, "--memory", 1024, "--queue", "etl")
    assert (outputs(done)[0]["state"], yarn.users) == ("ACCEPTED", ["j doe&co"])
    service = yarn.services["kafka-to-solr"]
    [component] = service["components"]
    assert (component["artifact"], component["number_of_containers"]) == (
        {"id": "headrace:latest", "type": "DOCKER"},
        3,
    )
    assert (component["resource"], service["queue"]) == ({"cpus": 2, "memory": "1024"}, "etl")
    assert "hunter2" not in json.dumps(service) + done.stdout + done.stderr

    environment = component["configuration"]["env"]
    assert environment["YARN_CONTAINER_RUNTIME_DOCKER_RUN_OVERRIDE_DISABLE"] == "true"
    assert not {*"${},"} & {*"".join(environment.values())}
    container = start(*component["launch_command"].split(","), env=os.environ | environment)
    eventually(lambda: "nothing more to do" in container.log())
    assert json.loads(container.out())["content"] == AWKWARD


def test_yarns_refusal_is_reported_without_the_configuration(yarn, configuration):
    assert submit(yarn.url, "--json", configuration).returncode == 0
    assert "400 Bad Request: Service name kafka-to-solr is already taken" in refusal(
        submit(yarn.url, "--json", configuration)
    )
    line = refusal(submit(yarn.url, "--json", configuration, name="Bad_Name"))
    assert "Invalid name" in line
    assert "********" in line


def test_a_bad_configuration_is_not_submitted(yarn, configuration):
    assert "has no registryUrl" in refusal(submit(yarn.url, "--json", "{}"))
    assert "limit of 45 KiB" in refusal(submit(yarn.url, "--json", configuration + " " * 50_000))
    assert not yarn.users


def test_an_unreachable_resource_manager(yarn, configuration):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        line = refusal(submit(f"http://127.0.0.1:{closed.getsockname()[1]}", "--json", configuration))
    assert "cannot be reached: Connection refused" in line
