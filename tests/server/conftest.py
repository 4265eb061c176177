import uuid

import pytest
from nipyapi import canvas
from servers import STAMP, Server


@pytest.fixture(scope="session")
def extensions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extensions")
    (folder / "Stamp.py").write_text(STAMP)
    return folder


@pytest.fixture(scope="session")
def server(tmp_path_factory, extensions):
    with Server(tmp_path_factory.mktemp("server"), "--extensions", extensions) as server:
        yield server


@pytest.fixture
def group(server):
    """A group of the test's own, on the server that the tests share."""
    group = canvas.create_process_group(server.use(), str(uuid.uuid4()))
    yield group
    server.use()
    canvas.schedule_process_group(group.id, False)
    canvas.schedule_all_controllers(group.id, False)
    canvas.purge_process_group(group)
    canvas.delete_process_group(group)
