from collections.abc import Iterable

from headrace._shipped import java
from headrace._shipped.api import Failure, FlowFile, Output, Processor, validators
from headrace._shipped.kinds import Flag, PerFile
from headrace._shipped.mqtt._connection import Mqtt

_WINDOW = 10
"""Messages that may be unanswered. MQTT 5's brokers commonly allow no fewer."""


class PublishMQTT(Mqtt, Processor):
    """Publishes the content to an MQTT topic, as one message or as several.

    Message Demarcator is a regular expression. A FlowFile that failed half way is sent whole when it is tried again.
    """

    relationships = {
        "success": "The broker has it or, with a Quality of Service of 0, it was sent.",
        "failure": "It was not.",
    }

    topic = PerFile("Topic", "The topic.", required=True)
    retains = Flag(
        "Retain Message", "Whether the broker keeps it for later subscribers.", required=True, expressions="attributes"
    )
    qos = PerFile(
        "Quality of Service",
        "0, 1 or 2.",
        required=True,
        validator=validators.createLongValidator(0, 2),
        formerly=["Quality of Service(QoS)"],
    )

    def process(self, file: FlowFile) -> Output:
        topic, qos, retains = self.text(self.topic, file), self.number(self.qos, file), self.flag(self.retains, file)
        if not topic or {"+", "#", "\0"} & set(topic) or qos not in (0, 1, 2):
            raise Failure(f"nothing can be published to the topic {topic!r} with the quality of service {qos}")
        with self.lock:
            try:
                connection, unanswered = self.connection(), 0
                for message in self._messages(file):
                    if connection.client.publish(topic, message, qos, retains).rc:
                        raise ConnectionError("the connection to the broker is lost")
                    if unanswered == _WINDOW - 1:
                        connection.expect("a message")
                    else:
                        unanswered += 1
                for _ in range(unanswered):
                    connection.expect("a message")
            except (OSError, ValueError, Failure) as error:
                self.disconnect()
                raise Failure(error) from None
        return Output(sent_to=self.text(self.brokers))

    def _messages(self, file: FlowFile) -> Iterable[bytes]:
        if (reader := self.reader(self.record_reader)) and (writer := self.writer(self.record_writer)):
            attributes = file.attributes
            return (writer.message(record, attributes) for record in reader.read(file))
        if demarcator := self.text(self.demarcator):
            parts = java.split(demarcator, file.content.decode(errors="replace"))
            # Java's Scanner gives nothing before a first demarcator, or after a last.
            return [part.encode() for part in parts[not parts[0] : len(parts) - (not parts[-1])]]
        return [file.content]
