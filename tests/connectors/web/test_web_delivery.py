import sys
from pathlib import Path

import pytest
from connectors import delivery
from connectors.systems import System

from headrace.testing import Runner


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


class TestPostHTTP(WebSink):
    type = "PostHTTP"

    def properties(self):
        return {"URL": self.url, "Data Timeout": "1 sec", "Use Chunked Encoding": "false"}


class TestHttpRecordSink(delivery.RecordSink, WebSink):
    def sink(self):
        return "HttpRecordSink", {"API URL": self.url, "Record Writer": "writer", "Web Service Client Provider": "web"}

    def services(self):
        return super().services() | {"web": ("StandardWebClientServiceProvider", {"Read Timeout": "1 sec"})}


class TestPutTCP(WebSink):
    """TCP has no acknowledgement, so it is held to less: it notices a server that has gone, and a full buffer."""

    type = "PutTCP"
    protocol = "tcp"

    def properties(self):
        address = {"Hostname": "127.0.0.1", "Port": str(self.system.port)}
        return address | {"Outgoing Message Delimiter": "\\n", "Timeout": "1 sec"}

    def test_nothing_is_lost_when_the_server_stops_and_returns(self, tmp_path, caplog):
        with self.sinking(tmp_path) as group:
            self.send(group, delivery.messages(0, 5))
            self.arrives(group, delivery.messages(0, 5))
            with self.system.down():
                self.send(group, delivery.messages(5, 10))
                self.complains(caplog)
            self.arrives(group, delivery.messages(0, 10))

    def test_a_silent_server_pushes_back_and_times_out(self):
        with self.system.frozen(), Runner(self.type, self.properties()) as runner:
            runner.enqueue(bytes(64 << 20))
            runner.run()
            assert len(runner["failure"]) == 1


class TestGetHTTP(delivery.Source):
    type = "GetHTTP"

    @pytest.fixture(autouse=True)
    def server(self):
        with Receiver("http") as self.system:
            yield

    def properties(self):
        return {"URL": f"http://{self.system.address}/", "Filename": "messages", "Data Timeout": "1 sec"}

    def publish(self, texts):
        with (self.system.folder / "received").open("a") as file:
            file.writelines(f"{text}\n" for text in texts)

    def texts_in(self, file):
        return file.text.splitlines()
