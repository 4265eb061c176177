"""TailFile, through rollovers and restarts."""

import os
import shutil
import time

import pytest

from headrace.testing import Runner


@pytest.fixture
def log(tmp_path):
    return tmp_path / "app.log"


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def tail(log, **properties):
    return Runner(
        "TailFile", {"Files to Tail": str(log), **{key.replace("_", " "): value for key, value in properties.items()}}
    )


def gained(runner):
    before = len(runner.outputs.get("success", []))
    runner.run()
    return [(file.attributes["filename"], file.content) for file in runner["success"][before:]]


def test_takes_whole_lines_and_goes_on_after_a_restart(log):
    with tail(log) as runner:
        assert gained(runner) == []
        append(log, b"one\r\ntw")
        assert gained(runner) == [("app.0-5.log", b"one\r\n")]
        runner.stop()
        append(log, b"o\r")
        assert gained(runner) == []
        append(log, b"three")
        assert gained(runner) == [("app.5-9.log", b"two\r")]
    assert runner["success"][0].attributes["tailfile.original.path"] == str(log)


@pytest.mark.parametrize(
    ("start", "expected"),
    [("Beginning of Time", b"old\nthen\nnow\n"), ("Beginning of File", b"then\nnow\n"), ("Current Time", b"now\n")],
)
def test_starts_where_it_is_told_to(log, start, expected):
    append(log.with_name("app.1"), b"old\n")
    append(log, b"then\n")
    with tail(log, Initial_Start_Position=start, Rolling_Filename_Pattern="${filename}.[0-9]") as runner:
        runner.run()
        append(log, b"now\n")
        runner.run(2)
    assert b"".join(file.content for file in runner["success"]) == expected


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("roll", [os.rename, shutil.copy])
def test_loses_and_repeats_nothing_in_two_rollovers(log, roll, restart):
    append(log, b"one\n")
    with tail(log, Rolling_Filename_Pattern="app.{a,b}*") as runner:
        runner.run()
        if restart:
            runner.stop()
        append(log, b"two")
        roll(log, log.with_name("app.a"))
        log.write_bytes(b"three\n")
        roll(log, log.with_name("app.b"))
        log.write_bytes(b"four and more\n")
        assert gained(runner) == [("app.a", b"two"), ("app.b", b"three\n"), ("app.0-14.log", b"four and more\n")]
        assert gained(runner) == []


def test_finishes_a_renamed_file_without_a_pattern(log):
    append(log, b"one\n")
    with tail(log) as runner:
        runner.run()
        append(log, b"two\n")
        log.rename(log.with_name("elsewhere"))
        append(log, b"new\n")
        assert [content for _, content in gained(runner)] == [b"two\n", b"new\n"]


def test_follows_a_rolled_file_until_it_is_quiet(log):
    rolled = log.with_name("app.1")
    append(log, b"one\n")
    os.utime(log, (time.time() - 600,) * 2)
    with tail(log, Rolling_Filename_Pattern="app.?", **{"Post-Rollover_Tail_Period": "1 min"}) as runner:
        runner.run()
        log.rename(rolled)
        append(log, b"new\n")
        append(rolled, b"two\nthr")
        assert gained(runner) == [("app.1", b"two\n")]
        os.utime(rolled, (time.time() - 90,) * 2)
        assert gained(runner) == [("app.1", b"thr"), ("app.0-4.log", b"new\n")]


def test_keeps_a_message_back_until_the_next_begins(log):
    append(log, b"<1>a\n b\n<2>c\n d\n")
    with tail(log, Line_Start_Pattern=r"<\d>") as runner:
        assert [content for _, content in gained(runner)] == [b"<1>a\n b\n"]
        append(log, b" e\n<3>\n")
        assert [content for _, content in gained(runner)] == [b"<2>c\n d\n e\n"]


def test_reads_nul_bytes_again(log):
    append(log, b"a\n\0\0\n")
    with tail(log, Reread_on_NUL_Encountered="true") as runner:
        assert gained(runner) == [("app.0-2.log", b"a\n")]
        log.write_bytes(b"a\nbc\n")
        assert gained(runner) == [("app.2-5.log", b"bc\n")]


def test_follows_several_files(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("a.log", "sub/b.log", "c.txt", "idle.log"):
        append(tmp_path / name, b"x\n")
    os.utime(tmp_path / "idle.log", (0, 0))
    with tail(
        r".*\.log", Tailing_Mode="Multiple files", Base_Directory=str(tmp_path), Recursive_Lookup="true"
    ) as runner:
        assert [name for name, _ in gained(runner)] == ["a.0-2.log", "b.0-2.log"]
