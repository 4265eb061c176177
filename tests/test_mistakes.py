"""What a newcomer gets wrong in Python is refused where it is written, or does what was meant."""

import copy
import json
from datetime import timedelta
from pathlib import Path

import pytest
from running import run

import headrace as hr
from headrace.testing import Clock, FlowRunner, Runner
from nifiapi.properties import PropertyDescriptor

EXAMPLES = Path(__file__).parents[1] / "examples"
ORDERS = EXAMPLES / "orders/orders.json"


@hr.processor
def echo(file):
    return file


def raised_by(processor):
    with Runner(processor, raise_errors=True) as runner, pytest.raises(TypeError) as caught:
        runner.enqueue("a")
        runner.run()
    return str(caught.value)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: hr.processor(dependencies="requests"), "write dependencies=['requests']"),
        (lambda: hr.processor(relationships="big"), "write relationships=['big']"),
        (lambda: hr.processor("big"), "decorates a function"),
        (lambda: hr.processor(dict), "a class needs no decorator"),
        (lambda: hr.Output("a", "failure"), "relationship="),
        (lambda: Runner("UpdateAttribute", {"tags": ["a"]}), "'tags' takes text"),
        (lambda: Runner(echo, {PropertyDescriptor("Key", ""): "a"}), "by its name, not by a PropertyDescriptor"),
        (lambda: Runner(echo).run("text"), "`enqueue`"),
        (lambda: Runner(echo).set_state({"last": 41}), "'last' is given a value of type int"),
        (lambda: FlowRunner(ORDERS).run(["text"]), "`enqueue`"),
        (lambda: FlowRunner(ORDERS).set_state("Batch", {"last": 41}), "'last' is given a value of type int"),
        (lambda: Clock().advance("5 min"), "a timedelta or a number of seconds"),
        (lambda: hr.Flow("f").input("in") >> "UpdateAttribute", "flow.add"),
        (lambda: hr.Flow({"flowContents": {}}), "Flow.load reads a flow"),
        (lambda: hr.Flow("f", parameters=["a=b"]), "`parameters` takes a dict of values by name, not list"),
        (lambda: hr.Flow("f", parameter_file={"a": 1}), "`parameter_file` takes a path, not dict"),
        (lambda: hr.Flow("f", extensions=[echo]), "`extensions` takes the path of a folder"),
        (lambda: hr.Flow("f", processes=4), "`processes` takes a dict"),
        (lambda: hr.Flow("f", processes={"echo": "4"}), "a whole number for 'echo', not str"),
        (lambda: hr.Flow.load(ORDERS.read_bytes()), "a path, a URL or a dict, not bytes"),
        (lambda: hr.Flow("f").add("UpdateAttribute", "Stamp"), "`properties` takes a dict"),
        (lambda: hr.Flow("f").add("UpdateAttribute", terminate=True), "`terminate` takes a name"),
        (lambda: hr.Flow("f").add("UpdateAttribute", retry=3), "`retry` takes a name"),
        (lambda: hr.Flow("f").add_service("CSVReader"), "takes a headrace.Service"),
        (lambda: hr.Flow("f").input(1), "a port's name is text"),
        (lambda: hr.Flow("f").run(None), "inputs are text"),
        (lambda: next(hr.Flow("f").stream(batch_size="3")), "batch_size takes a whole number"),
        (lambda: hr.Service("CSVReader", "r"), "`properties` takes a dict"),
        (lambda: hr.Engine(hr.Flow("f")), "its data directory, not Flow"),
        (lambda: hr.processor(batch="3"), "`batch` takes a whole number"),
        (lambda: Runner(echo, "Suffix"), "`properties` takes a dict"),
        (lambda: Runner(echo, services=["CSVReader"]), "is a headrace.Service, not str"),
        (lambda: Runner(echo, clock=5), "`clock` takes"),
        (lambda: FlowRunner(ORDERS).replace(echo), "goes by its name, not function"),
        (lambda: Clock("2030-01-01"), "a datetime, not str"),
    ],
)
def test_an_argument_of_the_wrong_type_is_explained(mistake, words):
    with pytest.raises(TypeError) as caught:
        mistake()
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: hr.Flow(ORDERS), "Flow.load("),
        (lambda: hr.Flow(str(ORDERS)), "Flow.load("),
        (lambda: hr.Flow("f").add("ConvertRecord", {"Record Reader": "CSVReader"}), "Service('CSVReader')"),
        (lambda: Runner("CSVReader"), "a controller service, not a processor"),
        (lambda: FlowRunner(ORDERS, in_process=[echo]), "of the type 'echo'"),
        (lambda: FlowRunner(ORDERS).replace("Store orders", lambda: None), "must take one argument"),
        (lambda: FlowRunner(ORDERS).replace("Consume orders", lambda file: None), "must take no argument"),
        (lambda: run(hr.processor(lambda file: hr.Output(relationship="big")), {}, "a"), 'only ["'),
    ],
)
def test_a_misuse_is_explained(mistake, words):
    with pytest.raises(hr.HeadraceError) as caught:
        mistake()
    assert words in str(caught.value)


