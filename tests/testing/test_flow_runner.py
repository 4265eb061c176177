import json
import re
import threading
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone
from pathlib import Path
from unittest import mock

import pytest
from definitions import around, chain, connection, download, port, processor

import headrace as hr
from headrace.testing import Clock, FlowRunner

EXAMPLES = Path(__file__).parents[2] / "examples"
ALIEN = "com.example.Alien"
NEW_YEAR = datetime(2030, 1, 1, tzinfo=timezone.utc)


@pytest.fixture
def load():
    with ExitStack() as closing:
        yield lambda flow, **options: closing.enter_context(FlowRunner(flow, **options))


@pytest.fixture
def alien(load):
    """in, then a processor that Headrace lacks, then out."""

    def make(terminated=("failure",), **options):
        return load(download(chain(processor("call", type=ALIEN, autoTerminatedRelationships=terminated))), **options)

    return make


def run(flow, *contents):
    for content in contents:
        flow.enqueue(content)
    flow.run()
    return flow


def texts(files):
    return [file.text for file in files]


def sourced(**fields):
    """A source that Headrace lacks, then a stamp, then out."""
    source = processor("source", type=ALIEN, **fields)
    group = chain(source, processor("stamp", {"at": "${now():format('HH:mm:ss', 'UTC')}"}), inputPorts=[])
    return download(group | {"connections": group["connections"][1:]})


@pytest.mark.parametrize(
    ("stand_in", "expected"),
    [
        (None, ["a", "b"]),
        ("x", ["x", "x"]),
        ([b"x", hr.FlowFile("y")], ["x", "y", "x", "y"]),
        ([], []),
        (lambda file: file.text.upper(), ["A", "B"]),
        (lambda file: (letter for letter in file.text * 2), ["a", "a", "b", "b"]),
        (lambda file: None, []),
        (mock.Mock(side_effect=["1", "2"]), ["1", "2"]),
    ],
)
def test_what_can_stand_in_for_a_processor(alien, stand_in, expected):
    flow = alien()
    assert [problem.kind for problem in flow.validate()] == ["unsupported"]
    flow.replace("call", stand_in)
    assert flow.validate() == []
    assert texts(run(flow, "a", "b")["out"]) == expected
    assert texts(flow.received("call")) == ["a", "b"]


def test_canned_output_adds_to_the_inputs_attributes(alien, tmp_path):
    (tmp_path / "reply.json").write_text("{}")
    flow = alien()
    flow.replace("call", [hr.FlowFile("x", {"status": "200"}), tmp_path / "reply.json"])
    first, second = run(flow, hr.FlowFile("", {"id": "7"}))["out"]
    assert first.attributes.items() >= {"status": "200", "id": "7"}.items()
    assert (second.text, second.attributes["id"]) == ("{}", "7")


def test_a_class_or_another_type_stands_in(alien):
    @hr.processor
    def repeat(file, *, times: int):
        return file.text * times

    flow = alien()
    flow.replace("call", repeat, properties={"times": 3})
    run(flow, "a")
    services = {"Record Reader": hr.Service("CSVReader"), "Record Writer": hr.Service("JsonRecordSetWriter")}
    flow.replace("call", type="ConvertRecord", properties=services)
    assert texts(run(flow, "a\n1\n")["out"]) == ["aaa", '[{"a":1}]']


def test_the_one_connected_relationship_is_the_usual_one(load):
    group = chain(processor("call", type=ALIEN, autoTerminatedRelationships=["Original", "Retry", "Failure"]))
    group["connections"][1]["selectedRelationships"] = ["Response"]
    flow = load(download(group))
    flow.replace("call", lambda file: hr.Output(relationship="Retry") if file.text == "b" else "reply")
    assert texts(run(flow, "a", "b")["out"]) == ["reply"]
    assert (texts(flow.sent("call", "Retry")), flow.sent("call", "Failure")) == (["b"], [])
    assert "original" not in flow.explain()

    group["connections"][1]["selectedRelationships"] = ["left", "right"]
    with pytest.raises(hr.HeadraceError, match="`to=`"):
        load(download(group)).replace("call")


@pytest.mark.parametrize(
    ("error", "options", "is_raised"),
    [
        (OSError("down"), {}, False),
        (OSError("down"), {"raise_errors": True}, True),
        (OSError("down"), {"terminated": []}, True),
        (AssertionError("wrong request"), {}, True),
        (pytest.fail.Exception("wrong request"), {}, True),
    ],
)
def test_an_exception_of_a_stand_in(alien, error, options, is_raised):
    flow = alien(**options)
    flow.replace("call", mock.Mock(side_effect=error))
    if is_raised:
        with pytest.raises(type(error)) as caught:
            run(flow, "a")
        assert caught.value is error
    else:
        assert texts(run(flow, "a").sent("call", "failure")) == ["a"]
    flow.replace("call")
    assert texts(run(flow, "b")["out"]) == ["b"]


