from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

from headrace._shipped import java
from headrace._shipped.api import BOOLEAN, Dynamic, Failure, Output, Problem, Property, validators
from headrace._shipped.aws._base import Aws, refusal
from headrace._shipped.aws._shards import END, START, Message, Shards
from headrace._shipped.clouds import milliseconds
from headrace._shipped.records import Reader, Record, Writer

_MOST_RECORDS = 1000
_OLD = "amazon-kinesis-stream-"
_WRITTEN: dict[str, list[str]] = {"Record Writer": []}


def _without_effect(key: str, default: str, former: str) -> Property:
    return Property(key, "Has no effect.", default=default, formerly=[_OLD + former])


class ConsumeKinesisStream(Aws):
    """Reads a data stream: each shard in order, and a shard that was split or merged before those that came of it.

    Unlike NiFi, it keeps its positions in its own state, which commits with the FlowFiles, and takes no leases. So one
    processor reads all shards: in a cluster, run it on the primary node. A shard that it has not read yet starts at the
    checkpoint in the application's DynamoDB table, if NiFi left one. Tested against moto.
    """

    package, api, is_source = "org.apache.nifi.processors.aws.kinesis.stream", "kinesis", True
    keeps = "The last sequence number of each shard, and the time at which reading began."
    relationships = {
        "success": "A Kinesis record, or with a reader and a writer a set of records.",
        "parse.failure": "With a reader and a writer: a Kinesis record that could not be read, as it came.",
    }
    writes = {
        "aws.kinesis.*": "`shard.id`, `sequence.number`, `partition.key` and `approximate.arrival.timestamp`.",
        "record.count, mime.type": "Of a set of records.",
        "record.error.message": "Why it could not be read.",
    }

    stream = Property("Amazon Kinesis Stream Name", "The stream.", required=True, formerly=["kinesis-stream-name"])
    application = Property(
        "Application Name",
        "The DynamoDB table in which NiFi kept its checkpoints. It is only read, and need not exist.",
        required=True,
        formerly=[_OLD + "application-name"],
    )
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

    def ways(self) -> list[str]:
        return list(self.relationships) if self.record_reader.isSet() else ["success"]

    def check(self) -> Iterator[Problem]:
        if self.record_reader.isSet() != self.record_writer.isSet():
            yield Problem("invalid", "a reader and a writer go together", "set both, or neither", "Record Reader")
        try:
            self._start()
        except ValueError:
            yield Problem("invalid", "it does not fit Timestamp Format", "correct one", "Stream Position Timestamp")

    def poll(self) -> list[Output]:
        if not self.state and (start := self._start()) is not None:
            self.state[START] = str(start)
        with self.failing():
            messages = self._shards.read(self.state, _MOST_RECORDS)
        self.has_more = self._shards.is_behind
        reader, writer = self.reader(self.record_reader), self.writer(self.record_writer)
        if not (reader and writer):
            return [self._output(message.data, message) for message in messages]
        by_shard = groupby(messages, lambda message: message.shard)
        return [output for _, ones in by_shard for output in self._as_records(list(ones), reader, writer)]

    @cached_property
    def _shards(self) -> Shards:
        return Shards(self.client(), self.stream.value or "", self._checkpoint)

    @cached_property
    def _leases(self) -> Any:
        return self.connect("dynamodb", self.region_name(), self.text(self.dynamodb))

    @cached_property
    def _began(self) -> int:
        return time.time_ns() // 1_000_000

    def _start(self) -> int | None:
        if self.position.value == "AT_TIMESTAMP":
            return java.parse_time(self.text(self.time_format) or "", self.timestamp.value or "")
        return self._began if self.position.value == "LATEST" else None

    def _checkpoint(self, shard: str) -> str | None:
        try:
            reply = self._leases.get_item(TableName=self.application.value, Key={"leaseKey": {"S": shard}})
        except Exception as error:
            if not (said := refusal(error)) or said.code not in ("ResourceNotFoundException", "AccessDeniedException"):
                raise
            self.logger.info(f"{shard} starts at the initial position, for want of a checkpoint: {said.code}")
            return None
        checkpoint: str = reply.get("Item", {}).get("checkpoint", {}).get("S", "")
        return checkpoint if checkpoint.isdigit() or checkpoint == END else None

    def _as_records(self, messages: Sequence[Message], reader: Reader, writer: Writer) -> Iterator[Output]:
        attributes = {"kinesis.name": self.stream.value or ""}
        sets: list[list[tuple[Record, Message]]] = []
        for message in messages:
            try:
                records = [self._wrapped(record, message) for record in reader.read(message.data, attributes)]
            except Failure as failure:
                yield self._unusable(message, failure)
                continue
            for record in records:
                candidates = sets if self.on_difference.value == "GROUP_RECORDS" else sets[-1:]
                if (alike := next((each for each in candidates if each[0][0].has_schema_of(record)), None)) is None:
                    sets.append(alike := [])
                alike.append((record, message))
        for each in sets:
            try:
                if written := writer.write((record for record, _ in each), attributes):
                    yield self._output(written, each[-1][1], **written.attributes)
            except Failure as failure:
                yield from (self._unusable(message, failure) for message in dict.fromkeys(one for _, one in each))

    def _wrapped(self, record: Record, message: Message) -> Record:
        if self.output.value != "USE_WRAPPER":
            return record
        metadata = {
            "stream": self.stream.value,
            "shardId": message.shard,
            "sequenceNumber": message.sequence,
            "subSequenceNumber": message.subsequence,
            "shardedSequenceNumber": f"{message.sequence}{message.subsequence:020}",
            "partitionKey": message.key,
            "approximateArrival": message.arrival,
        }
        return Record({"metadata": Record(metadata), "value": record})

    def _unusable(self, message: Message, failure: Failure) -> Output:
        self.logger.error(f"record {message.sequence} of {message.shard} goes to parse.failure: {failure}")
        return self._output(message.data, message, "parse.failure", **{"record.error.message": str(failure)})

    def _output(self, content: Any, message: Message, way: str = "success", /, **more: str) -> Output:
        arrival = java.format_time(self.text(self.time_format) or "", milliseconds(message.arrival))
        attributes = {
            "aws.kinesis.shard.id": message.shard,
            "aws.kinesis.sequence.number": message.sequence,
            "aws.kinesis.partition.key": message.key,
            "aws.kinesis.approximate.arrival.timestamp": arrival,
        }
        return Output(content, attributes | more, way, came_from=f"{self.client().meta.endpoint_url}/{message.shard}")
