import bz2
import contextlib
import getpass
import gzip
import json
import uuid
import zlib
from pathlib import Path
from urllib.parse import quote

import pytest
from connectors import delivery
from connectors.clouds.stand_ins import Mock
from connectors.kafka_broker import java
from connectors.systems import System, free_port, require_module
from connectors.trials import JSON, assert_has, once, polled, problems
from serving import eventually

from headrace.testing import Runner

urllib3 = require_module("urllib3")


def site(path, settings):
    entries = "".join(
        f"<property><name>{name}</name><value>{value}</value></property>" for name, value in settings.items()
    )
    path.write_text(f'<?xml version="1.0"?>\n<configuration>{entries}</configuration>')
    return str(path)


class Hadoop(System):
    def prepare(self):
        self.uri = f"hdfs://127.0.0.1:{free_port()}"
        self.settings = {
            "fs.defaultFS": self.uri,
            "hadoop.tmp.dir": self.folder,
            "dfs.namenode.http-address": self.address,
            "dfs.namenode.name.dir": self.folder / "name",
            "dfs.namenode.safemode.extension": 0,
            "dfs.namenode.resource.du.reserved": 0,
            "dfs.namenode.edits.noeditlogchannelflush": "true",
            "dfs.datanode.data.dir": self.folder / "data",
            "dfs.datanode.hostname": "127.0.0.1",
            **{f"dfs.datanode.{kind}address": f"127.0.0.1:{free_port()}" for kind in ("", "http.", "ipc.")},
            "dfs.replication": 1,
            "dfs.namenode.safemode.threshold-pct": 0,
            "ipc.client.connect.retry.interval": 50,
            "dfs.blocksize": "2m",
            "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 10,
            "dfs.webhdfs.socket.read-timeout": "60s",
        }
        self.site = site(self.folder / "hdfs-site.xml", self.settings)

    def command(self):
        *program, jars = java("hadoop")
        return [*program, f".:{jars}", Path(__file__).with_name("OneNode.java")]

    def is_ready(self):
        with contextlib.suppress(AssertionError, urllib3.exceptions.HTTPError):
            self.write(f"/ready-{uuid.uuid4()}", b"yes")
            return True

    @contextlib.contextmanager
    def down(self):
        (self.folder / "down").touch()
        eventually((self.folder / "stopped").exists, "it does not stop")
        try:
            yield
        finally:
            (self.folder / "stopped").unlink()
            (self.folder / "down").unlink()
            eventually(self.is_ready, "it does not return")

    def ask(self, method, path, operation, body=None):
        url = f"http://{self.address}/webhdfs/v1{quote(path)}?user.name={getpass.getuser()}&op={operation}"
        reply = urllib3.request(method, url, body=body, timeout=30, retries=urllib3.Retry(connect=0))
        assert reply.status < 300, reply.data
        return reply.data

    def write(self, path, content):
        self.ask("PUT", path, "CREATE", content)

    def read(self, path):
        return self.ask("GET", path, "OPEN")

    def listing(self, path):
        return {
            each["pathSuffix"]: each
            for each in json.loads(self.ask("GET", path, "LISTSTATUS"))["FileStatuses"]["FileStatus"]
        }

    def properties(self, more):
        return {"Hadoop Configuration Resources": self.site} | more


@pytest.fixture(scope="module")
def hdfs():
    with Hadoop() as server:
        yield server


@pytest.fixture
def folder():
    return f"/{uuid.uuid4().hex}"


def test_a_redirect_is_neither_a_files_content_nor_a_receipt(tmp_path):
    def answer(request):
        if "GETFILESTATUS" in request.path:
            return 200, {}, {"FileStatus": {"type": "DIRECTORY"}}
        return (302 if request.path == "/data" else 307), {"Location": gateway.url + "/data"}, b"log in first"

    with Mock(answer) as gateway:
        resources = site(tmp_path / "site.xml", {"fs.defaultFS": gateway.url.replace("http", "webhdfs")})
        given = {"Hadoop Configuration Resources": resources}
        assert once("FetchHDFS", given | {"HDFS Filename": "/a"})[0] == "comms.failure"
        assert once("PutHDFS", given | {"Directory": "/", "Conflict Resolution Strategy": "append"})[0] == "failure"


