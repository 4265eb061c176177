"""Process groups that work as one unit, in both runners."""

import json
from pathlib import Path

import pytest
from definitions import around, chain, connection, download, port, processor
from launching import put_file, python_processor, sourced
from nesting import count, generate, inbox, judged, left_in_inbox, merging, tally
from serving import drain, eventually, load, nothing_comes, numbers, texts

import headrace as hr
from headrace.testing import FlowRunner, Runner

BAD = hr.FlowFile("bad", {"bad": "yes"})


def stateless(group, **fields):
    for each in group["outputPorts"]:
        each["portFunction"] = "FAILURE" if each["name"] == "failed" else "STANDARD"
    return group | {"executionEngine": "STATELESS", **fields}


def within(child, **fields):
    """A group with the same ports as its child, which each lead to or from the child's."""
    inside, ports = {"groupId": child["identifier"]}, {}
    for kind in ["inputPorts", "outputPorts"]:
        ports[kind] = [port(each["name"]) for each in child[kind]]
    ins, outs = ([each["name"] for each in child[kind]] for kind in ports)
    connections = [connection(name, name) | {"destination": {"id": name, **inside}} for name in ins]
    connections += [connection(name, name) | {"source": {"id": name, **inside}} for name in outs]
    return chain(name="outer", processGroups=[child], connections=connections, **ports, **fields)


def counts(files):
    return [file.attributes["count"] for file in files]


def slow():
    return python_processor("Slow", 'time.sleep(int(file.getAttribute("nap") or 0)); return Result("success")')


def splitting(*after):
    split = processor(
        "split", {"Line Split Count": "1"}, "SplitText", autoTerminatedRelationships=["original", "failure"]
    )
    group = chain(split, *after)
    group["connections"][1]["selectedRelationships"] = ["splits"]
    return group


@pytest.fixture(params=["stateless", "durable"])
def through(request):
    """Sends inputs through a flow, and gives as many outputs of each port as are expected, with the counters."""

    def through(group, inputs, expected, **options):
        with load(group, **options) as flow:
            if request.param == "stateless":
                result = flow.run(inputs)
                assert {name: len(result[name]) for name in expected} == expected
                return {name: result[name] for name in expected}, result.counters
            running = request.getfixturevalue("engine").upload(flow)
            running.send(inputs)
            running.start()
            outputs = {name: drain(running, number, name) for name, number in expected.items()}
            assert running.wait(30)
            assert running.queued == 0
            return outputs, running.counters

    return through


def test_a_failure_port_gets_the_input_and_leaves_state_and_counters(through):
    group = within(stateless(judged(count(), tally())))
    outputs, counters = through(group, ["a", BAD, "b"], {"out": 2, "failed": 1})
    assert (texts(outputs["out"]), counts(outputs["out"]), counters) == (["a", "b"], ["1", "2"], {"seen": 2})
    assert set(outputs["failed"][0].attributes) == {"bad", "filename", "path", "uuid"}
    assert set(outputs["out"][0].attributes) == {"count", "RouteOnAttribute.Route", "filename", "path", "uuid"}


def test_state_outlives_a_failure_that_ends_a_run_or_a_flow_inside_a_processor():
    group = within(stateless(judged(count())))
    Path("inner.json").write_text(json.dumps(download(group)))
    with load(group) as flow:
        assert [counts(flow.run(["a", BAD])["out"]) for _ in range(2)] == [["1"], ["2"]]
    with Runner("ExecuteStateless", {"Dataflow File": "inner.json"}) as runner:
        runner.enqueue("a")
        runner.enqueue("b", BAD.attributes)
        runner.run()
        assert runner.state() == {"count": '{"count":"1"}'}


def test_a_flowfile_keeps_its_uuid_and_loses_what_was_deleted(through):
    inner = chain(processor("inner", {"Delete Attributes Expression": "gone", "inside": "${uuid}"}))
    outputs, _ = through(within(stateless(inner)), [hr.FlowFile("a", {"gone": "1"})], {"out": 1})
    attributes = outputs["out"][0].attributes
    assert (attributes["inside"], "gone" in attributes) == (attributes["uuid"], False)


def test_each_input_enters_by_its_own_port_and_fans_out_in_one_transaction(through):
    inner = judged(processor("mark", {"mark": "yes"}))
    inner["inputPorts"] += [port("side"), port("past")]
    inner["connections"] += [connection("side", "out"), connection("side", "judge"), connection("past", "out")]
    inputs = {"in": ["a"], "side": ["b", BAD], "past": ["c"]}
    outputs, _ = through(within(stateless(inner)), inputs, {"out": 4, "failed": 1})
    marked = sorted((file.text, "mark" in file.attributes) for file in outputs["out"])
    assert marked == [("a", True), ("b", False), ("b", False), ("c", False)]


def test_a_merge_draws_further_inputs_into_its_transaction(through):
    outputs, _ = through(within(stateless(merging(3))), numbers(6), {"out": 2})
    assert texts(outputs["out"]) == ["012", "345"]


def test_new_flowfiles_leave_and_groups_nest(through):
    outputs, _ = through(within(stateless(around(stateless(splitting()), name="middle"))), ["a\nb"], {"out": 2})
    assert texts(outputs["out"]) == ["a", "b"]


