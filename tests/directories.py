"""A data directory with a little of everything in it. `python tests/directories.py FILE.tar.xz` packs one."""

import contextlib
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from serving import drain, eventually

import headrace as hr

CENTURY = "36500 days"
SECRET = "correct-horse-battery-staple"
WAITING = {"small.txt": "a small one", "empty.txt": "", "large.txt": "0123456789" * 10_000}
# The HMAC-SHA256 of "signed" under SECRET.
SIGNATURE = "7fc6f9a2a2b167c2fb4742c2e3f13e2b5fb05b840847e5d57c376e641062eb07"


def sample_flow():
    flow = hr.Flow("sample")
    stateful = {"Store State": "Store state locally", "Stateful Variables Initial Value": "0"}
    number = flow.add("UpdateAttribute", {**stateful, "n": "${getStateValue('n'):plus(1)}"}, name="number")
    flow.input("in") >> number >> flow.add("UpdateCounter", {"Counter Name": "seen"}) >> flow.output("out")
    number["set state fail"] >> flow.output("failed")
    properties = {
        "Message Authentication Code Algorithm": "HmacSHA256",
        "Message Authentication Code": SIGNATURE,
        "Secret Key Encoding": "UTF8",
        "Secret Key": SECRET,
    }
    flow.input("signed") >> flow.add("VerifyContentMAC", properties, terminate=["failure"]) >> flow.output("verified")
    return flow


def make_sample(directory, **options):
    """It runs, and has `WAITING` at its port `out`."""
    with hr.Engine(directory, **options) as engine:
        group = engine.upload(sample_flow())
        group.start()
        group.send({"in": [hr.FlowFile(text, {"filename": name}) for name, text in WAITING.items()]})
        eventually(lambda: group.counters == {"seen": len(WAITING)})
    return directory


def assert_sample(directory, waiting=WAITING, **options):
    """It has all that it was made with, and goes on from there."""
    with hr.Engine(directory, **options) as engine:
        group = engine["sample"]
        assert (group.queued, group.counters, group.state("number")) == (len(waiting), {"seen": 3}, {"n": "3"})
        assert {file.attributes["filename"]: file.text for file in drain(group, len(waiting), "out")} == waiting
        group.send({"in": ["next"], "signed": ["signed"]})
        assert drain(group, 1, "out")[0].attributes["n"] == "4"
        assert drain(group, 1, "verified")[0].text == "signed"


def check(*arguments):
    command = [sys.executable, "-m", "headrace", "check", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "panicked" not in done.stderr
    return done


def size(directory):
    total = 0
    for path in directory.rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def snapshot(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", 0
    return member


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work, tarfile.open(sys.argv[1], "w:xz") as archive:
        archive.add(make_sample(Path(work, "data")), "data", filter=anonymous)
