"""The work of LabelOrder on a Bytewax cluster of a process per core: on_bytewax.py INPUT OUTPUT SECONDS."""

import json
import multiprocessing
import os
import socket
import sys
import time
from pathlib import Path

import bytewax.operators as op
from bytewax.dataflow import Dataflow
from bytewax.inputs import DynamicSource, StatelessSourcePartition
from bytewax.outputs import DynamicSink, StatelessSinkPartition
from bytewax.testing import cluster_main
from plain import label, peak_rss_mb

BATCH = 100


class Feed(DynamicSource, StatelessSourcePartition):
    """Gives this worker's share of the lines in batches, once and then again until the time is up."""

    def __init__(self, contents, seconds):
        self.contents, self.seconds = contents, seconds

    def build(self, step_id, worker_index, worker_count):
        self.batches = self.repeat(self.contents[worker_index::worker_count])
        return self

    def repeat(self, share):
        self.start, self.cpu = time.monotonic(), time.process_time()
        while True:
            yield from (share[first : first + BATCH] for first in range(0, len(share), BATCH))
            if time.monotonic() - self.start >= self.seconds:
                return

    def next_batch(self):
        return next(self.batches)


class Drain(DynamicSink, StatelessSinkPartition):
    def __init__(self, keep):
        self.keep, self.kept, self.count = keep, [], 0

    def build(self, step_id, worker_index, worker_count):
        return self

    def write_batch(self, items):
        self.count += len(items)
        self.end, self.cpu = time.monotonic(), time.process_time()
        if self.keep:
            self.kept += items


def work(source, seconds, addresses, index):
    contents = Path(source).read_bytes().splitlines()
    feed, drain = Feed(contents, seconds), Drain(keep=not seconds)
    flow = Dataflow("python")
    op.output("out", op.map("label", op.input("in", flow, feed), label), drain)
    cluster_main(flow, addresses, index)
    return drain.kept, drain.count / len(contents), feed.start, drain.end, drain.cpu - feed.cpu, peak_rss_mb()


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def cluster(source, seconds):
    addresses = [free_address() for _ in os.sched_getaffinity(0)]
    with multiprocessing.get_context("spawn").Pool(len(addresses)) as pool:
        return zip(
            *pool.starmap(work, [(source, seconds, addresses, index) for index in range(len(addresses))], 1),
            strict=True,
        )


def main(source, output, seconds):
    shares, *_ = cluster(source, 0)
    Path(output).write_bytes(b"".join(content + b"\n" for share in shares for content, _ in share))
    _, passes, starts, ends, cpu, rss = cluster(source, float(seconds))
    print(
        json.dumps(
            {"passes": sum(passes), "wall_s": max(ends) - min(starts), "cpu_s": sum(cpu), "peak_rss_mb": sum(rss)}
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
