"""The attributes of consumed messages, which differ between NiFi 1 and 2."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from headrace._shipped import java
from headrace._shipped.api import Messages

Attributes = dict[str, str]
Columns = dict[str, list[Any]]
TOMBSTONE = "kafka.tombstone"

is_wanted = functools.lru_cache(maxsize=4096)(java.matches)
"""Whether a header's name fits a pattern."""


@dataclass(frozen=True)
class Labels:
    group: str
    committed: str
    key_encoding: str
    by_key: bool
    header_pattern: str | None
    header_prefix: str
    header_charset: str | None
    """`None` for hexadecimal."""

    def key(self, key: bytes | None) -> str | None:
        if key is None or self.key_encoding == "do-not-add":
            return None
        return key.hex() if self.key_encoding == "hex" else key.decode(errors="replace")

    def headers(self, message: Any, pattern: str | None = None) -> Attributes:
        return {
            name: value.decode(self.header_charset, "replace") if self.header_charset else value.hex()
            for name, value in message.headers() or ()
            if value is not None and is_wanted(pattern, name)
        }

    def chosen_headers(self, message: Any) -> Attributes:
        if self.header_pattern is None:
            return {}
        return {self.header_prefix + name: text for name, text in self.headers(message, self.header_pattern).items()}

    def each(self, messages: Sequence[Any], *, marks_tombstones: bool) -> tuple[Messages, Attributes]:
        """What `message` gives for each message of one partition, and what they share, made a column at a time."""
        values, keys = list(column(messages, "value")), list(column(messages, "key"))
        shared, columns = self._shared(messages[0]), self._columns(messages)
        if keys.count(None) < len(keys):
            columns["kafka.key"] = list(map(self.key, keys))
        if marks_tombstones and not all(values):
            columns[TOMBSTONE] = ["true" if self.is_tombstone(value) else None for value in values]
        headers = None if self.header_pattern is None else list(map(self.chosen_headers, messages))
        return Messages(values, columns, headers), shared

    def _shared(self, message: Any) -> Attributes:
        return self._origin(message) | {"kafka.header.count": "0"}

    def _columns(self, messages: Sequence[Any]) -> Columns:
        columns: Columns = {"kafka.offset": list(column(messages, "offset")), "kafka.timestamp": list(_times(messages))}
        if any(column(messages, "headers")):
            columns["kafka.header.count"] = [len(headers or ()) for headers in column(messages, "headers")]
        return columns

    def _origin(self, message: Any) -> Attributes:
        return {
            "kafka.topic": message.topic(),
            "kafka.partition": str(message.partition()),
            "kafka.consumer.offsets.committed": self.committed,
        }

    def message(self, message: Any) -> Attributes:
        """For a FlowFile of one message."""
        headers = message.headers()
        attributes = self._origin(message) | {
            "kafka.offset": str(message.offset()),
            "kafka.timestamp": str(message.timestamp()[1]),
            "kafka.header.count": str(len(headers)) if headers else "0",
        }
        if (key := self.key(message.key())) is not None:
            attributes["kafka.key"] = key
        return attributes | self.chosen_headers(message) if headers else attributes

    def is_tombstone(self, value: bytes | None) -> bool:
        return not value

    def bundle(self, messages: Sequence[Any]) -> Attributes:
        attributes = self.message(messages[0])
        if not self.by_key:
            attributes.pop("kafka.key", None)
        # NiFi hands these two on as headers, and counts them.
        attributes["kafka.header.count"] = str(len(messages[0].headers() or ()) + 2)
        return attributes | {"kafka.max.offset": str(messages[-1].offset()), "kafka.count": str(len(messages))}

    def records(self, messages: Sequence[Any], count: int) -> Attributes:
        return self._origin(messages[0]) | {
            "kafka.offset": str(messages[0].offset()),
            "kafka.max.offset": str(messages[-1].offset()),
            "kafka.timestamp": str(min(_times(messages))),
            "kafka.count": str(count),
        }


class FormerLabels(Labels):
    """Those of NiFi 1."""

    def key(self, key: bytes | None) -> str | None:
        text = super().key(key)
        return text.upper() if text and self.key_encoding == "hex" else text

    def _shared(self, message: Any) -> Attributes:
        return self._origin(message) | {"kafka.consumer.id": self.group}

    def _columns(self, messages: Sequence[Any]) -> Columns:
        offsets = list(column(messages, "offset"))
        return {
            "kafka.offset": offsets,
            "kafka.max.offset": offsets,
            "kafka.timestamp": list(_times(messages)),
            "kafka.leader.epoch": list(column(messages, "leader_epoch")),
        }

    def message(self, message: Any) -> Attributes:
        return self.records([message], 1) | self.chosen_headers(message)

    def is_tombstone(self, value: bytes | None) -> bool:
        return value is None

    def bundle(self, messages: Sequence[Any]) -> Attributes:
        attributes = self.records(messages, len(messages)) | self.chosen_headers(messages[0])
        return attributes | {"kafka.count": str(len(messages))} if len(messages) > 1 else attributes

    def records(self, messages: Sequence[Any], count: int) -> Attributes:
        first, last = messages[0], messages[-1]
        attributes = self._shared(first) | {
            "kafka.offset": str(first.offset()),
            "kafka.max.offset": str(last.offset()),
            "kafka.timestamp": str(first.timestamp()[1]),
        }
        if (epoch := last.leader_epoch()) is not None:
            attributes["kafka.leader.epoch"] = str(epoch)
        if (count == 1 or self.by_key) and (key := self.key(first.key())) is not None:
            attributes["kafka.key"] = key
        return attributes


def column(messages: Sequence[Any], method: str) -> Iterator[Any]:
    """What a method gives for each message, with no Python running for a single one."""
    return map(getattr(type(messages[0]), method), messages)


def _times(messages: Sequence[Any]) -> Iterator[int]:
    return map(itemgetter(1), column(messages, "timestamp"))