def test_a_flows_text_is_not_repeated_as_its_path():
    with pytest.raises(hr.HeadraceError, match=r"json\.loads") as caught:
        hr.Flow.load('{"flowContents": {"comments": "hunter2"}}')
    assert "hunter2" not in str(caught.value)


def test_an_engine_says_what_it_takes_and_what_it_has(tmp_path):
    with hr.Engine(tmp_path) as engine:
        with pytest.raises(TypeError, match=r"Flow\.load"):
            engine.upload(ORDERS)
        group = engine.upload(hr.Flow("orders"))
        assert ("orders" in engine, group.id in engine, "order" in engine) == (True, True, False)
        with pytest.raises(KeyError, match=r"only \['orders'\]"):
            engine["order"]
        assert "'orders'" in repr(group)
        group.remove()
        assert group.id in repr(group)


def test_a_runner_shows_where_its_outputs_went():
    with Runner(hr.processor(lambda file: file.json())) as runner:
        runner.enqueue("no JSON")
        runner.run()
    assert "success: 0" in repr(runner) and "failure: 1" in repr(runner)


def test_a_service_is_not_suggested_for_a_processor():
    with pytest.raises(hr.InvalidFlow) as caught:
        Runner("JsonTreeReadr")
    assert "JsonTreeReader" not in str(caught.value)


def test_the_runners_are_pointed_to():
    with pytest.raises(AttributeError, match=r"headrace\.testing"):
        _ = hr.Runner


def test_a_change_to_the_inputs_attributes_is_refused_and_not_lost():
    @hr.processor
    def stamp(file):
        file.attributes["seen"] = "yes"
        return file

    assert "Output(attributes=" in raised_by(stamp)


@pytest.mark.parametrize("duplicate", [dict, copy.deepcopy, lambda it: it | {}, lambda it: json.loads(json.dumps(it))])
def test_a_copy_of_the_inputs_attributes_can_be_changed(duplicate):
    @hr.processor
    def stamp(file):
        attributes = duplicate(file.attributes)
        attributes["seen"] = attributes["word"]
        return hr.Output(attributes=attributes)

    assert run(stamp, {}, ("", {"word": "yes"}))["success"][0].attributes["seen"] == "yes"


def test_a_batchs_text_is_not_taken_for_its_letters():
    assert "a list with a result for each" in raised_by(hr.processor(batch=2)(lambda files: "x"))


def test_a_number_is_not_content():
    assert "not int" in raised_by(hr.processor(lambda file: hr.Output(5)))


def test_a_relationship_is_empty_before_the_first_run():
    with Runner(echo) as runner:
        assert runner["success"] == []


@pytest.mark.parametrize("age", [timedelta(minutes=5), timedelta(milliseconds=1500)])
def test_a_timedelta_is_a_time_period(age):
    clock = Clock()
    with Runner("MergeContent", {"Minimum Number of Entries": 2, "Max Bin Age": age}, clock=clock) as runner:
        runner.enqueue("a")
        for step, merged in [(0, 0), (age * 0.9, 0), (age * 0.1, 1)]:
            clock.advance(step)
            runner.run()
            assert len(runner["merged"]) == merged


def test_connecting_again_does_not_double_the_flowfiles():
    flow = hr.Flow("cell")
    route = flow.add("RouteOnAttribute", {"a": "${a:notNull()}"}, penalty=timedelta(seconds=1))
    flow.input("in") >> route["a"] >> flow.output("out")
    flow.input("in") >> route["a", "unmatched"] >> flow.output("out")
    result = flow.run([hr.FlowFile("1", {"a": "x"}), "2"], timeout=timedelta(minutes=1))
    assert sorted(file.text for file in result["out"]) == ["1", "2"]


def test_a_port_that_exists_can_become_a_failure_port():
    flow = hr.Flow("failing")
    flow.input("in") >> flow.output("bad")
    assert len(flow.run(["a"])["bad"]) == 1
    flow.output("bad", failure=True)
    with pytest.raises(hr.FlowFailed, match="failure port"):
        flow.run(["a"])


def test_a_service_goes_by_its_id_as_in_a_runner():
    flow = hr.Flow("convert")
    flow.add_service(hr.Service("CSVReader", id="r"))
    services = {"Record Reader": "r", "Record Writer": hr.Service("JsonRecordSetWriter")}
    flow.input("in") >> flow.add("ConvertRecord", services, terminate=["failure"]) >> flow.output("out")
    assert flow.run(["a\n1\n"])["out"][0].json() == [{"a": 1}]
