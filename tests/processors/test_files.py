"""GetFile, ListFile, FetchFile, PutFile and DeleteFile, on real folders."""

import getpass
import json
import os
import re
import time

import pytest
import running

import headrace as hr
from headrace.testing import Runner

MAY_2020 = 1_590_000_000


@pytest.fixture
def inbox(tmp_path):
    folder = tmp_path / "in"
    for age, name in enumerate(["a.txt", "sub/b.txt", "sub/deep/c.csv", ".hidden"]):
        write(folder / name, name, MAY_2020 + age)
    return folder


def write(path, text, modified):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (modified, modified))


def run(kind, properties, *inputs):
    return running.run(kind, properties, *(("new", attributes) for attributes in inputs))


def names(files):
    return [file.attributes["filename"] for file in files]


def remaining(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_get_file_takes_describes_and_deletes(inbox):
    (inbox / "a.txt").chmod(0o640)
    files = run("GetFile", {"Input Directory": str(inbox)})["success"]
    assert [(file.attributes["path"], file.text) for file in files] == [
        ("/", "a.txt"),
        ("sub/", "sub/b.txt"),
        ("sub/deep/", "sub/deep/c.csv"),
    ]
    first = files[0].attributes
    assert (first["absolute.path"], first["file.owner"]) == (f"{inbox}/", getpass.getuser())
    assert first["file.permissions"] == "rw-r-----"
    assert first["file.lastModifiedTime"] == time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(MAY_2020))
    assert remaining(inbox) == [".hidden"]


@pytest.mark.parametrize("kind", ["GetFile", "ListFile"])
@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({"Recurse Subdirectories": "false", "Path Filter": "ignored"}, ["a.txt"]),
        ({"File Filter": r".*\.txt"}, ["a.txt", "b.txt"]),
        ({"Path Filter": "sub"}, ["b.txt"]),
        ({"Path Filter": "sub/deep"}, ["c.csv"]),
        ({"File Filter": r"\..*", "Ignore Hidden Files": "false"}, [".hidden"]),
        ({"File Filter": r"\..*"}, []),
        ({"Minimum File Size": "6 B", "Maximum File Size": "9 B"}, ["b.txt"]),
        ({"Maximum File Age": "1 day"}, []),
        ({"Minimum File Age": "9000 weeks"}, []),
    ],
)
def test_filters(inbox, kind, properties, expected):
    assert names(run(kind, {"Input Directory": str(inbox), **properties}).get("success", [])) == expected


def test_a_listing_survives_circles_dead_links_and_pipes(inbox):
    (inbox / "sub" / "up").symlink_to(inbox)
    (inbox / "dead").symlink_to(inbox / "nothing")
    os.mkfifo(inbox / "pipe")
    assert names(run("GetFile", {"Input Directory": str(inbox)})["success"]) == ["a.txt", "b.txt", "c.csv"]


def test_get_file_takes_a_batch_at_a_time_and_waits_to_look_again(inbox):
    with Runner("GetFile", {"Input Directory": str(inbox), "Batch Size": "2", "Keep Source File": "true"}) as runner:
        runner.run(1)
        assert names(runner["success"]) == ["a.txt", "b.txt"]
        runner.run(3)
    assert names(runner["success"]) == ["a.txt", "b.txt", "c.csv"]
    assert len(remaining(inbox)) == 4


@pytest.mark.parametrize("kind", ["GetFile", "ListFile"])
def test_a_missing_directory_is_a_matter_of_the_environment(tmp_path, kind):
    with Runner(kind, {"Input Directory": str(tmp_path / "absent")}) as runner:
        assert [problem.kind for problem in runner.validate()] == ["environment"]


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("timestamps", ["twin", "fresh"]),
        ("entities", ["late", "twin", "fresh"]),
        ("none", ["late", "first", "twin", "fresh"]),
    ],
)
def test_list_file_lists_what_is_new(tmp_path, strategy, expected):
    moment = int(time.time()) - 60
    write(tmp_path / "first", "", moment)
    with Runner("ListFile", {"Input Directory": str(tmp_path), "Listing Strategy": strategy}) as runner:
        runner.run()
        write(tmp_path / "late", "", moment - 1)
        write(tmp_path / "twin", "", moment)
        (tmp_path / "fresh").write_text("just now")
        runner.stop()
        runner.run()
    assert names(runner["success"]) == ["first", *expected]
    assert {key: runner["success"][-1].attributes[key] for key in ("path", "file.size")} == {
        "path": "./",
        "file.size": "8",
    }


def test_list_file_writes_records(inbox):
    properties = {"Input Directory": str(inbox), "File Filter": "a.txt", "record-writer": "w"}
    with Runner("ListFile", properties, services=[hr.Service("JsonRecordSetWriter", {}, id="w")]) as runner:
        runner.run(2)
    [listing] = runner["success"]
    known = {"filename": "a.txt", "path": str(inbox), "directory": False, "size": 5, "lastModified": MAY_2020 * 1000}
    assert json.loads(listing.text) == [{**known, "permissions": None, "owner": None, "group": None}]


@pytest.mark.parametrize(
    ("conflict", "relationship", "contents"),
    [
        ("Rename", "success", ["a.txt", "old"]),
        ("Replace File", "success", ["a.txt"]),
        ("Keep Existing", "success", ["old"]),
        ("Fail", "failure", ["old"]),
    ],
)
def test_fetch_file_moves(inbox, tmp_path, conflict, relationship, contents):
    done = tmp_path / "done"
    write(done / "a.txt", "old", MAY_2020)
    properties = {
        "Completion Strategy": "Move File",
        "Move Destination Directory": str(done),
        "Move Conflict Strategy": conflict,
    }
    outputs = run("FetchFile", properties, {"absolute.path": str(inbox), "filename": "a.txt"})
    assert [file.text for file in outputs[relationship]] == ["new" if conflict == "Fail" else "a.txt"]
    assert sorted(path.read_text() for path in done.iterdir()) == contents
    assert all(re.fullmatch(r"a(-[-0-9a-f]{36})?\.txt", name) for name in remaining(done))
    assert (inbox / "a.txt").exists() == (conflict == "Fail")


