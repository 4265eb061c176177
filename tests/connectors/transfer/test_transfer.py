import os
import random

import pytest
from connectors import delivery
from connectors.systems import free_port
from connectors.trials import JSON, assert_has, once, polled

import headrace as hr
from headrace.testing import Runner

LARGE = random.Random(1).randbytes(4_500_001)


def test_puts_a_file_with_its_time_and_permissions(place):
    given = {
        "Remote Path": place.name + "/a/b",
        "Create Directory": True,
        "Permissions": "rw-r-----",
        "Last Modified Time": "2020-01-01T01:00:00+0100",
    }
    assert once(f"Put{place.kind}", place.properties(given), LARGE, {"filename": "é *.bin"})[0] == "success"
    assert place.files() == {"a/b/é *.bin": LARGE}
    status = (place.path / "a/b/é *.bin").stat()
    assert (status.st_mode & 0o777, status.st_mtime) == (0o640, 1577836800)


@pytest.mark.parametrize(
    ("conflict", "way", "files"),
    [
        ("NONE", "success", {"a": b"new"}),
        ("REPLACE", "success", {"a": b"new"}),
        ("IGNORE", "success", {"a": b"old"}),
        ("RENAME", "success", {"a": b"old", "1.a": b"new"}),
        ("REJECT", "reject", {"a": b"old"}),
        ("FAIL", "failure", {"a": b"old"}),
    ],
)
def test_resolves_a_conflict(ftp, conflict, way, files):
    ftp.write("a", b"old")
    given = ftp.properties({"Remote Path": ftp.name, "Conflict Resolution": conflict})
    assert (once("PutFTP", given, "new", {"filename": "a"})[0], ftp.files()) == (way, files)


def test_sftp_replaces_a_file_although_its_rename_does_not(sftp):
    sftp.write("a", b"old")
    once(
        "PutSFTP",
        sftp.properties({"Remote Path": sftp.name, "Conflict Resolution": "REPLACE"}),
        "new",
        {"filename": "a"},
    )
    assert sftp.files() == {"a": b"new"}


def test_puts_nothing_that_is_empty_or_has_no_place(place):
    with Runner(f"Put{place.kind}", place.properties({"Remote Path": place.name})) as runner:
        for content, name in (("", "empty"), ("x", "../escaped"), ("x", "absent/a"), ("x", "good")):
            runner.enqueue(content, {"filename": name})
        runner.run()
        assert (len(runner["reject"]), len(runner["failure"]), place.files()) == (1, 2, {"good": b"x"})


def test_a_missing_directory_is_named(place, caplog):
    given = place.properties({"Remote Path": "absent"})
    assert once(f"Put{place.kind}", given, "x", {"filename": "a"})[0] == "failure"
    assert "/absent/a cannot be written" in caplog.text
    with Runner(f"Get{place.kind}", given) as runner, pytest.raises(hr.FlowFailed, match="/absent cannot be listed"):
        runner.run()


@pytest.mark.parametrize(("wrong", "is_blamed"), [("Private Key Passphrase", True), ("Username", False)])
def test_a_key_is_blamed_only_if_it_cannot_be_opened(sftp, caplog, wrong, is_blamed):
    assert once("PutSFTP", sftp.properties({wrong: "wrong"}))[0] == "failure"
    assert ("needs another passphrase" in caplog.text) == is_blamed


def test_backslashes_do_not_lead_out_of_the_directory(ftp):
    ftp.write("inner/kept")
    given = ftp.properties({"Remote Path": ftp.name + "/inner"})
    assert once("PutFTP", given, "x", {"filename": r"a\..\..\escaped"})[0] == "failure"
    assert list(ftp.files()) == ["inner/kept"]


def test_a_full_disk_is_a_failure(sftp):
    (sftp.path / "a").symlink_to("/dev/full")
    given = sftp.properties({"Remote Path": sftp.name, "Dot Rename": False})
    assert once("PutSFTP", given, LARGE[:100_000], {"filename": "a"})[0] == "failure"


