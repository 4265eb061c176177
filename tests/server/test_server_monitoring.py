"""Provenance, bulletins, counters, metrics, and what the server says of itself."""

import json
import re

import nipyapi
from nipyapi import canvas, nifi
from servers import Server, add, contents, generate, refused, search, sink
from serving import eventually


def test_provenance_is_searched_traced_read_and_replayed(server, group):
    source = generate(group, "a\nb", colour="Red")
    split = add(group, "SplitText", {"Line Split Count": "1"}, ["original", "failure"])
    replace = add(group, "ReplaceText", {"Replacement Strategy": "Append", "Replacement Value": "!"}, ["failure"])
    canvas.create_connection(source, split)
    canvas.create_connection(split, replace, ["splits"])
    queue = sink(group, replace)
    canvas.schedule_process_group(group.id, True)
    assert contents(queue, 2) == ["a!", "b!"]

    [create] = search(ProcessorID=source.id, colour="r*")
    assert (create.event_type, create.group_id, create.replay_available) == ("CREATE", group.id, False)
    assert search(ProcessorID=source.id, colour="blue") == []
    last, _ = search(ProcessorID=replace.id, EventType="CONTENT_MODIFIED")
    sides = [server.call("GET", f"/provenance-events/{last.id}/content/{side}").text for side in ["input", "output"]]
    assert sides == ["b", "b!"]

    request = {"lineage": {"request": {"lineageRequestType": "FLOWFILE", "uuid": last.flow_file_uuid}}}
    lineage = nifi.ProvenanceApi().submit_lineage_request(body=request).lineage.results
    names = {node.id: node.event_type or "file" for node in lineage.nodes}
    steps = {(names[link.source_id], names[link.target_id]) for link in lineage.links}
    assert steps >= {("CREATE", "file"), ("FORK", "file"), ("file", "CONTENT_MODIFIED")}

    replayed = nifi.ProvenanceEventsApi().submit_replay(body={"eventId": last.event_id})
    assert replayed.provenance_event.event_type == "REPLAY"
    assert contents(queue, 3) == ["a!", "b!", "b!"]
    assert refused(nifi.ProvenanceEventsApi().submit_replay, body={"eventId": create.event_id})[0] == 409


def test_the_provenance_of_a_busy_step_is_read_like_any_other(server, group):
    lines = [f"{number:>5}" * 2000 for number in range(40)]
    split = add(group, "SplitText", {"Line Split Count": "1"}, ["original", "failure"])
    replace = add(group, "ReplaceText", {"Replacement Strategy": "Append", "Replacement Value": "!"}, ["failure"])
    canvas.create_connection(generate(group, "\n".join(lines)), split)
    canvas.create_connection(split, replace, ["splits"])
    queue = sink(group, replace)
    canvas.schedule_process_group(group.id, True)
    assert contents(queue, 40) == [f"{line}!" for line in lines]

    events = search(ProcessorID=replace.id, EventType="CONTENT_MODIFIED")
    for side, end in [("input", ""), ("output", "!")]:
        texts = [server.call("GET", f"/provenance-events/{event.id}/content/{side}").text for event in events]
        assert texts == [line + end for line in reversed(lines)]


def test_each_flowfile_of_one_trigger_has_its_own_transit_uri(group, tmp_path):
    names = [f"{number}.txt" for number in range(10)]
    for name in names:
        (tmp_path / name).write_text(name)
    source = add(group, "GetFile", {"Input Directory": str(tmp_path), "Batch Size": "10"})
    queue = sink(group, source)
    canvas.schedule_process_group(group.id, True)
    assert sorted(contents(queue, 10)) == names

    for name in names:
        [event] = search(ProcessorID=source.id, filename=name)
        assert (event.event_type, event.transit_uri.rpartition("/")[2]) == ("RECEIVE", name)


