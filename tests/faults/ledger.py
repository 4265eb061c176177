"""Issues numbered FlowFiles to an engine in another process, and keeps account of what comes back."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from random import Random

import headrace as hr

PATIENCE = 120
PORTS = ["copies", "bundles", "lines"]


class Killed(Exception):
    pass


class Subject:
    """An engine's process."""

    def __init__(self, disk, kill_at=0):
        command = [sys.executable, Path(__file__).with_name("subject.py"), disk.data]
        environment = {**os.environ, **disk.environment(kill_at)}
        self._process = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._timers = []
        self._kill_after(PATIENCE, signal.SIGABRT)

    def kill_after(self, seconds):
        self._kill_after(seconds, signal.SIGKILL)

    def _kill_after(self, seconds, number):
        self._timers.append(threading.Timer(seconds, self._process.send_signal, [number]))
        self._timers[-1].start()

    def listen(self):
        line = self._process.stdout.readline()
        if not line.endswith(b"\n"):
            assert self._process.wait() == -signal.SIGKILL, "the engine failed or hung"
            raise Killed
        return json.loads(line)

    def ask(self, *request):
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        return self.listen()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for timer in self._timers:
            timer.cancel()
        self._process.kill()
        self._process.communicate()


def content(name):
    """One file in six is too large for a row. Five of bulk are small, and yet fill a file of provenance."""
    random = Random(name)
    size = random.randrange(33_000, 80_000) if random.random() < 1 / 6 else random.randrange(1000)
    size = random.randrange(27_000, 32_000) if name.startswith("bulk") else size
    return f"{name}:{random.randbytes(size).hex()}"


def flow(inbox, log):
    """What is sent or dropped into the inbox leaves twice: as it is, and rewritten in a bundle."""
    flow = hr.Flow("ledger")
    count = flow.add("UpdateCounter", {"Counter Name": "entered"})
    flow.input("in") >> count >> flow.output("copies")
    flow.add("GetFile", {"Input Directory": inbox, "Polling Interval": "0 sec"}, every="20 millis") >> count
    rewrite = {"Replacement Strategy": "Prepend", "Evaluation Mode": "Entire text", "Replacement Value": " "}
    bins = {"Minimum Number of Entries": 25, "Maximum Number of Entries": 25, "Max Bin Age": "1 sec"}
    merge = flow.add("MergeContent", bins, terminate=["original", "failure"])
    count >> flow.add("ReplaceText", rewrite, terminate=["failure"]) >> merge >> flow.output("bundles")

    tail = flow.add("TailFile", {"File to Tail": log}, every="20 millis")
    split = flow.add("SplitText", {"Line Split Count": 1}, terminate=["original", "failure"])
    tail >> split >> flow.add("UpdateCounter", {"Counter Name": "lines"}) >> flow.output("lines")
    return flow


class Ledger:
    def __init__(self, disk, seed):
        self.random = Random(seed)
        self._inbox, self._log = disk.data.with_name("inbox"), disk.data.with_name("log")
        self._inbox.mkdir()
        self._log.touch()
        self.issued, self.lines = set(), set()
        # A file in the inbox is owed too: its source may delete it only once it is safe.
        self.owed = set()
        self.refusals = []
        self.arrived = {port: Counter() for port in PORTS}
        with hr.Engine(disk.data) as engine:
            engine.upload(flow(self._inbox, self._log)).start()

    def _issue(self, kind="file"):
        name = f"{kind}-{len(self.issued)}"
        self.issued.add(name)
        return name

    def trade(self, subject, ports):
        """Gives the engine a little by each way in, and takes a little from these ports. True if it refused nothing."""
        names = [self._issue() for _ in range(self.random.randint(1, 8))]
        if self.random.random() < 1 / 4:
            names = [*names, *(self._issue("bulk") for _ in range(5))]
        answer = subject.ask("send", [[name, content(name)] for name in names])
        if answer == "acknowledged":
            self.owed.update(names)
        else:
            self.refusals.append(answer)

        name = self._issue()
        (self._inbox / ".next").write_text(content(name))
        (self._inbox / ".next").rename(self._inbox / name)
        self.owed.add(name)

        line = f"line-{len(self.lines)}"
        with self._log.open("a") as log:
            log.write(line + "\n")
        self.lines.add(line)

        for port in ports:
            self._take(subject, port, self.random.randint(1, 12))
        return answer == "acknowledged"

    def _take(self, subject, port, most):
        for filename, text in subject.ask("take", port, most):
            for piece in text.split(" ")[1:] if port == "bundles" else [text]:
                name = piece.partition(":")[0]
                assert name in (self.lines if port == "lines" else self.issued), f"{name[:40]!r} was invented"
                assert port == "lines" or piece == content(name), f"{name} is corrupt"
                assert port != "copies" or filename == name
                self.arrived[port][name] += 1

    def drain(self, subject):
        """Takes all that the engine has or can still get, and gives its counters."""
        deadline = time.monotonic() + PATIENCE / 2
        while True:
            all_taken = not any(self._inbox.iterdir())
            status = subject.ask("status")
            if all_taken and not status["queued"] and status.get("lines", 0) >= len(self.lines):
                return status
            assert time.monotonic() < deadline, f"the flow is stuck at {status}, with {len(self.lines)} lines written"
            for port in PORTS:
                self._take(subject, port, 100)

    def missing(self):
        owed = {"copies": self.owed, "bundles": self.owed, "lines": self.lines}
        return sorted((port, name) for port in PORTS for name in owed[port] if name not in self.arrived[port])

    def __str__(self):
        repeats = sum(sum(counts.values()) - len(counts) for counts in self.arrived.values())
        return (
            f"{len(self.issued)} FlowFiles issued, {len(self.owed)} acknowledged, {len(self.lines)} lines, "
            f"{len(self.missing())} missing, {repeats} deliveries repeated"
        )
