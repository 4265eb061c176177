"""NiFi's own client library against the server, over TLS: `pytest -m nifi`."""

import os
import random
import subprocess
from pathlib import Path

import pytest
from mocks import STORES
from remoting import DOOR, HATCH, TLS

pytestmark = pytest.mark.nifi

TOOL = Path(__file__).parents[2] / "tools/site-to-site-check"


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    jars = tmp_path_factory.mktemp("maven") / "classpath"
    maven = ["mvn", "-B", "-q", "-f", TOOL / "pom.xml", "dependency:build-classpath", f"-Dmdep.outputFile={jars}"]
    subprocess.run(maven, check=True)
    java = Path(os.environ["JAVA_HOME"], "bin/java") if "JAVA_HOME" in os.environ else "java"
    return [java, "-XX:TieredStopAtLevel=1", "-cp", jars.read_text(), TOOL / "Client.java"]


@pytest.mark.parametrize("compressed", ["false", "true"])
def test_nifis_client_sends_cancels_and_receives(serve, java, tmp_path, compressed):
    def client(action, port, folder):
        arguments = [action, f"https://localhost:{server.port}/nifi", port, compressed, STORES, tmp_path / folder]
        return subprocess.check_output([*java, *arguments], text=True, timeout=120).splitlines()

    server, randomness = serve(*TLS, backPressureObjectThreshold=5), random.Random(1)
    contents = {str(size): randomness.randbytes(size) for size in (0, 1, 1000, 65_536, 300_000)}
    (tmp_path / "sent").mkdir()
    (tmp_path / "received").mkdir()
    for name, content in contents.items():
        (tmp_path / "sent" / name).write_bytes(content)

    assert client("send", DOOR, "sent") == ["5 full"]
    client("cancel", HATCH, "received")
    assert server.queued == 5
    assert client("receive", HATCH, "received") == ["3", "2", "0"]
    assert {name: (tmp_path / "received" / name).read_bytes() for name in contents} == contents
    assert (tmp_path / "received/1.note").read_text() == "naïve 🙂"
    assert server.queued == 0
