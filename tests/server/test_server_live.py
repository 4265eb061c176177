"""The routes that the canvas has beyond NiFi's, and `headrace top` and `tap`."""

import base64
import contextlib
import json
import os
import signal
import subprocess

import pytest
from definitions import chain, download, processor
from nipyapi import canvas, nifi
from servers import COMMAND, MASK, PASSWORD, add, contents, generate, headrace, queued, sink
from serving import eventually


def post(server, path, body):
    response = server.call("POST", path, body)
    assert response.status == 200, response.text
    return json.loads(response.text)


@pytest.fixture
def jam(group):
    """Back pressure that spreads from a stopped processor, through a running one, to the source."""
    source = add(group, "GenerateFlowFile", {"Custom Text": "hello"}, scheduling_period="1 ms")
    middle, last = add(group, "UpdateAttribute"), add(group, "LogAttribute", terminate=["success"])
    queues = [canvas.create_connection(source, middle), canvas.create_connection(middle, last)]
    for queue in queues:
        component = {"id": queue.id, "backPressureObjectThreshold": 5}
        nifi.ConnectionsApi().update_connection(id=queue.id, body={"revision": queue.revision, "component": component})
    canvas.schedule_components(group.id, True, [source, middle])
    eventually(lambda: all(queued(queue) >= 5 for queue in queues))
    return source, middle, last, queues


def test_totals_name_the_place_where_back_pressure_ends(server, group, jam):
    source, _, last, queues = jam
    totals = server.get(f"/flow/process-groups/{group.id}/totals")
    rows = {it["id"]: it for it in totals["components"] + totals["connections"]}
    assert totals["bottleneck"] == last.id
    assert [rows[it.id]["runStatus"] for it in (source, last)] == ["Running", "Stopped"]
    assert rows[last.id]["queued"] == rows[queues[1].id]["queued"] == queued(queues[1])
    assert rows[queues[1].id]["fill"] == queued(queues[1]) / 5

    outer = server.get("/flow/process-groups/root/totals")
    assert outer["bottleneck"] == group.id
    assert last.id not in {it["id"] for it in outer["components"]}
    canvas.create_funnel(group.id)
    assert server.get("/flow/process-groups/root/totals")["version"] != outer["version"]


def test_top_points_to_the_bottleneck(server, group, jam):
    done = headrace("top", group.id, "--interval", "10 ms", "--url", server.url)
    verdict, _, heading, first, *rest = done.stdout.splitlines()
    waiting = queued(jam[3][1])
    assert verdict == f"Bottleneck: LogAttribute. {waiting} FlowFiles wait for it, and it is stopped"
    assert heading.split()[:3] == ["NAME", "TYPE", "STATE"]
    assert first.split()[:4] == [">", "LogAttribute", "LogAttribute", "stopped"]
    assert len(rest) == 2


def test_top_redraws_in_a_terminal_until_it_is_interrupted(server, group, jam):
    screen, terminal = os.openpty()
    subprocess.run(["stty", "rows", "6", "cols", "80"], stdin=terminal, check=True)
    command = [*COMMAND, "top", group.id, "--interval", "50 ms", "--url", server.url]
    environment = os.environ | {"HEADRACE_PASSWORD": PASSWORD, "NO_COLOR": "1"}
    with subprocess.Popen(command, stdout=terminal, env=environment) as top, open(screen) as shown:
        os.close(terminal)

        def frame():
            lines = [shown.readline() for _ in range(5)]
            assert "\x1b[H" in lines[0]
            return [line.rstrip("\n").rpartition("\x1b[K")[2] for line in lines]

        try:
            verdict, _, heading, first, _ = frame()
            assert verdict.startswith("Bottleneck: LogAttribute.")
            assert len(heading) == len(first) <= 80
            canvas.schedule_processor(canvas.get_processor(jam[0].id, "id"), False)
            canvas.schedule_processor(jam[2], True)
            eventually(lambda: frame()[0].startswith("No bottleneck"))
        finally:
            top.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with an error.
            shown.read()
    assert top.returncode == 0


