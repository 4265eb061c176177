#!/usr/bin/env python3
"""Runs one benchmark workload on one peer and prints the figures as a line of JSON. See ../README.md."""

import argparse
import contextlib
import fcntl
import hashlib
import json
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "headrace-peers"
CORES = len(os.sched_getaffinity(0))


class Workload(NamedTuple):
    flow: str
    input: str
    feed: str  # "lines": a FlowFile per line; "whole": the file is one FlowFile
    items: int


WORKLOADS = {
    "attributes": Workload("attributes", "orders-100k.ndjson", "lines", 100_000),
    "records": Workload("records", "sales.csv", "whole", 1_000_000),
    "query": Workload("query", "sales.csv", "whole", 1_000_000),
    "split-merge": Workload("split-merge", "lines.txt", "whole", 1_000_000),
    "python": Workload("python", "orders-10k.ndjson", "lines", 10_000),
    "python-large": Workload("python", "large-order.json", "whole", 1),
    "cold-start": Workload("cold-start", "order.ndjson", "lines", 1),
}


def digest(path):
    """The count of non-empty lines and the sum of their hashes. JSON loses its white space and key order first."""
    count = total = 0
    with open(path, "rb") as file:
        for line in filter(None, map(bytes.strip, file)):
            if line.startswith((b"{", b"[")):
                with contextlib.suppress(ValueError):
                    line = json.dumps(json.loads(line), sort_keys=True, separators=(",", ":")).encode()
            count += 1
            total += int.from_bytes(hashlib.sha256(line).digest()[:8], "big")
    return f"{count}:{total % 2**64:016x}"


# Inputs and builds


def cached(name, sources, build):
    """The folder that build() filled, made once for each state of the source files."""
    key = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()[:12]
    folder = CACHE / f"{name}-{key}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            print(f"run_peer: preparing {name}, once", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            (folder / "complete").touch()
    return folder


def call(*command, **options):
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    )
    if done.returncode:
        sys.exit(f"run_peer: {command[0]} failed\n{done.stdout.decode(errors='replace')[-4000:]}")


def input_path(workload):
    name, script = WORKLOADS[workload].input, HERE / "generate.py"
    return cached(name, [script], lambda folder: call(sys.executable, script, name, folder / name)) / name


def jdk():
    for home in [Path(os.environ.get("JAVA_HOME", "")), *sorted(Path("/usr/lib/jvm").glob("*"))]:
        if (home / "bin/javac").exists() and (home / "release").exists():
            version = re.search(r'^JAVA_VERSION="(\d+)', (home / "release").read_text(), re.M)
            if version and int(version[1]) >= 21:
                return home
    sys.exit("run_peer: needs a JDK of version 21 or later; set JAVA_HOME")


def nifi_class_path():
    pom = HERE / "nifi/pom.xml"
    sources = list((HERE / "nifi/src").rglob("*.java"))
    resources = [path for path in (HERE / "nifi/resources").rglob("*") if path.is_file()]

    def resolve(folder):
        shutil.copy(pom, folder)
        call(
            "mvn",
            "-B",
            "-q",
            "dependency:build-classpath",
            "-Dmdep.outputFile=jars",
            cwd=folder,
            env={**os.environ, "JAVA_HOME": str(jdk())},
        )

    def compile_driver(folder):
        call(jdk() / "bin/javac", "--release", "21", "-proc:none", "-cp", jars, "-d", folder / "classes", *sources)
        call(
            jdk() / "bin/jar",
            "cf",
            folder / "peer.jar",
            "-C",
            folder / "classes",
            ".",
            "-C",
            HERE / "nifi/resources",
            ".",
        )

    jars = (cached("nifi-jars", [pom], resolve) / "jars").read_text().strip()
    return f"{cached('nifi-driver', [pom, *sources, *resources], compile_driver) / 'peer.jar'}:{jars}"