def test_the_port_for_rpc_is_named_as_a_mistake(hdfs, tmp_path, caplog):
    resources = site(tmp_path / "site.xml", {"fs.defaultFS": f"web{hdfs.uri}"})
    assert once("PutHDFS", {"Hadoop Configuration Resources": resources, "Directory": "/"})[0] == "failure"
    assert hdfs.uri.removeprefix("hdfs://") in caplog.text and "not the one for RPC" in caplog.text


def test_puts_a_file_of_several_blocks_under_any_name(hdfs, folder):
    name, content = "a b+é?op=DELETE&%41#.bin", bytes(range(256)) * 20_000
    given = {
        "Directory": f"hdfs://elsewhere{folder}//${{day}}/",
        "Permissions umask": "027",
        "Remote Owner": "ada",
        "Replication": "2",
    }
    way, file = once("PutHDFS", hdfs.properties(given), content, {"filename": name, "day": "mon"})
    assert (way, hdfs.read(f"{folder}/mon/{name}")) == ("success", content)
    assert_has(
        file,
        {
            "absolute.hdfs.path": f"{folder}/mon",
            "hadoop.file.url": f"{hdfs.uri}{folder}/mon/{name}",
            "target.dir.created": "true",
        },
    )
    [status] = hdfs.listing(f"{folder}/mon").values()
    assert status.items() >= {"permission": "640", "owner": "ada", "replication": 2, "blockSize": 2 << 20}.items()
    assert hdfs.listing(folder)["mon"]["permission"] == "750"


@pytest.mark.parametrize(
    ("strategy", "way", "content"),
    [
        ("replace", "success", b"new"),
        ("append", "success", b"oldnew"),
        ("ignore", "success", b"old"),
        ("fail", "failure", b"old"),
    ],
)
def test_resolves_a_conflict(hdfs, folder, strategy, way, content):
    hdfs.write(f"{folder}/a", b"old")
    assert (
        once(
            "PutHDFS",
            hdfs.properties({"Directory": folder, "Conflict Resolution Strategy": strategy}),
            "new",
            {"filename": "a"},
        )[0]
        == way
    )
    assert (list(hdfs.listing(folder)), hdfs.read(f"{folder}/a")) == (["a"], content)


def test_a_filename_stays_in_the_directory(hdfs, folder):
    assert once("PutHDFS", hdfs.properties({"Directory": folder}), "x", {"filename": "../escaped"})[0] == "failure"
    assert "escaped" not in hdfs.listing("/")


@pytest.mark.parametrize(
    ("codec", "name", "library"), [("GZIP", "a.gz", gzip), ("BZIP", "a.bz2", bz2), ("DEFAULT", "a.deflate", zlib)]
)
def test_compresses_and_decompresses(hdfs, folder, codec, name, library):
    content = b"many " * 200_000
    once("PutHDFS", hdfs.properties({"Directory": folder, "Compression codec": codec}), content, {"filename": "a"})
    assert library.decompress(hdfs.read(f"{folder}/{name}")) == content
    hdfs.write(f"{folder}/two/{name}", library.compress(content) + library.compress(b"more"))
    hdfs.write(f"{folder}/cut/{name}", library.compress(content)[:-9])
    with Runner("FetchHDFS", hdfs.properties({"Compression codec": "AUTOMATIC"})) as runner:
        for each in ("two", "cut"):
            runner.enqueue("", {"path": f"{folder}/{each}", "filename": name})
        runner.run()
        assert [(each.attributes["filename"], each.content) for each in runner["success"]] == [("a", content + b"more")]
        assert_has(runner["failure"][0], {"hdfs.failure.reason": "the compressed file ends early"})


