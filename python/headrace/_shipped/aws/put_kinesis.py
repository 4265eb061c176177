from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Any

from headrace._shipped.api import FlowFile, Property, validators
from headrace._shipped.aws._streams import StreamSink


class PutKinesisStream(StreamSink):
    """Sends the content, of at most 1,000 KiB, as a record of a data stream. Tested against moto."""

    package, api = "org.apache.nifi.processors.aws.kinesis.stream", "kinesis"
    prefix = "aws.kinesis."
    results = {"shard.id": "ShardId", "sequence.number": "SequenceNumber"}
    writes = {
        "aws.kinesis.shard.id, aws.kinesis.sequence.number": "Where the record is.",
        "aws.kinesis.error.code, aws.kinesis.error.message": "Why it was refused.",
    }

    stream = Property(
        "Stream Name", "The stream.", required=True, expressions="attributes", formerly=["kinesis-stream-name"]
    )
    partition_key = Property(
        "Stream Partition Key",
        "Chooses the shard. If it is blank, chance does.",
        default="${kinesis.partition.key}",
        expressions="attributes",
        formerly=["amazon-kinesis-stream-partition-key"],
    )
    batch_size = Property(
        "Message Batch Size",
        "The most records in a request.",
        default="250",
        validator=validators.createLongValidator(1, 500),
        formerly=["message-batch-size"],
    )

    def send(self, stream: str, files: Sequence[FlowFile]) -> Any:
        records = [{"Data": file.content, "PartitionKey": self._key(file)} for file in files]
        return self.client().put_records(StreamName=stream, Records=records)["Records"]

    def _key(self, file: FlowFile) -> str:
        key = self.text(self.partition_key, file) or ""
        return key if key.strip() else str(random.getrandbits(31))


class PutKinesisFirehose(StreamSink):
    """Sends the content, of at most 1,000 KiB, as a record to Firehose. Tested against a mock of its API."""

    package, api = "org.apache.nifi.processors.aws.kinesis.firehose", "firehose"
    prefix = "aws.kinesis.firehose."
    results = {"record.id": "RecordId"}
    writes = {
        "aws.kinesis.firehose.record.id": "The record's identifier.",
        "aws.kinesis.firehose.error.code, aws.kinesis.firehose.error.message": "Why it was refused.",
    }

    stream = Property(
        "Amazon Kinesis Firehose Delivery Stream Name", "The stream.", required=True, expressions="attributes"
    )

    def send(self, stream: str, files: Sequence[FlowFile]) -> Any:
        records = [{"Data": file.content} for file in files]
        return self.client().put_record_batch(DeliveryStreamName=stream, Records=records)["RequestResponses"]
