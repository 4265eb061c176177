"""The processes that are measured on the durable engine: on_engine.py workload|fill|serve|idle DIRECTORY ..."""

import json
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import headrace as hr

ATTRIBUTES = {"source": "bench"}
BATCH = 1000


def one_pass(group: hr.Group, inputs: list[hr.FlowFile], ports: list[str], sink: Callable[[str, bytes], None]) -> None:
    """Feeds batches, each acknowledged once it is synced, while a thread for each port drains it."""

    def feed() -> None:
        for start in range(0, len(inputs), BATCH):
            group.send(inputs[start : start + BATCH])

    def drain(port: str) -> None:
        while not feeding.done() or group.queued:
            with group.receive(port, timeout=0.005) as files:
                for file in files:
                    sink(port, file.content)

    with ThreadPoolExecutor(1 + len(ports)) as threads:
        feeding = threads.submit(feed)
        for work in [feeding, *[threads.submit(drain, port) for port in ports]]:
            work.result()


def sync_seconds(folder: Path) -> float:
    """The median time to append 4 KB to a file and sync it."""
    times = []
    with open(folder / "sync-probe", "wb", buffering=0) as file:
        for _ in range(200):
            start = time.perf_counter()
            file.write(os.urandom(4096))
            os.fsync(file.fileno())
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def workload(directory: str, flow_file: str, source: str, output: str, seconds: str) -> None:
    """Prints a line about the syncs, and then the timing as JSON."""
    inputs = [hr.FlowFile(line, ATTRIBUTES) for line in Path(source).read_bytes().splitlines()]
    ports = [port["name"] for port in json.loads(Path(flow_file).read_text())["flowContents"]["outputPorts"]]
    with hr.Engine(directory) as engine:
        group = engine.upload(hr.Flow.load(flow_file))
        group.start()
        first: list[tuple[str, bytes]] = []
        one_pass(group, inputs, ports, lambda port, content: first.append((port, content)))
        Path(output).write_bytes(b"".join(content + b"\n" for port, content in first if port == "out"))
        size, sizes = sum(len(content) for _, content in first), []
        first.clear()

        passes, before, start, cpu = 0, engine._core.commits(), time.perf_counter(), time.process_time()
        while not passes or time.perf_counter() - start < float(seconds):
            one_pass(group, inputs, ports, lambda _, content: sizes.append(len(content)))
            if sum(sizes) != size:
                sys.exit("a pass gave other output than the first")
            sizes.clear()
            passes += 1
        wall, cpu = time.perf_counter() - start, time.process_time() - cpu
        commits, committing = (now - then for now, then in zip(engine._core.commits(), before, strict=True))
    print(
        f"{commits / passes:.0f} synced commits a pass, of {committing / commits * 1000:.1f} ms each; "
        f"one fsync of 4 KB takes {sync_seconds(Path(directory).parent) * 1000:.2f} ms on this disk"
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"passes": passes, "wall_s": wall, "cpu_s": cpu, "peak_rss_mb": peak}))


def fill(directory: str, count: str) -> None:
    """Queues FlowFiles of 100 bytes, and ends as a crash would."""
    connection = {"source": {"id": "in"}, "destination": {"id": "out"}, "selectedRelationships": [""]}
    unlimited = {"backPressureObjectThreshold": 0, "backPressureDataSizeThreshold": "0 B"}
    contents = {
        "name": "backlog",
        "inputPorts": [{"identifier": "in", "name": "in"}],
        "outputPorts": [{"identifier": "out", "name": "out"}],
        "connections": [{"identifier": "queue", **connection, **unlimited}],
    }
    engine = hr.Engine(directory)
    group = engine.upload(hr.Flow.load({"flowContents": contents}))
    group.start()
    for start in range(0, int(count), 10 * BATCH):
        group.send([b"%0100d" % number for number in range(start, min(start + 10 * BATCH, int(count)))])
    os._exit(0)


def serve(directory: str, count: str) -> None:
    """Takes the first batch of what `fill` left, and has one more FlowFile acknowledged."""
    with hr.Engine(directory) as engine:
        group = engine["backlog"]
        queued = group.queued
        with group.receive() as files:
            if queued != int(count) or [int(file.content) for file in files] != list(range(BATCH)):
                sys.exit("the queue is not as it was left")
        group.send("more")


def idle(directory: str, seconds: str) -> None:
    """Prints the share of a core that 500 running processors use: 25 chains, each behind a GetFile with no files."""
    empty = Path(directory).with_name("empty")
    empty.mkdir()
    flow = hr.Flow("idle")
    for _ in range(25):
        last = flow.add("GetFile", {"Input Directory": empty})
        for _ in range(19):
            last = last >> flow.add("UpdateAttribute", {"seen": "${now()}"})
        last >> flow.output("out")
    with hr.Engine(directory) as engine:
        engine.upload(flow).start()
        time.sleep(2)
        cpu = time.process_time()
        time.sleep(float(seconds))
        print((time.process_time() - cpu) / float(seconds))


if __name__ == "__main__":
    {"workload": workload, "fill": fill, "serve": serve, "idle": idle}[sys.argv[1]](*sys.argv[2:])
