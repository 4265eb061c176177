"""Takes apart the records into which the Kinesis Producer Library packs several: a mark, a Protobuf, and its MD5."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Iterator
from typing import Any

_MARK = b"\xf3\x89\x9a\xc2"
_DIGEST = 16
_KEYS, _RECORDS = 1, 3
_KEY_INDEX, _DATA = 1, 3


def unpack(key: str, data: bytes) -> list[tuple[str, bytes]]:
    """The partition key and the data of each record within. Anything that is no aggregate is one record."""
    body = data[len(_MARK) : -_DIGEST]
    if data.startswith(_MARK) and hashlib.md5(body, usedforsecurity=False).digest() == data[-_DIGEST:]:
        try:
            fields = list(_fields(body))
            keys = [value.decode() for number, value in fields if number == _KEYS]
            records = [dict(_fields(value)) for number, value in fields if number == _RECORDS]
            return [(keys[record[_KEY_INDEX]], record[_DATA]) for record in records]
        except (LookupError, ValueError, TypeError, AttributeError, OverflowError):
            pass
    return [(key, data)]


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    stream = io.BytesIO(message)
    while stream.tell() < len(message):
        number, kind = divmod(_varint(stream), 8)
        value = _varint(stream)
        yield number, stream.read(value) if kind else value


def _varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ValueError("a number is too long")
