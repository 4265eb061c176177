"""What validation finds in a flow, and what it lets pass."""

import pytest
from definitions import around, chain, connection, context, download, port, processor

import headrace as hr


def problems(group, *contexts, **fields):
    return hr.Flow.load(download(group, *contexts, **fields)).validate()


def assert_problems(found, *expected):
    """Each expected problem is its kind, followed by words of its message."""
    assert len(found) == len(expected), found
    for kind, *words in expected:
        assert any(it.kind == kind and all(word in it.message for word in words) for it in found), (words, found)


def plus(group, **parts):
    return group | {key: group.get(key, []) + more for key, more in parts.items()}


def test_lists_every_problem_at_once_with_its_place_and_its_fix():
    group = chain(
        processor("a", {"x": "${name:noSuchFunction()}", "y": "#{Region}"}, penaltyDuration="soon"),
        processor("b", type="com.example.Frobnicate"),
        processor("c", type="python.Missing"),
    )
    far = port("far", targetUris="https://nifi.example/nifi", outputPorts=[port("door")])
    found = problems(plus(group, remoteProcessGroups=[far], connections=[connection("door", "a")]))
    assert_problems(
        found,
        ("invalid", 'UpdateAttribute "a"', 'property "x"', "noSuchFunction"),
        ("environment", 'UpdateAttribute "a"', 'property "y"', "Region"),
        ("invalid", "Penalty Duration", '"soon"'),
        ("unsupported", "com.example.Frobnicate"),
        ("environment", '"Missing"'),
        ("unsupported", 'RemoteOutputPort "door"', "Transport Protocol is RAW"),
    )
    assert all("fix: " in problem.message for problem in found)


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"type": "com.example.UpdateAttribute"}, "unsupported"),
        ({"type": "python.UpdateAttribute"}, "environment"),
        ({"type": "UpdateAttribute", "bundle": {"artifact": "python-extensions"}}, "environment"),
    ],
)
def test_a_built_in_type_is_not_taken_for_another_of_the_same_name(fields, kind):
    assert_problems(problems(chain(processor("a", **fields))), (kind, "UpdateAttribute"))


def test_each_relationship_is_connected_or_auto_terminated():
    def routed(relationship, terminated):
        router = processor("r", {"big": "${a:isEmpty()}"}, "RouteOnAttribute", autoTerminatedRelationships=terminated)
        return chain(router, connections=[connection("in", "r"), connection("r", "out", relationship)])

    assert problems(routed("big", ["unmatched", "gone"])) == []
    assert_problems(problems(routed("big", [])), ("invalid", '"unmatched" is neither connected'))
    assert_problems(problems(routed("bigg", ["unmatched"])), ("invalid", 'did you mean "big"'))


def test_a_bad_property_does_not_hide_that_nothing_is_connected():
    group = chain(processor("a", {"x": "${x:nope()}"}), connections=[connection("in", "a")])
    assert_problems(problems(group), ("invalid", 'property "x"'), ("invalid", "auto-terminated", "success"))


def test_a_connection_to_itself_is_no_input():
    group = plus(chain(), processors=[processor("a")], connections=[connection("a", "a", "success")])
    assert_problems(problems(group), ("invalid", "needs an incoming connection"))


def test_a_source_takes_no_input():
    assert_problems(problems(chain(processor("a", type="GenerateFlowFile"))), ("invalid", "takes no incoming"))


def test_a_dangling_connection_is_the_only_problem_that_it_causes():
    group = chain(processor("a"), connections=[connection("in", "a"), connection("a", "nowhere", "success")])
    assert_problems(problems(group), ("invalid", "connection", 'destination "nowhere"'))


def test_an_identifier_may_repeat_across_groups_but_not_within_one():
    assert problems(around(around(chain(processor("a")), name="middle"))) == []
    group = plus(chain(), funnels=[port("f"), port("f")], connections=[connection("in", "f")])
    assert_problems(problems(group), ("invalid", "several components"))


def test_a_disabled_processor_is_not_checked_and_lets_nothing_pass():
    flow = hr.Flow.load(download(chain(processor("off", {"x": "${x:nope()}"}, scheduledState="DISABLED"))))
    assert flow.validate() == []
    with pytest.raises(hr.FlowFailed, match="off"):
        flow.run(["x"])


def test_a_funnel_with_no_way_out_is_a_sink_and_a_port_with_none_a_mistake():
    group = plus(chain(), funnels=[port("f")], connections=[connection("in", "f")])
    assert [it.text for it in hr.Flow.load(download(group)).run(["x"])["out"]] == ["x"]
    outer = around(chain())
    outer["connections"].pop()
    assert_problems(problems(outer), ("invalid", 'output port "out"', "no connection leads on"))


def test_funnels_may_not_form_a_loop():
    group = plus(chain(), funnels=[port("f"), port("g")], connections=[connection("f", "g"), connection("g", "f")])
    assert_problems(problems(group), ("invalid", '"f"', "loop"), ("invalid", '"g"', "loop"))


