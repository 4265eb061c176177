"""Python workers, merges, caches, stateless groups and signals, on a server that is at work."""

import itertools
import os
import re
from pathlib import Path

import pytest
from definitions import download, processor
from nipyapi import canvas, nifi, parameters
from servers import STAMP, Server, add, add_service, contents, generate, queued, search, sink, upload
from serving import eventually

import headrace as hr

GATE = """\
import os, sys, time
from pathlib import Path
from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult
from nifiapi.properties import PropertyDescriptor

class Gate(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    class ProcessorDetails:
        version = "1"

    def __init__(self, **_):
        pass

    def getPropertyDescriptors(self):
        return [PropertyDescriptor(name="Folder", description="Where it signs in, and waits for the file 'open'.")]

    def transform(self, context, file):
        folder = Path(context.getProperty("Folder").getValue())
        (folder / f"{os.getpid()}.{file.getAttribute('uuid')}").touch()
        while not (folder / "open").exists():
            time.sleep(0.01)
        return FlowFileTransformResult("success", contents=sys.prefix)
"""


@pytest.fixture
def gates(tmp_path):
    (tmp_path / "extensions").mkdir()
    (tmp_path / "extensions" / "Gate.py").write_text(GATE)
    (tmp_path / "gate").mkdir()
    return ["--extensions", tmp_path / "extensions"]


def gated(root, folder, count=1, **config):
    """The gate, and the queues before and after it."""
    source = generate(root, **{"Batch Size": str(count)})
    gate = add(root, "Gate", {"Folder": str(folder)}, ["original", "failure"], **config)
    before, after = canvas.create_connection(source, gate), sink(root, gate)
    canvas.schedule_processor(source, "RUN_ONCE")
    eventually(lambda: queued(before) == count)
    canvas.schedule_processor(gate, True)
    return gate, before, after


def waiting(folder):
    """The process of each FlowFile that has reached the gate."""
    return [int(path.stem) for path in folder.glob("*.*")]


def is_alive(process):
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


def test_terminating_ends_a_hung_worker_and_the_processor_runs_again(tmp_path, gates):
    with Server(tmp_path, *gates) as server:
        root = server.use()
        gate, before, after = gated(root, tmp_path / "gate")
        [worker] = eventually(lambda: waiting(tmp_path / "gate"))
        canvas.schedule_components(root.id, False)
        assert nifi.ProcessorsApi().terminate_processor(gate.id).physical_state == "STOPPED"
        eventually(lambda: not is_alive(worker))
        assert contents(before, 1) == ["hello"]
        (tmp_path / "gate" / "open").touch()
        canvas.schedule_processor(gate, True)
        assert len(contents(after, 1)) == 1


def test_concurrent_tasks_work_at_once(tmp_path, gates):
    with Server(tmp_path, *gates) as server:
        *_, after = gated(server.use(), tmp_path / "gate", 3, concurrently_schedulable_task_count=3)
        try:
            eventually(lambda: len(waiting(tmp_path / "gate")) == 3)
        finally:
            (tmp_path / "gate" / "open").touch()
        assert len(contents(after, 3)) == 3


def test_an_environment_goes_with_its_last_processor(tmp_path, gates, wheel):
    wheel("latch", "1")
    (tmp_path / "extensions" / "requirements.txt").write_text("latch")
    (tmp_path / "gate" / "open").touch()
    with Server(tmp_path, *gates) as server:
        root = server.use()
        gate, _, after = gated(root, tmp_path / "gate")
        [environment] = map(Path, contents(after, 1))
        other = add(root, "Gate")
        canvas.purge_connection(after.id)
        canvas.delete_processor(gate, force=True)
        assert environment.exists()
        canvas.delete_processor(other)
        eventually(lambda: not environment.exists())
        eventually(lambda: not any(map(is_alive, waiting(tmp_path / "gate"))))


def test_sigterm_lets_a_trigger_finish_and_keeps_its_result(tmp_path, gates):
    with Server(tmp_path, *gates) as server:
        _, before, after = gated(server.use(), tmp_path / "gate")
        [worker] = eventually(lambda: waiting(tmp_path / "gate"))
        server.process.terminate()
        eventually(lambda: "stopping" in server.log.read_text())
        (tmp_path / "gate" / "open").touch()
        assert server.process.wait(30) == 0
    assert not is_alive(worker)
    with Server(tmp_path) as server:
        server.use()
        assert (queued(before), queued(after)) == (0, 1)


