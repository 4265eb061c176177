"""Runs the workloads on Headrace and on its peers, checks that the outputs agree, and prints the ratios."""

import argparse
import sys
import tempfile
from pathlib import Path

import alone
import scaling
from alone import HEADRACE, ON_ENGINE
from peers import run_peer

HERE = Path(__file__).resolve().parent

# For each workload, the peers that it is compared with, and how many Python worker processes Headrace gets for that.
COMPARISONS = {
    "attributes": [("nifi-stateless", 1), ("benthos", 1)],
    "attributes-durable": [("nifi-standard", 1), ("nifi-standard-sync", 1)],
    "records": [("nifi-stateless", 1), ("benthos", 1)],
    "query": [("nifi-stateless", 1)],
    "split-merge": [("nifi-stateless", 1), ("benthos", 1)],
    "python": [("plain-python", 1), ("bytewax", run_peer.CORES)],
    "python-large": [("plain-python", 1)],
    "cold-start": [("nifi-stateless", 1), ("benthos", 1)],
}
CHECKS = scaling.CHECKS | alone.CHECKS
# What is printed under the table.
NOTES: list[str] = []


def headrace(job: argparse.Namespace) -> run_peer.Run:
    workload = run_peer.WORKLOADS[job.workload]
    flow = HERE / f"flows/{workload.flow}.json"
    if job.workload == "cold-start":
        return run_peer.whole_process([HEADRACE, "run", flow, job.input, "--attribute", "source=bench"], job)
    arguments = [flow, job.input, workload.feed, job.output, str(job.seconds), str(job.processes)]
    return run_peer.self_timed([sys.executable, HERE / "on_headrace.py", *arguments], job)


def headrace_durable(job: argparse.Namespace) -> run_peer.Run:
    flow = HERE / f"flows/{run_peer.WORKLOADS[job.workload].flow}.json"
    arguments = [job.work / "data", flow, job.input, job.output, str(job.seconds)]
    run = run_peer.self_timed([*ON_ENGINE, "workload", *arguments], job)
    NOTES.append(f"- `{job.workload}-durable`: {(job.work / 'report').read_text().splitlines()[0]}")
    return run


def compare(name: str, options: argparse.Namespace) -> bool:
    """Prints a row for each peer, and says whether all agreed."""
    workload = name.removesuffix("-durable")

    def measure(peer: str, processes: int) -> dict:
        job = {"peer": peer, "workload": workload, "processes": processes, "flow": None, "verbose": False}
        return run_peer.measure(argparse.Namespace(**job, warmup=options.warmup, seconds=options.seconds, timeout=600))

    # A shared machine's speed changes by the minute, so the two take turns, and each round gives a ratio of its own.
    agreed = True
    for peer, processes in COMPARISONS[name]:
        subject = "headrace" if workload == name else "headrace-durable"
        rounds = [(measure(subject, processes), measure(peer, processes)) for _ in range(options.rounds)]
        rounds.sort(key=lambda pair: pair[1]["seconds"] / pair[0]["seconds"])
        ratios = [f"{theirs['seconds'] / own['seconds']:.2f}" for own, theirs in rounds]
        middle = (len(rounds) - 1) // 2
        (own, theirs), agrees = rounds[middle], len({run["digest"] for pair in rounds for run in pair}) == 1
        ratio = f"{ratios[middle]} | {ratios[0]} to {ratios[-1]}" if agrees else "the outputs differ |"
        label = f"`{name}`" + (f", {processes} processes" if processes > 1 else "")
        print(f"| {label} | {own['seconds']:.4f} | `{peer}` | {theirs['seconds']:.4f} | {ratio} |", flush=True)
        agreed &= agrees
    return agreed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*COMPARISONS, *CHECKS]))
    parser.add_argument("--warmup", type=int, default=20, help="seconds of untimed passes on a JVM (default 20)")
    parser.add_argument("--seconds", type=int, default=5, help="least seconds of timed passes (default 5)")
    parser.add_argument("--rounds", type=int, default=3, help="turns of Headrace and of each peer (default 3)")
    options = parser.parse_args()
    names = options.names or [*COMPARISONS, *CHECKS]
    if unknown := set(names) - {*COMPARISONS, *CHECKS}:
        parser.error(f"there is no {', '.join(sorted(unknown))}")
    run_peer.PEERS["headrace"] = (headrace, list(COMPARISONS))
    run_peer.PEERS["headrace-durable"] = (headrace_durable, ["attributes"])

    print("| Workload | Headrace, s | Peer | Peer, s | Headrace's speed, times the peer's | Least and most |")
    print("|---|--:|---|--:|--:|--:|")
    agreed = [compare(name, options) for name in names if name in COMPARISONS]
    print("", *NOTES, sep="\n")
    run_peer.CACHE.mkdir(parents=True, exist_ok=True)
    for name in filter(CHECKS.__contains__, names):
        with tempfile.TemporaryDirectory(prefix="run-", dir=run_peer.CACHE) as work:
            print(f"- `{name}`: {CHECKS[name](Path(work))}", flush=True)
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
