import pytest
from connectors import delivery

IMPATIENT = {"default.api.timeout.ms": "2 sec", "max.block.ms": "1 sec", "ack.wait.time": "1 sec"}
WATCHFUL = {"session.timeout.ms": "3000", "heartbeat.interval.ms": "300"}


class OnKafka:
    @pytest.fixture(autouse=True)
    def _topic(self, kafka, topic):
        self.system, self.topic = kafka, topic

    def services(self):
        properties = self.system.connection() | IMPATIENT | WATCHFUL | {"max.poll.records": "10"}
        return {"kafka": ("Kafka3ConnectionService", properties)}


class TestConsumeKafka(OnKafka, delivery.Source):
    type = "ConsumeKafka"

    def properties(self):
        return {
            "Kafka Connection Service": "kafka",
            "Topics": self.topic,
            "Group ID": self.topic,
            "auto.offset.reset": "earliest",
        }

    def publish(self, texts):
        self.system.publish(self.topic, texts)


class TestPublishKafka(OnKafka, delivery.Sink):
    type = "PublishKafka"

    def properties(self):
        return {"Kafka Connection Service": "kafka", "Topic Name": self.topic}

    def received(self):
        return self.system.values(self.topic)
