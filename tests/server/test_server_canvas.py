"""Edits and runs flows through nipyapi."""

import json

import nipyapi
import pytest
from nipyapi import canvas, nifi, parameters
from servers import add, add_service, contents, generate, queued, refused, sink
from serving import eventually


def test_a_new_processor_has_nifis_defaults_and_says_what_is_wrong(group):
    made = add(group, "SplitText")
    config = made.component.config
    assert (made.revision.version, made.component.state, made.status.run_status) == (1, "STOPPED", "Invalid")
    assert (config.penalty_duration, config.properties["Header Line Count"]) == ("30 sec", "0")
    assert config.descriptors["Line Split Count"].required
    assert {it.name for it in made.component.relationships} == {"failure", "original", "splits"}
    assert any("Line Split Count" in error for error in made.component.validation_errors)
    assert canvas.get_process_group(group.id, "id").invalid_count == 1


def test_an_update_merges_and_null_unsets(group):
    made = add(group, "UpdateAttribute", {"a": "1", "b": "2"})
    changed = canvas.update_processor(made, nifi.ProcessorConfigDTO(properties={"a": None, "c": "3"}), name="renamed")
    own = {key: value for key, value in changed.component.config.properties.items() if len(key) == 1}
    assert (own, changed.component.name) == ({"b": "2", "c": "3"}, "renamed")
    assert nifi.ProcessorsApi().get_property_descriptor3(made.id, "d").property_descriptor.dynamic


def test_a_former_key_is_shown_and_replaced_under_the_present_one(group):
    made = add(group, "RetryFlowFile", {"maximum-retries": "5"})
    assert made.component.config.properties["Maximum Retries"] == "5"
    assert "maximum-retries" not in made.component.config.properties


def test_a_stale_revision_is_refused_unless_its_client_made_the_last_change(server, group):
    made = add(group, "UpdateAttribute")

    def rename(name, client):
        body = {"revision": {"version": 1, "clientId": client}, "component": {"id": made.id, "name": name}}
        return server.call("PUT", f"/processors/{made.id}", body).status

    assert [rename("a", "ada"), rename("b", "bob"), rename("c", "ada")] == [200, 400, 200]
    assert refused(canvas.delete_processor, made, refresh=False)[0] == 400
    assert canvas.delete_processor(made).component.name == "c"
    assert canvas.get_processor(made.id, "id") is None


@pytest.mark.parametrize(
    ("section", "component", "message"),
    [
        ("processors", {"type": "org.example.SplitTxt"}, "did you mean SplitText"),
        ("processors", {"type": "LogAttribute", "position": "here"}, "position must be"),
        ("processors", {"type": "LogAttribute", "config": {"properties": {"a": []}}}, "must be a string"),
        ("processors", {"type": "LogAttribute", "config": {"bulletinLevel": "LOUD"}}, "must be one of"),
        ("controller-services", {"type": "LogAttribute"}, "no controller service type"),
        ("connections", {"source": {"id": "nothing"}}, "source is no processor"),
        ("input-ports", {}, "needs a name"),
        ("funnels", "text", "details must be given"),
    ],
)
def test_a_bad_component_is_refused_with_its_cause(server, group, section, component, message):
    body = {"revision": {"version": 0}, "component": component}
    response = server.call("POST", f"/process-groups/{group.id}/{section}", body)
    assert (response.status, message in response.text) == (400, True), response.text


def test_what_runs_or_holds_data_is_neither_changed_nor_removed(group):
    source = generate(group)
    queue = sink(group, source)
    assert canvas.schedule_processor(source, True)
    assert contents(queue, 1) == ["hello"]
    running = canvas.get_processor(source.id, "id")
    body = {"revision": running.revision, "component": {"config": {"properties": {"Custom Text": "x"}}}}
    assert refused(nifi.ProcessorsApi().update_processor, id=source.id, body=body)[0] == 409
    assert refused(canvas.delete_processor, source)[0] == 409
    assert refused(nifi.ProcessorsApi().terminate_processor, source.id)[0] == 409
    assert canvas.schedule_processor(source, False)
    assert nifi.ProcessorsApi().terminate_processor(source.id).component.state == "STOPPED"
    assert refused(canvas.delete_connection, queue)[0] == 409
    canvas.delete_connection(queue, purge=True)
    assert canvas.list_all_connections(group.id) == []


