"""The checks of how Headrace's time grows with cores, with input and with the size of a flow."""

import functools
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from alone import HEADRACE, measure
from peers.run_peer import input_path

import headrace as hr

HERE = Path(__file__).resolve().parent
ROUNDS = 5

STREAM = """
import itertools, sys
import headrace as hr
lines = itertools.chain.from_iterable(open(sys.argv[2], "rb") for _ in range(int(sys.argv[3])))
for _ in hr.Flow.load(sys.argv[1]).stream(hr.FlowFile(line, {"source": "bench"}) for line in lines):
    pass
"""


def pass_seconds(workload: str, cores: int) -> float:
    """With a worker process for each core."""
    arguments = [HERE / f"flows/{workload}.json", input_path(workload), "lines", os.devnull, "2", str(cores)]
    confine = functools.partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:cores])
    run = json.loads(subprocess.check_output([sys.executable, HERE / "on_headrace.py", *arguments], preexec_fn=confine))
    return float(run["wall_s"] / run["passes"])


def core_scale(_: Path) -> str:
    def gain(workload: str) -> float:
        return statistics.median(pass_seconds(workload, 1) / pass_seconds(workload, 2) for _ in range(ROUNDS))

    return f"two cores give {gain('attributes'):.2f} times one on `attributes`, and {gain('python'):.2f} on `python`"


def growth(small: list[str | Path], large: list[str | Path]) -> str:
    (few, few_peak), (many, many_peak) = (min(measure(*command) for _ in range(ROUNDS)) for command in (small, large))
    return f"{many / few:.1f} times as long, in {many_peak:.0f} MB against {few_peak:.0f} MB"


def input_scale(_: Path) -> str:
    command: list[str | Path] = [sys.executable, "-c", STREAM, HERE / "flows/attributes.json", input_path("attributes")]
    return f"ten times the FlowFiles take {growth([*command, '1'], [*command, '10'])}"


def record_scale(work: Path) -> str:
    million, tenth = input_path("records"), work / "tenth.csv"
    tenth.write_bytes(b"".join(million.read_bytes().splitlines(keepends=True)[:100_001]))
    flow = hr.Flow("record-scale")
    services = {"Record Reader": hr.Service("CSVReader"), "Record Writer": hr.Service("JsonRecordSetWriter")}
    convert = flow.add("ConvertRecord", services)
    flow.input("in") >> convert >> flow.output("out")
    convert["failure"] >> flow.output("failure", failure=True)
    flow.save(work / "flow.json")
    command: list[str | Path] = [HEADRACE, "run", work / "flow.json"]
    return f"ten times the rows take {growth([*command, tenth], [*command, million])}"


def load_seconds(path: Path, processors: int) -> tuple[float, float]:
    """To load a chain and run one FlowFile through it, and to upload it to a durable engine and do the same."""
    flow = hr.Flow("chain")
    last = flow.input("in")
    for number in range(processors):
        last = last >> flow.add("UpdateAttribute", {"seen": f"${{seen:append('{number}'):length()}}"})
    last >> flow.output("out")
    flow.save(path.with_suffix(".json"))

    began = time.perf_counter()
    hr.Flow.load(path.with_suffix(".json")).run("one")
    stateless = time.perf_counter() - began
    with hr.Engine(path) as engine:
        began = time.perf_counter()
        group = engine.upload(hr.Flow.load(path.with_suffix(".json")))
        group.start()
        group.send("one")
        with group.receive():
            return stateless, time.perf_counter() - began


def flow_scale(work: Path) -> str:
    def least(processors: int) -> list[float]:
        rounds = [load_seconds(work / f"{processors}-{number}", processors) for number in range(ROUNDS)]
        return [min(times) for times in zip(*rounds, strict=True)]

    stateless, durable = (
        f"{many / few:.1f} times ({many:.2f} s)" for few, many in zip(least(200), least(2000), strict=True)
    )
    return f"2,000 processors against 200 load and run in {stateless}, and on the durable engine in {durable}"


CHECKS = {"core-scale": core_scale, "input-scale": input_scale, "record-scale": record_scale, "flow-scale": flow_scale}
