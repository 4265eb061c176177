"""What the server works out once for each version of a flow: who uses a service, and what is inside a group."""

import json
import sys
from pathlib import Path

import pytest
from definitions import connection, context, download, processor
from servers import Server
from serving import eventually

STANDARD = "org.apache.nifi.processors.standard."
SERVICES = "/flow/process-groups/root/controller-services?includeDescendantGroups=true"
PROCESSORS = "/process-groups/root/processors?includeDescendantGroups=true"


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as server:
        yield server


def send(server, method, path, body):
    response = server.call(method, path, body)
    assert response.status < 300, response.text
    return json.loads(response.text)


def upload(server, flow):
    return send(server, "POST", "/process-groups/root/process-groups/import", {"flowSnapshot": flow})["id"]


def reader(name):
    return {"identifier": name, "name": name, "type": "org.apache.nifi.json.JsonTreeReader"}


def users(server):
    services = [it["component"] for it in server.get(SERVICES)["controllerServices"]]
    return {it["name"]: [user["component"]["name"] for user in it["referencingComponents"]] for it in services}


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_each_service_does_not_search_the_whole_flow_for_its_users(server):
    def work(path):
        """The server's CPU time, on which the machine's load has little bearing."""

        def ticks():
            return sum(map(int, Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]))

        before = ticks()
        server.get(path)
        return ticks() - before

    def group(n):
        steps = [processor(f"tag {n}.{step}", {"a": "#{k1}"}) for step in range(10)]
        steps.append(processor(f"convert {n}", {"Record Reader": f"reader {n}"}, f"{STANDARD}ConvertRecord"))
        fields = {"parameterContextName": "many", "controllerServices": [reader(f"reader {n}")], "processors": steps}
        return {"identifier": str(n), "name": str(n), **fields}

    parameters = context("many", {f"k{n}": "value" for n in range(100)})
    upload(server, download({"name": "large", "processGroups": [group(n) for n in range(40)]}, parameters))
    assert work(SERVICES) < 2 * work(PROCESSORS)
    assert users(server) == {f"reader {n}": [f"convert {n}"] for n in range(40)}


def test_a_services_users_follow_a_parameter_that_names_it(server):
    convert = processor("convert", {"Record Reader": "#{which}", "again": "#{which}"}, f"{STANDARD}ConvertRecord")
    group = {"name": "g", "parameterContextName": "c", "processors": [convert]}
    upload(server, download(group | {"controllerServices": [reader("a"), reader("b")]}, context("c", {"which": "x"})))
    assert users(server) == {"a": [], "b": []}
    for service in server.get(SERVICES)["controllerServices"]:
        [known] = server.get("/flow/parameter-contexts")["parameterContexts"]
        change = {"parameters": [{"parameter": {"name": "which", "value": service["id"]}}]}
        send(server, "PUT", f"/parameter-contexts/{known['id']}", {"revision": known["revision"], "component": change})
        assert users(server) == {"a": [], "b": [], service["component"]["name"]: ["convert"]}


def test_a_bulletin_is_on_its_source_and_on_the_groups_around_it(server):
    make = processor("make", {}, f"{STANDARD}GenerateFlowFile", schedulingPeriod="1 hour")
    warning = {"log-level": "warn", "log-message": "look"}
    warn = processor("warn", warning, f"{STANDARD}LogMessage", autoTerminatedRelationships=["success"])
    loud = {"identifier": "loud", "name": "loud", "processors": [make, warn]}
    loud["connections"] = [connection("make", "warn", "success")]
    outer = upload(server, download({"name": "outer", "processGroups": [loud, {"identifier": "q", "name": "quiet"}]}))
    send(server, "PUT", f"/flow/process-groups/{outer}", {"state": "RUNNING"})
    eventually(lambda: server.get(f"/process-groups/{outer}")["bulletins"])
    groups = server.get("/process-groups/root/process-groups?includeDescendantGroups=true")["processGroups"]
    counts = {it["component"]["name"]: len(it["bulletins"]) for it in groups + server.get(PROCESSORS)["processors"]}
    assert counts == {"outer": 1, "loud": 1, "quiet": 0, "make": 0, "warn": 1}
