"""Nothing that was acknowledged is lost, changed or invented: not by a kill, a loss of power or a full disk.

HEADRACE_CRASHES=200 gives the long form, and HEADRACE_SEED other crashes. `pytest -s` prints the ledgers.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import threading
from random import Random

import pytest
from faults.disk import Disk, compile_shim
from faults.ledger import PORTS, Killed, Ledger, Subject
from serving import PATIENCE, drain, eventually

import headrace as hr
from nifiapi.componentstate import Scope
from nifiapi.flowfilesource import FlowFileSource, FlowFileSourceResult

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the shim needs LD_PRELOAD and /proc")

CRASHES = int(os.environ.get("HEADRACE_CRASHES", "10"))
SEED = int(os.environ.get("HEADRACE_SEED", "0"))


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    return compile_shim(tmp_path_factory.mktemp("shim"))


@pytest.fixture
def disk(shim, tmp_path):
    return Disk(shim, tmp_path)


@pytest.fixture
def ledger(disk, request):
    return Ledger(disk, f"{request.node.name} {SEED}")


def crash(disk, ledger, timed):
    """Trades until the engine is killed: at some time with the chance `timed`, or else amid its disk work."""
    random = ledger.random
    kill_at = 0 if random.random() < timed else random.randint(1, random.choice([20, 300, 1000, 1000]))
    # What is left in the flow is what a crash can lose.
    ports = random.sample(PORTS, random.randint(0, len(PORTS)))
    seconds = random.uniform(0.02, 0.5)
    with Subject(disk, kill_at) as subject, contextlib.suppress(Killed):
        subject.listen()
        if not kill_at:
            subject.kill_after(seconds)
        while True:
            ledger.trade(subject, ports)


def trade_until_full(disk, ledger, subject, what_fails):
    """Until a content file has been refused, and a commit too."""
    assert all(ledger.trade(subject, PORTS[:1]) for _ in range(5))
    disk.fill(what_fails)
    before = len(ledger.refusals)
    while {"keeps trying" in refusal for refusal in ledger.refusals[before:]} != {True, False}:
        ledger.trade(subject, PORTS[:1])


def assert_sound(disk):
    done = subprocess.run([sys.executable, "-m", "headrace", "check", disk.data], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def assert_settled(ledger, subject):
    counters = ledger.drain(subject)
    print(ledger)
    assert ledger.owed
    assert ledger.missing() == []
    # The source's state, the FlowFiles and the counter commit together, so no line is counted twice.
    assert counters["lines"] == len(ledger.lines)


def assert_settled_after_restart(disk, ledger):
    assert_sound(disk)
    with Subject(disk) as subject:
        subject.listen()
        assert_settled(ledger, subject)


def test_kills_lose_nothing(disk, ledger):
    for _ in range(CRASHES):
        crash(disk, ledger, timed=0.5)
    assert ledger.refusals == []
    assert_settled_after_restart(disk, ledger)


def test_losses_of_power_lose_nothing(disk, ledger):
    for _ in range(CRASHES):
        if ledger.random.random() < 0.25:
            crash(disk, ledger, timed=0)
        crash(disk, ledger, timed=0.1)
        disk.lose_power(ledger.random)
    print(dict(disk.undone))
    assert ledger.refusals == []
    assert_settled_after_restart(disk, ledger)


def test_without_syncs_the_ledger_finds_loss(disk, ledger):
    disk.syncs = False
    with Subject(disk) as subject:
        subject.listen()
        for _ in range(5):
            ledger.trade(subject, [])
    disk.lose_power(ledger.random, share=1)
    with Subject(disk) as subject:
        subject.listen()
        ledger.drain(subject)
    print(ledger)
    assert ledger.missing()


@pytest.mark.parametrize("what_fails", ["growth", "writes", "syncs"])
def test_a_full_disk_is_refused_and_then_the_engine_goes_on(disk, ledger, what_fails):
    with Subject(disk) as subject:
        subject.listen()
        for _ in range(1 + CRASHES // 50):
            trade_until_full(disk, ledger, subject, what_fails)
            disk.make_room()
            eventually(lambda: ledger.trade(subject, []))
        assert_settled(ledger, subject)
    assert what_fails == "syncs" or all("disk is full" in refusal for refusal in ledger.refusals)
    assert_sound(disk)


def test_a_loss_of_power_while_the_disk_is_full_loses_nothing(disk, ledger):
    for what_fails in ["growth", "writes", "syncs"]:
        with Subject(disk) as subject:
            subject.listen()
            trade_until_full(disk, ledger, subject, what_fails)
        disk.lose_power(ledger.random)
        disk.make_room()
    assert_settled_after_restart(disk, ledger)


def pipe(disk, inputs, **options):
    flow = hr.Flow("pipe")
    flow.input("in") >> flow.output("out")
    with hr.Engine(disk.data, **options) as engine:
        engine.upload(flow).send(inputs)


def test_an_engine_starts_on_a_full_disk_and_gives_what_it_has(disk):
    pipe(disk, hr.FlowFile("x", {"filename": "kept"}))
    disk.fill("writes")
    with Subject(disk) as subject:
        subject.listen()
        assert eventually(lambda: subject.ask("take", "out", 1)) == [["kept", "x"]]


def test_provenance_makes_way_for_content_that_does_not_fit(disk):
    pipe(disk, "x" * 100_000)
    with Subject(disk) as subject:
        subject.listen()
        eventually(lambda: subject.ask("take", "out", 1))
        assert subject.ask("send", [["small", "y"]]) == "acknowledged"
        [archived] = (disk.data / "content").iterdir()
        disk.fill("content")
        assert "disk is full" in subject.ask("send", [["large", "z" * 100_000]])
        assert subject.ask("send", [["small", "y"]]) == "acknowledged"
        eventually(lambda: not archived.exists())


def test_a_retried_commit_keeps_the_file_that_its_rows_come_to_use(disk):
    """The first try finds the same content in the last commit's file, and the retry has a file of its own."""
    pipe(disk, [])
    with Subject(disk) as subject:
        subject.listen()
        assert subject.ask("send the same") == "acknowledged"
        disk.fill("writes")
        assert "disk is full" in subject.ask("send the same")
        disk.make_room()
        eventually(lambda: subject.ask("send", [["later", "y"]]) == "acknowledged")
    assert_sound(disk)
    with hr.Engine(disk.data) as engine:
        assert [file.text for file in drain(engine["pipe"], 80)] == [f"{n:010}" * 1000 for n in range(40)] * 2


