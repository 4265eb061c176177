"""Version control in a NiFi Registry."""

import json

import nipyapi
import pytest
from definitions import chain, download, processor
from mocks import Registry
from nipyapi import canvas, nifi, versioning
from servers import refused, upload

BUCKET = nipyapi.registry.Bucket(identifier=Registry.BUCKET, name="flows")
STATE = {"localNodeStates": [{"state": {"n": "7"}}]}


class ListingRegistry(Registry):
    def answer(self, method, path, query, body):
        if method == "GET" and path.endswith("/versions") and not self.is_down:
            flow = path.split("/")[-2]
            return 200, [self.snapshot(flow, n)["snapshotMetadata"] for n in range(len(self.flows[flow]), 0, -1)]
        return super().answer(method, path, query, body)


@pytest.fixture
def registry(group):
    with ListingRegistry() as registry:
        registry.client = versioning.create_registry_client(group.id, registry.url)
        yield registry
        versioning.delete_registry_client(registry.client)


def state(group):
    return versioning.get_version_info(group).version_control_information.state


def test_a_group_is_committed_without_its_state_and_reverted(group, registry):
    target = upload(group, download(chain(processor("count", {"a": "1"}, componentState=STATE))))
    control = versioning.save_flow_ver(
        target, registry.client, BUCKET, "orders", comment="first"
    ).version_control_information
    assert (control.version, state(target)) == ("1", "UP_TO_DATE")
    assert "componentState" not in json.dumps(registry.flows)

    [count] = canvas.list_all_processors(target.id)
    canvas.update_processor(count, nifi.ProcessorConfigDTO(properties={"a": "2"}))
    assert state(target) == "LOCALLY_MODIFIED"
    assert versioning.revert_flow_ver(target, wait=True).version_control_information.state == "UP_TO_DATE"
    assert canvas.get_processor(count.id, "id").component.config.properties["a"] == "1"
    assert canvas.get_processor_state(count).component_state.local_state.total_entry_count == 1

    registry.is_down = True
    assert state(target) == "SYNC_FAILURE"
    assert versioning.stop_flow_ver(target).version_control_information is None


def test_a_version_is_deployed_without_state_and_updated(group, registry):
    registry.add("orders", *(download(chain(processor("count", {"a": a}, componentState=STATE))) for a in "12"))
    target = versioning.deploy_flow_version(group.id, (0, 0), BUCKET.identifier, "orders", registry.client.id, 1)
    [count] = canvas.list_all_processors(target.id)
    assert canvas.get_processor_state(count).component_state.local_state.total_entry_count == 0
    assert state(target) == "STALE"
    assert refused(versioning.save_flow_ver, target, registry.client, BUCKET, flow_id="orders")[0] == 409

    wanted = versioning.get_version_info(target)
    wanted.version_control_information.version = "2"
    assert nifi.VersionsApi().initiate_version_control_update(id=target.id, body=wanted).request.complete
    assert (state(target), canvas.get_processor(count.id, "id").component.config.properties["a"]) == ("UP_TO_DATE", "2")