def test_tap_samples_a_queue_that_keeps_up_and_escapes_what_it_prints(server, group):
    source = add(group, "GenerateFlowFile", {"Custom Text": "a\x1b[2Jb", "colour": "red"}, scheduling_period="20 ms")
    queue = canvas.create_connection(source, add(group, "UpdateAttribute", terminate=["success"]))
    canvas.schedule_process_group(group.id, True)
    options = ["--interval", "0 ms", "--url", server.url]

    lines = headrace("tap", queue.id, "-n", 3, "--json", "--bytes", 2, *options).stdout.splitlines()
    samples = [json.loads(line) for line in lines]
    assert len({it["uuid"] for it in samples}) == 3
    assert {(base64.b64decode(it["content"]), it["size"]) for it in samples} == {(b"a\x1b", 6)}

    shown = headrace("tap", "GenerateFlowFile:UpdateAttribute", "-n", 1, *options).stdout
    assert "  colour: red\n" in shown
    assert "  | a\\u{1b}[2Jb\n" in shown

    unknown = headrace("tap", "nothing", *options)
    assert unknown.returncode == 1
    assert f"{queue.id}  GenerateFlowFile:UpdateAttribute" in unknown.stderr


@pytest.mark.parametrize("command", ["validate", "run", "import"])
def test_a_flows_problems_cannot_command_the_terminal(server, group, tmp_path, command):
    retitle = "\x1b]0;title\x07\x9b"
    flow = chain(processor("tag", {retitle: "${"}), processor("odd", type=f"org.example.{retitle}"))
    (tmp_path / "flow.json").write_text(json.dumps(download(flow)))
    options = ["--start", "--parent", group.id, "--url", server.url] if command == "import" else []
    done = headrace(command, tmp_path / "flow.json", *options)
    assert r"org.example.\u{1b}]0;title" in done.stdout + done.stderr
    assert not set(done.stdout + done.stderr) & set("\x1b\x07\x9b")


def test_a_trial_validates_and_changes_nothing(server, group):
    route = add(group, "RouteOnAttribute", terminate=["unmatched", "big"])
    path, before = f"/processors/{route.id}", server.get(f"/processors/{route.id}")

    def trial(condition):
        return post(server, f"{path}/config/trial", {"component": {"config": {"properties": {"big": condition}}}})

    assert "big" in [it["property"] for it in trial("${fileSize:greater(1)}")["problems"]]
    good = trial("${fileSize:gt(1)}")
    assert "big" not in [it["property"] for it in good["problems"]]
    assert sorted(good["relationships"]) == ["big", "unmatched"]
    after = server.get(path)
    assert (after["revision"], after["component"]) == (before["revision"], before["component"])


def test_an_expression_is_tried_on_the_next_flowfile_and_sees_no_secret(server, group):
    parameters = [{"parameter": {"name": "Key", "value": "hunter22", "sensitive": True}}]
    made = server.call(
        "POST",
        "/parameter-contexts",
        {"revision": {"version": 0}, "component": {"name": group.id, "parameters": parameters}},
    )
    binding = {"id": group.id, "parameterContext": {"id": json.loads(made.text)["id"]}}
    revision = server.get(f"/process-groups/{group.id}")["revision"]
    assert server.call("PUT", f"/process-groups/{group.id}", {"revision": revision, "component": binding}).status == 200
    source, update = generate(group, colour="red"), add(group, "UpdateAttribute")
    queue = canvas.create_connection(source, update)
    canvas.schedule_processor(source, "RUN_ONCE")
    assert contents(queue, 1) == ["hello"]

    def tried(expression):
        return post(server, f"/processors/{update.id}/config/evaluation", {"expression": expression})

    assert tried("${colour:toUpper()}")["value"] == "RED"
    assert "toUpper" in tried("${colour:toupper()}")["error"]
    assert tried("${#{Key}:toUpper()}")["value"] == MASK
    assert queued(queue) == 1


def test_a_definition_is_checked_without_being_added(server):
    before = server.get("/flow/process-groups/root/totals")["version"]
    processor = {"identifier": "a", "name": "Old", "type": "org.example.NoSuchType"}
    answer = post(server, "/flow/definition-problems", download({"name": "Theirs", "processors": [processor]}))
    assert answer["name"] == "Theirs"
    assert [(it["component"], it["kind"]) for it in answer["problems"]] == [("Old", "unsupported")]
    assert server.call("POST", "/flow/definition-problems", "not a flow").status == 400
    assert server.get("/flow/process-groups/root/totals")["version"] == before


def test_a_sample_has_a_limit(server, group):
    queue = sink(group, generate(group))
    assert server.call("GET", f"/flowfile-queues/{queue.id}/sample?bytes={2 << 20}").status == 400
