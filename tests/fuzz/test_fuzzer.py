"""A short, seeded pass of the fuzzer, and whether its seeds still mean something to the parsers."""

import subprocess
import sys

import pytest

from fuzz.seeds import ROOT, TARGETS
from headrace import _core

pytestmark = pytest.mark.skipif(not hasattr(_core, "_feed"), reason="only a debug build has the targets")


def fuzz(*arguments):
    command = [sys.executable, "-m", "fuzz", "--library", _core.__file__, "--seed", "1", *arguments]
    return subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True, timeout=600)


def test_a_short_pass_finds_nothing_and_gets_into_every_parser():
    done = fuzz("--inputs", "200")
    assert done.returncode == 0, done.stdout + done.stderr
    accepted = {line.split(":")[0]: int(line.split()[3]) for line in done.stdout.splitlines()}
    assert accepted.keys() == TARGETS.keys()
    assert all(0 < count < 200 for count in accepted.values()), accepted


@pytest.mark.parametrize("target", ["package", "worker"])
def test_the_seeds_that_are_written_byte_by_byte_are_sound(target):
    seeds, _ = TARGETS[target]
    assert [seed for seed in seeds() if not _core._feed(target, *seed)] == []
