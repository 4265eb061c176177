import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from headrace._shipped.api import Failure, Output, Processor, Property
from headrace._shipped.kinds import Count, PerFlow, Switch
from headrace._shipped.mqtt._connection import QOS, Connection, Mqtt
from headrace._shipped.records import Record

_MOST_AT_ONCE = 10_000


class ConsumeMQTT(Mqtt, Processor):
    """Subscribes to MQTT topics.

    A message is acknowledged only after the commit. With a Client ID, a Session State of `false` and a Quality of
    Service above 0, none is lost when Headrace stops or is killed. With a clean session, those that still wait are.
    """

    is_source = True
    relationships = {"Message": "The messages.", "parse.failure": "A message that the Record Reader cannot read."}
    auto_terminated = ["parse.failure"]
    writes = {
        "mqtt.broker": "The Broker URI.",
        "mqtt.topic": "The topic. This and the next four are on single messages only.",
        "mqtt.topic.segment.*": "Its parts, numbered from 0.",
        "mqtt.qos": "The quality of service with which it came.",
        "mqtt.isDuplicate": "Whether the broker may have sent it before.",
        "mqtt.isRetained": "Whether it was retained.",
        "record.count": "The number of records.",
    }

    group = Property("Group ID", "If set, the subscription is shared among the clients of this group.")
    topics = PerFlow("Topic Filter", "The topics.", required=True)
    qos = Property(
        "Quality of Service",
        "Of the subscription. With `2` a broken connection repeats no committed message, but a restart may.",
        default="0",
        choices=QOS,
        formerly=["Quality of Service(QoS)"],
    )
    adds_fields = Switch(
        "Add Attributes as Fields",
        "Whether records get `_topic`, `_topicSegments`, `_qos`, `_isDuplicate` and `_isRetained`.",
        default="true",
        depends_on={"Record Reader": []},
        formerly=["add-attributes-as-fields"],
    )
    room = Count(
        "Max Queue Size", "The most messages that wait in memory. Beyond that, the broker has to wait.", required=True
    )

    def start(self) -> None:
        super().start()
        self._waiting: deque[tuple[Any, Any]] = deque()
        self._changed, self._room, self._is_closing = threading.Condition(), self.number(self.room) or 1, False
        share = f"$share/{self.text(self.group)}/" if self.group.isSet() else ""
        self._filter, self._broker = f"{share}{self.text(self.topics)}", {"mqtt.broker": self.text(self.brokers) or ""}

    def disconnect(self) -> None:
        with self._changed:
            self._is_closing = True
            self._changed.notify_all()
        super().disconnect()
        self._is_closing = False

    def greet(self, connection: Connection) -> None:
        connection.client.subscribe(self._filter, self.number(self.qos) or 0)
        # What a resumed session has kept comes before the answer, and must not block the way for it.
        room, self._room = self._room, self._room + (1 << 16)
        try:
            with self._changed:
                self._changed.notify_all()
            connection.expect("the subscription")
        finally:
            self._room = room

    def poll(self) -> list[Output]:
        try:
            with self.lock:
                if not self._waiting:
                    self.connection(self._arrive)
        except OSError as error:
            raise Failure(error) from None
        with self._changed:
            self._changed.wait_for(lambda: self._waiting, 0.25)
            taken = [self._waiting.popleft() for _ in range(min(len(self._waiting), self._room, _MOST_AT_ONCE))]
            self.has_more = bool(self._waiting)
            self._changed.notify_all()

        def acknowledge() -> None:
            for client, message in taken:
                client.settle(message)

        def give_back() -> None:
            self._waiting.extendleft(reversed(taken))

        try:
            outputs = list(self._outputs([message for _, message in taken])) if taken else []
        except BaseException:
            give_back()
            raise
        if not outputs:
            acknowledge()
        return [replace(each, on_commit=acknowledge, on_rollback=give_back) for each in outputs]

    def _arrive(self, client: Any, data: object, message: Any) -> None:
        with self._changed:
            self._changed.wait_for(lambda: len(self._waiting) < self._room or self._is_closing)
            self._waiting.append((client, message))
            self._changed.notify_all()

    def _outputs(self, messages: list[Any]) -> Iterator[Output]:
        if self.record_reader.isSet():
            yield from self._as_records(messages)
        elif (demarcator := self.text(self.demarcator)) is not None:
            content = demarcator.encode().join(each.payload for each in messages)
            yield Output(content, self._broker, "Message", came_from=self._uri(self._filter))
        else:
            yield from (self._single(each, "Message") for each in messages)

    def _as_records(self, messages: list[Any]) -> Iterator[Output]:
        reader, writer = self.reader(self.record_reader), self.writer(self.record_writer)
        assert reader and writer
        alike: dict[str, list[tuple[Any, list[Record]]]] = {}
        for message in messages:
            try:
                if records := [self._with_fields(each, message) for each in reader.read(message.payload)]:
                    alike.setdefault(records[0].schema, []).append((message, records))
            except Failure as error:
                yield self._unreadable(message, error)
        # A FlowFile for each schema, so that no message loses a field to that of the first.
        groups = list(alike.values())
        for group in groups:
            try:
                if written := writer.write(record for _, records in group for record in records):
                    yield Output(
                        written, written.attributes | self._broker, "Message", came_from=self._uri(self._filter)
                    )
            except Failure as error:
                if len(group) > 1:
                    groups.extend([each] for each in group)
                else:
                    yield self._unreadable(group[0][0], error)

    def _with_fields(self, record: Record, message: Any) -> Record:
        if not self.flag(self.adds_fields):
            return record
        return record.with_fields(
            {
                "_topic": message.topic,
                "_topicSegments": message.topic.split("/"),
                "_qos": message.qos,
                "_isDuplicate": bool(message.dup),
                "_isRetained": bool(message.retain),
            }
        )

    def _unreadable(self, message: Any, error: Failure) -> Output:
        self.logger.error(f"a message on {message.topic} is not made of records: {error}")
        return self._single(message, "parse.failure")

    def _single(self, message: Any, relationship: str) -> Output:
        attributes = {
            **self._broker,
            "mqtt.topic": message.topic,
            **{f"mqtt.topic.segment.{number}": part for number, part in enumerate(message.topic.split("/"))},
            "mqtt.qos": str(message.qos),
            "mqtt.isDuplicate": "true" if message.dup else "false",
            "mqtt.isRetained": "true" if message.retain else "false",
        }
        return Output(message.payload, attributes, relationship, came_from=self._uri(message.topic))

    def _uri(self, topic: str) -> str:
        return f"{self._broker['mqtt.broker']}/{topic}"
