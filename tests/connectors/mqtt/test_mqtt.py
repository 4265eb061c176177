import contextlib
import getpass
import queue
import uuid

import pytest
from connectors import delivery
from connectors.systems import System, free_port, require, require_module
from connectors.trials import JSON, STORES, assert_has, once, polled, problems, tls
from serving import eventually

import headrace as hr
from headrace.testing import Runner

paho = require_module("paho.mqtt.client")


class Mosquitto(System):
    def prepare(self):
        self.tls_port, self.web_port = free_port(), free_port()
        self.run(require("mosquitto_passwd"), "-b", "-c", "passwords", "ada", "secret")
        lines = [
            f"user {getpass.getuser()}",
            "persistence true",
            "password_file passwords",
            "set_tcp_nodelay true",
            f"listener {self.port} 127.0.0.1",
            f"listener {self.web_port} 127.0.0.1",
            "protocol websockets",
            "socket_domain ipv4",
            f"listener {self.tls_port} 127.0.0.1",
            f"certfile {STORES}/server.pem",
            f"keyfile {STORES}/server.key",
        ]
        (self.folder / "mosquitto.conf").write_text("\n".join(lines))

    def command(self):
        return [require("mosquitto"), "-c", "mosquitto.conf"]


class Topic:
    """It has a lasting subscription of its own."""

    def __init__(self, system):
        self.system, self.name, self.messages = system, uuid.uuid4().hex, []
        self.received()

    @contextlib.contextmanager
    def client(self, name=""):
        client = paho.Client(paho.CallbackAPIVersion.VERSION2, name, clean_session=not name)
        client.username_pw_set("ada", "secret")
        client.on_message = lambda client, data, message: self.arrived.put(message.payload)
        client.connect("127.0.0.1", self.system.port)
        client.loop_start()
        try:
            yield client
        finally:
            client.disconnect()
            client.loop_stop()

    def publish(self, texts, below="", qos=1, **options):
        with self.client() as client:
            for text in texts:
                client.publish(self.name + below, text, qos, **options).wait_for_publish(30)

    def received(self):
        self.arrived, end = queue.SimpleQueue(), f"end {uuid.uuid4()}".encode()
        with self.client("watcher-" + self.name) as client:
            client.subscribe([(self.name, 1), ("end/" + self.name, 1)])
            client.publish("end/" + self.name, end, 1)
            self.messages += iter(lambda: self.arrived.get(timeout=30), end)
        return [each.decode() for each in self.messages if not each.startswith(b"end ")]

    def properties(self, more):
        return {"Broker URI": f"tcp://{self.system.address}", "Username": "ada", "Password": "secret"} | more

    def consuming(self, more=()):
        return self.properties(
            {"Topic Filter": self.name + "/#", "Max Queue Size": "10", "Quality of Service(QoS)": "1"} | dict(more)
        )

    def publishing(self, more=()):
        return self.properties(
            {"Topic": self.name, "Retain Message": "false", "Quality of Service(QoS)": "1"} | dict(more)
        )


@pytest.fixture(scope="module")
def mosquitto():
    with Mosquitto() as server:
        yield server


@pytest.fixture
def topic(mosquitto):
    return Topic(mosquitto)


@pytest.mark.parametrize(("version", "qos"), [("0", "0"), ("3", "1"), ("5", "2")])
def test_publishes_and_consumes_in_each_version(topic, version, qos):
    common = {"MQTT Specification Version": version, "Quality of Service(QoS)": qos}
    assert (
        once(
            "PublishMQTT",
            topic.publishing(common | {"Topic": topic.name + "/${to}", "Retain Message": "true"}),
            b"\0\xff",
            {"to": "é"},
        )[0]
        == "success"
    )
    with Runner("ConsumeMQTT", topic.consuming(common)) as runner:
        [file] = polled(runner, 1, "Message")
    assert file.content == b"\0\xff"
    assert_has(
        file,
        {
            "mqtt.topic": topic.name + "/é",
            "mqtt.topic.segment.1": "é",
            "mqtt.qos": qos,
            "mqtt.isRetained": "true",
            "mqtt.isDuplicate": "false",
            "mqtt.broker": f"tcp://{topic.system.address}",
        },
    )


def test_connects_by_tls_by_websocket_and_to_the_second_broker(topic):
    system = topic.system
    for uri in (
        f"ssl://127.0.0.1:{system.tls_port}",
        f"ws://127.0.0.1:{system.web_port}",
        f"tcp://127.0.0.1:{free_port()},tcp://{system.address}",
    ):
        assert (
            once("PublishMQTT", topic.publishing({"Broker URI": uri, "SSL Context Service": tls()}), uri[:2])[0]
            == "success"
        )
    assert topic.received() == ["ss", "ws", "tc"]