def test_retries_are_explained(load):
    fields = {"autoTerminatedRelationships": ["failure"], "retriedRelationships": ["failure"], "retryCount": 1}
    flow = load(download(chain(processor("call", type=ALIEN, **fields))))
    flow.replace("call", mock.Mock(side_effect=[OSError("down"), "reply"]))
    text = run(flow, "a").explain()
    assert re.search(r"(?s)call: tried, and kept for a retry\n +ERROR .*down.*call: success -> out\n.*'reply'", text)


def test_a_stand_in_that_returns_nonsense_fails_the_test(alien):
    flow = alien()
    with pytest.raises(hr.HeadraceError, match="not dict"):
        flow.replace("call", {"a": 1})
    flow.replace("call", lambda file: 7)
    with pytest.raises(hr.HeadraceError, match="not int"):
        run(flow, "a")
    flow.replace("call", hr.Output(relationship="retry"))
    with pytest.raises(hr.FlowFailed, match='no relationship "retry"'):
        run(flow, "a")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda flow: flow.replace("cal"), "did you mean 'call'"),
        (lambda flow: flow.replace("call", to="sucess"), "did you mean 'success'"),
        (lambda flow: flow.sent("call", "failed"), "did you mean 'failure'"),
        (lambda flow: flow.connection("call", "in"), r"only \['call success -> out'\]"),
        (lambda flow: flow.connection("cal"), "did you mean 'call'"),
        (lambda flow: flow.enqueue("", port="inn"), "did you mean 'in'"),
    ],
)
def test_a_wrong_name_fails_on_its_own_line(alien, call, message):
    with pytest.raises(hr.HeadraceError, match=message):
        call(alien())


def test_copies_of_a_group_are_told_apart_by_path(load):
    first, second = (chain(processor("call", type=ALIEN), name=name) for name in ("first", "second"))
    links = [("in", None, "in", "first"), ("out", "first", "in", "second"), ("out", "second", "out", None)]
    connections = [
        {
            "identifier": f"{b}{d}",
            "source": {"id": a, "groupId": b or "top"},
            "destination": {"id": c, "groupId": d or "top"},
        }
        for a, b, c, d in links
    ]
    flow = load(download(chain(name="top", processGroups=[first, second], connections=connections)))
    with pytest.raises(hr.HeadraceError, match="'first/call', 'second/call'"):
        flow.replace("call")
    flow.replace("first/call", lambda file: file.text + "1")
    flow.replace("second/call", lambda file: file.text + "2")
    assert texts(run(flow, "a")["out"]) == ["a12"]
    assert texts(flow.connection("first/out", "second/in").flowfiles) == ["a1"]


@pytest.mark.parametrize(
    ("ends", "marked"),
    [(("in", "orders/in"), True), (("orders/in", "mark"), True), (("mark",), False), (("orders/out", "out"), False)],
)
def test_any_connection_can_be_fed_and_read(load, ends, marked):
    flow = load(download(around(chain(processor("mark", {"marked": "yes"})))))
    flow.connection(*ends).enqueue("x")
    [output] = run(flow)["out"]
    assert ("marked" in output.attributes) == marked
    assert texts(flow.connection(*ends).flowfiles) == ["x"]
    assert len(run(flow)["out"]) == 1


def test_a_relationship_with_two_connections_is_sent_to_once(load):
    group = chain(processor("mark"), outputPorts=[port("out"), port("copy")])
    group["connections"].append(connection("mark", "copy", "success"))
    flow = run(load(download(group)), "a")
    assert [len(files) for files in (flow.sent("mark", "success"), flow["out"], flow["copy"])] == [1, 1, 1]
    with pytest.raises(hr.HeadraceError, match="several connections"):
        flow.connection("mark")


def test_a_failed_run_has_no_outputs_and_can_still_be_looked_at(load):
    flow = load(download(chain(processor("mark"))), failure_ports=["out"])
    with pytest.raises(hr.FlowFailed):
        run(flow, "a")
    assert (flow.outputs, texts(flow.received("out"))) == ({}, ["a"])
    assert "rolled back: " in flow.explain()