def test_the_folders_that_a_program_brought_are_served(tmp_path):
    (tmp_path / "types").mkdir()
    (tmp_path / "types" / "Stamp.py").write_text(STAMP)
    flow = hr.Flow("stamps", extensions=tmp_path / "types")
    flow.input("in") >> flow.add("Stamp", terminate=["failure", "original"]) >> flow.output("out")
    with hr.Engine(tmp_path / "data") as engine:
        engine.upload(flow).send("hi")
    for named in [[], ["--extensions", tmp_path / "types"]]:
        with Server(tmp_path, *named) as server:
            assert canvas.schedule_process_group(server.use().id, True)
            [queue] = [it for it in canvas.list_all_connections() if it.source_type == "PROCESSOR"]
            assert contents(queue, 1) == ["HI!"]


def test_a_flowfile_is_not_its_own_duplicate_after_a_restart(tmp_path):
    """A crash can keep a key and undo the step that added it. A loop leaves the directory in just that way."""

    def check_once():
        canvas.schedule_processor(detect, "RUN_ONCE")
        eventually(lambda: canvas.get_processor(detect.id, "id").physical_state == "STOPPED")
        return queued(again), queued(duplicates)

    with Server(tmp_path) as server:
        root = server.use()
        add_service(root, "MapCacheServer")
        client = add_service(root, "MapCacheClientService", {"Server Hostname": "localhost"})
        cache = {"Cache Entry Identifier": "key", "Distributed Cache Service": client.id}
        source, detect = generate(root), add(root, "DetectDuplicate", cache, ["failure"])
        inbox = canvas.create_connection(source, detect)
        again, duplicates = canvas.create_connection(detect, detect, ["non-duplicate"]), sink(root, detect, "duplicate")
        canvas.schedule_all_controllers(root.id, True)
        canvas.schedule_processor(source, "RUN_ONCE")
        contents(inbox, 1)
        assert check_once() == (1, 0)
    with Server(tmp_path) as server:
        server.use()
        assert check_once() == (1, 0)
        assert check_once() == (0, 1)


def test_a_flowfiles_records_are_not_their_own_duplicates_after_a_restart(tmp_path):
    with Server(tmp_path) as server:
        root = server.use()
        add_service(root, "MapCacheServer")
        properties = {
            "Record Reader": add_service(root, "CSVReader").id,
            "Record Writer": add_service(root, "CSVRecordSetWriter").id,
            "Deduplication Strategy": "multiple",
            "distributed-map-cache": add_service(root, "MapCacheClientService", {"Server Hostname": "localhost"}).id,
            "Cache Entry Identifier": "true",
        }
        source, sift = generate(root, "n\n1\n1\n"), add(root, "DeduplicateRecord", properties, ["failure", "duplicate"])
        inbox, firsts = canvas.create_connection(source, sift), sink(root, sift, "non-duplicate")
        canvas.create_connection(sift, sift, ["original"])
        canvas.schedule_all_controllers(root.id, True)
        canvas.schedule_processor(source, "RUN_ONCE")
        contents(inbox, 1)
        canvas.schedule_processor(sift, "RUN_ONCE")
        assert contents(firsts, 1) == ["n\n1\n"]
    with Server(tmp_path) as server:
        server.use()
        canvas.schedule_processor(sift, "RUN_ONCE")
        assert contents(firsts, 2) == ["n\n1\n"] * 2


def test_a_merge_is_traced_to_its_source_and_replayed(server, group):
    source = generate(group, "a\nb")
    split = add(group, "SplitText", {"Line Split Count": "1"}, ["original", "failure"])
    merge = add(group, "MergeContent", {"Merge Strategy": "Defragment"}, ["original", "failure"])
    canvas.create_connection(source, split)
    canvas.create_connection(split, merge, ["splits"])
    queue = sink(group, merge, "merged")
    canvas.schedule_process_group(group.id, True)
    assert contents(queue, 1) == ["ab"]
    [join], [fork] = search(ProcessorID=merge.id, EventType="JOIN"), search(ProcessorID=split.id, EventType="FORK")
    assert sorted(join.parent_uuids) == sorted(fork.child_uuids)
    assert server.call("GET", f"/provenance-events/{join.id}/content/output").text == "ab"

    def lineage(**request):
        submitted = nifi.ProvenanceApi().submit_lineage_request(body={"lineage": {"request": request}})
        return {node.event_type for node in submitted.lineage.results.nodes}

    assert "JOIN" in lineage(lineageRequestType="FLOWFILE", uuid=join.child_uuids[0])
    assert "FORK" in lineage(lineageRequestType="PARENTS", eventId=join.event_id)
    assert "JOIN" in lineage(lineageRequestType="CHILDREN", eventId=fork.event_id)
    nifi.ProvenanceEventsApi().submit_replay(body={"eventId": fork.event_id})
    assert contents(queue, 2) == ["ab", "ab"]


