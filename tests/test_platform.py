"""What differs between operating systems. It needs only pytest, and runs on each wheel with `--noconftest`."""

import base64
import json
import os
import re
import subprocess
import sys
import time
import urllib.request

import pytest

import headrace as hr
from headrace.testing import Runner

COMMAND = [sys.executable, "-m", "headrace"]
SHOUT = """\
import os
from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult

class Shout(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    class ProcessorDetails:
        version = "1"

    def __init__(self, **_):
        pass

    def transform(self, context, file):
        if file.getAttribute("die"):
            os._exit(3)
        return FlowFileTransformResult("success", {"pid": str(os.getpid())}, file.getContentsAsBytes().upper())
"""
LARGE = b"x" * (9 << 20)


@pytest.fixture
def types(tmp_path):
    (tmp_path / "types").mkdir()
    (tmp_path / "types/Shout.py").write_text(SHOUT)
    return tmp_path / "types"


def through(kind, properties=None, terminate=(), **options):
    flow = hr.Flow("through", **options)
    flow.input("in") >> flow.add(kind, properties or {}, terminate=terminate) >> flow.output("out")
    return flow


def test_a_worker_process_takes_small_and_spilled_content_and_its_death_is_noticed(types):
    with through("Shout", terminate=["original", "failure"], extensions=[types]) as flow:
        small, large = flow.run([b"hi", LARGE])["out"]
        assert (small.content, large.content == LARGE.upper()) == (b"HI", True)
        assert small.attributes["pid"] != str(os.getpid())
    with Runner("Shout", extensions=[types]) as runner:
        runner.enqueue("", {"die": "now"})
        with pytest.raises(hr.HeadraceError, match=r"exit (status|code): 3"):
            runner.run()


def test_the_command_runs_a_flow_into_a_folder(types, tmp_path):
    through("Shout", terminate=["original", "failure"], extensions=[types]).save(tmp_path / "flow.json")
    (tmp_path / "a.txt").write_text("hi")
    subprocess.run([*COMMAND, "run", "flow.json", "a.txt", "-e", types, "--output", "out"], cwd=tmp_path, check=True)
    assert (tmp_path / "out/out/a.txt").read_text() == "HI"


def test_files_are_put_and_got(tmp_path):
    with Runner("PutFile", {"Directory": str(tmp_path / "a" / "b" / "c")}) as runner:
        runner.enqueue("hi", {"filename": "x.txt"})
        runner.run()
    with Runner("GetFile", {"Input Directory": str(tmp_path)}) as runner:
        runner.run()
        [file] = runner["success"]
    assert (file.text, file.attributes["path"]) == ("hi", os.path.join("a", "b", "c") + "/")
    assert ("file.owner" in file.attributes) == (os.name == "posix")
    assert not list((tmp_path / "a/b/c").iterdir())


def test_a_log_is_tailed(tmp_path):
    log = tmp_path / "log"
    with Runner("TailFile", {"File to Tail": str(log)}) as runner:
        for lines in [b"a\n", b"a\nb\n"]:
            log.write_bytes(lines)
            runner.run()
        assert [file.text for file in runner["success"]] == ["a\n", "b\n"]


def test_a_program_is_run():
    properties = {"Command Path": sys.executable, "Command Arguments": "-c;raise SystemExit(input())"}
    with Runner("ExecuteStreamCommand", properties) as runner:
        runner.enqueue("no")
        runner.run()
        [file] = runner["nonzero status"]
    assert (file.attributes["execution.status"], file.attributes["execution.error"].strip()) == ("1", "no")


@pytest.mark.parametrize(
    ("kind", "properties"),
    [
        ("PutFile", {"Directory": ".", "Permissions": "640"}),
        ("PutFile", {"Directory": ".", "Owner": "${owner}"}),
        ("ListenUDP", {"Port": "0", "Local Network Interface": "lo"}),
    ],
)
def test_only_windows_refuses(kind, properties):
    with Runner(kind, properties) as runner:
        assert any(problem.kind == "unsupported" for problem in runner.validate()) == (os.name == "nt")


def test_a_data_directory_is_locked_kept_and_checked(tmp_path):
    data = tmp_path / "data"
    with hr.Engine(data) as engine:
        engine.upload(through("UpdateAttribute")).send([b"small", LARGE])
        with pytest.raises(hr.HeadraceError, match="another Headrace is using it"):
            hr.Engine(data)
    subprocess.run([*COMMAND, "check", data, "--salvage", tmp_path / "copy"], check=True)
    with hr.Engine(tmp_path / "copy") as engine:
        [group] = engine.groups
        group.start()
        assert group.wait(120)
        with group.receive() as files:
            assert sorted(len(file.content) for file in files) == [5, len(LARGE)]


def test_the_server_knows_its_disk_and_its_directory_outlives_a_kill(tmp_path):
    serve, log = [*COMMAND, "serve", "--data", tmp_path / "data", "--port", "0"], tmp_path / "log"
    environment, deadline = os.environ | {"HEADRACE_PASSWORD": "correct horse"}, time.monotonic() + 120
    with log.open("w") as errors, subprocess.Popen(serve, env=environment, stderr=errors) as server:
        try:
            while not (url := re.search(r"http://127.0.0.1:\d+(?=\D)", log.read_text())):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            login = {"Authorization": f"Basic {base64.b64encode(b'admin:correct horse').decode()}"}
            request = urllib.request.Request(f"{url[0]}/nifi-api/system-diagnostics", headers=login)
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                snapshot = json.load(response)["systemDiagnostics"]["aggregateSnapshot"]
        finally:
            server.kill()
    assert snapshot["flowFileRepositoryStorageUsage"]["totalSpaceBytes"] > 0
    subprocess.run([*COMMAND, "check", tmp_path / "data"], check=True)
