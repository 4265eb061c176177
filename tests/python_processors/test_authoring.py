"""`headrace new`, `headrace package` and `headrace run --watch`."""

import json
import os
import signal
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from serving import eventually

COMMAND = [sys.executable, "-m", "headrace"]
RUN = ["run", "flow.json", "sample.txt", "--extensions", "processors"]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def headrace(*arguments):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr
    return done


def refusal(*arguments):
    done = headrace(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr


def package(*arguments):
    done = headrace("package", *arguments)
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.strip())


def saying(expression):
    return f"def transform(self, context, file):\n    return Result('success', contents=str({expression}))"


def said(workers, name, nar):
    runner = workers.open(name, extensions=[nar])
    runner.enqueue("")
    runner.run()
    return runner["success"][0].text


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def test_a_new_project_passes_its_tests_and_runs_unedited(monkeypatch):
    assert "cd Shout" in headrace("new", "Shout").stdout
    monkeypatch.chdir("Shout")
    tests = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True)
    assert (tests.returncode, "3 passed" in tests.stdout) == (0, True), tests.stdout
    assert headrace(*RUN).stdout == "HELLO, WORLD!\n"
    assert headrace(*RUN[:-1], package("processors")).stdout == "HELLO, WORLD!\n"


@pytest.mark.parametrize("name", ["shout", "Two Words", "../Up", "None", "Runner", "SUFFIX", ""])
def test_new_refuses_a_name_that_would_not_work(name):
    assert name in refusal("new", name)
    assert not list(Path().iterdir())


def test_new_overwrites_nothing():
    Path("flow.json").write_text("mine")
    assert "flow.json exists" in refusal("new", "Shout", "--output", ".")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("flow.json", "mine")]


def test_a_nar_runs_where_nothing_can_be_installed(workers, wheel, monkeypatch):
    wheel("listed", "1.0")
    wheel("inline", "2.0")
    (workers.path / "requirements.txt").write_text("listed\r\n", encoding="utf-8-sig")
    body = "import inline, listed\n" + saying("self.listed.VERSION + ' ' + self.inline.VERSION")
    nar = package(workers.write(body, version="0.3", dependencies=["inline"]), "--group", "org.example")

    assert nar == Path("Probe-0.3.nar")
    with zipfile.ZipFile(nar) as archive:
        manifest = archive.read("META-INF/MANIFEST.MF").decode()
        names = archive.namelist()
    assert manifest == "Manifest-Version: 1.0\nNar-Group: org.example\nNar-Id: Probe\nNar-Version: 0.3\n"
    assert {"Probe.py", "NAR-INF/bundled-dependencies/inline/__init__.py"} < set(names)
    assert {f"{Path(name).parent}/" for name in names} - {"./"} <= set(names)
    monkeypatch.setattr("uv.find_uv_bin", lambda: "/no/such/uv")
    assert said(workers, "Probe", nar) == "1.0 2.0"


@pytest.mark.parametrize("source", ["extensions", "extensions/tools"])
def test_a_nar_has_helpers_and_data_but_nothing_hidden(workers, source):
    workers.module("tools/__init__.py", "")
    workers.module("tools/helper.py", "WORD = (HERE / 'data/word.txt').read_text()")
    workers.write("import helper\n" + saying("self.helper.WORD"), file="tools/Probe.py")
    for name in ["data/word.txt", ".env", "__pycache__/old.pyc", "venv/pyvenv.cfg", "old.nar"]:
        (workers.path / "tools" / name).parent.mkdir(exist_ok=True)
        (workers.path / "tools" / name).write_text("packed")

    nar = package(source)
    with zipfile.ZipFile(nar) as archive:
        files = [name for name in archive.namelist() if name.startswith("tools/") and not name.endswith("/")]
    assert files == ["tools/Probe.py", "tools/__init__.py", "tools/data/word.txt", "tools/helper.py"]
    assert said(workers, "Probe", nar) == "packed"


def test_the_same_files_give_the_same_nar(workers):
    source = workers.write(saying(1))
    first = package(source).read_bytes()
    os.utime(source, (0, 0))
    assert package(source).read_bytes() == first


def test_a_nar_gets_the_packages_of_the_host_that_it_is_for(workers, wheel):
    for name in ("mac", "linux", "newer"):
        wheel(name, "1")
    needs = ["mac; sys_platform == 'darwin'", "linux; sys_platform == 'linux'", "newer; python_version >= '3.14'"]
    source = workers.write(saying(1), dependencies=needs)
    nar = package(source, "--platform", "aarch64-apple-darwin", "--python-version", "3.14")
    bundled = zipfile.Path(nar, "NAR-INF/bundled-dependencies/")
    assert [folder.name for folder in bundled.iterdir() if "-" not in folder.name] == ["mac", "newer"]


def test_package_says_what_is_wrong_and_writes_nothing(workers, wheel):
    assert "does not exist" in refusal("package", "nowhere")
    assert "there is no processor" in refusal("package", workers.path)
    wheel("shared", "1")
    wheel("shared", "2")
    workers.write(saying(1), "A", version="1", dependencies=["shared==1"])
    workers.write(saying(1), "B", version="2", dependencies=["shared==2"])
    assert "--version" in refusal("package", workers.path)
    assert "cannot be a NAR's version" in refusal("package", workers.path, "--version", "1\nNar-Id: other")
    assert "must end in .nar" in refusal("package", workers.path, "--version", "1", "--output", "a.zip")
    assert "shared==2" in refusal("package", workers.path, "--version", "1")
    workers.write("def transform(:", "Broken")
    assert "Broken.py cannot be parsed" in refusal("package", workers.path)
    assert not list(Path().glob("*.nar"))


@pytest.fixture
def watching(monkeypatch):
    headrace("new", "Shout")
    monkeypatch.chdir("Shout")
    with ExitStack() as stack:

        def start():
            out, log = (stack.enter_context(Path(name).open("w")) for name in ("out", "log"))
            process = stack.enter_context(subprocess.Popen([*COMMAND, *RUN, "--watch"], stdout=out, stderr=log))
            stack.callback(process.terminate)
            return process

        yield start


def test_watch_runs_again_after_each_change_and_outlives_a_mistake(watching):
    def runs_have_ended(count):
        return eventually(lambda: Path("log").read_text().count("waiting for a change") == count)

    process = watching()
    runs_have_ended(1)
    edit("processors/Shout.py", "text.upper()", "text.title(")
    runs_have_ended(2)
    assert "Shout.py cannot be parsed" in Path("log").read_text()
    edit("processors/Shout.py", "text.title(", "text.title()")
    runs_have_ended(3)
    flow = json.loads(Path("flow.json").read_text())
    flow["flowContents"]["processors"][0]["properties"]["Suffix"] = "?"
    Path("flow.json").write_text(json.dumps(flow))
    runs_have_ended(4)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    assert Path("out").read_text() == "HELLO, WORLD!\nHello, World!\nHello, World?\n"


def test_watch_ends_a_run_that_a_change_has_outdated(watching):
    stall = "open('stalled', 'w').close(); __import__('time').sleep(600); text ="
    edit("processors/Shout.py", "text =", stall)
    watching()
    eventually(Path("stalled").exists)
    edit("processors/Shout.py", stall, "text =")
    assert eventually(Path("out").read_text) == "HELLO, WORLD!\n"


def test_watch_refuses_standard_input():
    assert "standard input" in refusal("run", "flow.json", "-", "--watch")