def test_bulletins_are_filtered_and_cleared(group):
    source, log = generate(group), add(group, "LogMessage", {"Log Level": "error", "Log Message": "alarm"}, ["success"])
    canvas.create_connection(source, log)
    canvas.schedule_process_group(group.id, True)
    [bulletin] = eventually(lambda: canvas.get_bulletin_board(pg_id=group.id, message="al.rm"))
    assert (bulletin.source_id, bulletin.level) == (log.id, "ERROR")
    assert len(canvas.get_process_group(group.id, "id").bulletins) == 1
    assert canvas.get_bulletin_board(pg_id=group.id, message="calm") == []
    assert nipyapi.bulletins.clear_processor_bulletins(log.id, "2100-01-01T00:00:00.000Z").bulletins_cleared == 1
    assert canvas.get_bulletin_board(pg_id=group.id) == []


def test_counters_history_and_metrics(server, group):
    source, count = generate(group), add(group, "UpdateCounter", {"Counter Name": 'say "hi"', "Delta": "1500"})
    canvas.create_connection(source, count)
    queue = sink(group, count)
    canvas.schedule_process_group(group.id, True)
    contents(queue, 1)

    metrics = server.call("GET", "/flow/metrics/prometheus").text
    assert re.search(rf'^nifi_amount_items_queued{{.*component_id="{queue.id}".*}} 1$', metrics, re.M)
    assert re.search(r'^nifi_processor_counters{.*counter_name="say \\"hi\\"".*} 1500$', metrics, re.M)
    # NiFi gives these times as numbers, which nipyapi cannot read.
    history = server.get(f"/flow/connections/{queue.id}/status/history")["statusHistory"]
    assert history["aggregateSnapshots"][-1]["statusMetrics"]["queuedBytes"] == 5

    api = nifi.CountersApi()
    [own] = [it for it in api.get_counters().counters.aggregate_snapshot.counters if count.id in it.context]
    assert (own.value, api.update_counter(own.id).counter.value_count) == ("1,500", 0)
    assert {it.value_count for it in api.get_counters().counters.aggregate_snapshot.counters} == {0}


def test_the_server_describes_itself(group):
    assert nipyapi.system.get_nifi_version_info().ni_fi_version.startswith("2.")
    storage = (
        nipyapi.system.get_system_diagnostics().system_diagnostics.aggregate_snapshot.flow_file_repository_storage_usage
    )
    assert 0 < storage.free_space_bytes <= storage.total_space_bytes
    assert refused(nipyapi.system.get_cluster)[0] == 409
    assert nipyapi.security.get_service_access_status().identity == "admin"
    [found] = nifi.FlowApi().search_flow(q=group.component.name).search_results_dto.process_group_results
    assert found.id == group.id


def test_every_route_in_the_openapi_document_is_served_and_needs_a_login(server):
    document = server.get("/openapi.json")
    operations = [(path, method, it) for path, methods in document["paths"].items() for method, it in methods.items()]
    assert len({operation["operationId"] for *_, operation in operations}) == len(operations)
    open_paths = {path for path, _, operation in operations if operation.get("security") == []}
    assert open_paths == {
        "/health/live",
        "/health/ready",
        "/nifi-api/access/token",
        "/nifi-api/authentication/configuration",
    }
    for path, method, _ in operations:
        if path not in open_paths and path != "/nifi-api/access/logout":
            path = re.sub(r"{\w+}", "nothing", path)
            assert server.request(method.upper(), path).status == 401
            response = server.call(method.upper(), path.removeprefix("/nifi-api"), "{}")
            assert response.status in {200, 201, 400, 404, 409} and "no route" not in response.text, (
                path,
                response.text,
            )


def test_the_log_can_be_json(tmp_path):
    with Server(tmp_path, "--log-format", "json") as server:
        server.call("PUT", "/counters")
    lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    assert {"level": "INFO", "user": "admin", "message": "PUT /nifi-api/counters"}.items() <= lines[2].items()