def test_a_stuck_processor_is_terminated_and_its_flowfile_stays(group):
    source = generate(group)
    slow = {"Command Path": "sleep", "Command Arguments": "20"}
    stuck = add(group, "ExecuteStreamCommand", slow, ["original", "output stream", "nonzero status"])
    queue = canvas.create_connection(source, stuck)
    canvas.schedule_process_group(group.id, True)
    eventually(
        lambda: queued(queue) and canvas.get_processor(stuck.id, "id").status.aggregate_snapshot.active_thread_count
    )
    canvas.schedule_components(group.id, False)
    assert canvas.get_processor(stuck.id, "id").physical_state == "STOPPING"
    assert nifi.ProcessorsApi().terminate_processor(stuck.id).physical_state == "STOPPED"
    assert contents(queue, 1) == ["hello"]


def test_run_once_triggers_once_and_a_disabled_processor_stays_out_of_a_groups_start(group):
    source = generate(group, "once", **{"Mime Type": "text/plain"})
    queue = sink(group, source)
    assert canvas.schedule_processor(source, "RUN_ONCE")
    [file] = canvas.peek_flowfiles(queue, 5)
    assert (file.size, file.position, file.attributes["mime.type"]) == (4, 1, "text/plain")
    assert canvas.schedule_processor(source, "DISABLED")
    canvas.schedule_process_group(group.id, True)
    assert canvas.get_process_group(group.id, "id").disabled_count == 1


def test_large_content_is_streamed_and_a_listing_stops_at_a_hundred(group):
    large = add(group, "GenerateFlowFile", {"File Size": "3 MB", "Data Format": "Binary"})
    many = generate(group, **{"Batch Size": "1234"})
    queues = [sink(group, source) for source in (large, many)]
    assert all(canvas.schedule_processor(source, "RUN_ONCE") for source in (large, many))
    assert len(canvas.get_flowfile_content(queues[0], canvas.list_flowfiles(queues[0])[0].uuid, "bytes")) == 3 << 20
    assert len(canvas.list_flowfiles(queues[1], 1000)) == 100
    assert canvas.get_connection(queues[1]).status.aggregate_snapshot.queued == "1,234 (6.03 KB)"
    api = nifi.ProcessGroupsApi()
    request = api.create_empty_all_connections_request(group.id).drop_request
    eventually(lambda: api.get_drop_all_flowfiles_request(group.id, request.id).drop_request.finished)
    assert api.remove_drop_request1(group.id, request.id).drop_request.dropped_count == 1235
    assert [queued(queue) for queue in queues] == [0, 0]


def test_ports_connections_funnels_and_labels(group):
    inner = canvas.create_process_group(group, "inner")
    entry, leave = (canvas.create_port(inner.id, kind, "p", "STOPPED") for kind in ["INPUT_PORT", "OUTPUT_PORT"])
    source = generate(group)
    assert (
        refused(
            nifi.ProcessGroupsApi().create_input_port,
            id=inner.id,
            body={"revision": {"version": 0}, "component": {"name": "p"}},
        )[0]
        == 409
    )
    first = canvas.create_connection(source, entry)
    canvas.create_connection(entry, leave)
    last = canvas.create_connection(leave, canvas.create_funnel(group.id))
    assert canvas.update_connection(first, name="named", bends=[(1, 2)]).bends[0].y == 2
    assert canvas.schedule_port(entry, True) and canvas.schedule_port(leave, True)
    canvas.schedule_processor(source, "RUN_ONCE")
    assert contents(last, 1) == ["hello"]
    status = nifi.FlowApi().get_process_group_status(group.id, recursive=True).process_group_status.aggregate_snapshot
    nested = status.process_group_status_snapshots[0].process_group_status_snapshot
    assert (status.flow_files_queued, nested.flow_files_in, nested.flow_files_out) == (1, 1, 1)

    label = {"revision": {"version": 0}, "component": {"label": "note", "width": 10.0, "style": {"font-size": "12px"}}}
    label = nifi.ProcessGroupsApi().create_label(id=group.id, body=label)
    nipyapi.layout.move_component(label, (5, 6))
    [label] = canvas.get_flow(group.id).process_group_flow.flow.labels
    assert (label.component.label, label.dimensions.width, label.position.x) == ("note", 10, 5)


