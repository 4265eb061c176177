"""Times one flow on Headrace: on_headrace.py FLOW INPUT lines|whole OUTPUT SECONDS PROCESSES."""

import json
import resource
import sys
import time
from pathlib import Path

import headrace as hr

ATTRIBUTES = {"source": "bench"}
EXTENSIONS = Path(__file__).with_name("processors")


def main(flow_file: str, source: str, feed: str, output: str, seconds: str, processes: str) -> None:
    contents = Path(source).read_bytes().splitlines() if feed == "lines" else [Path(source)]
    inputs = [hr.FlowFile(content, ATTRIBUTES) for content in contents]
    with hr.Flow.load(flow_file, extensions=EXTENSIONS, processes={"LabelOrder": int(processes)}) as flow:
        size = 0
        with open(output, "wb") as file:
            for port, flowfile in flow.stream(inputs):
                size += flowfile.size
                if port == "out":
                    file.writelines([flowfile.content, b"\n"])

        passes, start, cpu = 0, time.perf_counter(), time.process_time()
        while not passes or time.perf_counter() - start < float(seconds):
            if sum(len(flowfile.content) for _, flowfile in flow.stream(inputs)) != size:
                sys.exit("a pass gave other output than the first")
            passes += 1
        wall, cpu = time.perf_counter() - start, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"passes": passes, "wall_s": wall, "cpu_s": cpu, "peak_rss_mb": peak}))


if __name__ == "__main__":
    main(*sys.argv[1:])
