"""Moving a flow, with its state, from one engine to another."""

import json

import pytest
from definitions import around, chain, connection, context, processor
from serving import PATIENCE, drain, load, nothing_comes, texts

import headrace as hr

COUNTING = {
    "Store State": "Store state locally",
    "Stateful Variables Initial Value": "0",
    "count": "${getStateValue('count'):plus(1)}",
}


def document(flow, tmp_path):
    flow.save(tmp_path / "saved.json")
    return json.loads((tmp_path / "saved.json").read_text())


def counting(**fields):
    return load(around(chain(processor("count", COUNTING, autoTerminatedRelationships=["set state fail"], **fields))))


def next_count(group):
    group.start()
    group.send("x")
    return drain(group, 1)[0].attributes["count"]


def test_state_moves_with_a_flow_only_when_asked_and_stopped(engine, tmp_path):
    group = engine.upload(counting())
    assert [next_count(group), next_count(group)] == ["1", "2"]
    with pytest.raises(hr.HeadraceError, match="while it is running"):
        group.export(include_state=True)
    assert "componentState" not in json.dumps(document(group.export(), tmp_path))

    group.stop()
    moved = document(group.export(include_state=True), tmp_path)
    (exported,) = moved["flowContents"]["processGroups"][0]["processors"]
    assert exported["componentState"] == {"localNodeStates": [{"state": {"count": "2"}}]}
    with hr.Engine(tmp_path / "other") as other:
        assert next_count(other.upload(hr.Flow.load(moved))) == "3"


def test_a_component_without_state_has_no_field_for_it(engine, tmp_path):
    exported = engine.upload(load(chain(processor("tag")))).export(include_state=True)
    assert "componentState" not in json.dumps(document(exported, tmp_path))


@pytest.mark.parametrize(
    "state",
    [
        {"localNodeStates": [{"state": {"count": "7"}}]},
        {"localNodeStates": {"0": {"count": "7"}}},
        {"clusterState": {"count": "7"}, "localNodeStates": [None]},
    ],
)
def test_each_form_of_state_is_read(engine, state):
    group = engine.upload(counting(componentState=state))
    assert group.state("count") == {"count": "7"}
    assert next_count(group) == "8"


@pytest.mark.parametrize("nodes", [[{"state": {"count": "1"}}] * 2, [None, {"state": {"count": "1"}}]])
def test_state_from_more_nodes_is_refused_and_nothing_is_added(engine, nodes):
    with pytest.raises(hr.HeadraceError, match="from 2 nodes"):
        engine.upload(counting(componentState={"localNodeStates": nodes}))
    assert engine.groups == []


def test_state_cannot_replace_a_group(engine):
    group = engine.upload(counting())
    with pytest.raises(hr.HeadraceError, match="upload it as a new one"):
        group.replace(counting(componentState={"clusterState": {"count": "7"}}))


def test_a_listing_goes_on_where_it_stopped(engine, tmp_path):
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    (inbox / "first").touch()
    lister = processor("list", {"Input Directory": str(inbox)}, "ListFile", yieldDuration="10 millis")
    group = engine.upload(
        load(chain(processors=[lister], connections=[connection("list", "out", "success")], inputPorts=[]))
    )
    group.start()
    assert drain(group, 1)[0].attributes["filename"] == "first"
    group.stop()
    assert sorted(group.state("list")) == ["id.0", "listing.timestamp", "processed.timestamp"]

    (inbox / "second").touch()
    with hr.Engine(tmp_path / "other") as other:
        moved = other.upload(group.export(include_state=True))
        moved.start()
        assert drain(moved, 1)[0].attributes["filename"] == "second"
        assert nothing_comes(moved)


def test_an_export_runs_statelessly_with_its_services_and_parameters(engine):
    flow = hr.Flow("convert", parameters={"Region": "eu"})
    services = {"Record Reader": hr.Service("CSVReader", {}), "Record Writer": hr.Service("JsonRecordSetWriter", {})}
    convert = flow.add("ConvertRecord", services, terminate=["failure"])
    flow.input("in") >> convert >> flow.add("UpdateAttribute", {"region": "#{Region}"}) >> flow.output("out")
    group = engine.upload(flow)
    group.start()
    group.send("a\n1\n")
    for file in drain(group, 1) + group.export().run("a\n1\n")["out"]:
        assert (file.json(), file.attributes["region"]) == ([{"a": 1}], "eu")


def test_two_uploads_keep_their_own_parameter_values(engine):
    group = chain(processor("tag", {"region": "#{Region}"}), parameterContextName="places")
    uploads = [
        engine.upload(load(group, context("places", {"Region": "eu"}), parameters=it)) for it in [{}, {"Region": "us"}]
    ]
    for upload, expected in zip(uploads, ["eu", "us"], strict=True):
        upload.start()
        upload.send("x")
        assert drain(upload, 1)[0].attributes["region"] == expected


def test_an_export_has_no_sensitive_or_undeclared_value(engine, tmp_path):
    group = chain(processor("tag", {"a": "#{Undeclared}"}), parameterContextName="keys")
    flow = load(group, context("keys", {"Key": "hunter2"}, sensitive=["Key"]), parameters={"Undeclared": "hunter3"})
    assert "hunter" not in json.dumps(document(engine.upload(flow).export(), tmp_path))


def test_a_flow_brings_its_python_types_along_for_good(tmp_path):
    (tmp_path / "types").mkdir()
    (tmp_path / "types/shout.py").write_text(
        "import headrace as hr\n\n@hr.processor\ndef Shout(file):\n    return file.text.upper()\n"
    )
    flow = hr.Flow("shout", extensions=tmp_path / "types")
    flow.input("in") >> flow.add("Shout", terminate=["failure", "original"]) >> flow.output("out")
    with hr.Engine(tmp_path / "data") as engine:
        engine.upload(flow).start()
    with hr.Engine(tmp_path / "data") as engine:
        engine["shout"].send("hi")
        assert engine["shout"].wait(PATIENCE)
        assert texts(drain(engine["shout"], 1)) == ["HI"]