def test_fetch_file_routes_by_what_it_finds(inbox):
    inputs = [{"absolute.path": str(inbox), "filename": name} for name in ("a.txt", "absent", "sub")]
    outputs = run("FetchFile", {"Completion Strategy": "Delete File"}, *inputs)
    assert {name: names(files) for name, files in outputs.items()} == {
        "success": ["a.txt"],
        "not.found": ["absent"],
        "failure": ["sub"],
    }
    assert "a.txt" not in remaining(inbox)


@pytest.mark.parametrize(
    ("conflict", "relationship", "content"),
    [("replace", "success", "new"), ("ignore", "success", "old"), ("fail", "failure", "old")],
)
def test_put_file_resolves_a_conflict(tmp_path, conflict, relationship, content):
    write(tmp_path / "f", "old", MAY_2020)
    outputs = run("PutFile", {"Directory": str(tmp_path), "Conflict Resolution Strategy": conflict}, {"filename": "f"})
    assert (list(outputs), (tmp_path / "f").read_text(), remaining(tmp_path)) == ([relationship], content, ["f"])


def test_put_file_creates_folders_and_dresses_the_file(tmp_path):
    properties = {
        "Directory": f"{tmp_path}/${{day}}/x",
        "Permissions": "rw-r-----",
        "Last Modified Time": "2020-05-20T20:40:00+0200",
    }
    run("PutFile", {**properties, "Owner": getpass.getuser()}, {"filename": "f", "day": "mon"})
    written = (tmp_path / "mon/x/f").stat()
    assert (written.st_mode & 0o777, written.st_mtime) == (0o640, MAY_2020)
    assert (tmp_path / "mon").stat().st_mode & 0o777 == 0o750


def test_put_file_keeps_to_its_limits(tmp_path):
    outputs = run(
        "PutFile", {"Directory": str(tmp_path), "Maximum File Count": "1"}, {"filename": "a"}, {"filename": "b"}
    )
    assert (names(outputs["success"]), names(outputs["failure"])) == (["a"], ["b"])
    assert list(run("PutFile", {"Directory": f"{tmp_path}/x", "Create Missing Directories": "false"}, {})) == [
        "failure"
    ]


@pytest.mark.parametrize("attributes", [{"filename": "../f"}, {"filename": ".."}, {"filename": ""}, {"sub": "x/../.."}])
def test_put_file_stays_in_its_directory(tmp_path, attributes):
    assert list(run("PutFile", {"Directory": f"{tmp_path}/out/${{sub}}"}, attributes)) == ["failure"]
    assert remaining(tmp_path) == []


def test_put_file_follows_the_dots_that_the_flow_itself_has(tmp_path):
    run("PutFile", {"Directory": f"{tmp_path}/../{tmp_path.name}/${{sub}}"}, {"filename": "f", "sub": "a..b"})
    assert (tmp_path / "a..b/f").read_text() == "new"


def test_delete_file_deletes_only_in_its_directory(inbox):
    outputs = run(
        "DeleteFile",
        {"Directory Path": str(inbox / "sub")},
        *({"filename": name} for name in ("b.txt", "b.txt", "../a.txt", "deep")),
    )
    assert {name: names(files) for name, files in outputs.items()} == {
        "success": ["b.txt"],
        "not found": ["b.txt"],
        "failure": ["../a.txt", "deep"],
    }
    assert remaining(inbox) == [".hidden", "a.txt", "c.csv"]


def test_get_file_resource_reads_the_file_each_time(inbox):
    with Runner(
        "GetFileResource", {"File Resource": str(inbox / "a.txt"), "MIME Type": "a/b", "k": "${literal(1)}"}
    ) as runner:
        runner.run(2)
    assert [(file.text, file.attributes["mime.type"], file.attributes["k"]) for file in runner["success"]] == [
        ("a.txt", "a/b", "1")
    ] * 2


def copying(inbox, source, kind, properties):
    flow = hr.Flow("copy")
    step = flow.add(kind, properties, terminate=["success"])
    flow.add("GetFile", {"Input Directory": str(inbox), "Batch Size": "1", **source})["success"] >> step
    return flow, step


def test_a_run_takes_every_file_once_and_deletes_them_at_its_end(inbox, tmp_path):
    flow, put = copying(inbox, {"Polling Interval": "0 sec"}, "PutFile", {"Directory": str(tmp_path / "out")})
    put["failure"] >> flow.output("failed")
    assert flow.run()["failed"] == []
    assert (remaining(inbox), remaining(tmp_path / "out")) == ([".hidden"], ["a.txt", "b.txt", "c.csv"])


def test_a_failed_run_deletes_nothing(inbox):
    flow, _ = copying(inbox, {}, "UpdateAttribute", {"n": "${filename:equals('c.csv'):ifElse(0, 1):toNumber():mod(0)}"})
    with pytest.raises(hr.FlowFailed):
        flow.run()
    assert len(remaining(inbox)) == 4


def test_a_file_that_changes_during_the_run_is_not_deleted(inbox):
    flow, put = copying(
        inbox, {"File Filter": "a.txt"}, "PutFile", {"Directory": str(inbox), "Conflict Resolution Strategy": "replace"}
    )
    put["failure"] >> flow.output("failed")
    flow.run()
    assert (inbox / "a.txt").read_text() == "a.txt"