def test_a_failure_port_fails_the_run_from_any_depth():
    inner = chain(outputPorts=[port("out", name="rejected", portFunction="FAILURE")])
    with pytest.raises(hr.FlowFailed, match="rejected"):
        hr.Flow.load(download(around(inner))).run(["x"])


def test_top_ports_have_distinct_names():
    assert_problems(problems(plus(chain(), outputPorts=[port("o2", name="out")])), ("invalid", "same name"))


@pytest.mark.parametrize(
    ("fields", "kind", "words"),
    [
        ({"versionedFlowCoordinates": {"flowId": "1"}}, "unsupported", "flow registry"),
        (chain(flowFileConcurrency="SOME"), "invalid", "SINGLE_FLOWFILE_PER_NODE"),
        (chain(flowFileOutboundPolicy="LATER"), "invalid", "BATCH_OUTPUT"),
    ],
)
def test_refuses_a_nested_group_that_it_cannot_run(fields, kind, words):
    assert_problems(problems(around({"identifier": "inner", **fields})), (kind, words))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"schedulingPeriod": "often"}, "Run Schedule"),
        ({"schedulingStrategy": "CRON_DRIVEN", "schedulingPeriod": "* * * * *"}, "cron"),
        ({"retriedRelationships": ["success"], "retryCount": -1}, "Number of Retry Attempts"),
        ({"retriedRelationships": ["success"], "backoffMechanism": "WAIT"}, "YIELD_PROCESSOR"),
        ({"executionNode": "PRIMARY"}, "primary node"),
    ],
)
def test_checks_settings(fields, words):
    assert_problems(problems(chain(processor("a", **fields))), ("invalid", words))


def test_a_schedule_may_be_a_parameter():
    timed = processor("a", schedulingStrategy="CRON_DRIVEN", schedulingPeriod="#{When}")
    group = chain(timed, parameterContextName="main")
    assert problems(group, context("main", {"When": "0 0 6 * * ?"})) == []
    assert_problems(problems(group, context("main", {"When": None})), ("environment", "When"))


def test_a_group_does_not_inherit_its_parents_parameter_context():
    group = around(chain(processor("a", {"x": "#{Region}"})), parameterContextName="main")
    assert_problems(problems(group, context("main", {"Region": "eu"})), ("environment", "Region"))


def test_an_encrypted_value_is_a_missing_secret():
    assert_problems(problems(chain(processor("a", {"x": "enc{c0ffee}"}))), ("environment", '"x"', "encrypted"))


def test_only_a_sensitive_property_may_refer_to_a_sensitive_parameter():
    group = chain(processor("a", {"x": "#{Key}"}), parameterContextName="main")
    found = problems(group, context("main", {"Key": "hunter2"}, sensitive=["Key"]))
    assert_problems(found, ("invalid", '"x"', '"Key" is sensitive'))
    assert "hunter2" not in found[0].message


def service(identifier, type, properties=None):
    return processor(identifier, properties, type, scheduledState="DISABLED")


def converter(**fields):
    properties = {"Record Reader": "reader", "Record Writer": "writer"}
    return chain(processor("c", properties, "ConvertRecord", autoTerminatedRelationships=["failure"]), **fields)


READER, WRITER = service("reader", "CSVReader"), service("writer", "JsonRecordSetWriter")


def test_a_service_is_seen_from_its_group_and_those_inside_it():
    assert problems(around(converter(controllerServices=[READER]), controllerServices=[WRITER])) == []
    group = converter(controllerServices=[WRITER], processGroups=[{"controllerServices": [READER]}])
    assert_problems(problems(group), ("invalid", "Record Reader", "not inside"))


def test_the_nearest_service_with_an_identifier_wins():
    impostor = service("reader", "JsonRecordSetWriter")
    assert problems(around(converter(controllerServices=[READER, WRITER]), controllerServices=[impostor])) == []


def test_names_a_service_that_the_export_left_out():
    external = {"reader": {"identifier": "reader", "name": "Shared CSV"}}
    found = problems(converter(controllerServices=[WRITER]), externalControllerServices=external)
    assert_problems(found, ("environment", "Record Reader", "Shared CSV"))


def test_a_broken_service_is_reported_once_and_only_if_it_is_used():
    broken = service("reader", "CSVReader", {"Schema Access Strategy": "guess"})
    assert_problems(problems(converter(controllerServices=[broken, WRITER])), ("invalid", "CSVReader", "guess"))
    assert problems(chain(controllerServices=[broken])) == []


def test_services_may_not_use_each_other_in_a_cycle():
    cycle = [service("reader", "ReaderLookup", {"a": "other"}), service("other", "ReaderLookup", {"a": "reader"})]
    assert_problems(problems(converter(controllerServices=[*cycle, WRITER])), ("invalid", "cycle"))


def test_a_long_flow_is_valid():
    assert problems(chain(*(processor(f"p{number}", {"n": "${n}"}) for number in range(3000)))) == []
