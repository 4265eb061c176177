import pytest
from connectors.systems import free_port
from connectors.web.peers import web_server


@pytest.fixture
def web():
    with web_server() as server:
        yield server


@pytest.fixture
def port():
    return free_port()
