import json
import sys

import pytest

import headrace as hr
from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult
from nifiapi.properties import PropertyDescriptor


class Sign(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    class ProcessorDetails:
        version = "1.2"

    KEY = PropertyDescriptor("Signing Key", "The key.", sensitive=True)

    def __init__(self, **kwargs):
        pass

    def getPropertyDescriptors(self):
        return [self.KEY]

    def transform(self, context, flowfile):
        return FlowFileTransformResult("success", contents=context.getProperty(self.KEY).getValue())


def test_a_saved_flow_gives_the_same_results(tmp_path):
    flow = hr.Flow("orders", parameters={"Least": 10})
    convert = flow.add(
        "ConvertRecord",
        {"Record Reader": hr.Service("CSVReader"), "Record Writer": hr.Service("JsonRecordSetWriter")},
        terminate=["failure"],
    )
    route = flow.add("RouteOnAttribute", {"big": "${fileSize:ge(#{Least})}"})
    flow.input("in") >> convert >> route
    route["big"] >> flow.output("big")
    route["unmatched"] >> flow.output("small")
    flow.save(tmp_path / "orders.json")

    for each in (flow, hr.Flow.load(tmp_path / "orders.json")):
        result = each.run(["a\n1\n", "a\n1\n2\n"])
        assert [file.json() for file in result["small"]] == [[{"a": 1}]]
        assert [file.json() for file in result["big"]] == [[{"a": 1}, {"a": 2}]]


@pytest.mark.parametrize(
    ("slip", "suggestion"),
    [
        (lambda flow: flow.add("SplitTxet"), "SplitText"),
        (lambda flow: flow.add("SplitText", {"Line Split Cout": 1}), "Line Split Count"),
        (lambda flow: flow.add("RouteOnAttribute", {"Routing Stratgy": "x"}), "Routing Strategy"),
        (lambda flow: flow.add("SplitText", terminate=["orignal"]), "original"),
        (lambda flow: flow.add("RouteOnAttribute", {"large": "${a:isNull()}"})["larg"], "large"),
        (lambda flow: flow.add("ConvertRecord", {"Record Reader": hr.Service("CsvReader")}), "CSVReader"),
        (lambda flow: flow.add(Sign, {"Signing key": "x"}), "Signing Key"),
        (lambda flow: flow.add(Sign)["sucess"], "success"),
    ],
)
def test_a_slip_fails_at_once_with_a_suggestion(slip, suggestion):
    with pytest.raises(hr.HeadraceError, match=f"did you mean .{suggestion}."):
        slip(hr.Flow("slips"))


def test_a_relationship_must_be_named_unless_it_is_obvious():
    flow = hr.Flow("choices")
    with pytest.raises(hr.HeadraceError, match="which relationship"):
        flow.add("RouteOnAttribute", {"a": "${a:isNull()}"}) >> flow.output("out")


@pytest.mark.parametrize("value", ["hunter2", "#{Key}"])
def test_a_secret_is_used_and_not_saved(tmp_path, value):
    flow = hr.Flow("signing", parameters={"Key": "hunter2"} if "#" in value else {})
    flow.input("in") >> flow.add(Sign, {"Signing Key": value}, terminate=["failure"]) >> flow.output("out")
    assert flow.run([""])["out"][0].text == "hunter2"

    flow.save(tmp_path / "flow.json")
    assert "hunter2" not in (tmp_path / "flow.json").read_text()
    [saved] = json.loads((tmp_path / "flow.json").read_text())["flowContents"]["processors"]
    assert saved["type"] == "Sign"
    assert saved["bundle"] == {"group": "org.apache.nifi", "artifact": "python-extensions", "version": "1.2"}


def test_a_flow_can_grow_between_runs():
    flow = hr.Flow("growing")
    flow.input("in") >> flow.output("first")
    assert list(flow.run(["x"])) == ["first"]
    flow.input("in") >> flow.output("second")
    assert {port: len(files) for port, files in flow.run(["x"]).items()} == {"first": 1, "second": 1}


def test_a_definition_that_is_run_again_takes_effect_at_once(monkeypatch):
    def run_cell(word):
        cell = {"__name__": "__main__", "hr": hr}
        exec(f"@hr.processor\ndef say(file: hr.FlowFile): return {word!r}", cell)
        monkeypatch.setattr(sys.modules["__main__"], "say", cell["say"], raising=False)
        return cell["say"]

    flow = hr.Flow("notebook")
    flow.input("in") >> flow.add(run_cell("old"), terminate=["failure"]) >> flow.output("out")
    assert flow.run([""])["out"][0].text == "old"
    run_cell("new")
    assert flow.run([""])["out"][0].text == "new"
