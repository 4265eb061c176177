import pytest
from remoting import Depot


@pytest.fixture
def serve(tmp_path):
    """Starts a server with a `depot`, and stops it at the end of the test."""
    started = []

    def start(*arguments, **queue):
        started.append(Depot(tmp_path, arguments, queue))
        started[-1].start()
        return started[-1]

    yield start
    for server in started:
        server.stop()
