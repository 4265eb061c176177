"""What every source and every sink must survive. A test class derives from `Source` or `Sink`, or a kind of them.

Its autouse fixture sets `self.system`, and makes a topic, table or folder that is the test's own.
"""

import contextlib
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from connectors.relay import Relay
from connectors.systems import free_port
from definitions import connection, download, port, processor
from serving import PATIENCE, eventually

import headrace as hr

SOON = {"penaltyDuration": "100 ms", "yieldDuration": "100 ms"}


def messages(start, stop):
    return [f"message-{number}" for number in range(start, stop)]


class Connector:
    system = None
    """It has `down()` and `frozen()`, as a `System` does."""
    type = None
    terminated = ()
    """The relationships that lead nowhere."""

    def properties(self):
        """With time-outs of a second or two."""
        raise NotImplementedError

    def services(self):
        """For each identifier, the type and the properties."""
        return {}

    @contextlib.contextmanager
    def running(self, folder, *connections, **ports):
        subject = processor(
            "subject", self.properties(), self.type, autoTerminatedRelationships=list(self.terminated), **SOON
        )
        services = [processor(name, properties, type) for name, (type, properties) in self.services().items()]
        group = {"identifier": "delivery", "name": "delivery", "processors": [subject], "controllerServices": services}
        with hr.Engine(folder) as engine:
            group = engine.upload(hr.Flow.load(download(group | ports | {"connections": list(connections)})))
            group.start()
            try:
                yield group
            finally:
                group.stop(timeout=10)

    def complains(self, caplog):
        caplog.clear()
        eventually(lambda: any(it.levelno >= logging.WARNING for it in caplog.records), "no trouble was logged")


class Source(Connector):
    output = "success"
    most_at_once = 10
    """How many messages one trigger takes. Set the type's batch size to this."""

    def publish(self, texts):
        """Puts messages where the source will find them, with the real client."""
        raise NotImplementedError

    def texts_in(self, file):
        return [file.text]

    def sourcing(self, folder, **limits):
        return self.running(folder, connection("subject", "out", self.output, **limits), outputPorts=[port("out")])

    def collect(self, group, wanted):
        missing = set(wanted)

        def are_all_here():
            with group.receive(timeout=0.2) as files:
                missing.difference_update(text for file in files for text in self.texts_in(file))
            return not missing

        eventually(are_all_here, "messages were lost")

    def test_nothing_is_lost_when_the_server_stops_and_returns(self, tmp_path):
        with self.sourcing(tmp_path, backPressureObjectThreshold=2) as group:
            self.publish(messages(0, 40))
            eventually(lambda: group.queued, "nothing came")
            with self.system.down():
                time.sleep(0.5)
            self.publish(messages(40, 50))
            self.collect(group, messages(0, 50))

    def test_a_full_queue_holds_it_back(self, tmp_path):
        with self.sourcing(tmp_path, backPressureObjectThreshold=2) as group:
            self.publish(messages(0, 40))
            eventually(lambda: group.queued, "nothing came")
            time.sleep(1)
            assert group.queued <= 2 + self.most_at_once
            self.collect(group, messages(0, 40))

    def test_a_silent_server_does_not_hold_it_for_ever(self, tmp_path):
        with self.sourcing(tmp_path) as group:
            self.publish(messages(0, 1))
            self.collect(group, messages(0, 1))
            with self.system.frozen():
                time.sleep(0.5)
                began = time.monotonic()
                group.stop(timeout=PATIENCE)
                assert time.monotonic() - began < PATIENCE, "it had to be terminated"
            group.start()
            self.publish(messages(1, 5))
            self.collect(group, messages(1, 5))


