"""`headrace check`, on directories with real damage."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
from random import Random

import pytest
from directories import WAITING, assert_sample, check, make_sample, snapshot
from serving import drain, nothing_comes

import headrace as hr

PAGE = 16384
MANY = 600


@pytest.fixture
def data(tmp_path):
    return make_sample(tmp_path / "data ?#%é")


@pytest.fixture
def new(tmp_path):
    return tmp_path / "new"


def text(number):
    return f"<{number}>" * (9000 if number % 100 == 50 else 200)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    directory = tmp_path_factory.mktemp("many")
    flow = hr.Flow("pipes")
    for name in "ab":
        flow.input(name) >> flow.output(name)
    with hr.Engine(directory, provenance_content=False) as engine:
        group = engine.upload(flow)
        group.send({"a": map(text, range(MANY)), "b": map(text, range(MANY, 2 * MANY))})
    return directory


@pytest.fixture
def many(original, tmp_path):
    return shutil.copytree(original, tmp_path / "many")


def execute(directory, statement):
    with contextlib.closing(sqlite3.connect(directory / "headrace.db", isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def overwrite(directory, offset, data):
    with open(directory / "headrace.db", "r+b") as file:
        file.seek(offset)
        file.write(data)


def root_page(directory, table):
    [(number,)] = execute(directory, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    return (number - 1) * PAGE


def salvage(directory, new, *options):
    """The report on a damaged directory, which stays as it is. The new one is sound."""
    before = snapshot(directory)
    checked, salvaged = check(directory, *options), check(directory, "--salvage", new, *options)
    assert (checked.returncode, salvaged.returncode) == (1, 0), checked.stdout + salvaged.stderr
    assert salvaged.stdout.startswith(checked.stdout.rsplit("\n", 2)[0])
    assert snapshot(directory) == before
    again = check(new, *options)
    assert again.returncode == 0, again.stdout
    return salvaged.stdout


def assert_accounted(report, new):
    """What is there is intact and in order, and the report has the exact count and size of the rest."""
    with hr.Engine(new) as engine:
        group = engine["pipes"]
        texts = []
        for port in "ab":
            with group.receive(port, most=MANY, timeout=1) as files:
                texts += [file.text for file in files]
        assert group.queued == 0
    kept = [int(it[1 : it.index(">")]) for it in texts]
    assert (texts, kept) == ([text(number) for number in kept], sorted(set(kept)))
    gone = sorted(set(range(2 * MANY)) - set(kept))
    losses = re.findall(rf"lost: (\d+) of the {MANY} FlowFiles in .*, with (\d+) bytes", report)
    assert sum(int(count) for count, _ in losses) == len(gone)
    assert sum(int(size) for _, size in losses) == sum(len(text(number)) for number in gone)
    return gone


def test_a_sound_directory_passes_unchanged_and_its_salvage_is_a_copy(data, new):
    before = snapshot(data)
    done = check(data)
    assert done.returncode == 0
    assert "states 1, counters 1, FlowFiles 3 with 100011 bytes" in done.stdout
    assert check(data, "--salvage", new).returncode == 0
    assert snapshot(data) == before
    assert check(new).stdout.splitlines()[0] == done.stdout.splitlines()[0]
    assert_sample(new)


def test_what_a_killed_engine_left_in_the_log_is_read_and_not_changed(data, tmp_path, new):
    crashed = tmp_path / "crashed"
    with hr.Engine(data) as engine:
        flow = hr.Flow("later")
        flow.input("in") >> flow.output("out")
        engine.upload(flow).send("in the log")
        subprocess.run(["cp", "-r", data, crashed], check=True)
    before = snapshot(crashed)
    assert "FlowFiles 4 with" in check(crashed, "--salvage", new).stdout
    assert snapshot(crashed) == before
    with hr.Engine(new) as engine:
        assert drain(engine["later"], 1)[0].text == "in the log"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"5", b"6", 1)), "checksum"),
        (lambda path: os.truncate(path, 5000), "checksum"),
        (lambda path: os.truncate(path, 0), "checksum"),
    ],
    ids=["missing", "altered", "cut", "empty"],
)
def test_a_damaged_content_file_costs_its_flowfile_by_name(data, new, damage, cause):
    [file] = (data / "content").iterdir()
    damage(file)
    report = salvage(data, new)
    assert re.search(f"damaged: content/{file.name}: .*{cause}", report)
    assert re.search('lost: FlowFile .* named "large.txt" in the connection from UpdateCounter.* "out"', report)
    assert_sample(new, {name: text for name, text in WAITING.items() if name != "large.txt"})


def test_a_changed_byte_costs_one_flowfile(many, new):
    overwrite(many, (many / "headrace.db").read_bytes().index(b"<77><77>") + 1, b"8")
    assert assert_accounted(salvage(many, new), new) == [77]


@pytest.mark.parametrize("filler", [bytes, Random(0).randbytes], ids=["zeros", "noise"])
def test_overwritten_pages_cost_only_the_flowfiles_on_them(many, new, filler):
    hit = [0, 250, 333, MANY - 1, 2 * MANY - 1]
    stored = (many / "headrace.db").read_bytes()
    # A long one has pages of its own.
    pages = {stored.index(text(number)[: 800 if number % 50 else 10_000].encode()) // PAGE * PAGE for number in hit}
    there = {int(it) for page in pages for it in re.findall(rb"<(\d+)>", stored[page : page + PAGE])}
    for page in pages:
        overwrite(many, page, filler(PAGE))
    report = salvage(many, new)
    assert "the database fails SQLite's check" in report
    assert set(hit) <= set(assert_accounted(report, new)) <= there


@pytest.mark.parametrize("share", [0.3, 0.8])
def test_a_database_that_is_cut_short_keeps_what_is_before_the_cut(many, new, share):
    os.truncate(many / "headrace.db", int((many / "headrace.db").stat().st_size * share))
    gone = assert_accounted(salvage(many, new), new)
    assert 0 < len(gone) < 2 * MANY * (1.2 - share)


def test_a_database_without_its_first_page_cannot_be_salvaged(data, new):
    overwrite(data, 0, bytes(PAGE))
    done = check(data, "--salvage", new)
    assert (done.returncode, new.exists()) == (1, False)
    assert "not a database" in done.stderr


@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        ("UPDATE queues SET files = 2", "is counted as 2 FlowFiles with 100011 bytes, and has 3"),
        ("DELETE FROM queues", "is counted as 0 FlowFiles"),
        ("UPDATE content SET users = 1", "is counted as having 1 users, and has 2"),
        ("DELETE FROM content", "is counted as having 0 users, and has 2"),
        ("UPDATE totals SET provenance_weight = 1", "provenance is counted as 1 bytes"),
        ("UPDATE provenance SET events = x'ffffffff00' WHERE batch = 1", "lost: all provenance but 3 events"),
    ],
)
def test_wrong_totals_and_damaged_provenance_cost_no_flowfile(data, new, statement, finding):
    execute(data, statement)
    assert finding in salvage(data, new)
    assert_sample(new)


def test_a_damaged_file_of_provenance_costs_its_events_alone(tmp_path, new):
    flow = hr.Flow("pipe")
    flow.input("in") >> flow.output("out")
    texts = [f"{number:>5}" * 2000 for number in range(80)]
    with hr.Engine(tmp_path / "data") as engine:
        group = engine.upload(flow)
        group.send(texts[:40])
        [first] = (tmp_path / "data/content").iterdir()
        group.send(texts[40:])
    assert check(tmp_path / "data").returncode == 0
    first.write_bytes(first.read_bytes()[:-1])
    assert "lost: all provenance but 40 events" in salvage(tmp_path / "data", new)
    with hr.Engine(new) as engine:
        assert [file.text for file in drain(engine["pipe"], 80)] == texts


def test_a_lost_state_is_named_and_the_flow_is_stopped(data, new):
    overwrite(data, root_page(data, "states"), bytes(PAGE))
    report = salvage(data, new)
    assert 'lost: any state of UpdateAttribute "number"' in report
    assert "its flow is stopped" in report
    with hr.Engine(new) as engine:
        group = engine["sample"]
        assert len(drain(group, 3, "out")) == 3
        group.send({"in": ["next"]})
        assert nothing_comes(group, "out")


def rescued(new):
    files = (new / "rescued").glob("queue-*/*.json")
    return {json.loads(file.read_text())["filename"]: file.with_suffix("").read_text() for file in files}


@pytest.mark.parametrize(
    ("damage", "finding"),
    [
        (lambda key: key.unlink(), "cannot be read"),
        (lambda key: key.write_text("ab" * 32), "is not the one that the flow was stored with"),
    ],
    ids=["missing", "wrong"],
)
def test_without_the_key_flowfiles_and_state_become_plain_files(data, new, damage, finding):
    damage(data / "key")
    report = salvage(data, new)
    assert re.search(f"damaged: the key file .*{finding}", report)
    assert "lost: the whole flow" in report
    assert rescued(new) == WAITING
    assert [json.loads(file.read_text()) for file in (new / "rescued/state").iterdir()] == [{"n": "3"}]
    with hr.Engine(new) as engine:
        assert engine.groups == []


def test_the_loss_of_any_one_component_leaves_a_flow_that_opens_and_every_flowfile(data, tmp_path):
    for (row,) in execute(data, "SELECT rowid FROM components"):
        copy, new = shutil.copytree(data, tmp_path / f"copy-{row}"), tmp_path / f"new-{row}"
        execute(copy, f"UPDATE components SET sealed = x'00' WHERE rowid = {row}")
        assert "which cannot be decrypted" in check(copy, "--salvage", new).stdout
        with hr.Engine(new) as engine:
            assert sum(group.queued for group in engine.groups) + len(rescued(new)) == len(WAITING)


def test_a_key_that_is_kept_elsewhere_stays_there(tmp_path, new):
    data = make_sample(tmp_path / "data", key_file=tmp_path / "key")
    assert check(data, "--key-file", tmp_path / "key", "--salvage", new).returncode == 0
    assert not (new / "key").exists()
    assert_sample(new, key_file=tmp_path / "key")


def test_what_is_no_data_directory_or_no_new_one_is_refused(data, tmp_path):
    before = snapshot(tmp_path)
    for arguments, message in [
        ([tmp_path / "absent"], "No such file"),
        ([tmp_path], "headrace.db is missing"),
        ([data, "--salvage", tmp_path], "it exists already"),
        ([data, "--salvage", data / "new"], "it is inside the directory"),
    ]:
        done = check(*arguments)
        assert done.returncode == 1
        assert message in done.stderr
    assert snapshot(tmp_path) == before
