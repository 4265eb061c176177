from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from headrace._shipped.api import Output, Property, validators
from headrace._shipped.aws._consuming import Consumer
from headrace._shipped.aws._shards import Message
from headrace._shipped.clouds import moment, texts
from headrace._shipped.plain import milliseconds
from headrace._shipped.records import Record

_STRATEGY = "Processing Strategy"
_RECORDS = {_STRATEGY: ["RECORD"]}


class ConsumeKinesis(Consumer):
    """Reads a data stream: each shard in order, and a shard that was split or merged before those that came of it.

    Unlike NiFi, it keeps its positions in its own state, which commits with the FlowFiles, and takes no leases. So one
    processor reads all shards: in a cluster, run it on the primary node. A shard that it has not read yet starts at the
    checkpoint in the application's DynamoDB table, if NiFi left one. Tested against moto.
    """

    package, bundle = "org.apache.nifi.processors.aws.kinesis", "nifi-aws-kinesis-nar"
    ignores = ["Checkpoint Interval", "Metrics Publishing"]
    writes = {
        "aws.kinesis.stream.name, aws.kinesis.shard.id": "Where the records were.",
        "aws.kinesis.first.*, aws.kinesis.last.*": "Their `sequence.number` and `subsequence.number`.",
        "aws.kinesis.partition.key, aws.kinesis.approximate.arrival.timestamp.ms": "Of the last.",
        "kinesis.millis.behind": "By how much the shard had more.",
        "record.count, mime.type": "How many there are, and the writer's media type.",
        "record.error.message": "Why it could not be read.",
    }

    stream = Property("Stream Name", "The stream.", required=True)
    consumer_type = Property(
        "Consumer Type",
        "Has no effect: shards are polled, and so their throughput is shared with other consumers.",
        default="ENHANCED_FAN_OUT",
        choices=["SHARED_THROUGHPUT", "ENHANCED_FAN_OUT"],
    )
    strategy = Property(
        _STRATEGY,
        "Whether each Kinesis record is a FlowFile, or a shard's batch is one: joined, or as records.",
        default="FLOW_FILE",
        choices=["FLOW_FILE", "LINE_DELIMITED", "DEMARCATOR", "RECORD"],
    )
    demarcator = Property(
        "Message Demarcator", "Goes between two.", required=True, depends_on={_STRATEGY: ["DEMARCATOR"]}
    )
    record_reader = Property(
        "Record Reader", "Reads each Kinesis record.", required=True, service="RecordReaderFactory", depends_on=_RECORDS
    )
    record_writer = Property(
        "Record Writer", "Writes what it read.", required=True, service="RecordSetWriterFactory", depends_on=_RECORDS
    )
    output = Property(
        "Output Strategy",
        "Whether a record stands alone, as `value` beside its `kinesisMetadata`, or with that as a further field.",
        default="USE_VALUE",
        choices=["USE_VALUE", "USE_WRAPPER", "INJECT_METADATA"],
        depends_on=_RECORDS,
    )
    position = Property(
        "Initial Stream Position",
        "Where to begin. `LATEST` is the time of the first run, by this machine's clock.",
        default="TRIM_HORIZON",
        choices=["LATEST", "TRIM_HORIZON", "AT_TIMESTAMP"],
    )
    timestamp = Property(
        "Stream Position Timestamp",
        "That time.",
        required=True,
        validator=validators.Validator("a time such as 2024-01-31T12:00:00Z", moment),
        depends_on={"Initial Stream Position": ["AT_TIMESTAMP"]},
    )
    request_size = Property(
        "Max Records Per Request",
        "The most Kinesis records from a shard at once.",
        default="100",
        validator=validators.createLongValidator(1, 10_000),
        depends_on={"Consumer Type": ["SHARED_THROUGHPUT"]},
    )
    duration = Property("Max Batch Duration", "Has no effect: a batch never waits for more.", default="5 sec")
    batch_size = Property(
        "Max Batch Size",
        "Has no effect: a FlowFile has at most one reply, of up to 10 MB.",
        default="10 MB",
        formerly=["Max Bytes to Buffer"],
    )

    def start_time(self) -> int:
        return milliseconds(moment(self.timestamp.value or ""))

    def table_endpoint(self) -> str | None:
        return self.text(self.endpoint)

    def origin(self) -> str:
        return f"kinesis://{self.stream.value}"

    def most_records(self) -> int:
        return self.number(self.request_size) or super().most_records()

    def checkpoint(self, shard: str) -> str | None:
        key = {"streamName": self.stream.value or "", "shardId": shard}
        return self.stored(key, "sequenceNumber") or super().checkpoint(shard)

    def as_bytes(self, messages: Sequence[Message]) -> Iterator[Output]:
        if self.strategy.value == "FLOW_FILE":
            return super().as_bytes(messages)
        between = "\n" if self.strategy.value == "LINE_DELIMITED" else self.demarcator.value or ""
        return iter([self.put_out(between.encode().join(message.data for message in messages), messages)])

    def decorated(self, record: Record, metadata: Mapping[str, Any]) -> Record:
        if self.output.value == "USE_VALUE":
            return record
        field = {"kinesisMetadata": Record(metadata)}
        return Record(field | {"value": record}) if self.output.value == "USE_WRAPPER" else record.with_fields(field)

    def attributes(self, messages: Sequence[Message]) -> dict[str, str]:
        first, last = messages[0], messages[-1]
        facts = {
            "stream.name": self.stream.value,
            "shard.id": last.shard,
            "first.sequence.number": first.sequence,
            "last.sequence.number": last.sequence,
            "first.subsequence.number": first.subsequence,
            "last.subsequence.number": last.subsequence,
            "partition.key": last.key,
            "approximate.arrival.timestamp.ms": last.arrival,
        }
        return texts(facts, "aws.kinesis.") | texts(
            {"record.count": len(messages), "kinesis.millis.behind": last.behind}
        )
