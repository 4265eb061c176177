"""The `headrace` command, as a shell sees it."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import headrace as hr

COMMAND = [sys.executable, "-m", "headrace"]
DOCS = Path(__file__).parent.parent / "docs"
EXAMPLE = Path(__file__).parent.parent / "examples/mask_logs"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def headrace(*arguments, stdin=b""):
    done = subprocess.run([*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, timeout=60)
    assert b"Traceback" not in done.stderr
    assert b"panicked" not in done.stderr
    return done


def save(kind="UpdateAttribute", properties=None, terminate=()):
    flow = hr.Flow("test")
    flow.input("in") >> flow.add(kind, properties, name="Step", terminate=terminate) >> flow.output("out")
    flow.save("flow.json")
    return "flow.json"


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_readmes_example():
    done = headrace("run", EXAMPLE / "flow.json", EXAMPLE / "server.log", "--extensions", EXAMPLE / "processors")
    assert done.returncode == 0
    assert (done.stdout.count(b"***"), done.stdout.count(b"@"), done.stdout.count(b"\n")) == (3, 0, 4)
    assert (EXAMPLE / "processors/MaskEmails.py").read_text() in (EXAMPLE.parents[1] / "README.md").read_text()


def test_one_flowfile_passes_through_a_pipe_unchanged():
    done = headrace("run", save(), "-", stdin=b"\xff\x00 no line end")
    assert (done.returncode, done.stdout, done.stderr) == (0, b"\xff\x00 no line end", b"")


def test_lines_as_windows_saves_them():
    assert headrace("run", save(), "-", "--lines", stdin=b"\xef\xbb\xbfa\r\n\r\nb").stdout == b"a\nb"


def test_json_has_the_port_the_attributes_and_the_content():
    Path("in/sub").mkdir(parents=True)
    Path("in/sub/a.txt").write_text("é")
    Path("in/z.bin").write_bytes(b"\xff")
    done = headrace("run", save(properties={"region": "#{Region}"}), "in", "--json", "--param", "Region=a=b")
    text, binary = map(json.loads, done.stdout.splitlines())
    assert (text["port"], text["content"], binary["content_base64"]) == ("out", "é", "/w==")
    assert text["attributes"].items() >= {"filename": "a.txt", "path": "sub/", "region": "a=b"}.items()


def test_outputs_with_one_name_are_all_kept():
    Path("a.txt").write_text("1\n2\n3")
    flow = save("SplitText", {"Line Split Count": 1}, ["failure", "original"])
    for _ in range(2):
        assert headrace("run", flow, "a.txt", "--output", "result").stdout == b""
    assert files_in("result") == {"out/a.txt": "1", "out/a-2.txt": "2", "out/a-3.txt": "3"}


def test_a_filename_cannot_leave_the_output_folder():
    headrace("run", save(properties={"filename": "../../up"}), "-", "--output", "result", stdin=b"x")
    assert files_in("result") == {"out/.._.._up": "x"}


def test_a_source_is_not_acknowledged_if_the_output_cannot_be_written():
    Path("inbox").mkdir()
    Path("inbox/a").write_text("a")
    Path("result").mkdir()
    Path("result/out").write_text("a file is in the way")
    flow = hr.Flow("move")
    flow.add("GetFile", {"Input Directory": "inbox"}) >> flow.output("out")
    flow.save("flow.json")
    done = headrace("run", "flow.json", "--output", "result")
    assert (done.returncode, files_in("inbox")) == (1, {"a": "a"})
    assert b"cannot write result/out/a" in done.stderr


def test_a_failure_port_fails_the_run():
    done = headrace("run", save(), "-", "--failure-port", "out", stdin=b"x")
    assert (done.returncode, done.stdout) == (1, b"")
    assert b'failure port "out"' in done.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, b"flow.json"), (b"name,age\n", b"neither JSON nor XML"), (b'{"flowContents": {"na', b"cut off")],
)
def test_what_is_not_a_flow(content, cause):
    if content is not None:
        Path("flow.json").write_bytes(content)
    done = headrace("run", "flow.json")
    assert done.returncode == 1
    assert cause in done.stderr


def test_a_missing_input_and_wrong_usage():
    missing = headrace("run", save(), "nowhere.csv")
    assert (missing.returncode, b"cannot read nowhere.csv" in missing.stderr) == (1, True)
    assert headrace("run", "flow.json", "--param", "no-value").returncode == 2
    assert headrace().returncode == 2


def test_validate_prints_a_line_for_each_flow():
    Path(save(properties={"a": "${a:toUper()}", "b": "#{Unset}"})).rename("bad.json")
    done = headrace("validate", "--json", save(), "bad.json", "absent.json")
    good, bad, absent = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, good) == (1, {"flow": "flow.json", "problems": []})
    assert [(each["component"], each["kind"]) for each in bad["problems"]] == [
        ("Step", "invalid"),
        ("Step", "environment"),
    ]
    assert "toUpper" in bad["problems"][0]["message"]
    assert [each["kind"] for each in absent["problems"]] == ["unreadable"]


def test_components_lists_native_and_python_types():
    listed = json.loads(headrace("components", "--json", "--extensions", EXAMPLE / "processors").stdout)
    kinds = {each["type"]: each["kind"] for each in listed}
    assert kinds.items() >= {"SplitText": "processor", "CSVReader": "service", "MaskEmails": "processor"}.items()
    assert b"**Line Split Count**" in headrace("components", "SplitText").stdout
    assert b'did you mean "SplitText"' in headrace("components", "splittext").stderr
    assert {b"ConsumeKafka", b"PublishKafka"} <= set(headrace("components", "kafka").stderr.split())


def test_processes_for_a_misspelt_type_get_a_warning():
    listing = ["components", "--extensions", EXAMPLE / "processors", "--processes"]
    assert headrace(*listing, "MaskEmails=2").stderr == b""
    assert b'did you mean "MaskEmails"?' in headrace(*listing, "MaskEmail=2").stderr


def test_components_writes_a_page_for_each_type_and_links_to_all():
    assert headrace("components", "--pages", "pages").returncode == 0
    pages = files_in("pages")
    index, differences = pages.pop("README.md"), pages.pop("differences.md")
    assert set(pages) == {f"{each['type']}.md" for each in json.loads(headrace("components", "--json").stdout)}
    assert [name for name in pages if f"({name})" not in index] == []
    assert pages["SplitText.md"] == headrace("components", "SplitText").stdout.decode()
    differing = {name for name, page in pages.items() if "Unlike NiFi," in page}
    assert {name for name in pages if f"({name})" in differences} == differing != set()


def test_the_reference_pages_are_current():
    assert headrace("components", "--pages", "pages").returncode == 0
    assert files_in(DOCS / "components") == files_in("pages"), "write them again, as CONTRIBUTING.md shows"


def test_the_compatibility_page_leads_to_every_list_of_differences():
    listing = {page.name for page in DOCS.glob("*.md") if "\n## Differences from NiFi" in page.read_text("utf-8")}
    linked = re.findall(r"\(([\w-]+\.md)#differences-from-nifi", (DOCS / "nifi-compatibility.md").read_text("utf-8"))
    assert set(linked) == listing


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_continuous_run_answers_at_once_and_stops_cleanly(stop):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*COMMAND, "run", save(), "-", "--lines", "--continuous"], **pipes) as process:
        for word in (b"one\n", b"two\n"):
            process.stdin.write(word)
            process.stdin.flush()
            assert process.stdout.readline() == word
        process.send_signal(stop)
        assert process.wait(30) == 0


def test_a_continuous_run_keeps_its_sources_running():
    Path("inbox").mkdir()
    flow = hr.Flow("watch")
    flow.add("GetFile", {"Input Directory": "inbox"}, every="10 ms") >> flow.output("out")
    flow.save("flow.json")
    with subprocess.Popen([*COMMAND, "run", "flow.json", "--continuous"], stdout=subprocess.PIPE) as process:
        for word in ("one", "two"):
            Path(word).write_text(word)
            Path(word).rename(f"inbox/{word}")
            assert process.stdout.readline() == f"{word}\n".encode()
        process.terminate()
        assert process.wait(30) == 0
    assert files_in("inbox") == {}


def test_a_terminal_gets_progress():
    ours, theirs = pty.openpty()
    command = [*COMMAND, "run", save(), "-", "--lines"]
    subprocess.run(
        command, input=b"a\nb\n", stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    shown = os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert b"in 2, out 2" in shown