def test_a_group_is_made_stateless_and_run(server, group):
    inner = canvas.create_process_group(group, "inner")
    entry, way_out = (canvas.create_port(inner.id, f"{side}_PORT", side, "STOPPED") for side in ["INPUT", "OUTPUT"])
    replace = add(inner, "ReplaceText", {"Replacement Strategy": "Append", "Replacement Value": "!"}, ["failure"])
    canvas.create_connection(generate(group), entry)
    canvas.create_connection(entry, replace)
    canvas.create_connection(replace, way_out, ["success"])
    queue = canvas.create_connection(way_out, canvas.create_funnel(group.id))
    settings = {"execution_engine": "STATELESS", "max_concurrent_tasks": 2, "stateless_flow_timeout": "5 mins"}
    assert canvas.update_process_group(inner, settings).component.stateless_group_scheduled_state == "STOPPED"
    assert canvas.schedule_process_group(group.id, True)
    assert contents(queue, 1) == ["hello!"]
    assert canvas.get_process_group(inner.id, "id").component.stateless_group_scheduled_state == "RUNNING"
    export = f"/process-groups/{inner.id}/download?includeComponentState=true"
    assert server.call("GET", export).status == 409
    assert canvas.schedule_process_group(group.id, False)
    saved = server.get(export)["flowContents"]
    assert (saved["executionEngine"], saved["maxConcurrentTasks"], saved["statelessFlowTimeout"]) == (
        *settings.values(),
    )
    assert (
        server.get(f"/process-groups/{group.id}/download")["flowContents"]["connections"][1]["destination"]["name"]
        == "Funnel"
    )


def test_a_listing_goes_on_from_nifis_state(server, group, tmp_path):
    for name, seconds in {"old": 100, "listed": 200, "new": 300}.items():
        (tmp_path / name).write_text(name)
        os.utime(tmp_path / name, (seconds, seconds))

    def state(time, name):
        entries = {"listing.timestamp": time, "processed.timestamp": time, "id.0": str(tmp_path / name)}
        return {"localNodeStates": [{"state": entries}]}

    listing = processor(
        "list", {"Input Directory": str(tmp_path)}, "ListFile", componentState=state("200000", "listed")
    )
    moved = upload(group, download({"name": "moved", "processors": [listing]}))
    [listing] = canvas.list_all_processors(moved.id)
    queue = sink(moved, listing)
    canvas.schedule_processor(listing, "RUN_ONCE")
    eventually(lambda: queued(queue) and canvas.get_processor(listing.id, "id").physical_state == "STOPPED")
    assert [file.filename for file in canvas.list_flowfiles(queue)] == ["new"]
    [saved] = server.get(f"/process-groups/{moved.id}/download?includeComponentState=true")["flowContents"][
        "processors"
    ]
    assert saved["componentState"] == state("300000", "new")


def test_a_secret_is_in_no_answer_log_or_file(tmp_path, extensions):
    secret = "hunter2hunter2"
    with Server(tmp_path, "--extensions", extensions, "--log-level", "trace") as server:
        group = canvas.create_process_group(server.use(), "secrets")
        parameter = parameters.prepare_parameter("key", secret, sensitive=True)
        context = parameters.create_parameter_context("secrets", parameters=[parameter])
        parameters.assign_context_to_process_group(group, context.id)
        stamps = [add(group, "Stamp", {"Key": key}, ["original", "failure"]) for key in [secret, secret + "#{key}"]]
        unreadable = {"x": secret + "${a:nothing()}"}
        invalid = [
            generate(group, "#{key}"),
            add(group, "UpdateAttribute", unreadable, sensitive_dynamic_property_names=["x"]),
            add_service(group, "StandardSSLContextService", {"Keystore Password": secret}),
        ]
        canvas.create_connection(generate(group), stamps[0])
        queue = sink(group, stamps[0])
        canvas.schedule_components(group.id, True)
        assert contents(queue, 1) == ["HELLO!"]
        paths = [path for path, methods in server.get("/openapi.json")["paths"].items() if "get" in methods]
        for path, item in itertools.product(paths, [group, context, queue, *stamps, *invalid]):
            asked = re.sub(r"{\w+}", item.id, path.removeprefix("/nifi-api")) + "?q=hunter&propertyName=Key"
            assert secret not in server.call("GET", asked).text, path
    assert [path for path in tmp_path.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()] == []