def test_a_start_syncs_what_a_killed_engine_wrote_before_it_deletes_content(disk):
    pipe(disk, "x" * 100_000, provenance_size="0 B")
    with Subject(disk) as subject:
        subject.listen()
        assert subject.ask("send", [["small", "y"]]) == "acknowledged"
        disk.fill("syncs")
        eventually(lambda: subject.ask("take", "out", 2))
        assert subject.ask("send", [["refused", "z"]]) != "acknowledged"
    disk.make_room()
    with Subject(disk) as subject:
        subject.listen()
        eventually(lambda: not any((disk.data / "content").iterdir()))
    disk.lose_power(Random(SEED), share=1)
    assert_sound(disk)


def test_state_that_a_source_writes_at_once_is_not_stored_before_its_flowfile(tmp_path):
    written, copied = threading.Event(), threading.Event()

    class Once(FlowFileSource):
        def __init__(self, **_):
            pass

        def create(self, context):
            if written.is_set():
                return None
            context.getStateManager().setState({"given": "1"}, Scope.LOCAL)
            written.set()
            copied.wait(PATIENCE)
            return FlowFileSourceResult("success", contents="1")

    flow = hr.Flow("once")
    flow.add(Once) >> flow.output("out")
    flow.input("in") >> flow.output("other")
    with hr.Engine(tmp_path / "data") as engine:
        group = engine.upload(flow)
        group.start()
        assert written.wait(PATIENCE)
        group.send("a commit")
        shutil.copytree(tmp_path / "data", tmp_path / "crashed")
        copied.set()
        drain(group, 1, "out")
    for name, state in [("crashed", {}), ("data", {"given": "1"})]:
        with hr.Engine(tmp_path / name) as engine:
            assert engine["once"].state("Once") == state


def test_content_that_an_earlier_engine_lent_and_is_gone_is_not_acknowledged(tmp_path):
    flow = hr.Flow("pipe")
    flow.input("in") >> flow.output("out")
    with hr.Engine(tmp_path, provenance_size="0 B") as engine:
        group = engine.upload(flow)
        group.send("x" * 100_000)
        [kept] = drain(group, 1)
    with hr.Engine(tmp_path, provenance_size="0 B") as engine:
        eventually(lambda: not any((tmp_path / "content").iterdir()))
        with pytest.raises(hr.HeadraceError, match="No such file"):
            engine["pipe"].send(kept)
        assert engine["pipe"].queued == 0
