import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs/testing.md").read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_the_manual_runs_and_prints_what_it_shows(run_pytest, tmp_path, workers):
    shutil.copy(ROOT / "examples/orders/orders.json", tmp_path)
    source = "\n\n".join(blocks("python"))
    output = run_pytest(source, "--flow-coverage", "-n", workers)
    assert f"1 failed, {source.count('def test_') - 1} passed" in output, output
    assert "FAILED test_it.py::test_that_fails" in output
    report, coverage = blocks("text")
    assert f"-\n{report}" in output
    assert f"=\n{coverage}=" in output


def test_the_plugin_loads_nothing_of_headrace_until_it_is_used(run_pytest):
    source = "import sys\ndef test_it():\n    assert 'headrace' not in sys.modules"
    output = run_pytest(source, "--flow-coverage")
    assert "1 passed" in output
    assert "No test ran a flow" in output


def test_installing_registers_the_plugin():
    try:
        declared = metadata.distribution("headrace").entry_points
    except metadata.PackageNotFoundError:
        pytest.skip("headrace is not installed")
    assert [(it.name, it.value) for it in declared.select(group="pytest11")] == [("pytest_headrace", "pytest_headrace")]


def test_a_failure_explains_the_runners_of_its_own_test_only(run_pytest):
    source = """
import pytest
import headrace as hr
from headrace.testing import Runner

@hr.processor
def divide(file):
    return str(1 / int(file.text))

@pytest.fixture(scope="module")
def shared():
    with Runner(divide) as runner:
        yield runner

def test_passes(shared, headrace_runner):
    headrace_runner("LogAttribute").run()

def test_fails(shared):
    with Runner("UpdateAttribute", {"a": "b"}) as closed:
        closed.enqueue("x")
        closed.run()
    shared.enqueue("0", {"filename": "zero.txt"})
    shared.run()
    assert shared["success"]

def test_fails_with_no_runner():
    assert False
"""
    output = run_pytest(source, "--show-capture=all")
    assert output.count("Where each FlowFile went") == 1
    assert "LogAttribute" not in output
    assert "UpdateAttribute\n  FlowFile 1: 'x'\n    UpdateAttribute: success\n      set a='b'\n" in output
    assert "divide\n  FlowFile 1 zero.txt: '0'\n    divide: failure\n      ERROR " in output
    assert "ZeroDivisionError" in output


def test_fixtures_close_what_they_made(run_pytest):
    source = """
import pytest
import headrace as hr

made = []

def test_first(headrace_runner, headrace_flow):
    made.extend([headrace_runner("LogAttribute"), headrace_flow(hr.Flow("empty"))])

@pytest.mark.parametrize("index", [0, 1])
def test_then(index):
    with pytest.raises(hr.HeadraceError, match="closed"):
        made[index].run()
"""
    assert "3 passed" in run_pytest(source)


def test_what_is_left_open_is_stopped_at_exit(tmp_path):
    (tmp_path / "Parting.py").write_text("""
import sys
from nifiapi.flowfiletransform import FlowFileTransform

class Parting(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    def __init__(self, **kwargs):
        pass

    def transform(self, context, flowfile):
        pass

    def onStopped(self, context):
        print("stopped", file=sys.stderr)
""")
    script = """
import ctypes
from headrace.testing import Runner
from Parting import Parting

runners = [Runner(Parting), Runner("Parting", extensions="Parting.py")]
for runner in runners:
    runner.run()
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(runner))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "stopped\nstopped\n")
