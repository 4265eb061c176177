"""How quickly the canvas opens a large flow, how smoothly it pans, and what being watched costs the engine.

It needs Chromium and Playwright: `scripts/install-servers chromium`, and the dependency groups `dev` and `servers`.
"""

import argparse
import contextlib
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from browsing import Canvas, chromium, upload
from definitions import connection, download, processor
from servers import COMMAND, PASSWORD, Server
from serving import eventually

ROW = 20
WHEN_DRAWN = """count => new Promise(function look(done) {
    const isDrawn = document.querySelectorAll(".react-flow__node").length >= count;
    requestAnimationFrame(() => isDrawn ? setTimeout(() => done(performance.now())) : look(done));
})"""
PAN = """millis => new Promise(done => {
    const pane = document.querySelector(".react-flow__pane"), times = [];
    const send = (type, step) => pane.dispatchEvent(new MouseEvent(type, {
        bubbles: true, view: window, clientX: 800 + 300 * Math.sin(step / 20), clientY: 500 + 150 * Math.sin(step / 13),
    }));
    send("mousedown", 0);
    requestAnimationFrame(function next(now) {
        const goesOn = times.push(now) < 3 || now < times[0] + millis;
        send(goesOn ? "mousemove" : "mouseup", times.length);
        goesOn ? requestAnimationFrame(next) : done(times);
    });
})"""


def flow(size: int) -> dict[str, Any]:
    """Chains of twenty processors. Only the first has a source, which runs as fast as it can."""
    source = "org.apache.nifi.processors.standard.GenerateFlowFile"
    steps = [processor("p0", {"Custom Text": "hello", "Batch Size": "100"}, source, schedulingPeriod="0 sec")]
    steps += [processor(f"p{n}", {"step": str(n)}) for n in range(1, size)]
    for n, step in enumerate(steps):
        step["position"] = {"x": 460 * (n // ROW), "y": 240 * (n % ROW)}
        step["autoTerminatedRelationships"] = ["success"] * (n % ROW == ROW - 1 or n == size - 1)
        step["scheduledState"] = "ENABLED" if n < ROW else "DISABLED"
    links = [connection(f"p{n - 1}", f"p{n}", "success") for n in range(size) if n % ROW]
    return download({"name": "large", "processors": steps, "connections": links})


def opening(canvas: Canvas, size: int) -> float:
    """From the request for the page to the frame that has every box, in seconds."""
    canvas.page.reload(wait_until="commit")
    return float(canvas.page.evaluate(WHEN_DRAWN, size)) / 1000


def panning(canvas: Canvas) -> str:
    gaps = sorted(after - before for before, after in pairwise(canvas.page.evaluate(PAN, 3000)))
    return f"{1000 / statistics.mean(gaps):.0f} frames/s, 95% of them within {gaps[len(gaps) * 95 // 100]:.0f} ms"


def rate(server: Server, last: str, seconds: float) -> float:
    def count() -> tuple[int, float]:
        status = server.get(f"/flow/processors/{last}/status")["processorStatus"]["aggregateSnapshot"]
        return status["flowFilesIn"], time.monotonic()

    before, began = count()
    time.sleep(seconds)
    after, ended = count()
    return (after - before) / (ended - began)


@contextlib.contextmanager
def polling(server: Server, group: str) -> Iterator[None]:
    """What a canvas on another machine asks of the server."""
    over = threading.Event()

    def poll() -> None:
        while not over.wait(1):
            assert server.call("GET", f"/flow/process-groups/{group}/totals").status == 200

    thread = threading.Thread(target=poll)
    thread.start()
    yield
    over.set()
    thread.join()


@contextlib.contextmanager
def tapping(server: Server, queue: str) -> Iterator[None]:
    command = ["env", f"HEADRACE_PASSWORD={PASSWORD}", *COMMAND, "tap", queue, "--json", "--url", server.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as tap:
        assert tap.stdout and tap.stdout.readline()
        yield
        tap.terminate()


@contextlib.contextmanager
def showing(canvas: Canvas, address: str, size: int) -> Iterator[None]:
    canvas.page.goto(address)
    canvas.page.evaluate(WHEN_DRAWN, size)
    yield
    canvas.page.goto("about:blank")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processors", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=3, help="the length of each measurement of the rate")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    size = options.processors
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "--provenance-size", "0 B") as server,
        chromium() as browser,
        Canvas(browser, server) as canvas,
    ):
        ids = upload(server, flow(size))
        address = canvas.log_in(ids["group"]).page.url
        print(f"{size} processors open in {statistics.median(opening(canvas, size) for _ in range(3)):.2f} s")
        print(f"panning, all in view: {panning(canvas)}")
        canvas.page.goto(f"{address}/{ids[f'p{size // 2}']}")
        canvas.page.locator(".figures").first.wait_for()
        print(f"panning, close up:    {panning(canvas)}")
        canvas.page.goto("about:blank")

        server.call("PUT", f"/flow/process-groups/{ids['group']}", {"id": ids["group"], "state": "RUNNING"})
        last = ids[f"p{min(size, ROW) - 1}"]
        watchers: dict[str, Callable[[], contextlib.AbstractContextManager[None]]] = {
            "unwatched": contextlib.nullcontext,
            "a canvas's requests": lambda: polling(server, ids["group"]),
            "headrace tap": lambda: tapping(server, ids["p0-p1"]),
            "Chromium on the same cores": lambda: showing(canvas, address, size),
        }
        eventually(lambda: rate(server, last, options.seconds))
        rates: dict[str, list[float]] = {name: [] for name in watchers}
        for _ in range(options.rounds):
            for name, watching in watchers.items():
                with watching():
                    rates[name].append(rate(server, last, options.seconds))
        for name, measured in rates.items():
            share = statistics.median(measured) / statistics.median(rates["unwatched"])
            spread = f"{min(measured):,.0f} to {max(measured):,.0f}"
            print(f"{name:28}{statistics.median(measured):10,.0f} FlowFiles/s ({spread}), {share:.1%} of unwatched")


if __name__ == "__main__":
    main()