def nifi_python():
    """NiFi's Python framework and nifiapi, unpacked from their jars."""

    def unpack(folder):
        for jar in nifi_class_path().split(":"):
            if Path(jar).parent.parent.name in ("nifi-python-framework", "nifi-python-extension-api"):
                with zipfile.ZipFile(jar) as archive:
                    archive.extractall(folder)

    return cached("nifi-python", [HERE / "nifi/pom.xml"], unpack)


# Running


class Run(NamedTuple):
    """One measurement: the wall and CPU seconds of all its passes over the input."""

    passes: float
    wall_s: float
    cpu_s: float
    peak_rss_mb: float


def execute(command, job, stdout, env=None):
    """Runs a command in the job's folder and measures the whole process. Nothing that it started outlives it."""
    log = job.work / "stderr"
    with open(stdout, "wb") as out, open(log, "wb") as err:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=job.work,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )

    def stop():
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    deadline = threading.Timer(job.timeout, stop)
    deadline.start()
    try:
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
    finally:
        deadline.cancel()
        stop()
    if status or job.verbose:
        sys.stderr.write(log.read_text(errors="replace")[-8000:])
    if status:
        sys.exit(f"run_peer: {job.peer} ended with status {os.waitstatus_to_exitcode(status)} after {wall:.0f} s")
    return Run(1, wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def self_timed(command, job, env=None):
    """For a driver that writes job.output, warms up, times its own passes and prints a Run."""
    execute(command, job, job.work / "report", env)
    return Run(**json.loads((job.work / "report").read_text().splitlines()[-1]))


def whole_process(command, job, env=None):
    """For a command that writes to standard output: one run for the digest, then the median of the timed runs."""
    execute(command, job, job.output, env)
    runs = []
    while sum(run.wall_s for run in runs) < job.seconds or not runs:
        runs.append(execute(command, job, os.devnull, env))
    return Run(1, *(statistics.median(values) for values in list(zip(*runs, strict=True))[1:]))


# Peers


def nifi(job, engine, *options):
    workload = WORKLOADS[job.workload]
    cold = job.workload == "cold-start"
    tuning = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"] if cold else ["-XX:+UseParallelGC", "-Xms4g"]
    command = [
        jdk() / "bin/java",
        "-Xmx4g",
        *tuning,
        f"-Dpeer.warmup={job.warmup}",
        f"-Dpeer.seconds={job.seconds}",
        f"-Dpeer.tasks={CORES if workload.feed == 'lines' else 1}",
        *options,
        *shlex.split(os.environ.get("PEER_JAVA_OPTIONS", "")),
        "-cp",
        nifi_class_path(),
        "peer.Bench",
        engine,
        job.flow or HERE.parent / f"flows/{workload.flow}.json",
        job.input,
        workload.feed,
    ]
    return whole_process([*command, "-"], job) if cold else self_timed([*command, job.output], job)


def nifi_stateless(job):
    on_disk = WORKLOADS[job.workload].feed == "whole"
    return nifi(job, "stateless", "-Dpeer.batch=10", f"-Dpeer.contentOnDisk={str(on_disk).lower()}")


def nifi_standard(job):
    return nifi(job, "standard")


def nifi_standard_sync(job):
    return nifi(
        job, "standard", "-Dnifi.flowfile.repository.always.sync=true", "-Dnifi.content.repository.always.sync=true"
    )


def nifi_py4j_standin(job):
    return nifi(
        job,
        "standard",
        f"-Dpeer.python={sys.executable}",
        f"-Dpeer.python.home={nifi_python()}",
        f"-Dpeer.python.extensions={HERE.parent / 'processors'}",
    )


def python_driver(job, interpreter, script):
    command = [interpreter, "-B", HERE / "python" / script, job.input, job.output, str(job.seconds)]
    return self_timed(command, job, {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"})  # As Headrace's workers have.


def plain_python(job):
    return python_driver(job, sys.executable, "plain.py")


def bytewax(job):
    requirements = HERE / "python/requirements.txt"

    def install(folder):
        call(sys.executable, "-m", "venv", folder)
        call(folder / "bin/pip", "install", "--only-binary", ":all:", "-r", requirements)

    environment = cached(f"bytewax-py{sys.version_info.minor}", [requirements], install)
    return python_driver(job, environment / "bin/python", "on_bytewax.py")


def benthos(job):
    source = HERE / "benthos"
    folder = cached(
        "benthos",
        [source / "main.go", source / "go.mod", source / "go.sum"],
        lambda folder: call("go", "build", "-buildvcs=false", "-o", folder / "benthos", ".", cwd=source),
    )
    command = [
        folder / "benthos",
        "run",
        "-s",
        "http.enabled=false",
        "-s",
        "logger.level=none",
        job.flow or source / f"{job.workload}.yaml",
    ]
    return whole_process(
        command, job, {"INPUT": str(job.input), "GOGC": os.environ.get("GOGC", "2000"), "GOMEMLIMIT": "4GiB"}
    )


PEERS = {
    "nifi-stateless": (nifi_stateless, ["attributes", "records", "query", "split-merge", "cold-start"]),
    "nifi-standard": (nifi_standard, ["attributes", "records", "query"]),
    "nifi-standard-sync": (nifi_standard_sync, ["attributes"]),
    "nifi-py4j-standin": (nifi_py4j_standin, ["python", "python-large"]),
    "plain-python": (plain_python, ["python", "python-large"]),
    "bytewax": (bytewax, ["python"]),
    "benthos": (benthos, ["attributes", "records", "split-merge", "cold-start"]),
}


def measure(job):
    run_peer, workloads = PEERS[job.peer]
    if job.peer == "nifi-standard" and WORKLOADS[job.workload].flow == "python":
        sys.exit(
            "run_peer: NiFi's own bridge (nifi-py4j-bridge) could not be had from Maven; "
            "nifi-py4j-standin is the nearest peer"
        )
    if job.workload not in workloads:
        sys.exit(f"run_peer: {job.peer} runs only {', '.join(workloads)}")
    job.input = input_path(job.workload)
    with tempfile.TemporaryDirectory(prefix="run-", dir=CACHE) as work:
        job.work = Path(work)
        job.output = job.work / "output"
        run = run_peer(job)
        items = WORKLOADS[job.workload].items
        return {
            "peer": job.peer,
            "workload": job.workload,
            "items": items,
            "seconds": round(run.wall_s / run.passes, 4),
            "items_per_s": round(items * run.passes / run.wall_s, 2),
            "cpu_s": round(run.cpu_s / run.passes, 4),
            "peak_rss_mb": round(run.peak_rss_mb),
            "digest": digest(job.output),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", nargs="?", choices=PEERS)
    parser.add_argument("workload", nargs="?", choices=WORKLOADS)
    parser.add_argument("--input", metavar="WORKLOAD", choices=WORKLOADS, help="print the path of the generated input")
    parser.add_argument("--digest", nargs=2, metavar=("WORKLOAD", "FILE"), help="print the digest of an output file")
    parser.add_argument("--warmup", type=int, default=20, help="seconds of untimed passes on a JVM (default 20)")
    parser.add_argument("--seconds", type=int, default=5, help="least seconds of timed passes (default 5)")
    parser.add_argument("--timeout", type=int, default=300, help="most seconds for one process (default 300)")
    parser.add_argument(
        "--flow", type=lambda path: Path(path).resolve(), help="run this variant of the flow or Benthos configuration"
    )
    parser.add_argument("--verbose", action="store_true", help="show the peer's log")
    job = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("run_peer: terminated"))
    if job.input:
        print(input_path(job.input))
    elif job.digest:
        if job.digest[0] not in WORKLOADS:
            parser.error(f"the workloads are {', '.join(WORKLOADS)}")
        print(digest(job.digest[1]))
    elif job.workload:
        print(json.dumps(measure(job)))
    else:
        parser.error("give PEER WORKLOAD, --input or --digest")


if __name__ == "__main__":
    main()
