"""The checks that measure Headrace against a limit, where no peer is needed."""

import filecmp
import itertools
import os
import subprocess
import sys
from pathlib import Path

from openwhisk import latency

import headrace as hr

HEADRACE = Path(sys.executable).with_name("headrace")
ON_ENGINE = [sys.executable, Path(__file__).with_name("on_engine.py")]

RUNNER_TESTS = """
import pytest
from LabelOrder import LabelOrder
from headrace.testing import Runner

@pytest.mark.parametrize("number", range(1000))
def test_labels(number):
    with Runner(LabelOrder, {"Label": "${source:toUpper()}"}) as runner:
        runner.enqueue('{"id": %d}' % number, {"source": "bench"})
        runner.run()
        assert runner["success"][0].json() == {"id": number, "label": "BENCH"}
"""


MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, status)
"""


def measure(*command: str | Path) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB."""
    # A process starts with its parent's peak, so a small one stands between.
    seconds, peak, status = subprocess.check_output([sys.executable, "-S", "-c", MEASURE, *command]).split()
    if int(status):
        sys.exit(f"{command[0]} ended with status {int(status)}")
    return float(seconds), int(peak) / 1024


def big_file(work: Path) -> str:
    (work / "in").mkdir()
    with open(work / "big", "wb") as file:
        file.writelines(itertools.repeat(os.urandom(1 << 20), 5 << 10))
    os.link(work / "big", work / "in/big")
    flow = hr.Flow("big-file")
    get = flow.add("GetFile", {"Input Directory": work / "in"})
    rename = flow.add("UpdateAttribute", {"filename": "${filename}.moved"})
    get >> rename >> flow.add("PutFile", {"Directory": work / "out"}, terminate=["success", "failure"])
    flow.save(work / "flow.json")
    seconds, peak = measure(HEADRACE, "run", work / "flow.json")
    if (work / "in/big").exists() or not filecmp.cmp(work / "big", work / "out/big.moved", shallow=False):
        sys.exit("big-file: the file did not arrive whole")
    return f"5 GB moved in {seconds:.1f} s and {peak:.0f} MB"


def runner_tests(work: Path) -> str:
    (work / "test_labels.py").write_text(RUNNER_TESTS)
    processors = f"pythonpath={Path(__file__).with_name('processors')}"
    seconds, _ = measure(sys.executable, "-B", "-m", "pytest", "-q", "-p", "pytest_headrace", "-o", processors, work)
    return f"a thousand tests in {seconds:.2f} s, pytest's own time included"


def backlog(work: Path, count: int = 10_000_000) -> str:
    filling, peak = measure(*ON_ENGINE, "fill", work / "data", str(count))
    size = sum(path.stat().st_size for path in work.rglob("*")) / 1e9
    restart, restart_peak = measure(*ON_ENGINE, "serve", work / "data", str(count))
    return (
        f"{count:,} FlowFiles queued in {filling:.0f} s, in {peak:.0f} MB of memory and {size:.1f} GB of disk; "
        f"after a crash, a whole process that serves from them takes {restart:.2f} s and {restart_peak:.0f} MB"
    )


def idle(work: Path, seconds: int = 60) -> str:
    share = float(subprocess.check_output([*ON_ENGINE, "idle", work / "data", str(seconds)]))
    return f"500 idle processors use {share:.2%} of a core"


CHECKS = {
    "big-file": big_file,
    "runner-tests": runner_tests,
    "openwhisk": latency,
    "backlog": backlog,
    "idle": idle,
}