def test_fetch_tells_a_missing_file_from_a_missing_server(hdfs, tmp_path):
    assert once("FetchHDFS", hdfs.properties({"HDFS Filename": "/absent"}))[0] == "failure"
    nowhere = site(tmp_path / "site.xml", {"fs.defaultFS": f"webhdfs://127.0.0.1:{free_port()}"})
    assert once("FetchHDFS", {"Hadoop Configuration Resources": nowhere})[0] == "comms.failure"


def test_tries_each_name_node_of_a_name_service(hdfs, folder, tmp_path):
    hdfs.write(f"{folder}/a", b"here")
    settings = {
        "fs.defaultFS": "hdfs://both",
        "dfs.ha.namenodes.both": "a, b",
        "dfs.namenode.http-address.both.a": f"127.0.0.1:{free_port()}",
        "dfs.namenode.http-address.both.b": f"0.0.0.0:{hdfs.port}",
        "dfs.namenode.rpc-address.both.b": "${host}:8020",
        "host": "127.0.0.1",
    }
    given = {"Hadoop Configuration Resources": site(tmp_path / "site.xml", settings), "HDFS Filename": f"{folder}/a"}
    assert once("FetchHDFS", given)[1].content == b"here"


@pytest.mark.parametrize(
    ("settings", "kind"),
    [
        (None, "environment"),
        ({"fs.defaultFS": "s3a://bucket"}, "unsupported"),
        ({"fs.defaultFS": "hdfs://127.0.0.1", "hadoop.security.authentication": "kerberos"}, "unsupported"),
    ],
)
def test_says_what_is_wrong_with_the_configuration(tmp_path, settings, kind):
    path = site(tmp_path / "site.xml", settings) if settings else str(tmp_path / "absent.xml")
    assert [each for each, _ in problems("PutHDFS", {"Hadoop Configuration Resources": path, "Directory": "/"})] == [
        kind
    ]


def test_gets_and_deletes_the_files_that_match(hdfs, folder):
    for name in ("a.txt", ".b.txt", "c.csv", "x/y/d.txt"):
        hdfs.write(f"{folder}/{name}", name.encode())
    with Runner("GetHDFS", hdfs.properties({"Directory": folder, "File Filter Regex": r".*\.txt"})) as runner:
        runner.run(2)
        assert [(each.attributes["path"], each.attributes["filename"], each.text) for each in runner["success"]] == [
            (".", "a.txt", "a.txt"),
            ("x/y", "d.txt", "x/y/d.txt"),
        ]
    assert list(hdfs.listing(folder)) == [".b.txt", "c.csv", "x"]


def test_lists_each_file_once(hdfs, folder):
    for name in (".hidden/a", "b._COPYING_", "x/c"):
        hdfs.write(f"{folder}/{name}", b"123")
    with Runner("ListHDFS", hdfs.properties({"Directory": folder})) as runner:
        runner.run(2)
        [file] = runner["success"]
        modified = str(hdfs.listing(f"{folder}/x")["c"]["modificationTime"])
        assert_has(
            file,
            {
                "filename": "c",
                "path": f"{folder}/x",
                "hdfs.length": "3",
                "hdfs.permissions": "rw-r--r--",
                "hdfs.lastModified": modified,
            },
        )
        state = dict(runner.state("cluster"))
        assert folder in state.pop("listing.origin")
        assert state == {"latest.timestamp": modified, "latest.file.0": f"{hdfs.uri}{folder}/x/c"}
    with Runner(
        "ListHDFS",
        hdfs.properties(
            {"Directory": folder, "file-filter-mode": "filter-mode-files-only", "record-writer": JSON["Record Writer"]}
        ),
    ) as runner:
        assert [(each["filename"], each["size"]) for each in polled(runner, 1)[0].json()] == [("a", 3), ("c", 3)]