def test_a_name_is_no_ftp_command(ftp):
    ftp.write("kept")
    assert (
        once("PutFTP", ftp.properties({"Remote Path": ftp.name}), "x", {"filename": f"a\r\nDELE {ftp.name}/kept"})[0]
        == "failure"
    )
    assert list(ftp.files()) == ["kept"]


def test_ftp_sends_commands_and_text_in_active_mode(ftp):
    given = {
        "Remote Path": ftp.name + "/new",
        "Connection Mode": "Active",
        "Transfer Mode": "ASCII",
        "pre.cmd.1": f"MKD /{ftp.name}/new",
        "post.cmd.10": "RNTO b",
        "post.cmd.2": "RNFR a",
    }
    assert once("PutFTP", ftp.properties(given), "1\r\n2\n", {"filename": "a"})[0] == "success"
    assert ftp.files() == {"new/b": b"1\n2\n"}


def test_gets_and_deletes_the_files_that_match(place):
    for name in ("a.txt", ".b.txt", "c.csv", "in/d e.txt", "out/f.txt"):
        os.utime(place.write(name, name.encode()), (1577836800, 1577836800))
    given = {
        "Remote Path": place.name,
        "Search Recursively": True,
        "File Filter Regex": r".*\.txt",
        "Path Filter Regex": "in",
        "Use Natural Ordering": True,
        "Max Selects": 1,
    }
    with Runner(f"Get{place.kind}", place.properties(given)) as runner:
        runner.run(3)
        assert [each.text for each in runner["success"]] == ["a.txt", "in/d e.txt"]
        assert_has(
            runner["success"][1],
            {
                "filename": "d e.txt",
                "path": f"{place.name}/in/",
                "file.lastModifiedTime": "2020-01-01T00:00:00+0000",
                "file.permissions": "rw-r--r--",
            },
        )
    assert sorted(place.files()) == [".b.txt", "c.csv", "out/f.txt"]


def test_a_failed_run_leaves_the_file(place):
    place.write("a")
    flow = hr.Flow("get")
    flow.add(f"Get{place.kind}", place.properties({"Remote Path": place.name})) >> flow.output("bad", failure=True)
    with pytest.raises(hr.FlowFailed, match="bad"):
        flow.run()
    assert list(place.files()) == ["a"]


def test_lists_each_file_once_and_follows_links(place):
    place.write("x/a", b"123")
    (place.path / "link").symlink_to("x")
    given = place.properties({"Remote Path": place.name, "follow-symlink": True})
    with Runner(f"List{place.kind}", given) as runner:
        runner.run(2)
        place.write("b")
        runner.run(2)
        assert [each.attributes["filename"] for each in runner["success"]] == ["a", "b"]
        assert_has(
            runner["success"][0],
            {
                "path": f"{place.name}/link",
                "file.size": "3",
                f"{place.kind.lower()}.remote.port": str(place.system.port),
            },
        )
    with Runner(f"List{place.kind}", given | {"record-writer": JSON["Record Writer"]}) as runner:
        assert {each["filename"]: each["size"] for each in polled(runner, 1)[0].json()} == {"a": 3, "b": 4}


def test_another_remote_path_is_listed_from_the_start(ftp):
    ftp.write("new/a")
    os.utime(ftp.write("old/b"), (1577836800, 1577836800))
    with Runner("ListFTP", ftp.properties({"Remote Path": ftp.name + "/new"})) as runner:
        runner.run(1)
        state = runner.state("cluster")
    with Runner("ListFTP", ftp.properties({"Remote Path": ftp.name + "/old"})) as runner:
        runner.set_state(state, "cluster")
        runner.run(1)
        assert [each.attributes["filename"] for each in runner["success"]] == ["b"]


@pytest.mark.parametrize(("completion", "left"), [("None", ["a"]), ("Delete File", []), ("Move File", ["done/a"])])
def test_fetches_and_completes(place, completion, left):
    place.write("a", LARGE)
    given = {
        "Remote File": place.name + "/${name}",
        "Completion Strategy": completion,
        "Move Destination Directory": place.name + "/done",
        "Create Directory": True,
    }
    way, file = once(f"Fetch{place.kind}", place.properties(given), "", {"name": "a"})
    assert (way, file.content == LARGE, list(place.files())) == ("success", True, left)
    assert_has(file, {"filename": "a", "path": place.name})


