"""Flows that the builder saved, run by real NiFi through the benchmark's driver: `pytest -m nifi`."""

import runpy
import subprocess
from pathlib import Path

import pytest

import headrace as hr

pytestmark = pytest.mark.nifi


@pytest.fixture(params=["stateless", "standard"])
def nifi(request, tmp_path):
    """Saves a flow, and gives the lines that leave it by `out` in one of NiFi's engines."""
    peer = runpy.run_path(str(Path(__file__).parent.parent / "benches/peers/run_peer.py"))
    java = [peer["jdk"]() / "bin/java", "-XX:TieredStopAtLevel=1", "-cp", peer["nifi_class_path"]()]

    def run(flow, content):
        flow.save(tmp_path / "flow.json")
        (tmp_path / "input").write_text(content)
        command = [*java, "peer.Bench", request.param, "flow.json", "input", "whole", "-"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return sorted(filter(None, done.stdout.splitlines()))

    return run


def in_headrace(flow, content):
    return sorted(line for output in flow.run([content])["out"] for line in output.text.splitlines())


def test_routes_and_a_parameter(nifi):
    flow = hr.Flow("orders", parameters={"Least": 100})
    split = flow.add("SplitJson", {"JsonPath Expression": "$[*]"}, terminate=["original"])
    fields = {"Destination": "flowfile-attribute", "id": "$.id", "total": "$.total"}
    read = flow.add("EvaluateJsonPath", fields, terminate=["unmatched", "failure"])
    route = flow.add("RouteOnAttribute", {"large": "${total:ge(#{Least})}"})
    label = flow.add("UpdateAttribute", {"label": "${id:toUpper()}=${total}"})
    text = {"Replacement Strategy": "Always Replace", "Evaluation Mode": "Entire text", "Replacement Value": "${label}"}
    write = flow.add("ReplaceText", text, terminate=["failure"])
    flow.input("in") >> split >> read >> route
    route["large"] >> label >> write >> flow.output("out")
    route["unmatched"] >> flow.output("small")
    split["failure"] >> flow.output("failed", failure=True)

    orders = '[{"id": "a", "total": 250}, {"id": "b", "total": 99}, {"id": "c", "total": 100}]'
    assert nifi(flow, orders) == in_headrace(flow, orders) == ["A=250", "C=100"]


def test_controller_services(nifi):
    flow = hr.Flow("people")
    # The driver is NiFi 2.3, which knows this property by its former key.
    writer = hr.Service("JsonRecordSetWriter", {"output-grouping": "output-oneline"})
    services = {"Record Reader": hr.Service("CSVReader"), "Record Writer": writer}
    flow.input("in") >> flow.add("ConvertRecord", services, terminate=["failure"]) >> flow.output("out")

    people = "name,age\nAda,36\nAlan,41\n"
    expected = ['{"name":"Ada","age":36}', '{"name":"Alan","age":41}']
    assert nifi(flow, people) == in_headrace(flow, people) == expected
