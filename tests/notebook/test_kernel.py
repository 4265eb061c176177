"""Headrace in a real Jupyter kernel."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from pictures import Picture

import headrace as hr

ROOT = Path(__file__).parent.parent.parent
SLOW_FLOW = """
import asyncio, itertools, time
import headrace as hr

@hr.processor
def slow(file: hr.FlowFile) -> str:
    time.sleep(0.02)
    return file.text

def around(*arguments, **options):
    flow = hr.Flow("<b>Slow</b>")
    flow.input("in") >> flow.add(*arguments, name="<i>Step</i>", **options) >> flow.output("out")
    return flow

in_python, native = around(slow, terminate=["failure"]), around("UpdateAttribute")
"""


def test_the_tutorial_runs_and_draws_the_picture_in_the_docs(tmp_path):
    notebook = nbformat.read(ROOT / "examples/tutorial.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if output.output_type == "execute_result"]
    assert all("text/html" in data for data in shown)
    assert "<Result accepted: 1, for review: 100, failed: 8>" in [data["text/plain"] for data in shown]
    printed = [output.text for output in outputs if output.output_type == "stream"]
    assert printed == ["<Result accepted: 1, for review: 100, failed: 0>\n"]
    assert hr.Flow.load(json.loads((tmp_path / "orders.json").read_text())).name == "Orders"

    def words(path):
        picture = Picture(path.read_text(encoding="utf-8"))
        return [re.sub(r"out · .*", "", it) for shape in picture.nodes + picture.labels for it in shape.words]

    assert words(tmp_path / "orders.svg") == words(ROOT / "docs/flow.svg")


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()

    def execute(code, *, interrupt_at=None):
        """The messages that a cell gives. It is interrupted once it shows something that matches `interrupt_at`."""
        messages = []

        def receive(message):
            nonlocal interrupt_at
            messages.append(content := message["content"] | {"type": message["msg_type"]})
            if interrupt_at and re.search(interrupt_at, content.get("data", {}).get("text/html", "")):
                interrupt_at = None
                manager.interrupt_kernel()

        client.execute_interactive(code, output_hook=receive, timeout=60, stop_on_error=False)
        return [it for it in messages if it["type"] not in ("status", "execute_input")]

    assert execute(SLOW_FLOW) == []
    yield execute
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def value(messages):
    assert messages[-1]["type"] == "execute_result", messages
    return messages[-1]["data"]["text/plain"]


@pytest.mark.parametrize(
    ("flow", "code"),
    [
        ("in_python", "in_python.run(['x'] * 100_000)"),
        ("native", "native.run(time.sleep(0.001) or 'x' for _ in itertools.count())"),
        ("native", "for _ in native.stream(itertools.repeat('x')): pass"),
    ],
)
def test_a_long_run_shows_progress_stops_on_interrupt_and_runs_again(kernel, flow, code):
    messages = kernel(code, interrupt_at=r'&lt;i&gt;Step&lt;/i&gt;</td><td class="number">[1-9]')
    assert messages[0]["type"] == "display_data"
    assert "&lt;b&gt;Slow&lt;/b&gt;" in messages[0]["data"]["text/html"]
    assert [it["ename"] for it in messages if it["type"] == "error"] == ["KeyboardInterrupt"]
    assert [it["data"] for it in messages if "data" in it][-1] == {"text/plain": ""}
    assert value(kernel(f"{flow}.run('x')")) == "<Result out: 1>"


def test_a_flow_runs_inside_the_event_loop_and_beside_it(kernel):
    code = """
async def inside():
    return in_python.run("x")

async def beside():
    run, ticks = asyncio.ensure_future(asyncio.to_thread(in_python.run, ["x"] * 10)), 0
    while not run.done():
        ticks += await asyncio.sleep(0.001, 1)
    return run.result(), ticks > 1

await inside(), await beside()
"""
    assert value(kernel(code)) == "(<Result out: 1>, (<Result out: 10>, True))"


def test_a_class_that_is_defined_again_takes_effect_at_once(kernel):
    cell = """
from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult

class Say(FlowFileTransform):
    def transform(self, context, flowfile):
        return FlowFileTransformResult("success", contents="{}")
"""
    kernel(cell.format("old"))
    assert value(kernel("says = around(Say, terminate=['failure']); says.run('')['out'][0].text")) == "'old'"
    kernel(cell.format("new"))
    assert value(kernel("says.run('')['out'][0].text")) == "'new'"


def test_an_engine_shows_its_flow_live_until_it_is_closed(tmp_path):
    manager, client = start_new_kernel()
    try:
        opening = f"engine = hr.Engine({str(tmp_path)!r}); group = engine.upload(native); engine"
        messages = []
        client.execute_interactive(SLOW_FLOW + opening, output_hook=messages.append, timeout=60)
        figures, picture = (it["content"] for it in messages if it["msg_type"] == "display_data")
        assert "&lt;i&gt;Step&lt;/i&gt;</td><td>stopped" in figures["data"]["text/html"]
        assert "<svg" in picture["data"]["text/html"]

        def await_update(words):
            while words not in (content := client.get_iopub_msg(timeout=60)["content"]).get("data", {}).get(
                "text/html", ""
            ):
                assert "ename" not in content, content
            assert content["transient"] == figures["transient"]

        client.execute("group.start(); group.send(['x'] * 1234)")
        await_update(">1,234</td>")
        client.execute("engine.close()")
        await_update("no longer live")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
