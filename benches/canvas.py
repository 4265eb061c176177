"""How quickly the canvas opens a large flow, how smoothly it pans, and what being watched costs the engine.

A cost of a few percent drowns in the noise of a rate, so it is measured in two ways that do not:
- The server's CPU time while the flow is stopped, with the page open and without. Even if all of the engine stood still
  for that time, it would lose no more than that share of its rate.
- The rate under ten watchers at once, in many short rounds, each against its own unwatched turn. The watchers' own work
  is on the same cores, so this too is an upper bound. The browser is left out: it normally runs on another machine.

It needs Linux, Chromium and Playwright: `scripts/install-servers chromium`, and the groups `dev` and `servers`.
"""

import argparse
import contextlib
import math
import os
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, pairwise, permutations
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from browsing import Canvas, chromium, upload
from definitions import connection, download, processor
from servers import Server
from serving import eventually

ROW = 20
WATCHERS = 10
TURN_SECONDS = 0.5
IDLE_SECONDS = 8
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
    # Started last, as starting hundreds of others beside it takes long.
    steps.reverse()
    links = [connection(f"p{n - 1}", f"p{n}", "success") for n in range(size) if n % ROW]
    return download({"name": "large", "processors": steps, "connections": links})


def opening(canvas: Canvas, size: int) -> float:
    """From the request for the page to the frame that has every box, in seconds."""
    canvas.page.reload(wait_until="commit")
    return float(canvas.page.evaluate(WHEN_DRAWN, size)) / 1000


def panning(canvas: Canvas) -> str:
    gaps = sorted(after - before for before, after in pairwise(canvas.page.evaluate(PAN, 3000)))
    return f"{1000 / statistics.mean(gaps):.0f} frames/s, 95% of them within {gaps[len(gaps) * 95 // 100]:.0f} ms"


def cpu_share(server: Server) -> float:
    """Of one core."""

    def used() -> float:
        fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    before = used()
    time.sleep(IDLE_SECONDS)
    return (used() - before) / IDLE_SECONDS


def rate(server: Server, last: str) -> float:
    def count() -> tuple[int, float]:
        status = server.get(f"/flow/processors/{last}/status")["processorStatus"]["aggregateSnapshot"]
        return status["flowFilesIn"], time.monotonic()

    before, began = count()
    time.sleep(TURN_SECONDS)
    after, ended = count()
    return (after - before) / (ended - began)


@contextlib.contextmanager
def asking(server: Server, path: str, period: float) -> Iterator[None]:
    """Each of the watchers asks, waits for its period, and asks again. Their first requests are spread evenly."""
    over = threading.Event()

    def watch(number: int) -> None:
        pause = period * (number + 0.5) / WATCHERS
        while not over.wait(pause):
            assert server.call("GET", path).status == 200
            pause = period

    with ThreadPoolExecutor(WATCHERS) as pool:
        watchers = pool.map(watch, range(WATCHERS))
        try:
            yield
        finally:
            over.set()
        list(watchers)


def measure_page(server: Server, ids: dict[str, str], size: int) -> None:
    with chromium() as browser, Canvas(browser, server) as canvas:
        address = canvas.log_in(ids["group"]).page.url
        print(f"{size} processors open in {statistics.median(opening(canvas, size) for _ in range(3)):.2f} s")
        print(f"panning, all in view: {panning(canvas)}")
        canvas.page.goto(f"{address}/{ids[f'p{size // 2}']}")
        canvas.page.locator(".figures").first.wait_for()
        print(f"panning, close up:    {panning(canvas)}")
        watched = cpu_share(server)
    print(f"the server's CPU time, of one core: {watched:.1%} with the page open, {cpu_share(server):.1%} without")


def measure_rates(server: Server, ids: dict[str, str], size: int, seconds: float) -> None:
    server.call("PUT", f"/flow/process-groups/{ids['group']}", {"id": ids["group"], "state": "RUNNING"})
    last = ids[f"p{min(size, ROW) - 1}"]
    eventually(lambda: rate(server, last))
    requests = {
        "a canvas": (f"/flow/process-groups/{ids['group']}/totals", 1.0),
        "headrace tap": (f"/flowfile-queues/{ids['p0-p1']}/sample", 0.5),
    }
    rates: dict[str, list[float]] = {name: [] for name in ["unwatched", *requests]}
    orders, deadline = cycle(permutations(rates)), time.monotonic() + seconds
    while time.monotonic() < deadline or len(rates["unwatched"]) < 2:
        for name in next(orders):
            with asking(server, *requests[name]) if name in requests else contextlib.nullcontext():
                rates[name].append(rate(server, last))
    usual = statistics.mean(rates["unwatched"])
    print(f"unwatched: {usual:,.0f} FlowFiles/s, in {len(rates['unwatched'])} rounds")
    for name in requests:
        costs = [(free - held) / usual / WATCHERS for free, held in zip(rates["unwatched"], rates[name], strict=True)]
        margin = 2 * statistics.stdev(costs) / math.sqrt(len(costs))
        print(f"{name} costs {statistics.mean(costs):.2%} of that, give or take {margin:.2%} (two standard errors)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--processors", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=50, help="how long the rates are measured")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), "--provenance-size", "0 B") as server:
        ids = upload(server, flow(options.processors))
        measure_page(server, ids, options.processors)
        measure_rates(server, ids, options.processors, options.seconds)


if __name__ == "__main__":
    main()