@pytest.mark.parametrize("given", [{"Password": "wrong"}, {"Topic": "a/#"}, {"Topic": "${absent}"}])
def test_fails_what_cannot_be_published(topic, given):
    assert once("PublishMQTT", topic.publishing(given))[0] == "failure"


def test_names_an_unknown_scheme(topic):
    assert [kind for kind, _ in problems("PublishMQTT", topic.publishing({"Broker URI": "mqtt://127.0.0.1"}))] == [
        "invalid"
    ]


@pytest.mark.parametrize(
    ("given", "content", "messages"),
    [
        ({"message-demarcator": r"\n"}, "\na\n\nb\n", ["a", "", "b"]),
        (JSON, str([{"a": n} for n in range(30)]).replace("'", '"'), [f'{{"a":{n}}}' for n in range(30)]),
    ],
    ids=["demarcator", "records"],
)
def test_publishes_several_messages_of_one_flowfile(topic, given, content, messages):
    assert once("PublishMQTT", topic.publishing(given), content)[0] == "success"
    assert topic.received() == messages


def test_consumes_records_and_sets_aside_what_is_none(topic):
    with Runner("ConsumeMQTT", topic.consuming(JSON)) as runner:
        runner.run(1)
        topic.publish(['{"a": 1}', "{", '{"b": 2}'], "/x")
        first, second = polled(runner, 2, "Message")
        assert [each.text for each in runner["parse.failure"]] == ["{"]
    fields = {
        "_topic": topic.name + "/x",
        "_topicSegments": [topic.name, "x"],
        "_qos": 1,
        "_isDuplicate": False,
        "_isRetained": False,
    }
    assert first.json() + second.json() == [{"a": 1} | fields, {"b": 2} | fields]


def test_joins_the_messages_of_a_shared_subscription(topic):
    with Runner(
        "ConsumeMQTT", topic.consuming({"message-demarcator": ";", "Group ID": "all", "Max Queue Size": "2"})
    ) as runner:
        runner.run(1)
        topic.publish("abcde")
        eventually(lambda: runner.run(1) or ";".join(each.text for each in runner["Message"]) == "a;b;c;d;e", "lost")


def test_the_highest_quality_gives_each_message_once_although_the_connection_breaks(topic):
    given = topic.consuming({"Client ID": topic.name, "Session state": "false", "Quality of Service(QoS)": "2"})
    # More than the 20 that Mosquitto leaves unanswered.
    texts = delivery.messages(0, 30)
    with Runner("ConsumeMQTT", given) as runner:
        runner.run(1)
        topic.publish(texts[:5], qos=2)
        with topic.system.down():
            pass
        topic.publish(texts[5:], qos=2)
        assert [each.text for each in polled(runner, 30, "Message")] == texts


@pytest.mark.parametrize("qos", [1, 2])
def test_a_failed_run_leaves_the_message_with_the_broker(topic, qos):
    given = topic.consuming({"Client ID": topic.name, "Session state": "false", "Quality of Service(QoS)": str(qos)})
    flow = hr.Flow("mqtt")
    flow.add("ConsumeMQTT", given)["Message"] >> flow.output("bad", failure=True)
    flow.run()
    topic.publish(["kept"], qos=qos)
    with pytest.raises(hr.FlowFailed, match="bad"):
        eventually(lambda: flow.run() and False, "nothing came")
    flow.close()
    with Runner("ConsumeMQTT", given) as runner:
        assert polled(runner, 1, "Message")[0].text == "kept"


class TestPublishMQTT(delivery.Sink):
    type = "PublishMQTT"

    @pytest.fixture(autouse=True)
    def setup(self, topic):
        self.topic, self.system, self.received = topic, topic.system, topic.received

    def properties(self):
        return self.topic.publishing({"Connection Timeout": "1"})


class TestConsumeMQTT(delivery.Source):
    type, output, terminated = "ConsumeMQTT", "Message", ("parse.failure",)

    @pytest.fixture(autouse=True)
    def setup(self, topic):
        self.topic, self.system, self.publish = topic, topic.system, topic.publish
        with Runner(self.type, self.properties() | {"Connection Timeout": "30"}) as runner:
            runner.run(1)

    def properties(self):
        return self.topic.consuming({"Client ID": self.topic.name, "Session state": "false", "Connection Timeout": "1"})
