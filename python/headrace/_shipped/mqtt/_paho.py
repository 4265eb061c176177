"""Paho's client, changed so that a message with a quality of service of 2 stays the broker's until `settle`."""

from typing import Any

from paho.mqtt.client import Client as Paho
from paho.mqtt.enums import MQTTErrorCode


class Client(Paho):  # type: ignore[misc]
    """Paho itself sends PUBREC at once, upon which the broker drops a message that is only in memory here."""

    stored: dict[int, tuple[str, bytes]]
    """By number, the messages that were committed and that the broker has not released. It outlives a connection."""

    def settle(self, message: Any) -> None:
        if message.qos == 2:
            self.stored[message.mid] = message.topic, message.payload
            super()._send_pubrec(message.mid)
        else:
            self.ack(message.mid, message.qos)

    def _send_pubrec(self, mid: int) -> MQTTErrorCode:
        return MQTTErrorCode.MQTT_ERR_SUCCESS

    def _handle_publish(self) -> MQTTErrorCode:
        code = super()._handle_publish()
        while self._in_messages:
            number, message = self._in_messages.popitem()
            if self.stored.pop(number, None) == (message.topic, message.payload) and message.dup:
                self.settle(message)
            else:
                self._handle_on_message(message)
        return code

    def _handle_pubrel(self) -> MQTTErrorCode:
        number = int.from_bytes(self._in_packet["packet"][:2], "big")
        self.stored.pop(number, None)
        return self._send_pubcomp(number)
