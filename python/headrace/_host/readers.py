"""Java's streams and readers, over a FlowFile's content or a resource."""

import io
from collections.abc import Iterator
from typing import IO, BinaryIO

from headrace._host.java import JavaIterator


class BufferedReader:
    """Reads UTF-8 text. As in Java, a byte that is not UTF-8 becomes U+FFFD."""

    def __init__(self, stream: BinaryIO) -> None:
        self._text: IO[str] = io.TextIOWrapper(stream, encoding="utf-8", errors="replace", newline="")

    def readLine(self) -> str | None:
        """The next line without its ending, or `None` after the last."""
        line = self._text.readline()
        return line.rstrip("\r\n") if line else None

    def read(self) -> int:
        """The next character's code, or -1 after the last."""
        letter = self._text.read(1)
        return ord(letter) if letter else -1

    def lines(self) -> "Lines":
        return Lines(self)

    def close(self) -> None:
        self._text.close()


class Lines:
    def __init__(self, reader: BufferedReader) -> None:
        self._reader = reader

    def __iter__(self) -> Iterator[str]:
        while (line := self._reader.readLine()) is not None:
            yield line

    def iterator(self) -> JavaIterator:
        return JavaIterator(self)

    def toList(self) -> list[str]:
        return list(self)

    toArray = toList


class InputStream:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def read(self) -> int:
        """The next byte, or -1 after the last."""
        byte = self._stream.read(1)
        return byte[0] if byte else -1

    def readNBytes(self, count: int) -> bytes:
        return self._stream.read(count)

    def readAllBytes(self) -> bytes:
        return self._stream.read()

    def close(self) -> None:
        self._stream.close()
