import sys
from pathlib import Path

import pytest
from connectors import delivery
from connectors.systems import System


class Receiver(System):
    def __init__(self, protocol):
        super().__init__()
        self.protocol = protocol

    def prepare(self):
        (self.folder / "received").touch()

    def command(self):
        return [sys.executable, Path(__file__).with_name("sink_server.py"), self.protocol, self.port]


class WebSink(delivery.Sink):
    protocol = "http"

    @pytest.fixture(autouse=True)
    def server(self):
        with Receiver(self.protocol) as self.system:
            self.url = f"http://{self.system.address}/"
            yield

    def received(self):
        return (self.system.folder / "received").read_text().splitlines()


class TestInvokeHTTP(WebSink):
    type = "InvokeHTTP"
    terminated = ("Original", "Response", "No Retry")
    retried = ("Failure", "Retry")

    def properties(self):
        return {"HTTP URL": self.url, "HTTP Method": "POST", "Socket Read Timeout": "1 sec"}
