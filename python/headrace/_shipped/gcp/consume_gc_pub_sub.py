from __future__ import annotations

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from headrace._shipped.api import Failure, Output, Property
from headrace._shipped.clouds import moment, texts
from headrace._shipped.gcp._pubsub import PubSub
from headrace._shipped.records import Record

_STRATEGY = "Processing Strategy"
_RECORDS = {_STRATEGY: ["RECORD"]}

Received = Mapping[str, Any]


class ConsumeGCPubSub(PubSub):
    """Pulls messages from a subscription. They are acknowledged after the commit, and come again after a rollback.

    It uses the REST API, and so does not write `gcp.pubsub.messageSize`, the size in gRPC. Tested against a mock that
    was written from that API's documentation.
    """

    is_source = True
    relationships = {"success": "One message, or several.", "parse failure": "A message that gave no records."}
    writes = {
        "gcp.pubsub.*": "`subscription`, and of one message `messageId`, `ackId`, `attributesCount` and `publishTime`.",
        "(its attributes)": "Each under its own name.",
        "record.count": "Of several.",
    }

    subscription = Property(
        "Subscription", "Its name.", required=True, expressions="environment", formerly=["gcp-pubsub-subscription"]
    )
    strategy = Property(
        _STRATEGY,
        "Whether each message is a FlowFile, or a batch is one: as it is, or as records.",
        default="FLOW_FILE",
        choices=["FLOW_FILE", "DEMARCATOR", "RECORD"],
    )
    demarcator = Property(
        "Message Demarcator", "Follows each message.", required=True, depends_on={_STRATEGY: ["DEMARCATOR"]}
    )
    record_reader = Property(
        "Record Reader", "Reads each message.", required=True, service="RecordReaderFactory", depends_on=_RECORDS
    )
    record_writer = Property(
        "Record Writer", "Writes what it read.", required=True, service="RecordSetWriterFactory", depends_on=_RECORDS
    )
    output = Property(
        "Output Strategy",
        "Whether a record stands alone.",
        default="USE_VALUE",
        choices=["USE_VALUE", "USE_WRAPPER"],
        unsupported=True,
        depends_on=_RECORDS,
    )

    def ways(self) -> list[str]:
        return list(self.relationships) if self.strategy.value == "RECORD" else ["success"]

    def poll(self) -> list[Output]:
        name = self.full_name("subscriptions", self.text(self.subscription))
        with self.failing():
            # Otherwise the server holds the request, for a time that it does not state, while there is no message.
            reply = self.post(name, "pull", {"maxMessages": self.most_messages(), "returnImmediately": True})
        if not (received := reply.get("receivedMessages")):
            return []
        self.has_more, common = True, {"gcp.pubsub.subscription": name}
        settle = partial(self._settle, name, [each["ackId"] for each in received])
        done, undone = partial(settle, "acknowledge"), partial(settle, "modifyAckDeadline", ackDeadlineSeconds=0)
        if not (outputs := list(self._outputs(received))):
            done()
        return [
            replace(
                it, attributes={**common, **(it.attributes or {})}, on_commit=done, on_rollback=undone, came_from=name
            )
            for it in outputs
        ]

    def _outputs(self, received: Sequence[Received]) -> Iterator[Output]:
        if self.strategy.value == "RECORD":
            yield from self._as_records(received)
        elif self.strategy.value == "DEMARCATOR":
            end = (self.demarcator.value or "").encode()
            yield Output(b"".join(_data(each) + end for each in received), {"record.count": str(len(received))})
        else:
            yield from map(_single, received)

    def _as_records(self, received: Sequence[Received]) -> Iterator[Output]:
        reader, writer = self.reader(self.record_reader), self.writer(self.record_writer)
        assert reader and writer
        by_schema: dict[str, list[Record]] = {}
        for each in received:
            try:
                for record in list(reader.read(_data(each))):
                    by_schema.setdefault(record.schema, []).append(record)
            except Failure as failure:
                self.logger.error(f"message {each['message']['messageId']} goes to parse failure: {failure}")
                yield _single(each, "parse failure")
        for written in filter(None, map(writer.write, by_schema.values())):
            yield Output(written, written.attributes)

    def _settle(self, name: str, identifiers: Sequence[str], verb: str, **more: int) -> None:
        try:
            with self.failing():
                self.post(name, verb, {"ackIds": identifiers, **more})
        except Failure as failure:
            self.logger.warn(f"messages will come again after their deadline: {failure}")


def _data(received: Received) -> bytes:
    return base64.b64decode(received["message"].get("data", ""))


def _single(received: Received, relationship: str = "success") -> Output:
    message = received["message"]
    own = message.get("attributes", {})
    facts = {
        "ackId": received["ackId"],
        "messageId": message["messageId"],
        "attributesCount": len(own),
        "publishTime": int(moment(message["publishTime"]).timestamp()),
    }
    return Output(_data(received), texts(facts, "gcp.pubsub.") | own, relationship)
