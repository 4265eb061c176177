"""How the messages of one partition become FlowFiles."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from headrace._shipped.api import Failure, FlowFile, Messages
from headrace._shipped.kafka._envelope import Envelope
from headrace._shipped.kafka._labels import Attributes, Labels, column
from headrace._shipped.records import Reader, Record, Writer

Made = tuple[bytes | FlowFile | Messages, Attributes, str]
"""Content, attributes and relationship."""
Parsed = list[tuple[Any, list[Record]]]


@dataclass(frozen=True)
class OneByOne:
    labels: Labels

    def __call__(self, messages: list[Any]) -> Iterator[Made]:
        yield *self.labels.each(messages, marks_tombstones=True), "success"


@dataclass(frozen=True)
class Demarcated:
    labels: Labels
    demarcator: bytes

    def __call__(self, messages: list[Any]) -> Iterator[Made]:
        for alike in _alike(messages, self.labels):
            values = list(column(alike, "value"))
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
    parse_failure: str
    complain: Callable[[str], None]

    def __call__(self, messages: list[Any]) -> Iterator[Made]:
        for alike in _alike(messages, self.labels):
            yield from self._convert(alike)

    def _convert(self, messages: list[Any]) -> Iterator[Made]:
        each, shared = self.labels.each(messages, marks_tombstones=False)
        sets, refused = self.reader.convert(each, self.writer, shared)
        for position, cause in refused:
            yield self._refuse(messages[position], cause)
        for file, positions in sets:
            yield self._accept([messages[position] for position in positions], file)

    def _accept(self, messages: list[Any], file: FlowFile) -> Made:
        position = self.labels.records(messages, int(file.attributes["record.count"]))
        return file, file.attributes | position | self.labels.chosen_headers(messages[0]), "success"

    def _refuse(self, message: Any, cause: object) -> Made:
        self.complain(f"offset {message.offset()} of {message.topic()}-{message.partition()}: {cause}")
        return message.value() or b"", self.labels.message(message), self.parse_failure


@dataclass(frozen=True)
class Enveloped(AsRecords):
    """Each record passes through Python, to get what is around its message."""

    envelope: Envelope

    def _convert(self, messages: list[Any]) -> Iterator[Made]:
        by_schema: list[tuple[Record, Parsed]] = []
        for message in messages:
            try:
                read = list(self.reader.read(message.value() or b"", self.labels.message(message)))
                records = self.envelope.wrap(message, read)
            except Failure as cause:
                yield self._refuse(message, cause)
                continue
            if records:
                _shelf(by_schema, records[0]).append((message, records))
        for _, parsed in by_schema:
            yield from self._write(parsed)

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
        yield self._accept([message for message, _ in parsed], file)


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