class Sink(Connector):
    terminated = ("success",)
    retried = ("failure",)
    """The relationships that lead back to the processor."""

    def received(self):
        """The messages that the server has, read with the real client. They may repeat."""
        raise NotImplementedError

    def flowfile(self, text):
        return hr.FlowFile(text, {"filename": text})

    def sinking(self, folder, **limits):
        back = [connection("subject", "subject", selectedRelationships=list(self.retried))] if self.retried else []
        return self.running(folder, connection("in", "subject", **limits), *back, inputPorts=[port("in")])

    def send(self, group, texts, **options):
        group.send([self.flowfile(text) for text in texts], **options)

    def arrives(self, group, texts):
        assert group.wait(PATIENCE)
        eventually(lambda: set(self.received()) == set(texts), "messages were lost")

    def test_nothing_is_lost_when_the_server_stops_and_returns(self, tmp_path, caplog):
        with self.sinking(tmp_path) as group:
            self.send(group, messages(0, 5))
            self.arrives(group, messages(0, 5))
            self.send(group, messages(5, 20))
            with self.system.down():
                self.send(group, messages(20, 25))
                self.complains(caplog)
            self.arrives(group, messages(0, 25))

    def test_a_silent_server_pushes_back_and_times_out(self, tmp_path, caplog):
        with self.sinking(tmp_path, backPressureObjectThreshold=2) as group:
            sent = messages(0, 1)
            self.send(group, sent)
            self.arrives(group, sent)
            with self.system.frozen():
                with pytest.raises(TimeoutError):
                    for text in messages(1, 50):
                        self.send(group, [text], timeout=0.1)
                        sent.append(text)
                self.complains(caplog)
            self.arrives(group, sent)


class RecordSink(Sink):
    """A record sink behind PutRecord. Its writer, `writer`, puts each message on a line."""

    type, retried = "PutRecord", ("failure", "retry")

    def sink(self):
        """The service's type and properties."""
        raise NotImplementedError

    def properties(self):
        return {"Record Reader": "reader", "Record Destination Service": "sink"}

    def services(self):
        writer = "CSVRecordSetWriter", {"Include Header Line": "false"}
        return super().services() | {"reader": ("CSVReader", {}), "writer": writer, "sink": self.sink()}

    def flowfile(self, text):
        return hr.FlowFile(f"body\n{text}\n")


class Fetcher(Sink):
    """It is sent a message's name, and must put out the message."""

    terminated = ()

    def publish(self, texts):
        """Stores each message under its own text as its name, with the real client."""
        raise NotImplementedError

    def texts_in(self, file):
        return [file.text]

    def flowfile(self, text):
        return hr.FlowFile("", {"filename": text})

    def sinking(self, folder, **limits):
        self.publish(messages(0, 50))
        self.fetched = set()
        back = connection("subject", "subject", selectedRelationships=list(self.retried))
        ways = connection("in", "subject", **limits), back, connection("subject", "out", "success")
        return self.running(folder, *ways, inputPorts=[port("in")], outputPorts=[port("out")])

    def arrives(self, group, texts):
        def are_all_here():
            with group.receive(timeout=0.2) as files:
                self.fetched.update(text for file in files for text in self.texts_in(file))
            return self.fetched >= set(texts)

        eventually(are_all_here, "messages were lost")
        assert self.fetched == set(texts)


class Listener(Source):
    """A source that is sent to. The outages are those of a relay, and the sender repeats what is not acknowledged."""

    most_at_once = 1
    errors = (OSError,)
    """What `deliver` raises when there is no acknowledgement."""

    def deliver(self, text):
        """Sends one message through `self.system` with the real client, and waits for the acknowledgement."""
        raise NotImplementedError

    @contextlib.contextmanager
    def sourcing(self, folder, **limits):
        self.is_over, sendings = threading.Event(), []
        with ThreadPoolExecutor(1) as sender:
            self.publish = lambda texts: sendings.extend(sender.submit(self.insist, text) for text in texts)
            try:
                with super().sourcing(folder, **limits) as group:
                    yield group
            finally:
                self.is_over.set()
        for sending in sendings:
            sending.result()

    def insist(self, text):
        while not self.is_over.is_set():
            try:
                return self.deliver(text)
            except self.errors:
                self.is_over.wait(0.05)


class PortListener(Listener):
    """It listens on `self.port`."""

    @pytest.fixture(autouse=True)
    def relay(self):
        self.port = free_port()
        with Relay(self.port) as self.system:
            yield
