from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from headrace._shipped import java
from headrace._shipped.api import BOOLEAN, Dynamic, Problem, Property, validators
from headrace._shipped.aws._consuming import Consumer
from headrace._shipped.aws._shards import Message
from headrace._shipped.plain import milliseconds
from headrace._shipped.records import Record

_OLD = "amazon-kinesis-stream-"
_WRITTEN: dict[str, list[str]] = {"Record Writer": []}


def _without_effect(key: str, default: str, former: str) -> Property:
    return Property(key, "Has no effect.", default=default, formerly=[_OLD + former])


class ConsumeKinesisStream(Consumer):
    """Reads a data stream: each shard in order, and a shard that was split or merged before those that came of it.

    Unlike NiFi, it keeps its positions in its own state, which commits with the FlowFiles, and takes no leases. So one
    processor reads all shards: in a cluster, run it on the primary node. A shard that it has not read yet starts at the
    checkpoint in the application's DynamoDB table, if NiFi left one. Tested against moto.
    """

    writes = {
        "aws.kinesis.*": "`shard.id`, `sequence.number`, `partition.key` and `approximate.arrival.timestamp`.",
        "record.count, mime.type": "Of a set of records.",
        "record.error.message": "Why it could not be read.",
    }

    stream = Property("Amazon Kinesis Stream Name", "The stream.", required=True, formerly=["kinesis-stream-name"])
    dynamodb = Property(
        "DynamoDB Override",
        "A URL for that table in the place of the region's.",
        expressions="environment",
        validator=validators.URL_VALIDATOR,
        formerly=[_OLD + "dynamodb-override"],
    )
    record_reader = Property(
        "Record Reader", "Reads each Kinesis record.", service="RecordReaderFactory", formerly=[_OLD + "record-reader"]
    )
    record_writer = Property(
        "Record Writer", "Writes what it read.", service="RecordSetWriterFactory", formerly=[_OLD + "record-writer"]
    )
    output = Property(
        "Output Strategy",
        "Whether a record stands alone, or as `value` beside its `metadata`.",
        default="USE_VALUE",
        choices=["USE_VALUE", "USE_WRAPPER"],
        depends_on=_WRITTEN,
    )
    on_difference = Property(
        "FlowFile Handling On Schema Difference",
        "Whether a change of schema ends the FlowFile, or each schema has one.",
        default="CREATE_FLOW_FILE",
        choices=["CREATE_FLOW_FILE", "GROUP_RECORDS"],
        depends_on=_WRITTEN,
    )
    position = Property(
        "Initial Stream Position",
        "Where to begin. `LATEST` is the time of the first run, by this machine's clock.",
        default="LATEST",
        choices=["LATEST", "TRIM_HORIZON", "AT_TIMESTAMP"],
        formerly=[_OLD + "initial-position"],
    )
    timestamp = Property(
        "Stream Position Timestamp",
        "That time, in the local zone.",
        required=True,
        depends_on={"Initial Stream Position": ["AT_TIMESTAMP"]},
        formerly=[_OLD + "position-timestamp"],
    )
    time_format = Property(
        "Timestamp Format",
        "Of that time, and of the time of arrival.",
        default="yyyy-MM-dd HH:mm:ss",
        expressions="environment",
        formerly=[_OLD + "timestamp-format"],
    )
    metrics = Property(
        "Report Metrics to CloudWatch",
        "Whether the Kinesis Client Library reports on itself.",
        default="false",
        choices=BOOLEAN,
        unsupported=True,
        formerly=[_OLD + "cloudwatch-flag"],
    )
    failover = _without_effect("Failover Timeout", "30 secs", "failover-timeout")
    shutdown = _without_effect("Graceful Shutdown Timeout", "20 secs", "graceful-shutdown-timeout")
    interval = _without_effect("Checkpoint Interval", "3 secs", "checkpoint-interval")
    retries = _without_effect("Retry Count", "10", "retry-count")
    retry_wait = _without_effect("Retry Wait", "1 sec", "retry-wait")
    library = Dynamic("A setting of the Kinesis Client Library, which is not used.", unsupported=True)

    def check(self) -> Iterator[Problem]:
        if self.record_reader.isSet() != self.record_writer.isSet():
            yield Problem("invalid", "a reader and a writer go together", "set both, or neither", "Record Reader")
        try:
            if self.timestamp.isSet():
                self.start_time()
        except ValueError:
            yield Problem("invalid", "it does not fit Timestamp Format", "correct one", "Stream Position Timestamp")

    def start_time(self) -> int:
        return java.parse_time(self.text(self.time_format) or "", self.timestamp.value or "")

    def table_endpoint(self) -> str | None:
        return self.text(self.dynamodb)

    def groups_by_schema(self) -> bool:
        return self.on_difference.value == "GROUP_RECORDS"

    def decorated(self, record: Record, metadata: Mapping[str, Any]) -> Record:
        return Record({"metadata": Record(metadata), "value": record}) if self.output.value == "USE_WRAPPER" else record

    def attributes(self, messages: Sequence[Message]) -> dict[str, str]:
        last = messages[-1]
        arrival = java.format_time(self.text(self.time_format) or "", milliseconds(last.arrival))
        return {
            "aws.kinesis.shard.id": last.shard,
            "aws.kinesis.sequence.number": last.sequence,
            "aws.kinesis.partition.key": last.key,
            "aws.kinesis.approximate.arrival.timestamp": arrival,
        }
