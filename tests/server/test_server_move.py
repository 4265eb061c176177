"""Moves flows between servers, with their state."""

import json
import socket
import subprocess
from pathlib import Path

import nipyapi
from definitions import chain, connection, context, download, processor
from nipyapi import canvas, nifi
from servers import TLS, Server, add, add_service, contents, headrace, queued, refused, sink, trusting, upload
from serving import eventually

import headrace as hr


def test_a_second_server_goes_on_where_the_first_stopped(tmp_path, extensions):
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    for name, text in {"a.txt": "one", "b.txt": "two"}.items():
        (inbox / name).write_text(text)

    with Server(tmp_path / "first", "--extensions", extensions) as first:
        group = canvas.create_process_group(first.use(), "orders")
        listing = add(group, "ListFile", {"Input Directory": str(inbox)}, scheduling_period="100 millis")
        fetch = add(group, "FetchFile", terminate=["failure", "not.found", "permission.denied"])
        stamp = add(group, "Stamp", {"Stamp": "?"}, ["original", "failure"])
        inner = canvas.create_process_group(group, "deduplicate")
        add_service(inner, "MapCacheServer")
        client = add_service(inner, "MapCacheClientService", {"Server Hostname": "localhost"})
        cache = {"Cache Entry Identifier": "${word}", "Distributed Cache Service": client.id}
        entry = canvas.create_port(inner.id, "INPUT_PORT", "in", "STOPPED")
        extract = add(inner, "ExtractText", {"word": "(.+)"}, ["unmatched"])
        detect = add(inner, "DetectDuplicate", cache, ["failure"])
        for source, target in [(listing, fetch), (fetch, stamp), (stamp, entry)]:
            canvas.create_connection(source, target, ["success"])
        canvas.create_connection(entry, extract)
        canvas.create_connection(extract, detect, ["matched"])
        fresh = sink(inner, detect, "non-duplicate")
        sink(inner, detect, "duplicate")

        canvas.schedule_all_controllers(group.id, True, strict=True)
        assert canvas.list_invalid_processors(group.id, summary=True) == []
        assert canvas.schedule_process_group(group.id, True)
        assert sorted(contents(fresh, 2)) == ["ONE?", "TWO?"]
        assert canvas.purge_connection(fresh.id)
        assert canvas.list_flowfiles(fresh) == []

        export = nifi.ProcessGroupsApi().export_process_group
        assert refused(export, group.id, include_component_state=True)[0] == 409
        assert "componentState" not in export(group.id)
        assert canvas.schedule_process_group(group.id, False)
        status, message = refused(export, group.id, include_component_state=True)
        assert (status, "is enabled" in message) == (409, True)
        canvas.schedule_all_controllers(group.id, False)
        flow = export(group.id, include_component_state=True)

    (inbox / "c.txt").write_text("three")
    (inbox / "d.txt").write_text("two")
    with Server(tmp_path / "second", "--extensions", extensions, *TLS, tls=trusting()) as second:
        group = nipyapi.versioning.import_process_group_definition(second.use(), flow)
        queues = {
            it.component.selected_relationships[0]: it
            for it in canvas.list_all_connections(group.id)
            if it.component.selected_relationships
        }
        assert canvas.get_controller_state("MapCacheServer").component_state.local_state.total_entry_count == 2
        canvas.schedule_all_controllers(group.id, True, strict=True)
        assert canvas.schedule_process_group(group.id, True)
        eventually(lambda: queued(queues["non-duplicate"]) + queued(queues["duplicate"]) >= 2)
        assert canvas.schedule_process_group(group.id, False)
        assert canvas.get_processor("ListFile").status.aggregate_snapshot.flow_files_out == 2
        assert contents(queues["non-duplicate"], 1) == ["THREE?"]
        assert contents(queues["duplicate"], 1) == ["TWO?"]


def remembering(*nodes):
    state = {"localNodeStates": [{"state": node} for node in nodes]}
    return download(chain(processor("count", componentState=state)))


def test_state_from_several_nodes_is_refused_and_nothing_is_added(group):
    assert refused(upload, group, remembering({"n": "1"}, {"n": "2"}))[0] == 409
    assert canvas.get_flow(group.id).process_group_flow.flow.process_groups == []


def test_the_import_route_restores_state_and_a_stopped_processor_can_forget_it(group):
    body = {"groupName": "moved", "positionDTO": {"x": 1, "y": 2}, "flowSnapshot": remembering({"n": "7"})}
    moved = nifi.ProcessGroupsApi().import_process_group(id=group.id, body=body)
    assert (moved.component.name, moved.position.y) == ("moved", 2)
    [count] = canvas.list_all_processors(moved.id)
    assert [(it.key, it.value) for it in canvas.get_processor_state(count).component_state.local_state.state] == [
        ("n", "7")
    ]
    assert canvas.clear_processor_state(count).component_state.local_state.state == []


def test_a_replacement_keeps_ids_and_takes_no_state(group):
    api, target = nifi.ProcessGroupsApi(), upload(group, download(chain(processor("count"))))
    [before] = canvas.list_all_processors(target.id)

    def replace(flow):
        body = {
            "processGroupRevision": canvas.get_process_group(target.id, "id").revision,
            "versionedFlowSnapshot": flow,
        }
        return api.initiate_replace_process_group(id=target.id, body=body).request

    assert refused(replace, remembering({"n": "1"}))[0] == 400
    request = replace(download(chain(processor("count", {"a": "b"}))))
    assert api.get_replace_process_group_request(request.request_id).request.complete
    [after] = canvas.list_all_processors(target.id)
    assert (after.id, after.component.config.properties["a"]) == (before.id, "b")


