"""Sends FlowFiles to Kinesis or Firehose in batches, of which each record succeeds or fails on its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from headrace._shipped.api import Failure, FlowFile, Output, Property, validators
from headrace._shipped.aws._base import Aws
from headrace._shipped.clouds import texts

_LARGEST_RECORD = 1000 * 1024
_LARGEST_REQUEST = 3 << 20
"""A batch that has this much is sent. With its last record it stays within Firehose's 4 MiB."""


class StreamSink(Aws):
    prefix: ClassVar[str]
    """Of the attributes that it writes."""
    results: ClassVar[Mapping[str, str]]
    """Those attributes, each with its field in the reply."""

    stream: ClassVar[Property]
    batch_size = Property(
        "Batch Size", "The most records in a request.", default="250", validator=validators.createLongValidator(1, 500)
    )
    buffer_size = Property(
        "Max Message Buffer Size",
        "A request that has more than this, or 3 MB, takes no further record.",
        default="1 MB",
        validator=validators.DATA_SIZE_VALIDATOR,
        formerly=["max-message-buffer-size", "Max message buffer size"],
    )

    def send(self, stream: str, files: Sequence[FlowFile]) -> Sequence[Mapping[str, str]]:
        """What the service says of each."""
        raise NotImplementedError

    def process_all(self, files: Sequence[FlowFile]) -> list[Output | Failure]:
        results: dict[int, Output | Failure] = {}
        streams: dict[str, dict[int, FlowFile]] = {}
        for at, file in enumerate(files):
            if file.size > _LARGEST_RECORD:
                message = f"record too big {file.size} max allowed {_LARGEST_RECORD}"
                results[at] = Failure(message, {f"{self.prefix}error.message": message})
            else:
                streams.setdefault(self.text(self.stream, file) or "", {})[at] = file
        for stream, waiting in streams.items():
            for batch in self._batches(waiting):
                try:
                    with self.failing():
                        replies = self.send(stream, list(batch.values()))
                    results |= {at: self._result(stream, reply) for at, reply in zip(batch, replies, strict=True)}
                except Failure as failure:
                    results |= dict.fromkeys(batch, failure)
        return [results[at] for at in range(len(files))]

    def _batches(self, files: Mapping[int, FlowFile]) -> Iterator[dict[int, FlowFile]]:
        most, room = self.number(self.batch_size), min(self.size(self.buffer_size) or 0, _LARGEST_REQUEST)
        batch, size = {}, 0
        for at, file in files.items():
            batch[at], size = file, size + file.size
            if len(batch) == most or size > room:
                yield batch
                batch, size = {}, 0
        if batch:
            yield batch

    def _result(self, stream: str, reply: Mapping[str, str]) -> Output | Failure:
        fields = {**self.results, "error.code": "ErrorCode", "error.message": "ErrorMessage"}
        attributes = texts({name: reply.get(field) for name, field in fields.items()}, self.prefix)
        if code := reply.get("ErrorCode"):
            return Failure(f"{code}: {reply.get('ErrorMessage')}", attributes)
        return Output(None, attributes, sent_to=f"{self.api}://{stream}")
