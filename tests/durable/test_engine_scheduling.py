"""When processors run, and what becomes of their FlowFiles when they fail or stop."""

import logging
import socket
import threading
import time

import pytest
from definitions import around, chain, connection, port, processor
from serving import PATIENCE, drain, eventually, load, nothing_comes, numbers, texts

import headrace as hr


def through(step, properties=None, **settings):
    flow = hr.Flow("through")
    flow.input("in") >> flow.add(step, properties, **settings) >> flow.output("out")
    return flow


def source(**settings):
    make = processor("make", {"generate-ff-custom-text": "${now():toNumber()}"}, "GenerateFlowFile", **settings)
    return load(chain(processors=[make], connections=[connection("make", "out", "success")], inputPorts=[]))


def test_a_timer_spaces_triggers(engine):
    group = engine.upload(source(schedulingPeriod="100 millis"))
    group.start()
    first, second, third = map(int, texts(drain(group, 3)))
    assert min(second - first, third - second) >= 100


def test_cron_fires_once_in_each_second_that_it_names(engine):
    group = engine.upload(source(schedulingStrategy="CRON_DRIVEN", schedulingPeriod="* * * * * ?"))
    group.start()
    seconds = [int(text) // 1000 for text in texts(drain(group, 3))]
    assert seconds == sorted(set(seconds))


def test_an_invalid_group_starts_nothing_and_lists_every_problem(engine):
    group = engine.upload(load(chain(processor("a", {"x": "${a:nope()}"}), processor("b", type="com.example.Unknown"))))
    with pytest.raises(hr.InvalidFlow) as caught:
        group.start()
    assert [(it.component, it.kind) for it in caught.value.problems] == [("a", "invalid"), ("b", "unsupported")]
    group.send("x")
    assert nothing_comes(group)


def test_what_ran_runs_again_after_a_restart_and_what_was_stopped_does_not(tmp_path):
    flow = load(chain(processor("tag")))
    with hr.Engine(tmp_path) as engine:
        engine.upload(flow, name="running").start()
        engine.upload(flow, name="stopped")
    with hr.Engine(tmp_path) as engine:
        for group in engine.groups:
            group.send("x")
        assert texts(drain(engine["running"], 1)) == ["x"]
        assert nothing_comes(engine["stopped"])


def test_held_flowfiles_are_requeued_by_a_stop_and_by_a_restart(tmp_path):
    settings = {"Minimum Number of Entries": 4, "Delimiter Strategy": "Text", "Demarcator File": ","}
    with hr.Engine(tmp_path) as engine:
        group = engine.upload(through("MergeContent", settings, terminate=["failure", "original"]))
        group.start()
        group.send(["a", "b"])
        assert nothing_comes(group)
        group.stop()
        group.start()
        group.send("c")
        assert nothing_comes(group)
    with hr.Engine(tmp_path) as engine:
        engine["through"].send("d")
        assert texts(drain(engine["through"], 1)) == ["a,b,c,d"]
        assert engine["through"].queued == 0


def test_a_bin_ages_out_with_no_further_input(engine):
    settings = {"Minimum Number of Entries": 9, "Max Bin Age": "1 sec"}
    group = engine.upload(through("MergeContent", settings, terminate=["failure", "original"]))
    group.start()
    group.send(["a", "b"])
    assert texts(drain(group, 1)) == ["ab"]


def test_a_rollback_penalizes_its_own_flowfile_alone(engine, caplog):
    tag = processor(
        "tag", {"half": "${n:toNumber():divide(${by})}"}, yieldDuration="1 millis", penaltyDuration="1 hour"
    )
    group = engine.upload(load(chain(tag)))
    group.start()
    group.send(hr.FlowFile(by, {"n": "6", "by": by}) for by in "203")
    assert texts(drain(group, 2)) == ["2", "3"]
    group.stop()
    assert group.queued == 1
    assert [record.levelno for record in caplog.records] == [logging.ERROR]


def test_a_retried_relationship_backs_off_and_is_then_taken(engine):
    tries = []

    @hr.processor(relationships=["success"])
    def flaky(file):
        tries.append(time.monotonic())
        raise OSError("down")

    flow = hr.Flow("retry")
    step = flow.add(flaky, terminate=["success", "original"], retry=["failure"], retries=2, penalty="100 millis")
    flow.input("in") >> step
    step["failure"] >> flow.output("out")
    group = engine.upload(flow)
    group.start()
    group.send("x")
    (file,) = drain(group, 1)
    assert (len(tries), sorted(file.attributes)) == (3, ["filename", "path", "uuid"])
    assert tries[1] - tries[0] >= 0.1
    assert tries[2] - tries[1] >= 0.2


def test_a_hung_processor_is_terminated_and_its_flowfile_goes_round_again(engine):
    entered, release = threading.Event(), threading.Event()

    @hr.processor
    def hang(file):
        if entered.is_set():
            return "second"
        entered.set()
        release.wait(PATIENCE)
        return "first"

    group = engine.upload(through(hang, terminate=["failure", "original"]))
    group.start()
    group.send("x")
    assert entered.wait(PATIENCE)
    group.stop(timeout=0.1)
    assert group.queued == 1
    group.start()
    assert texts(drain(group, 1)) == ["second"]
    release.set()
    assert nothing_comes(group)


def test_a_source_is_acknowledged_and_counters_survive(tmp_path):
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    for name in numbers(25):
        (inbox / name).write_text(name)
    flow = hr.Flow("files")
    count = flow.add("UpdateCounter", {"counter-name": "files"})
    flow.add("GetFile", {"Input Directory": inbox}, every="0 sec") >> count >> flow.output("out")
    with hr.Engine(tmp_path / "data") as engine:
        group = engine.upload(flow)
        group.start()
        eventually(lambda: not any(inbox.iterdir()))
        assert group.wait(PATIENCE)
    with hr.Engine(tmp_path / "data") as engine:
        assert engine["files"].counters == {"files": 25}
        assert sorted(texts(drain(engine["files"], 25)), key=int) == numbers(25)


def gated(concurrency, policy):
    """A group that splits lines, and sends the splits through one port and the originals through another."""
    split = processor("split", {"Line Split Count": "1"}, "SplitText", autoTerminatedRelationships=["failure"])
    connections = [
        connection("in", "split"),
        connection("split", "out", "splits"),
        connection("split", "whole", "original"),
    ]
    inner = chain(split, connections=connections, outputPorts=[port("out"), port("whole")])
    outer = around(inner | {"flowFileConcurrency": concurrency, "flowFileOutboundPolicy": policy})
    outer["outputPorts"].append(port("originals"))
    outer["connections"].append(connection("whole", "originals"))
    return load(outer)


@pytest.mark.parametrize(
    ("concurrency", "expected"),
    [
        ("SINGLE_FLOWFILE_PER_NODE", [("2", "1")] * 2 + [("3", "1")] * 3),
        ("SINGLE_BATCH_PER_NODE", [("5", "2")] * 5),
        ("UNBOUNDED", [(None, None)] * 5),
    ],
)
def test_a_group_lets_a_batch_out_whole(engine, concurrency, expected):
    group = engine.upload(gated(concurrency, "BATCH_OUTPUT"))
    group.send(["a\nb", "c\nd\ne"])
    group.start()
    files = drain(group, 5, "out")
    assert texts(files) == list("abcde")
    assert [
        (it.attributes.get("batch.output.out"), it.attributes.get("batch.output.whole")) for it in files
    ] == expected


def test_a_new_version_replaces_a_running_group_and_keeps_its_queue(engine):
    group = engine.upload(load(chain(processor("tag", {"version": "1"}))))
    group.start()
    group.send("old")
    assert group.wait(PATIENCE)
    group.replace(load(chain(processor("tag", {"version": "2"}))))
    group.send("new")
    assert [(file.text, file.attributes["version"]) for file in drain(group, 2)] == [("old", "1"), ("new", "2")]


def test_a_version_that_would_strand_flowfiles_changes_nothing(engine):
    group = engine.upload(load(chain(processor("tag"))))
    group.start()
    group.send("waiting")
    assert group.wait(PATIENCE)
    with pytest.raises(hr.HeadraceError, match="holds 1 FlowFiles"):
        group.replace(load(chain(processor("other"))))
    group.send("more")
    assert texts(drain(group, 2)) == ["waiting", "more"]


def test_a_start_says_why_a_service_could_not_be_enabled(engine):
    with socket.create_server(("", 0)) as taken:
        flow = hr.Flow("sockets")
        server = hr.Service("JettyWebSocketServer", {"Port": taken.getsockname()[1]})
        ends = ["connected", "disconnected", "text message", "binary message"]
        properties = {"WebSocket Server Controller Service": server, "Server URL Path": "/"}
        flow.add("ListenWebSocket", properties, terminate=ends)
        group = engine.upload(flow)
        with pytest.raises(hr.InvalidFlow, match="could not be enabled: cannot listen on port"):
            group.start()
