"""The data directory: its format, its lock, its key and its size."""

import base64
import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from definitions import chain, context, processor
from directories import CENTURY, SECRET, assert_sample, check, make_sample, size, snapshot
from serving import drain, eventually, load

import headrace as hr

FORMATS = sorted(Path(__file__).with_name("formats").glob("*.tar.xz"))


def pragma(directory, text):
    with contextlib.closing(sqlite3.connect(directory / "headrace.db")) as database:
        return database.execute(f"PRAGMA {text}").fetchone()


@pytest.mark.parametrize("archive", FORMATS, ids=lambda archive: archive.name)
def test_a_directory_of_each_format_opens_whole(archive, tmp_path):
    subprocess.run(["tar", "-xf", archive, "-C", tmp_path], check=True)
    done = check(tmp_path / "data")
    assert done.returncode == 0, done.stdout
    # Each of the three was received, and had an attribute set.
    assert "FlowFiles 3 with 100011 bytes, provenance events 6" in done.stdout
    assert_sample(tmp_path / "data", provenance_age=CENTURY)
    assert f"{pragma(tmp_path / 'data', 'user_version')[0]}.tar.xz" == FORMATS[-1].name
    assert check(tmp_path / "data").returncode == 0


def test_the_present_format_has_a_fixture(tmp_path):
    hr.Engine(tmp_path).close()
    [version] = pragma(tmp_path, "user_version")
    assert f"{version}.tar.xz" in [archive.name for archive in FORMATS]


def test_a_later_format_is_refused_and_left_alone(tmp_path):
    pragma(make_sample(tmp_path), "user_version = 99")
    before = (tmp_path / "headrace.db").read_bytes()
    with pytest.raises(hr.HeadraceError, match=r"format version 99.*upgrade Headrace"):
        hr.Engine(tmp_path)
    assert "format version 99" in check(tmp_path).stderr
    assert (tmp_path / "headrace.db").read_bytes() == before


def test_one_engine_at_a_time_has_a_directory(tmp_path):
    other_process = [sys.executable, "-c", "import headrace, sys; headrace.Engine(sys.argv[1])", tmp_path]
    with hr.Engine(tmp_path):
        with pytest.raises(hr.HeadraceError, match="another Headrace is using it"):
            hr.Engine(tmp_path)
        assert b"another Headrace is using it" in subprocess.run(other_process, capture_output=True).stderr
        assert "another Headrace is using it" in check(tmp_path).stderr
    subprocess.run(other_process, check=True)


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")], ids=["missing", "empty"])
def test_a_directory_without_its_database_is_not_taken_for_a_new_one(tmp_path, lose):
    lose(make_sample(tmp_path) / "headrace.db")
    content = snapshot(tmp_path / "content")
    with pytest.raises(hr.HeadraceError, match=r"headrace\.db is missing or empty"):
        hr.Engine(tmp_path)
    assert content
    assert snapshot(tmp_path / "content") == content


def test_no_secret_is_on_disk_in_clear(tmp_path):
    def assert_hidden():
        stored = b"".join(content for content, _ in snapshot(tmp_path / "copy").values())
        assert b"large.txt" in stored
        for secret in [SECRET.encode(), b"a-parameter's-secret"]:
            assert all(form not in stored for form in [secret, secret.hex().encode(), base64.b64encode(secret)[:-4]])
        shutil.rmtree(tmp_path / "copy")

    data = make_sample(tmp_path / "data")
    secrets = context("secrets", {"Key": "a-parameter's-secret"}, sensitive=["Key"])
    with hr.Engine(data) as engine:
        engine.upload(load(chain(processor("tag"), parameterContextName="secrets"), secrets))
        subprocess.run(["cp", "-r", data, tmp_path / "copy"], check=True)
        assert_hidden()
    shutil.copytree(data, tmp_path / "copy")
    assert_hidden()
    assert [path.stat().st_mode & 0o077 for path in [data, data / "key"]] == [0, 0]


def test_the_key_can_be_kept_elsewhere_and_no_other_opens_the_flow(tmp_path):
    data = make_sample(tmp_path / "data", key_file=tmp_path / "key")
    with pytest.raises(hr.HeadraceError, match=r"the key file .* cannot be read"):
        hr.Engine(data)
    assert not (data / "key").exists()
    (tmp_path / "other").write_text("ab" * 32)
    with pytest.raises(hr.HeadraceError, match="cannot be decrypted"):
        hr.Engine(data, key_file=tmp_path / "other")
    assert_sample(data, key_file=tmp_path / "key")


@pytest.mark.parametrize(("each", "count", "left"), [(1 << 20, 40, 4 << 20), (60 << 10, 3500, 140 << 20)])
def test_space_comes_back_while_the_engine_runs(tmp_path, each, count, left):
    """The database keeps 64 MB of free pages, and its log up to as much."""
    flow = hr.Flow("pipe")
    flow.input("in") >> flow.output("out")
    with hr.Engine(tmp_path, provenance_size="1 MB", provenance_content=False) as engine:
        group = engine.upload(flow)
        for _ in range(count // 20):
            group.send([os.urandom(each) for _ in range(20)])
        assert size(tmp_path) > each * count > left
        for _ in range(count // 20):
            drain(group, 20)
        eventually(lambda: size(tmp_path) < left)


def test_a_start_deletes_content_that_no_row_came_to_use(tmp_path):
    stray = make_sample(tmp_path) / "content/00000000000000ff"
    stray.write_text("half written")
    assert check(tmp_path).returncode == 0
    assert_sample(tmp_path)
    assert not stray.exists()