def test_state_is_set_read_and_kept_when_a_stand_in_changes(load):
    counting = {"Store State": "Store state locally", "Stateful Variables Initial Value": "0"}
    count = processor(
        "count", counting | {"n": "${getStateValue('n'):plus(1)}"}, autoTerminatedRelationships=["set state fail"]
    )
    flow = load(download(chain(count, processor("call", type=ALIEN))))
    flow.set_state("count", {"n": "10"})
    for _ in range(2):
        flow.replace("call")
        run(flow, "")
    assert [file.attributes["n"] for file in flow["out"]] == ["11", "12"]
    assert (flow.state("count")["n"], flow.state("count", "cluster")) == ("12", {})


@pytest.mark.parametrize(
    ("period", "seconds", "expected"),
    [
        ("20 min", 3600, ["00:00:00", "00:20:00", "00:40:00"]),
        ("1 day", 60, ["00:00:00"]),
        ("0 sec", 3, ["00:00:00", "00:00:01", "00:00:02"]),
    ],
)
def test_a_source_follows_its_timer(load, period, seconds, expected):
    flow = load(sourced(schedulingPeriod=period), clock=Clock(NEW_YEAR))
    flow.replace("source", type="GenerateFlowFile")
    flow.run(seconds)
    assert [file.attributes["at"] for file in flow["out"]] == expected
    assert flow.clock.elapsed == timedelta(seconds=seconds)


def test_a_canned_source_gives_once(load):
    flow = load(sourced())
    flow.replace("source", ["a", "b"])
    flow.run(10)
    assert texts(run(flow)["out"]) == ["a", "b"]


def test_a_source_needs_no_success(load):
    definition = sourced()
    definition["flowContents"]["connections"][0]["selectedRelationships"] = ["Response"]
    flow = load(definition)
    flow.replace("source", "a")
    assert texts(run(flow)["out"]) == ["a"]
    flow.replace("source", type="GenerateFlowFile")
    assert ['"success" is neither connected' in problem.cause for problem in flow.validate()] == [True]


def test_a_cron_source_runs_once_or_follows_its_schedule_over_time(load):
    flow = load(sourced(schedulingStrategy="CRON_DRIVEN", schedulingPeriod="0 0 6 * * ?"), clock=Clock(NEW_YEAR))
    flow.replace("source", lambda: "a")
    assert texts(run(flow)["out"]) == ["a"]
    flow.run(5 * 3600)
    assert len(flow["out"]) == 1
    flow.run(48 * 3600)
    assert len(flow["out"]) == 3


@pytest.mark.parametrize(("expiration", "tries"), [("100 sec", 4), ("10 sec", 1)])
def test_expiration_ends_a_loop_by_the_age_of_the_flowfile(expiration, tries, load):
    count = processor("count", {"Counter Name": "tries"}, "UpdateCounter")
    fetch = processor("fetch", {"File to Fetch": "/no/such/file"}, "FetchFile", penaltyDuration="30 sec")
    group = chain(count, fetch | {"autoTerminatedRelationships": ["failure", "permission.denied"]})
    group["processors"][1:1] = [
        processor("wait", {"Maximum Retries": "99", "Penalize Retries": "false"}, "RetryFlowFile")
    ]
    group["processors"][1]["autoTerminatedRelationships"] = ["failure", "retries_exceeded"]
    group["connections"].append(connection("fetch", "wait", "not.found"))
    group["connections"].append(connection("wait", "count", "retry", flowFileExpiration=expiration))
    flow = load(download(group), clock=Clock(NEW_YEAR))
    flow.enqueue("a")
    flow.run()
    assert flow.counters == {"tries": tries}


def test_a_bin_ages_in_a_flow_with_no_source(load):
    built = hr.Flow("bins")
    limits = {"Minimum Number of Entries": 9, "Max Bin Age": "5 min"}
    built.input("in") >> built.add("MergeContent", limits, terminate=["original", "failure"]) >> built.output("out")
    flow = load(built, clock=Clock(NEW_YEAR))
    flow.enqueue("a")
    flow.run(timedelta(hours=1))
    assert [event.time - NEW_YEAR for event in flow.provenance if event.type == "JOIN"] == [timedelta(minutes=5)]


def looping(retries):
    built = hr.Flow("loop")
    again = built.add("RetryFlowFile", {"Maximum Retries": retries}, terminate=["failure"], penalty="1 hour")
    built.input("in") >> again
    again["retry"] >> again
    again["retries_exceeded"] >> built.output("out")
    return built


def test_penalties_pass_with_no_sleep(load):
    flow = run(load(looping(20)), "a")
    assert (len(flow["out"]), flow.clock.elapsed) == (1, timedelta(hours=20))
    assert "RetryFlowFile: retry -> RetryFlowFile, penalized" in flow.explain()
    assert "... 10 more steps" in flow.explain()