def test_fetch_says_why_it_failed(place):
    given = place.properties({"Remote File": "absent"})
    way, file = once(f"Fetch{place.kind}", given)
    assert (way, file.text, file.attributes["fetch.failure.reason"]) == ("not.found", "text", "not.found")
    assert once(f"Fetch{place.kind}", given | {"Port": free_port()})[0] == "comms.failure"
    assert once(f"Fetch{place.kind}", given | {"Username": "stranger"})[0] == "comms.failure"


def test_a_forbidden_file_does_not_hold_up_the_others(sftp):
    sftp.write("a").chmod(0)
    sftp.write("b")
    assert once("FetchSFTP", sftp.properties({"Remote File": sftp.name + "/a"}))[0] == "permission.denied"
    with Runner("GetSFTP", sftp.properties({"Remote Path": sftp.name, "Use Natural Ordering": True})) as runner:
        assert polled(runner, 1)[0].attributes["filename"] == "b"


@pytest.mark.parametrize(("known", "way"), [("host.pub", "success"), ("key.pub", "failure")])
def test_checks_the_servers_key(sftp, tmp_path, known, way):
    (tmp_path / "known").write_text(f"[127.0.0.1]:{sftp.system.port} {(sftp.system.folder / known).read_text()}")
    assert (
        once("PutSFTP", sftp.properties({"Remote Path": sftp.name, "Host Key File": str(tmp_path / "known")}))[0] == way
    )


@pytest.mark.parametrize(("ciphers", "way"), [("unheard-of, aes256-ctr", "success"), ("aes128-cbc", "failure")])
def test_offers_only_the_algorithms_that_are_allowed(sftp, ciphers, way):
    assert once("PutSFTP", sftp.properties({"Remote Path": sftp.name, "Ciphers Allowed": ciphers}))[0] == way


def test_deletes_a_file_or_a_directory(sftp):
    sftp.write("x/a")
    with Runner("DeleteSFTP", sftp.properties({})) as runner:
        for name in ("../x/a", "a", "a"):
            runner.enqueue("", {"path": sftp.name + "/x", "filename": name})
        runner.run()
        assert [len(runner[way]) for way in ("failure", "success", "not found")] == [1, 1, 1]
    once("DeleteSFTP", sftp.properties({"Removal Strategy": "DIRECTORY", "Directory Path": sftp.name + "/x"}))
    assert not any(sftp.path.iterdir())


class InPlace:
    more = {}

    @pytest.fixture(autouse=True)
    def setup(self, place):
        self.place, self.system, self.type = place, place.system, self.verb + place.kind

    def properties(self):
        return self.place.properties(
            {"Remote Path": self.place.name, "Connection Timeout": "2 sec", "Data Timeout": "1 sec"} | self.more
        )


class TestPut(InPlace, delivery.Sink):
    verb, terminated = "Put", ("success", "reject")

    def received(self):
        return [content.decode() for content in self.place.files().values()]


class TestGet(InPlace, delivery.Source):
    verb, more = "Get", {"Polling Interval": "0 sec", "Max Selects": "10"}

    def publish(self, texts):
        for text in texts:
            self.place.write(text, text.encode())


class TestList(TestGet):
    verb, more, most_at_once = "List", {"Listing Strategy": "entities"}, 40

    def texts_in(self, file):
        return [file.attributes["filename"]]


class TestFetch(InPlace, delivery.Fetcher):
    verb, retried, terminated = "Fetch", ("comms.failure",), ("not.found", "permission.denied")
    publish = TestGet.publish

    def properties(self):
        limits = {"Connection Timeout": "2 sec", "Data Timeout": "1 sec"}
        return self.place.properties({"Remote File": self.place.name + "/${filename}"} | limits)
