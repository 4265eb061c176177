from __future__ import annotations

import base64
from collections.abc import Iterator, Sequence
from typing import Any

from headrace._shipped.api import Dynamic, Failure, FlowFile, Output, Property, validators
from headrace._shipped.clouds import texts
from headrace._shipped.gcp._base import Refused
from headrace._shipped.gcp._pubsub import PubSub

_STRATEGY = "Message Derivation Strategy"
_RECORDS = {_STRATEGY: ["RECORD_ORIENTED"]}
_LARGEST_BATCH = 7_000_000
"""In Base64 this stays within the 10 MB of a request."""


class PublishGCPubSub(PubSub):
    """Publishes the content, or each of its records, to a topic.

    It uses the REST API. Tested against a mock that was written from that API's documentation.
    """

    relationships = {**PubSub.relationships, "retry": "Pub/Sub was not available."}
    writes = {"gcp.pubsub.*": "`topic`, and the `messageId` of one message or `count.records` of several."}

    topic = Property("Topic Name", "Its name.", required=True, expressions="environment", formerly=["gcp-pubsub-topic"])
    strategy = Property(
        _STRATEGY,
        "Whether a FlowFile or a record is a message.",
        default="FLOWFILE_ORIENTED",
        choices=["FLOWFILE_ORIENTED", "RECORD_ORIENTED"],
    )
    record_reader = Property(
        "Record Reader", "Reads the content.", required=True, service="RecordReaderFactory", depends_on=_RECORDS
    )
    record_writer = Property(
        "Record Writer", "Writes each message.", required=True, service="RecordSetWriterFactory", depends_on=_RECORDS
    )
    largest = Property(
        "Maximum Message Size",
        "Larger content fails.",
        default="1 MB",
        validator=validators.DATA_SIZE_VALIDATOR,
        depends_on={_STRATEGY: ["FLOWFILE_ORIENTED"]},
    )
    batch_bytes = Property(
        "Batch Bytes Threshold",
        "The most data in a request of several messages.",
        default="3 MB",
        expressions="environment",
        validator=validators.DATA_SIZE_VALIDATOR,
        formerly=["gcp-batch-bytes"],
    )
    delay = Property(
        "Batch Delay Threshold",
        "Has no effect: a request never waits for more.",
        default="100 millis",
        formerly=["gcp-pubsub-publish-batch-delay"],
    )
    input_size = Property("Input Batch Size", "Has no effect.", default="100")
    extra = Dynamic("The message's attribute of that name.", expressions="attributes")

    def process_all(self, files: Sequence[FlowFile]) -> list[Output | Failure]:
        topic = self.full_name("topics", self.text(self.topic))
        sent: list[list[str]] = [[] for _ in files]
        failed: dict[int, Failure] = {}
        outage = None
        for batch in self._batches(files, failed):
            try:
                if outage:
                    raise outage
                for (at, _), identifier in zip(batch, self._publish(topic, [it for _, it in batch]), strict=True):
                    sent[at].append(identifier)
            except Failure as failure:
                failed |= {at: failure for at, _ in batch}
                outage = failure if failure.relationship == "retry" else None
        return [failed.get(at) or _done(topic, identifiers) for at, identifiers in enumerate(sent)]

    def _batches(self, files: Sequence[FlowFile], failed: dict[int, Failure]) -> Iterator[list[tuple[int, Any]]]:
        """Messages, each with its FlowFile's index. One that cannot be read is noted in `failed`."""
        most, room = self.most_messages(), min(self.size(self.batch_bytes) or 0, _LARGEST_BATCH)
        batch: list[tuple[int, Any]] = []
        size = 0
        for at, file in enumerate(files):
            attributes = {name: self.text(value, file) or "" for name, value in self.extra.items()}
            try:
                for body in self._bodies(file):
                    if not (body or attributes):
                        raise Failure("a message needs data or an attribute")
                    if batch and (len(batch) == most or size + len(body) > room):
                        yield batch
                        batch, size = [], 0
                    batch.append((at, {"data": base64.b64encode(body).decode(), "attributes": attributes}))
                    size += len(body)
            except Failure as failure:
                failed[at] = failure
        if batch:
            yield batch

    def _bodies(self, file: FlowFile) -> Iterator[bytes]:
        if (reader := self.reader(self.record_reader)) and (writer := self.writer(self.record_writer)):
            yield from (writer.message(record, file.attributes) for record in reader.read(file))
        elif file.size > (self.size(self.largest) or 0):
            raise Failure(f"it has {file.size} bytes, which is over Maximum Message Size")
        else:
            yield file.content

    def _publish(self, topic: str, messages: Sequence[Any]) -> Any:
        with self.failing():
            try:
                return self.post(topic, "publish", {"messages": messages})["messageIds"]
            except (Refused, OSError) as error:
                if isinstance(error, Refused) and error.status != 503:
                    raise
                raise Failure(error, relationship="retry") from None


def _done(topic: str, identifiers: Sequence[str]) -> Output:
    facts = {"messageId": identifiers[0]} if len(identifiers) == 1 else {"count.records": str(len(identifiers))}
    return Output(None, texts({"topic": topic, **facts}, "gcp.pubsub."), sent_to=f"gcp://{topic}")