@pytest.mark.parametrize(("tasks", "copies"), [(1, 1), (2, 2)])
def test_max_concurrent_tasks_gives_copies_that_run_side_by_side(tasks, copies, through):
    meet = python_processor("Who", 'time.sleep(0.002); return Result("success", attributes={"who": str(id(self))})')
    group = within(stateless(chain(meet), maxConcurrentTasks=tasks))
    outputs, _ = through(group, numbers(400), {"out": 400}, extensions="extensions")
    assert len({file.attributes["who"] for file in outputs["out"]}) == copies


def test_a_timeout_fails_a_stateless_run_and_leaves_the_state():
    group = within(stateless(chain(count(), slow()), statelessFlowTimeout="1 sec"))
    with load(group, extensions="extensions") as flow:
        with pytest.raises(hr.FlowFailed, match="time-out"):
            flow.run(["a", hr.FlowFile("b", {"nap": "600"})])
        assert counts(flow.run(["a"])["out"]) == ["1"]
        assert counts(flow.run(["a"])["out"]) == ["2"]


def test_a_timeout_requeues_the_input_in_the_durable_engine(engine):
    inner = stateless(chain(count(), tally(), slow()), statelessFlowTimeout="1 sec")
    group = engine.upload(load(inner, extensions="extensions"))
    group.send(["a", hr.FlowFile("b", {"nap": "600"}), "c"])
    group.start()
    assert counts(drain(group, 2)) == ["1", "2"]
    assert (group.queued, group.state("count"), group.counters) == (1, {"count": "2"}, {"seen": 2})


def test_stopping_terminates_a_transaction_that_hangs(engine):
    hang = python_processor(
        "Hang", 'os.path.exists("began") or (open("began", "w"), time.sleep(600)); return Result("success")'
    )
    group = engine.upload(load(stateless(chain(count(), hang)), extensions="extensions"))
    group.start()
    group.send("a")
    eventually(Path("began").exists)
    group.stop(timeout=0.1)
    group.start()
    assert counts(drain(group, 1)) == ["1"]


def test_the_state_inside_is_stored_and_exported():
    with hr.Engine("data") as engine:
        group = engine.upload(load(within(stateless(chain(count())))))
        group.start()
        group.send("a")
        assert counts(drain(group, 1)) == ["1"]
        with pytest.raises(hr.HeadraceError, match="while it is running"):
            group.export(include_state=True)
    with hr.Engine("data") as engine:
        [group] = engine.groups
        group.send("b")
        assert counts(drain(group, 1)) == ["2"]
        group.stop()
        group.export(include_state=True).save("moved.json")
    [inner] = json.loads(Path("moved.json").read_text())["flowContents"]["processGroups"]
    assert inner["executionEngine"] == "STATELESS"
    assert inner["processors"][0]["componentState"] == {"localNodeStates": [{"state": {"count": "2"}}]}
    with hr.Flow.load("moved.json") as flow:
        assert counts(flow.run(["c"])["out"]) == ["3"]


def test_a_source_inside_is_acknowledged_only_when_its_transaction_succeeds(engine):
    def flow(bad):
        return load(stateless(sourced(judged(inbox("a", "b"), processor("spoil", {"bad": bad}), tally()))))

    group = engine.upload(flow("yes"))
    group.start()
    assert nothing_comes(group, "out")
    assert (left_in_inbox(), group.counters) == (["a", "b"], {})
    group.replace(flow("${missing}"))
    assert sorted(texts(drain(group, 2, "out"))) == ["a", "b"]
    eventually(lambda: left_in_inbox() == [])


def test_a_group_without_ports_uses_up_its_source_in_a_stateless_run():
    inner = sourced(
        chain(inbox("a", "b", "c"), put_file("sent") | {"autoTerminatedRelationships": ["success", "failure"]})
    )
    inner |= {"outputPorts": [], "connections": inner["connections"][:1]}
    with load(within(stateless(inner))) as flow:
        flow.run()
    assert (sorted(path.name for path in Path("sent").iterdir()), left_in_inbox()) == (["a", "b", "c"], [])


def test_the_group_follows_the_schedule_of_its_source():
    group = within(stateless(sourced(chain(generate(schedulingPeriod="1 min")))))
    with FlowRunner(load(group)) as runner:
        runner.run(150)
        assert len(runner["out"]) == 3


def test_a_malformed_timeout_is_refused_by_both_runners(engine):
    flow = load(within(stateless(chain(), statelessFlowTimeout="soon")))
    assert [(problem.kind, "soon" in problem.message) for problem in flow.validate()] == [("invalid", True)]
    with pytest.raises(hr.HeadraceError, match="soon"):
        engine.upload(flow)


@pytest.mark.parametrize(
    ("concurrency", "expected"),
    [("SINGLE_FLOWFILE_PER_NODE", ["2", "2", "1"]), ("SINGLE_BATCH_PER_NODE", ["3"] * 3), ("UNBOUNDED", [None] * 3)],
)
def test_batch_output_counts_what_came_of_one_flowfile_or_one_batch(concurrency, expected):
    inner = splitting() | {"flowFileConcurrency": concurrency, "flowFileOutboundPolicy": "BATCH_OUTPUT"}
    with load(within(inner)) as flow:
        assert [file.attributes.get("batch.output.out") for file in flow.run(["a\nb", "c"])["out"]] == expected


def test_a_single_flowfile_is_through_before_the_next_enters():
    with load(within(merging(2) | {"flowFileConcurrency": "SINGLE_FLOWFILE_PER_NODE"})) as flow:
        assert texts(flow.run(["a", "b"])["out"]) == ["a", "b"]