def test_a_service_knows_its_users_and_outlives_them(group):
    reader, writer = add_service(group, "CSVReader"), add_service(group, "JsonRecordSetWriter")
    convert = add(group, "ConvertRecord", {"Record Reader": reader.id, "Record Writer": writer.id}, ["failure"])
    choices = convert.component.config.descriptors["Record Reader"].allowable_values
    assert [it.allowable_value.value for it in choices] == [reader.id]
    source = generate(group, "a\n1")
    canvas.create_connection(source, convert)
    queue = sink(group, convert)
    assert canvas.schedule_controller(reader, True, refresh=True) and canvas.schedule_controller(
        writer, True, refresh=True
    )
    api = nifi.ControllerServicesApi()
    [user] = api.update_controller_service_references(
        id=reader.id, body={"state": "RUNNING"}
    ).controller_service_referencing_components
    assert (user.id, user.component.state, user.component.reference_type) == (convert.id, "RUNNING", "Processor")
    canvas.schedule_processor(source, "RUN_ONCE")
    assert json.loads(contents(queue, 1)[0]) == [{"a": 1}]
    assert refused(canvas.schedule_controller, reader, False, refresh=True)[0] == 409
    canvas.schedule_processor(convert, False)
    canvas.delete_controller(reader, force=True)
    assert canvas.get_processor(convert.id, "id").component.validation_status == "INVALID"


def test_an_invalid_service_stays_disabled_when_its_group_is_enabled(group):
    good, bad = add_service(group, "CSVReader"), add_service(group, "CSVReader", {"Schema Access Strategy": "guess"})
    canvas.schedule_all_controllers(group.id, True)
    assert [canvas.get_controller(it.id, "id").component.state for it in (good, bad)] == ["ENABLED", "DISABLED"]
    assert [result.outcome for result in canvas.verify_controller(bad)] == ["FAILED"]


def test_a_parameters_change_restarts_its_users(group):
    base = parameters.create_parameter_context(
        f"base {group.id}", parameters=[parameters.prepare_parameter("who", "ada")]
    )
    own = parameters.create_parameter_context(f"own {group.id}", inherited_contexts=[base])
    parameters.assign_context_to_process_group(group, own.id)
    source = generate(group, "hi #{who}")
    queue = sink(group, source)
    canvas.schedule_processor(source, True)
    assert contents(queue, 1) == ["hi ada"]
    [changed] = parameters.update_parameter_in_context(base.id, "who", "bob").component.parameters
    assert [user.id for user in changed.parameter.referencing_components] == [source.id]
    assert contents(queue, 2) == ["hi ada", "hi bob"]

    assert refused(parameters.set_inherited_parameter_contexts, base, [own])[0] == 409
    assert refused(parameters.delete_parameter_context, base)[0] == 409
    assert refused(parameters.delete_parameter_context, own)[0] == 409
    parameters.rename_parameter_context(own, f"renamed {group.id}")
    assert parameters.get_process_group_parameter_context(group).component.name == f"renamed {group.id}"
    canvas.schedule_processor(source, False)
    assert parameters.delete_parameter_from_context(base, "who").component.parameters == []
    parameters.delete_parameter_context(own)
    assert parameters.get_process_group_parameter_context(group) is None


def test_types_are_listed_and_described(group):
    stamp = canvas.get_processor_type("Stamp", greedy=False)
    assert (stamp.bundle.artifact, stamp.bundle.version) == ("python-extensions", "1.2")
    docs = canvas.get_processor_docs("ListFile")
    assert (docs.input_requirement, docs.property_descriptors["Input Directory"].required) == ("INPUT_FORBIDDEN", True)
    assert "Schema Access Strategy" in canvas.get_controller_service_docs("CSVReader").property_descriptors
    assert len(nifi.FlowApi().get_prioritizers().prioritizer_types) == 4
