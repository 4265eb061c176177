"""Small content that comes in bulk is written once, to a file that provenance and the queues share."""

import subprocess
from pathlib import Path
from random import Random

import pytest
from directories import CENTURY, check, size
from serving import drain, eventually, nothing_comes

import headrace as hr

EACH = 10_000


def contents(count=40):
    return [Random(number).randbytes(EACH) for number in range(count)]


def fill(directory, batches=1, **options):
    flow = hr.Flow("pipe")
    flow.input("in") >> flow.output("out")
    with hr.Engine(directory, **options) as engine:
        group, files = engine.upload(flow), contents(40 * batches)
        for start in range(0, len(files), 40):
            group.send(files[start : start + 40])
    return files


def take_all(engine, count):
    files = drain(engine["pipe"], count)
    assert nothing_comes(engine["pipe"])
    return [file.content for file in files]


def test_queued_content_is_on_disk_once(tmp_path):
    sent = fill(tmp_path, batches=10)
    assert size(tmp_path) < 1.2 * EACH * len(sent)
    with hr.Engine(tmp_path) as engine:
        assert take_all(engine, len(sent)) == sent


def test_a_file_outlives_its_events_until_its_flowfiles_have_left(tmp_path):
    sent = fill(tmp_path, batches=10, provenance_size="1 MB")
    assert "FlowFiles 400 with 4000000 bytes, provenance events 80" in check(tmp_path).stdout
    with hr.Engine(tmp_path, provenance_size="1 MB") as engine:
        assert take_all(engine, len(sent)) == sent
        eventually(lambda: 0 < size(tmp_path / "content") <= 1 << 20)
    assert check(tmp_path).returncode == 0


def test_a_straggler_keeps_no_file(tmp_path):
    flow = hr.Flow("pipe")
    route = flow.add("RouteOnAttribute", {"odd": "${odd:notNull()}"}, terminate=["unmatched"])
    flow.input("in") >> route
    route["odd"] >> flow.output("out")
    straggler, *others = contents()
    with hr.Engine(tmp_path, provenance_size="1 KB") as engine:
        group = engine.upload(flow)
        group.start()
        group.send([hr.FlowFile(straggler, {"odd": "yes"}), *others])
        eventually(lambda: group.queued == 1 and not any((tmp_path / "content").iterdir()))
    with hr.Engine(tmp_path) as engine:
        assert take_all(engine, 1) == [straggler]


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        (lambda path: path.write_bytes(path.read_bytes().replace(contents()[39], bytes(EACH))), 39),
        (lambda path: path.write_bytes(path.read_bytes()[: -EACH * 21 // 2]), 29),
        (Path.unlink, 0),
        (lambda path: path.unlink() or path.mkdir(), 0),
    ],
    ids=["altered", "cut", "missing", "unreadable"],
)
def test_damage_to_the_file_costs_only_the_flowfiles_that_it_touches(tmp_path, damage, kept):
    data, new = tmp_path / "data", tmp_path / "new"
    sent = fill(data)
    [file] = (data / "content").iterdir()
    damage(file)
    report = check(data, "--salvage", new).stdout
    assert f"damaged: content/{file.name}" in report
    assert report.count("lost: FlowFile ") == 40 - kept
    assert check(new).returncode == 0
    for directory in [new, data]:
        with hr.Engine(directory) as engine:
            assert take_all(engine, kept) == sent[:kept]
            engine["pipe"].send("more")
            assert take_all(engine, 1) == [b"more"]


def test_flowfiles_that_move_on_after_a_restart_give_up_their_file(tmp_path):
    flow = hr.Flow("pipe")
    flow.input("in") >> flow.add("UpdateAttribute", {"seen": "yes"}) >> flow.output("out")
    with hr.Engine(tmp_path, provenance_size="1 KB") as engine:
        engine.upload(flow).send(contents())
    with hr.Engine(tmp_path, provenance_size="1 KB") as engine:
        engine["pipe"].start()
        eventually(lambda: not any((tmp_path / "content").iterdir()))
    assert check(tmp_path).returncode == 0
    with hr.Engine(tmp_path) as engine:
        assert take_all(engine, 40) == contents()


@pytest.mark.parametrize("version", [3, 4])
def test_a_directory_with_such_a_file_opens_in_each_format(tmp_path, version):
    """It has had one `send` of forty FlowFiles, of 10,000 bytes each."""
    subprocess.run(["tar", "-xf", Path(__file__).with_name(f"busy-{version}.tar.xz"), "-C", tmp_path], check=True)
    hr.Engine(tmp_path / "data", provenance_age=CENTURY).close()
    done = check(tmp_path / "data")
    assert done.returncode == 0, done.stdout
    assert "FlowFiles 40 with 400000 bytes, provenance events 40" in done.stdout
    with hr.Engine(tmp_path / "data", provenance_age=CENTURY) as engine:
        [group] = engine.groups
        assert [file.size for file in drain(group, 40)] == [EACH] * 40
