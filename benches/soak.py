"""Whether memory, file handles, threads and disk stay flat while a mixed durable flow runs and is watched.

It compares the second fifth of the run, when the caches and the provenance have filled, with the last fifth. The
status is 1 if a figure's mean has grown by more than a tenth, or if the flow stood still. It needs Linux, and the
group `dev`.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import headrace as hr

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from servers import Server

PROCESSORS = Path(__file__).with_name("processors")
ORDERS = "id,country,price,count,note\n" + "".join(
    f"{number},{'DE' if number % 3 else 'FR'},{number % 50}.5,{number % 7},{'n' * 700}\n" for number in range(100)
)
"""Above 64 KB, so that it takes a content file."""
POLLED = [
    "/flow/status",
    "/flow/process-groups/root/status?recursive=true",
    "/flow/bulletin-board",
    "/flow/metrics/prometheus",
    "/system-diagnostics",
]
PAUSE = 2
ALLOWED_GROWTH = 1.1


def mixed_flow(every: str) -> hr.Flow:
    flow = hr.Flow("soak", extensions=PROCESSORS)
    writer = hr.Service("JsonRecordSetWriter", {"Output Grouping": "output-oneline"})
    services = {"Record Reader": hr.Service("CSVReader"), "Record Writer": writer}
    source = flow.add("GenerateFlowFile", {"Custom Text": ORDERS, "batch": "${UUID()}"}, every=every)
    total = flow.add("TotalOrders", services, terminate=["original", "failure"])
    split = flow.add("SplitText", {"Line Split Count": 1}, terminate=["original", "failure"])
    label = flow.add("LabelOrder", {"Label": "${batch}"}, terminate=["original", "failure"])
    merge = flow.add(
        "MergeContent",
        {"Merge Strategy": "Defragment", "Delimiter Strategy": "Text", "Demarcator": "\n"},
        terminate=["original", "failure"],
    )
    reader = hr.Service("JsonTreeReader")
    query = flow.add(
        "QueryRecord",
        {"Record Reader": reader, "Record Writer": writer, "sums": "SELECT SUM(total) AS total FROM FLOWFILE"},
        terminate=["original", "failure"],
    )
    count = flow.add("UpdateCounter", {"Counter Name": "orders", "Delta": "${merge.count}"}, terminate=["success"])
    source >> total >> split >> label >> flow.add("UpdateAttribute", {"seen": "${now():toNumber()}"}) >> merge
    merge >> query >> count

    # CSV is no JSON, so each of these raises in Python, is penalized and comes back, until its tries are used up.
    failing = flow.add("LabelOrder", {"Label": "never"}, name="Failing", terminate=["success", "original"])
    retry = flow.add(
        "RetryFlowFile", {"Maximum Retries": 1}, penalty="1 sec", terminate=["retries_exceeded", "failure"]
    )
    source >> failing
    failing["failure"] >> retry
    retry["retry"] >> failing
    return flow


def watch(server: Server) -> int:
    """Asks what a canvas and a monitor would, and gives the number of orders that have come through."""
    for path in POLLED:
        assert server.call("GET", path).status == 200, path
    # It is never deleted, as by a client that has gone away.
    assert server.call("POST", "/provenance", {"provenance": {"request": {"maxResults": 20}}}).status == 201
    counters = server.get("/counters")["counters"]["aggregateSnapshot"]["counters"]
    return max((counter["valueCount"] for counter in counters if counter["name"] == "orders"), default=0)


def sample(engine: psutil.Process, data: Path) -> dict[str, float]:
    figures: dict[str, float] = {"Data folder, MB": 0}
    for path in data.rglob("*"):
        with suppress(FileNotFoundError):
            figures["Data folder, MB"] += path.stat().st_size / 2**20
    for name, processes in [("Engine", [engine]), ("Workers", engine.children(recursive=True))]:
        # Pages of files are left out: a busy machine evicts them, which would hide growth.
        memories = [process.memory_info() for process in processes]
        figures[f"{name}: memory, MB"] = sum(memory.rss - memory.shared for memory in memories) / 2**20
        figures[f"{name}: file handles"] = sum(process.num_fds() for process in processes)
        figures[f"{name}: threads"] = sum(process.num_threads() for process in processes)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--every", default="250 millis", help="the pause between batches of 100 orders")
    parser.add_argument("--samples", type=argparse.FileType("w", 1), help="a file for every sample, as JSON lines")
    options = parser.parse_args()
    samples, orders = [], []
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        with mixed_flow(options.every) as flow:
            flow.save(work / "flow.json")
        arguments = [work / "flow.json", "--extensions", PROCESSORS, "--provenance-size", "16 MB"]
        with Server(work, *arguments) as server:
            engine, start = psutil.Process(server.process.pid), time.monotonic()
            while (seconds := time.monotonic() - start) < options.minutes * 60:
                time.sleep(PAUSE)
                orders.append(watch(server))
                samples.append(sample(engine, server.data))
                if options.samples:
                    print(json.dumps({"seconds": seconds, "orders": orders[-1], **samples[-1]}), file=options.samples)
            busy = sum(sum(process.cpu_times()[:2]) for process in [engine, *engine.children(recursive=True)])

    fifth = max(len(samples) // 5, 1)
    faults = [] if orders[-1] > orders[-fifth - 1] else ["the flow stood still"]
    print(f"{orders[-1]:,} orders in {seconds / 60:.0f} minutes, on {busy / seconds:.0%} of a core\n")
    print("| Mean of | The second fifth | The last fifth |\n|---|--:|--:|")
    for name in samples[0]:
        early, late = (statistics.mean(it[name] for it in part) for part in (samples[fifth:][:fifth], samples[-fifth:]))
        print(f"| {name} | {early:.1f} | {late:.1f} |")
        if late > early * ALLOWED_GROWTH:
            faults.append(f"grew: {name}")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
