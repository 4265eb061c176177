"""`entryDate` and `lineageStartDate`: a split or a merge is new, and its lineage is as old as its oldest parent's."""

import time

from serving import drain

import headrace as hr


def now():
    return time.time_ns() // 1_000_000


@hr.processor
def pause(file):
    time.sleep(0.005)
    return file


def stamp(flow, name):
    return flow.add("UpdateAttribute", {f"{name}.entered": "${entryDate}", f"{name}.began": "${lineageStartDate}"})


def stamping_flow():
    flow = hr.Flow("dates")
    split = flow.add("SplitText", {"Line Split Count": 1}, terminate=["original", "failure"])
    merge = flow.add("MergeContent", {"Merge Strategy": "Defragment"}, terminate=["original", "failure"])
    first, second = (flow.add(pause, terminate=["failure"]) for _ in range(2))
    flow.input("in") >> stamp(flow, "input") >> first >> stamp(flow, "changed") >> split
    split["splits"] >> stamp(flow, "split") >> second >> merge
    merge["merged"] >> stamp(flow, "merged") >> flow.output("out")
    return flow


def assert_dates(file, start):
    entered, began = (
        [int(file.attributes[f"{step}.{date}"]) for step in ("input", "changed", "split", "merged")]
        for date in ("entered", "began")
    )
    assert start <= entered[0] == entered[1] < entered[2] < entered[3] <= now()
    assert began == [entered[0]] * 4


def test_in_a_stateless_run():
    start = now()
    with stamping_flow() as flow:
        (file,) = flow.run(["a\nb\n"])["out"]
    assert_dates(file, start)


def test_in_the_durable_engine(tmp_path):
    start = now()
    with hr.Engine(tmp_path / "data") as engine:
        group = engine.upload(stamping_flow())
        group.start()
        group.send("a\nb\n")
        (file,) = drain(group, 1)
    assert_dates(file, start)