def test_a_download_takes_outer_services_along_only_if_asked(group):
    reader, inner = add_service(group, "CSVReader"), canvas.create_process_group(group, "inner")
    add(inner, "ConvertRecord", {"Record Reader": reader.id})
    alone, whole = (
        json.loads(nipyapi.versioning.export_process_group_definition(inner, include_referenced_services=flag))
        for flag in [False, True]
    )
    assert [it["name"] for it in alone["externalControllerServices"].values()] == ["CSVReader"]
    assert [it["name"] for it in whole["flowContents"]["controllerServices"]] == ["CSVReader"]


def test_the_commands_export_and_import_with_state(server, group, tmp_path):
    (tmp_path / "flow.json").write_text(json.dumps(remembering({"n": "7"})))
    remote = ["--url", server.url]
    done = headrace(
        "import", tmp_path / "flow.json", "--parent", group.component.name, "--name", "kept", "--start", *remote
    )
    assert done.returncode == 0, done.stderr
    assert [it.component.state for it in canvas.list_all_processors(done.stdout.strip())] == ["RUNNING"]

    running = headrace("export", "kept", "--include-state", *remote)
    assert (running.returncode, running.stdout, "409" in running.stderr) == (1, "", True)
    [count] = json.loads(headrace("export", "kept", "--include-state", "--stop", *remote).stdout)["flowContents"][
        "processors"
    ]
    assert count["componentState"] == {"localNodeStates": [{"state": {"n": "7"}}]}

    (tmp_path / "flow.json").write_text(json.dumps(download(chain(processor("other")))))
    assert headrace("import", tmp_path / "flow.json", "--replace", "kept", *remote).returncode == 0
    assert [it.component.name for it in canvas.list_all_processors(group.id)] == ["other"]
    assert 'no group "gone"' in headrace("export", "gone", *remote).stderr
    assert "not valid" in headrace("export", *remote, password="wrong").stderr


def test_an_import_that_cannot_start_names_the_service_that_is_the_cause(server, group, tmp_path):
    flow = hr.Flow("unready")
    reader = hr.Service("CSVReader", {"Value Separator": "#{Separator}"})
    services = {"Record Reader": reader, "Record Writer": hr.Service("JsonRecordSetWriter")}
    flow.input("in") >> flow.add("ConvertRecord", services, terminate=["success", "failure"])
    flow.save(tmp_path / "flow.json")
    done = headrace("import", tmp_path / "flow.json", "--parent", group.id, "--start", "--url", server.url)
    assert done.returncode == 1
    assert """"CSVReader": 'Value Separator' is invalid""" in done.stderr


def test_a_server_that_cannot_be_reached_is_named():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        assert (
            f"127.0.0.1, port {port}, cannot be reached" in headrace("top", "--url", f"http://127.0.0.1:{port}").stderr
        )


def test_a_start_logs_an_upgrade_once_and_what_is_queued(tmp_path):
    subprocess.run(["tar", "-xf", Path(__file__).parents[1] / "durable/formats/1.tar.xz", "-C", tmp_path], check=True)
    for is_first in [True, False]:
        with Server(tmp_path) as server:
            assert ("from format 1 to" in server.log.read_text()) == is_first
            assert "FlowFiles in its queues: 3" in server.log.read_text()


def served(text):
    source = processor("make", {"Custom Text": text}, "GenerateFlowFile", schedulingPeriod="1 hour")
    group = {
        "name": "served",
        "processors": [source],
        "funnels": [{"identifier": "end"}],
        "parameterContextName": "served",
    }
    return json.dumps(
        download(group | {"connections": [connection("make", "end", "success")]}, context("served", {"n": "0"}))
    )


def test_a_served_flow_is_started_then_left_alone_then_replaced(tmp_path):
    flow = tmp_path / "flow.json"
    flow.write_text(served("a#{n}"))
    with Server(tmp_path, flow, "--param", "n=1") as server:
        server.use()
        [queue] = canvas.list_all_connections()
        assert contents(queue, 1) == ["a1"]
        assert canvas.schedule_processor("make", False)
    with Server(tmp_path, flow, "--param", "n=1") as server:
        server.use()
        assert canvas.get_processor("make").component.state == "STOPPED"
        assert "serverNotes" not in server.call("GET", "/process-groups/root/download").text
    flow.write_text(served("b#{n}"))
    with Server(tmp_path, flow, "--param", "n=2") as server:
        server.use()
        assert contents(queue, 2) == ["a1", "b2"]
    with Server(tmp_path) as server:
        server.use()
        assert contents(queue, 3) == ["a1", "b2", "b2"]


def test_an_invalid_flow_is_never_served_as_if_it_ran(tmp_path):
    (tmp_path / "flow.json").write_text(served("${a:nothing()}"))
    for _ in range(2):
        done = headrace("serve", tmp_path / "flow.json", "--data", tmp_path / "data", "--port", 0)
        assert (done.returncode, "nothing" in done.stderr) == (1, True)