def test_deletes_by_a_pattern(hdfs, folder):
    for name in ("a1/x.txt", "a1/y.csv", "a1/z.bin", "b1/x.txt"):
        hdfs.write(f"{folder}/{name}", b"")
    with Runner("DeleteHDFS", hdfs.properties({"file_or_directory": folder + "/[^b]?/*.{txt,csv}"})) as runner:
        runner.enqueue()
        runner.run()
        assert len(runner["success"]) == 1
    assert [list(hdfs.listing(f"{folder}/{each}")) for each in ("a1", "b1")] == [["z.bin"], ["x.txt"]]
    assert once("DeleteHDFS", hdfs.properties({"Path": folder, "Recursive": False}))[0] == "failure"
    assert once("DeleteHDFS", hdfs.properties({"Path": folder}))[0] == "success"
    assert folder[1:] not in hdfs.listing("/")


@pytest.mark.parametrize(("operation", "left"), [("move", []), ("copy", ["a"])])
def test_moves_and_copies(hdfs, folder, operation, left):
    hdfs.write(f"{folder}/in/a", b"text")
    _, file = once(
        "MoveHDFS",
        hdfs.properties({"Output Directory": f"{folder}/o t", "HDFS Operation": operation}),
        "",
        {"path": f"{folder}/in"},
    )
    assert_has(file, {"filename": "a", "absolute.hdfs.path": f"{folder}/o t"})
    assert (hdfs.read(f"{folder}/o t/a"), list(hdfs.listing(f"{folder}/in"))) == (b"text", left)


def test_describes_a_tree(hdfs, folder):
    for name in ("a", ".b", "x/c"):
        hdfs.write(f"{folder}/{name}", b"123")
    with Runner("GetHDFSFileInfo", hdfs.properties({"Full Path": "${where}"})) as runner:
        for where in (folder, "/absent"):
            runner.enqueue("", {"where": where})
        runner.run()
        assert [len(runner[way]) for way in ("success", "original", "not found")] == [1, 1, 1]
        tree = runner["success"][0].json()
    assert (
        tree.items() >= {"path": "/", "type": "directory", "length": "9", "countFiles": "3", "countDirs": "2"}.items()
    )
    assert [(each["objectName"], len(each.get("content", []))) for each in tree["content"]] == [("a", 0), ("x", 1)]
    given = {
        "Full Path": folder,
        "Group Results": "gethdfsfileinfo-group-none",
        "Destination": "gethdfsfileinfo-dest-attr",
    }
    with Runner("GetHDFSFileInfo", hdfs.properties(given)) as runner:
        runner.enqueue()
        runner.run()
        assert [each.attributes["hdfs.objectName"] for each in runner["success"]] == ["a", "c", "x", folder[1:]]
        assert_has(
            runner["success"][2], {"hdfs.count.files": "1", "hdfs.permissions": "rwxr-xr-x", "hdfs.path": folder}
        )


class InFolder:
    more = {}

    @pytest.fixture(autouse=True)
    def setup(self, hdfs, folder, tmp_path_factory):
        self.system, self.folder = hdfs, folder
        self.site = site(
            tmp_path_factory.mktemp("site") / "site.xml", hdfs.settings | {"dfs.webhdfs.socket.read-timeout": "2s"}
        )

    def properties(self):
        return {"Hadoop Configuration Resources": self.site, "Directory": self.folder} | self.more

    def publish(self, texts):
        for text in texts:
            self.system.write(f"{self.folder}/.draft", text.encode())
            self.system.ask("PUT", f"{self.folder}/.draft", f"RENAME&destination={self.folder}/{text}")


class TestPutHDFS(InFolder, delivery.Sink):
    type, more = "PutHDFS", {"Conflict Resolution Strategy": "replace"}

    def received(self):
        return [self.system.read(f"{self.folder}/{name}").decode() for name in self.system.listing(self.folder)]


class TestGetHDFS(InFolder, delivery.Source):
    type, more = "GetHDFS", {"Batch Size": "10"}


class TestListHDFS(InFolder, delivery.Source):
    type, most_at_once = "ListHDFS", 40

    def texts_in(self, file):
        return [file.attributes["filename"]]


class TestFetchHDFS(InFolder, delivery.Fetcher):
    type, retried, terminated = "FetchHDFS", ("comms.failure",), ("failure",)

    def properties(self):
        return {"Hadoop Configuration Resources": self.site, "HDFS Filename": self.folder + "/${filename}"}
