"""Connections: order, back pressure, expiration, swapping, and what survives a restart."""

import random

import pytest
from definitions import around, chain, connection, port, processor
from serving import drain, eventually, load, nothing_comes, numbers, texts

import headrace as hr

PRIORITIZER = "org.apache.nifi.prioritizer.{}Prioritizer"


def pipe(**settings):
    return load(chain(connections=[connection("in", "out", **settings)]))


def test_flowfiles_cross_a_flow_in_order(engine):
    group = engine.upload(load(around(chain(processor("tag", {"seen": "${n:plus(1)}"})))))
    group.start()
    group.send(hr.FlowFile(text, {"n": text}) for text in numbers(3000))
    files = drain(group, 3000)
    assert texts(files) == numbers(3000)
    assert [file.attributes["seen"] for file in files] == numbers(3001)[1:]
    assert group.queued == 0


@pytest.mark.parametrize(
    ("prioritizer", "expected"),
    [
        ("FirstInFirstOut", "abc"),
        ("OldestFlowFileFirst", "abc"),
        ("NewestFlowFileFirst", "cba"),
        ("PriorityAttribute", "bca"),
    ],
)
def test_prioritizers(engine, prioritizer, expected):
    group = engine.upload(pipe(prioritizers=[PRIORITIZER.format(prioritizer)]))
    group.send([hr.FlowFile("a"), hr.FlowFile("b", {"priority": "9"}), hr.FlowFile("c", {"priority": "10"})])
    assert "".join(texts(drain(group, 3))) == expected


def test_an_unknown_prioritizer_is_refused_by_name(engine):
    with pytest.raises(hr.HeadraceError, match=r"no prioritizer com\.example\.Random"):
        engine.upload(pipe(prioritizers=["com.example.Random"]))
    assert engine.groups == []


@pytest.mark.parametrize("limit", [{"backPressureObjectThreshold": 2}, {"backPressureDataSizeThreshold": "8 B"}])
def test_a_full_queue_pushes_back_on_a_sender(engine, limit):
    group = engine.upload(pipe(**limit))
    group.send(["1234", "5678"])
    with pytest.raises(TimeoutError):
        group.send("more", timeout=0.1)
    drain(group, 1)
    group.send("more", timeout=10)
    assert texts(drain(group, 2)) == ["5678", "more"]


def test_a_full_queue_pushes_back_on_a_source(engine):
    source = processor("make", type="GenerateFlowFile")
    onward = connection("make", "out", "success", backPressureObjectThreshold=50)
    group = engine.upload(load(chain(processors=[source], connections=[onward], inputPorts=[])))
    group.start()
    eventually(lambda: group.queued == 50)
    drain(group, 120)
    eventually(lambda: group.queued == 50)
    group.stop()
    assert group.queued == 50


def test_flowfiles_expire_though_nothing_polls(engine):
    group = engine.upload(pipe(flowFileExpiration="50 millis"))
    group.send(numbers(5))
    eventually(lambda: group.queued == 0)
    assert nothing_comes(group)


def test_a_delivery_that_raises_is_given_again(engine):
    group = engine.upload(pipe())
    group.send(numbers(3))
    with pytest.raises(ZeroDivisionError), group.receive(most=2) as files:
        assert texts(files) == ["0", "1"]
        _ = 1 / 0
    assert texts(drain(group, 3)) == numbers(3)


def test_a_long_queue_swaps_out_and_keeps_its_order_across_a_restart(tmp_path):
    count = 45_000
    with hr.Engine(tmp_path, provenance_size="0 B") as engine:
        group = engine.upload(pipe(backPressureObjectThreshold=0))
        group.send(numbers(count))
        first = drain(group, 25_000)
    with hr.Engine(tmp_path, provenance_size="0 B") as engine:
        (group,) = engine.groups
        assert group.queued == count - 25_000
        group.send("last")
        assert texts(first + drain(group, count - 25_000 + 1)) == [*numbers(count), "last"]


def test_content_of_every_size_survives_a_restart_and_its_source_file(tmp_path):
    contents = [random.Random(size).randbytes(size) for size in [0, 1, 65_536, 65_537, 9 << 20]]
    paths = [tmp_path / str(len(content)) for content in contents]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    with hr.Engine(tmp_path / "data") as engine:
        engine.upload(pipe()).send(contents + paths)
    for path in paths:
        path.unlink()
    with hr.Engine(tmp_path / "data") as engine:
        assert [file.content for file in drain(engine["orders"], 10)] == contents * 2


def test_each_connection_of_a_fan_out_gets_its_own_copy(engine):
    connections = [connection("in", "tag"), connection("in", "c"), *(connection("tag", to, "success") for to in "ab")]
    group = engine.upload(load(chain(processor("tag"), connections=connections, outputPorts=list(map(port, "abc")))))
    group.start()
    group.send("x")
    files = [drain(group, 1, name)[0] for name in "abc"]
    assert texts(files) == ["x"] * 3
    assert len({file.attributes["uuid"] for file in files}) == 3


def test_a_group_that_holds_flowfiles_is_not_removed(engine):
    group = engine.upload(pipe())
    group.send("x")
    with pytest.raises(hr.HeadraceError, match="holds 1 FlowFiles"):
        group.remove()
    drain(group, 1)
    group.remove()
    assert engine.groups == []
