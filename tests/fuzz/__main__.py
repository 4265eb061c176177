"""Feeds mutated inputs to each parser, and prints each that makes it panic, crash, hang or fill the memory."""

import argparse
import ast
import ctypes
import importlib.util
import mmap
import os
import pickle
import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path
from types import SimpleNamespace

from .mutation import Mutator, words_in
from .seeds import TARGETS

MOST_MEMORY = 4 << 30
# Seconds for one input: of CPU, and on the clock.
MOST_CPU, MOST_WAIT = 5, 300
# Seconds of CPU. An input that takes more is not mutated further.
SLOW = 0.05
# These functions of the Expression Language ask a name server.
ASKS_THE_NETWORK = re.compile(rb"hostname|\bip\s*\(")
CAUSES = {signal.SIGPROF: "too much CPU", signal.SIGALRM: "no answer", signal.SIGSEGV: "stack overflow"}


class Coverage:
    """The flags of the branches that have been taken. A build without instrumentation has none."""

    def __init__(self, start, end):
        self.flags = (ctypes.c_ubyte * (end - start)).from_address(start)
        self.seen = bytearray(self.flags)
        self.bequest = mmap.mmap(-1, end - start + 1)

    def inherit(self):
        """Goes on from where the last child process was."""
        self.seen = bytearray(self.bequest[1:])
        ctypes.memmove(self.flags, bytes(self.seen), len(self.seen))

    def has_grown(self):
        if self.seen == self.flags:
            return False
        self.seen[:] = self.bequest[1:] = memoryview(self.flags)
        return True


class Campaign:
    """One target's run. A child process does the work, and another takes over when an input kills it."""

    def __init__(self, core, target, options, folder):
        self.core, self.target, self.options = core, target, options
        self.kept = folder / f"{target}.corpus"
        self.coverage = Coverage(*core._watch())
        self.shared = mmap.mmap(-1, 1 << 20)
        self.state = SimpleNamespace(given=None, inputs=0, accepted=0, finds=set(), deadly=set())

    def run(self):
        began, before = time.monotonic(), children_cpu()
        while True:
            left = self.options.seconds - (children_cpu() - before)
            if not (child := os.fork()):
                try:
                    self.explore(left)
                except BaseException:
                    traceback.print_exc()
                    os._exit(1)
                os._exit(0)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            if status > 0:
                sys.exit(status)
            self.state = state = pickle.loads(self.shared)
            if status == 0:
                break
            self.report(CAUSES.get(-status, signal.strsignal(-status)), place=state.inputs)
            state.deadly.add(hash(state.given))
            state.given = None
        cpu, branches = children_cpu() - before, self.coverage.bequest[:].count(1)
        print(
            f"{self.target}: {state.inputs} inputs, {state.accepted} accepted, {branches} branches,",
            f"{time.monotonic() - began:.0f} s, {cpu:.0f} s of CPU, {len(state.finds)} finds",
            flush=True,
        )
        return len(state.finds)

    def explore(self, seconds):
        seeds, sources = TARGETS[self.target]
        chance = random.Random(f"{self.options.seed} {self.state.inputs}")
        mutator, corpus = Mutator(chance, words_in(sources)), list(seeds())
        self.coverage.inherit()
        with self.kept.open("a+", buffering=1) as kept:
            kept.seek(0)
            corpus += map(ast.literal_eval, kept)
            self.confine()
            while time.process_time() < seconds and self.state.inputs < self.options.inputs:
                given = chance.choice(corpus)
                if chance.random() < 0.95:
                    given = mutator.mutate(given, chance.choice(corpus))
                is_quick = self.feed(given)
                if self.coverage.has_grown() and is_quick and len(given[0]) + len(given[1]) < 16_000:
                    corpus.append(given)
                    print(given, file=kept)
        self.publish()

    def confine(self):
        """With no descriptor to spare, no input can have a file or a socket opened. A peer's engine needs its files."""
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
        if self.target != "peer":
            resource.setrlimit(resource.RLIMIT_NOFILE, (0, 0))

    def feed(self, given):
        """Says whether the parser was sound and quick."""
        if hash(given) in self.state.deadly or ASKS_THE_NETWORK.search(b"".join(given)):
            return False
        self.state.given = given
        self.state.inputs += 1
        self.publish()
        signal.setitimer(signal.ITIMER_PROF, MOST_CPU)
        signal.alarm(MOST_WAIT)
        began = time.process_time()
        try:
            self.state.accepted += self.core._feed(self.target, *given)
        except RuntimeError as panic:
            self.report(str(panic), place=str(panic).partition("\n")[0])
            return False
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        return time.process_time() - began < SLOW

    def publish(self):
        pickled = pickle.dumps(self.state)
        self.shared[: len(pickled)] = pickled

    def report(self, cause, place):
        if place not in self.state.finds:
            self.state.finds.add(place)
            print(f"{self.target} FOUND {cause[:300]!r} with {self.state.given!s:.500}", flush=True)
            if self.options.keep:
                self.kept.with_suffix(f".find-{len(self.state.finds)}").write_text(str(self.state.given))


def children_cpu():
    return sum(os.times()[2:4])


def main():
    parser = argparse.ArgumentParser("scripts/fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=f"of {', '.join(TARGETS)}; by default, all")
    parser.add_argument("--seconds", type=float, default=600, help="of CPU, for each target; by default, 600")
    parser.add_argument("--inputs", type=float, default="inf", help="the most for each target")
    parser.add_argument("--seed", default=time.time())
    parser.add_argument("--keep", type=Path, help="the folder for finds, and for inputs that reached new code")
    parser.add_argument("--library", required=True, help="a debug build of the extension module")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()}")
    spec = importlib.util.spec_from_file_location("_core", options.library)
    spec.loader.exec_module(core := importlib.util.module_from_spec(spec))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TMPDIR"] = scratch
        finds = [Campaign(core, target, options, options.keep or Path(scratch)).run() for target in options.targets]
    sys.exit(any(finds))


main()
