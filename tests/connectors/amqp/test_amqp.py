import contextlib
import uuid

import pytest
from connectors import delivery
from connectors.systems import System, free_port, require, require_module
from connectors.trials import STORES, assert_has, once, polled, tls
from serving import eventually

import headrace as hr
from headrace.testing import Runner

pika = require_module("pika")
pytestmark = pytest.mark.filterwarnings("ignore:BlockingConnection is deprecated")


class RabbitMq(System):
    def prepare(self):
        self.tls_port, self.mapper_port, self.node_port = free_port(), free_port(), free_port()
        lines = [
            f"listeners.tcp.1 = {self.address}",
            f"listeners.ssl.1 = 127.0.0.1:{self.tls_port}",
            f"ssl_options.certfile = {STORES}/server.pem",
            f"ssl_options.keyfile = {STORES}/server.key",
            "distribution.listener.interface = 127.0.0.1",
            "disk_free_limit.absolute = 1000",
        ]
        (self.folder / "rabbitmq.conf").write_text("\n".join(lines))

    def environment(self):
        paths = {
            "CONFIG_FILE": "rabbitmq.conf",
            "MNESIA_BASE": "data",
            "LOG_BASE": "log",
            "ENABLED_PLUGINS_FILE": "plugins",
            "CONF_ENV_FILE": "absent",
        }
        return {f"RABBITMQ_{name}": str(self.folder / path) for name, path in paths.items()} | {
            "HOME": str(self.folder),
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(self.mapper_port),
            "RABBITMQ_DIST_PORT": str(self.node_port),
            "RABBITMQ_NODENAME": "rabbit@localhost",
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none",
        }

    def command(self):
        # Started here, Erlang's port mapper does not become a daemon that outlives the tests.
        return ["sh", "-c", 'epmd & exec "$0"', require("rabbitmq-server", "/usr/lib/rabbitmq/bin")]

    def is_ready(self):
        with self.channel():
            return True

    @contextlib.contextmanager
    def channel(self):
        with pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", self.port)) as connection:
            channel = connection.channel()
            channel.confirm_delivery()
            yield channel


class Queue:
    def __init__(self, system):
        self.system, self.name, self.messages = system, uuid.uuid4().hex, []
        with system.channel() as channel:
            channel.queue_declare(self.name, durable=True)

    def publish(self, texts, **fields):
        with self.system.channel() as channel:
            for text in texts:
                channel.basic_publish("", self.name, text, pika.BasicProperties(delivery_mode=2, **fields))

    def received(self):
        with self.system.channel() as channel:
            self.messages += iter(lambda: channel.basic_get(self.name, auto_ack=True), (None, None, None))
        return [body.decode() for _, _, body in self.messages]

    def properties(self, key, more=()):
        return {
            "Host Name": "127.0.0.1",
            "Port": str(self.system.port),
            "User Name": "guest",
            "Password": "guest",
            key: self.name,
        } | dict(more)


@pytest.fixture(scope="module")
def rabbitmq():
    with RabbitMq() as server:
        yield server


@pytest.fixture
def queue(rabbitmq):
    return Queue(rabbitmq)


def test_publishes_with_properties_and_headers(queue):
    attributes = {
        "amqp$contentType": "text/plain",
        "amqp$priority": "3",
        "amqp$timestamp": "1500000000999",
        "amqp$deliveryMode": "x",
        "amqp$headers": "a=1, b ,c==",
    }
    assert once("PublishAMQP", queue.properties("Routing Key"), "é", attributes)[0] == "success"
    once(
        "PublishAMQP",
        queue.properties("Routing Key", {"Headers Source": "FLOWFILE_ATTRIBUTES", "Headers Pattern": "x.*"}),
        "",
        {"x1": "a=b", "y": "2"},
    )
    assert queue.received() == ["é", ""]
    first, second = (fields for _, fields, _ in queue.messages)
    assert (first.content_type, first.priority, first.timestamp, first.delivery_mode) == (
        "text/plain",
        3,
        1500000000,
        None,
    )
    assert (first.headers, second.headers) == ({"a": "1", "b": None}, {"x1": "a=b"})