def test_an_endless_loop_ends(load):
    flow = load(looping(2**31 - 1))
    flow.enqueue("a")
    with pytest.raises(hr.FlowFailed, match="circle"):
        flow.run(limit=100)


def test_a_class_runs_in_process_with_the_flows_properties(load):
    namespace = {}
    exec((EXAMPLES / "mask_logs/processors/MaskEmails.py").read_text(), namespace)
    flow = load(EXAMPLES / "mask_logs/flow.json", in_process=[namespace["MaskEmails"]], raise_errors=True)
    assert texts(run(flow, "to ada@example.org")["masked"]) == ["to ***"]
    with mock.patch.object(namespace["MaskEmails"], "transform", side_effect=KeyError), pytest.raises(KeyError):
        run(flow, "a")


def test_the_flow_that_was_given_is_left_as_it_is(load):
    original = hr.Flow.load(download(chain(processor("mark", {"marked": "yes"}))))
    flow = load(original)
    flow.replace("mark", "canned")
    assert (texts(run(flow, "a")["out"]), texts(original.run(["a"])["out"])) == (["canned"], ["a"])


def service(identifier, type=ALIEN, properties=None):
    return {"identifier": identifier, "name": identifier, "type": type, "properties": properties or {}}


def converting(*services, **fields):
    properties = {"Record Reader": "reader", "Record Writer": "writer"}
    convert = processor("convert", properties, "ConvertRecord", autoTerminatedRelationships=["failure"])
    return download(chain(convert, controllerServices=list(services)), **fields)


def test_an_unknown_service_matters_only_while_it_is_used(load):
    flow = load(converting(service("reader"), service("writer", "JsonRecordSetWriter"), service("unused")))
    assert [(problem.component, problem.kind) for problem in flow.validate()] == [("reader", "unsupported")]
    flow.replace("reader", hr.Service("CSVReader", {"Value Separator": ";"}))
    assert run(flow, "a;b\n1;2\n")["out"][0].json() == [{"a": 1, "b": 2}]


def test_functions_read_and_write_records_on_the_tests_thread(load):
    external = {"writer": {"identifier": "writer", "name": "Shared writer"}}
    flow, threads = load(converting(service("reader"), externalControllerServices=external)), set()

    def read(file):
        threads.add(threading.current_thread())
        return ({"word": word, "size": {"letters": len(word)}} for word in file.text.split())

    flow.replace("reader", read)
    flow.replace("Shared writer", lambda records: hr.FlowFile(json.dumps(records), {"mime.type": "text/x-test"}))
    [output] = run(flow, "to be")["out"]
    assert output.json() == [{"word": word, "size": {"letters": 2}} for word in ("to", "be")]
    assert (output.attributes["mime.type"], threads) == ("text/x-test", {threading.current_thread()})


def test_a_canned_schema_registry(load):
    by_name = {"Schema Access Strategy": "schema-name", "Schema Registry": "registry", "Schema Name": "${kind}"}
    services = (
        service("registry"),
        service("reader", "JsonTreeReader", by_name),
        service("writer", "JsonRecordSetWriter"),
    )
    flow = load(converting(*services))
    schema = {"type": "record", "name": "order", "fields": [{"name": "id", "type": "int"}]}
    flow.replace("registry", {"order": json.dumps(schema)})
    run(flow, *(hr.FlowFile('{"id": 1, "other": 2}', {"kind": kind}) for kind in ("order", "refund")))
    assert [file.json() for file in flow["out"]] == [[{"id": 1}]]
    assert 'no schema "refund"' in flow.sent("convert", "failure")[0].attributes["record.error.message"]


def test_an_exception_of_a_service_is_an_outage_unless_it_is_an_assertion(load):
    flow = load(converting(service("reader"), service("writer", "JsonRecordSetWriter")))
    flow.replace("reader", mock.Mock(side_effect=[OSError("down"), AssertionError("wrong"), OSError("down")]))
    assert "OSError: down" in run(flow, "a").logs[0].message
    with pytest.raises(AssertionError, match="wrong"):
        run(flow, "a")
    flow.raise_errors = True
    with pytest.raises(OSError, match="down"):
        run(flow, "a")


def test_a_canned_answer_of_the_wrong_kind_fails_the_test(load):
    flow = load(converting(service("reader"), service("writer", "JsonRecordSetWriter")))
    flow.replace("reader", {"id": 1})
    with pytest.raises(hr.HeadraceError, match="list of dicts"):
        run(flow, "a")
