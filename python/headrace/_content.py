"""A FlowFile's content as a file object."""

import io
from typing import TYPE_CHECKING

from headrace._core import ContentReader

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class _RawContent(io.RawIOBase):
    def __init__(self, reader: ContentReader) -> None:
        self._reader = reader

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer).cast("B")
        data = self._reader.read(len(view))
        view[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._reader.seek(offset, whence)


def buffered(reader: ContentReader) -> io.BufferedReader:
    return io.BufferedReader(_RawContent(reader), 1 << 16)
