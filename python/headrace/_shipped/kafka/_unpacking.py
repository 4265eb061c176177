"""How the messages of one partition become FlowFiles."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from headrace._shipped.api import Failure, FlowFile
from headrace._shipped.kafka._envelope import Envelope
from headrace._shipped.kafka._labels import TOMBSTONE, Attributes, Labels
from headrace._shipped.records import Reader, Record, Writer

Made = tuple[bytes | FlowFile, Attributes, str]
"""Content, attributes and relationship."""
Parsed = list[tuple[Any, list[Record]]]


@dataclass(frozen=True)
class OneByOne:
    labels: Labels

    def __call__(self, messages: list[Any]) -> Iterator[Made]:
        label, is_tombstone = self.labels.message, self.labels.is_tombstone
        for message in messages:
            value, attributes = message.value(), label(message)
            if not value and is_tombstone(value):
                attributes[TOMBSTONE] = "true"
            yield value or b"", attributes, "success"


@dataclass(frozen=True)
class Demarcated:
    labels: Labels
    demarcator: bytes

    def __call__(self, messages: list[Any]) -> Iterator[Made]:
        for alike in _alike(messages, self.labels):
            values = list(map(type(alike[0]).value, alike))
            try:
                content = self.demarcator.join(values)
            except TypeError:
                content = self.demarcator.join(value or b"" for value in values)
            yield content, self.labels.bundle(alike), "success"


@dataclass(frozen=True)
class AsRecords:
    labels: Labels
    reader: Reader
    writer: Writer
    envelope: Envelope | None
    parse_failure: str
    complain: Callable[[str], None]

    def __call__(self, messages: list[Any]) -> Iterator[Made]:
        for alike in _alike(messages, self.labels):
            by_schema: list[tuple[Record, Parsed]] = []
            for message in alike:
                try:
                    records = self._read(message)
                except Failure as cause:
                    yield self._refuse(message, cause)
                    continue
                if records:
                    _shelf(by_schema, records[0]).append((message, records))
            for _, parsed in by_schema:
                yield from self._write(parsed)

    def _read(self, message: Any) -> list[Record]:
        records = list(self.reader.read(message.value() or b"", self.labels.message(message)))
        return self.envelope.wrap(message, records) if self.envelope else records

    def _write(self, parsed: Parsed) -> Iterator[Made]:
        """If the writer refuses a record, its message is found by halving."""
        first = parsed[0][0]
        try:
            file = self.writer.write((it for _, records in parsed for it in records), self.labels.message(first))
        except Failure as cause:
            if half := len(parsed) // 2:
                yield from self._write(parsed[:half])
                yield from self._write(parsed[half:])
            else:
                yield self._refuse(first, cause)
            return
        assert file is not None
        position = self.labels.records([message for message, _ in parsed], int(file.attributes["record.count"]))
        yield file, file.attributes | position | self.labels.chosen_headers(first), "success"

    def _refuse(self, message: Any, cause: Failure) -> Made:
        self.complain(f"offset {message.offset()} of {message.topic()}-{message.partition()}: {cause}")
        return message.value() or b"", self.labels.message(message), self.parse_failure


def _alike(messages: list[Any], labels: Labels) -> Iterable[list[Any]]:
    """The groups whose messages may share a FlowFile, because they have the same attributes."""
    if not labels.by_key and labels.header_pattern is None:
        return [messages]
    groups: dict[object, list[Any]] = {}
    for message in messages:
        likeness = labels.by_key and message.key(), frozenset(labels.chosen_headers(message).items())
        groups.setdefault(likeness, []).append(message)
    return groups.values()


def _shelf(by_schema: list[tuple[Record, Parsed]], record: Record) -> Parsed:
    for like, parsed in by_schema:
        if record.has_schema_of(like):
            return parsed
    by_schema.append((record, []))
    return by_schema[-1][1]
