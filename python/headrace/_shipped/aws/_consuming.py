"""What the two consumers of Kinesis share."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar

from headrace._shipped.api import Failure, Output, Property
from headrace._shipped.aws._base import Aws, refusal
from headrace._shipped.aws._shards import END, START, STREAM, Message, Shards
from headrace._shipped.records import Reader, Record, Writer


class Consumer(Aws):
    package, api, is_source = "org.apache.nifi.processors.aws.kinesis.stream", "kinesis", True
    keeps = "The last sequence number of each shard, and the time at which reading began. Another stream starts afresh."
    relationships = {
        "success": "One Kinesis record, or several.",
        "parse.failure": "With a reader and a writer: a Kinesis record that could not be read, as it came.",
    }

    stream: ClassVar[Property]
    position: ClassVar[Property]
    record_reader: ClassVar[Property]
    record_writer: ClassVar[Property]
    application = Property(
        "Application Name",
        "The DynamoDB table in which NiFi kept its checkpoints. It is only read, and need not exist.",
        required=True,
        formerly=["amazon-kinesis-stream-application-name"],
    )

    def start_time(self) -> int:
        """For `AT_TIMESTAMP`, in milliseconds."""
        raise NotImplementedError

    def table_endpoint(self) -> str | None:
        raise NotImplementedError

    def attributes(self, messages: Sequence[Message]) -> dict[str, str]:
        raise NotImplementedError

    def decorated(self, record: Record, metadata: Mapping[str, Any]) -> Record:
        raise NotImplementedError

    def most_records(self) -> int:
        return 1000

    def groups_by_schema(self) -> bool:
        """Otherwise a change of schema ends a FlowFile."""
        return False

    def as_bytes(self, messages: Sequence[Message]) -> Iterator[Output]:
        """They are all of one shard."""
        return (self.put_out(message.data, [message]) for message in messages)

    def ways(self) -> list[str]:
        return list(self.relationships) if self.record_reader.isSet() else ["success"]

    def poll(self) -> list[Output]:
        stream = f"{self.region_name()}/{self.stream.value}"
        if not self.state or self.state.get(STREAM, stream) != stream:
            self.state = {STREAM: stream}
            if self.position.value != "TRIM_HORIZON":
                self.state[START] = str(self._began if self.position.value == "LATEST" else self.start_time())
        with self.failing():
            messages = self._shards.read(self.state, self.most_records())
        self.has_more = self._shards.is_behind
        reader, writer = self.reader(self.record_reader), self.writer(self.record_writer)
        outputs: list[Output] = []
        for ones in (list(group) for _, group in groupby(messages, lambda message: message.shard)):
            outputs += self._as_records(ones, reader, writer) if reader and writer else self.as_bytes(ones)
        return outputs

    def put_out(self, content: Any, messages: Sequence[Message], way: str = "success", /, **more: str) -> Output:
        return Output(content, self.attributes(messages) | more, way, came_from=f"{self.origin()}/{messages[0].shard}")

    def origin(self) -> str:
        """For provenance."""
        return str(self.client().meta.endpoint_url)

    def checkpoint(self, shard: str) -> str | None:
        """As the Kinesis Client Library keeps it."""
        return self.stored({"leaseKey": shard}, "checkpoint")

    def stored(self, key: Mapping[str, str], field: str) -> str | None:
        typed = {name: {"S": value} for name, value in key.items()}
        try:
            reply = self._table.get_item(TableName=self.application.value, Key=typed, ConsistentRead=True)
        except Exception as error:
            lacking = ("ResourceNotFoundException", "AccessDeniedException", "ValidationException")
            if not (said := refusal(error)) or said.code not in lacking:
                raise
            log = self.logger.warn if said.code == "AccessDeniedException" else self.logger.info
            log(f"there is no checkpoint for {key}: {said.code}")
            return None
        checkpoint: str = reply.get("Item", {}).get(field, {}).get("S", "")
        return checkpoint if checkpoint.isdigit() or checkpoint == END else None

    @cached_property
    def _shards(self) -> Shards:
        return Shards(self.client(), self.stream.value or "", self.checkpoint)

    @cached_property
    def _table(self) -> Any:
        return self.connect("dynamodb", self.region_name(), self.table_endpoint())

    @cached_property
    def _began(self) -> int:
        return time.time_ns() // 1_000_000

    def _as_records(self, messages: Sequence[Message], reader: Reader, writer: Writer) -> Iterator[Output]:
        attributes = {"kinesis.name": self.stream.value or ""}
        sets: list[list[tuple[Record, Message]]] = []
        for message in messages:
            try:
                records = [self.decorated(it, self._metadata(message)) for it in reader.read(message.data, attributes)]
            except Failure as failure:
                yield self._unusable(message, failure)
                continue
            for record in records:
                candidates = sets if self.groups_by_schema() else sets[-1:]
                if (alike := next((each for each in candidates if each[0][0].has_schema_of(record)), None)) is None:
                    sets.append(alike := [])
                alike.append((record, message))
        for each in sets:
            origins = list(dict.fromkeys(message for _, message in each))
            try:
                if written := writer.write((record for record, _ in each), attributes):
                    yield self.put_out(written, origins, **written.attributes)
            except Failure as failure:
                yield from (self._unusable(message, failure) for message in origins)

    def _metadata(self, message: Message) -> dict[str, Any]:
        return {
            "stream": self.stream.value,
            "shardId": message.shard,
            "sequenceNumber": message.sequence,
            "subSequenceNumber": message.subsequence,
            "shardedSequenceNumber": f"{message.sequence}{message.subsequence:020}",
            "partitionKey": message.key,
            "approximateArrival": message.arrival,
        }

    def _unusable(self, message: Message, failure: Failure) -> Output:
        self.logger.error(f"record {message.sequence} of {message.shard} goes to parse.failure: {failure}")
        return self.put_out(message.data, [message], "parse.failure", **{"record.error.message": str(failure)})
