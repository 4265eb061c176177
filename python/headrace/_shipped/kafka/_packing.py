"""How a FlowFile becomes messages."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from headrace._shipped.api import Failure, FlowFile
from headrace._shipped.kafka._labels import TOMBSTONE
from headrace._shipped.records import Record, RecordPath, Writer

_PIECE = 1 << 20


class Letter(NamedTuple):
    topic: str
    value: bytes | None
    key: bytes | None = None
    headers: Sequence[tuple[str, bytes]] | None = None
    spread: int | None = None
    """A hash, which chooses among the topic's partitions."""
    partition: int | None = None


def whole(file: FlowFile, most_bytes: int) -> bytes | None:
    if file.size > most_bytes:
        raise _too_large(most_bytes)
    return None if not file.size and file.attributes.get(TOMBSTONE) == "true" else file.content


def pieces(file: FlowFile, demarcator: bytes, most_bytes: int) -> Iterator[bytes]:
    """Without the empty ones."""
    rest = b""
    with file.open() as stream:
        while read := stream.read(_PIECE):
            *complete, rest = (rest + read).split(demarcator)
            if len(rest) > most_bytes + len(demarcator):
                raise _too_large(most_bytes)
            yield from filter(None, complete)
    yield from filter(None, [rest])


def _too_large(most_bytes: int) -> Failure:
    return Failure(f"a message is larger than the {most_bytes} bytes of max.request.size")


@dataclass(frozen=True)
class RecordPacker:
    """Makes a letter of each record of one FlowFile."""

    blank: Letter
    attributes: dict[str, str]
    writer: Writer
    key_writer: Writer | None
    key_field: str | None
    spread_path: RecordPath | None
    follows_metadata: bool

    def value(self, record: Record) -> Letter:
        key = self._field(record, self.key_field, self.key_writer) if self.key_field else self.blank.key
        value = self.writer.message(record, self.attributes)
        return Letter(self.blank.topic, value, key, self.blank.headers, self._spread(record))

    def wrapper(self, record: Record) -> Letter:
        key, value = self._field(record, "key", self.key_writer), self._field(record, "value", self.writer)
        given = Record(record.get("headers") or {})
        headers = [(name, text.encode()) for name in given.to_dict() if (text := given.text(name)) is not None]
        letter = Letter(self.blank.topic, value, key, headers, self._spread(record))
        if self.follows_metadata and (metadata := record.record("metadata")):
            partition = metadata.text("partition") or ""
            number = int(partition) if partition.isdigit() else None
            return letter._replace(topic=metadata.text("topic") or letter.topic, partition=number)
        return letter

    def _field(self, record: Record, name: str, writer: Writer | None) -> bytes | None:
        if inner := record.record(name):
            if writer is None:
                raise Failure(f"the field {name!r} is a record, and there is no Record Key Writer")
            return writer.message(inner, self.attributes)
        value = record.get(name)
        if isinstance(value, list) and all(isinstance(item, int) for item in value):
            return bytes(item & 0xFF for item in value)
        return value if value is None or isinstance(value, bytes) else str(record.text(name)).encode()

    def _spread(self, record: Record) -> int | None:
        if self.spread_path is None:
            return self.blank.spread
        return _signed(sum(map(hash_code, self.spread_path.select(record))))


def hash_code(value: object) -> int:
    """Java's, so that a value goes to the partition where NiFi puts it."""
    if value is None:
        return 0
    if isinstance(value, bool):
        return 1231 if value else 1237
    if isinstance(value, str):
        code = 0
        for (unit,) in struct.iter_unpack(">H", value.encode("utf-16-be")):
            code = _signed(31 * code + unit)
        return code
    if isinstance(value, float):
        (value,) = struct.unpack(">q", struct.pack(">d", value))
    if not isinstance(value, int):
        raise Failure("Headrace chooses a partition only by text, a whole number, a double or a boolean")
    return value if value == _signed(value) else _signed(value ^ value >> 32)


def _signed(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31