def test_fails_what_the_broker_refuses_and_goes_on(queue):
    given = {"Exchange Name": "${exchange}", "Routing Key": "${key}", "Delivery Guarantee": "AT_LEAST_ONCE"}
    with Runner("PublishAMQP", queue.properties("Routing Key", given)) as runner:
        for attributes in (
            {"exchange": "absent"},
            {"key": "absent"},
            {"key": "long" * 100},
            {"amqp$priority": "999"},
            {},
        ):
            runner.enqueue("text", {"key": queue.name} | attributes)
        runner.run()
        assert (len(runner["failure"]), len(runner["success"]), queue.received()) == (4, 1, ["text"])


def test_keeps_the_flowfile_while_it_cannot_log_in(queue):
    with Runner("PublishAMQP", queue.properties("Routing Key", {"Password": "wrong"})) as runner:
        runner.enqueue("text")
        with pytest.raises(hr.FlowFailed, match="ACCESS_REFUSED"):
            runner.run()
        assert len(runner.queued) == 1


def test_connects_by_tls_to_the_second_broker(queue):
    given = {"Brokers": f"127.0.0.1:{free_port()},127.0.0.1:{queue.system.tls_port}", "ssl-context-service": tls()}
    once("PublishAMQP", queue.properties("Routing Key", given))
    assert queue.received() == ["text"]


@pytest.mark.parametrize(
    ("form", "attributes"),
    [
        ("Comma-Separated String", {"amqp$headers": "{a=é,b=true,c,d=[1, 2]}"}),
        ("JSON String", {"amqp$headers": '{"a":"é","b":true,"c":null,"d":[1,2]}'}),
        ("FlowFile Attributes", {"consume.amqp.a": "é", "consume.amqp.b": "true", "consume.amqp.c": None}),
    ],
)
def test_consumes_with_properties_and_headers(queue, form, attributes):
    queue.publish([b"\0\xff"], headers={"a": "é", "b": True, "c": None, "d": [1, 2]}, timestamp=5, message_id="m")
    with Runner("ConsumeAMQP", queue.properties("Queue", {"header.format": form})) as runner:
        [file] = polled(runner, 1)
    assert (file.content, queue.received()) == (b"\0\xff", [])
    assert_has(
        file,
        attributes
        | {
            "amqp$timestamp": "5000",
            "amqp$messageId": "m",
            "amqp$deliveryMode": "2",
            "amqp$routingKey": queue.name,
            "amqp$exchange": "",
        },
    )


def test_a_failed_run_and_a_large_message_leave_theirs_with_the_broker(queue):
    queue.publish(["too large", "kept"])
    with hr.Flow("amqp") as flow, pytest.raises(hr.FlowFailed, match="bad"):
        flow.add("ConsumeAMQP", queue.properties("Queue", {"Max Inbound Message Body Size": "5 B"})) >> flow.output(
            "bad", failure=True
        )
        eventually(lambda: flow.run() and False, "nothing came")
    eventually(lambda: sorted(queue.received()) == ["kept", "too large"], "they are lost")


def test_says_that_a_queue_is_missing(queue):
    with (
        Runner("ConsumeAMQP", queue.properties("Queue", {"Queue": "absent"})) as runner,
        pytest.raises(hr.FlowFailed, match="NOT_FOUND"),
    ):
        runner.run()


class OnQueue:
    @pytest.fixture(autouse=True)
    def setup(self, queue):
        self.queue, self.system, self.publish, self.received = queue, queue.system, queue.publish, queue.received

    def properties(self):
        return self.queue.properties(self.key, {"Communication Timeout": "1 sec"})


class TestPublishAMQP(OnQueue, delivery.Sink):
    type, key = "PublishAMQP", "Routing Key"

    def flowfile(self, text):
        return hr.FlowFile(text, {"amqp$deliveryMode": "2"})


class TestConsumeAMQP(OnQueue, delivery.Source):
    type, key = "ConsumeAMQP", "Queue"
