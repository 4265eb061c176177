"""Java's streams, and the helpers of Commons IO and Jython that scripts use on them."""

import codecs
import io
import shutil
from collections.abc import Callable, Iterable
from typing import IO, Any

from headrace._host import java, readers


class Charset(str):
    @staticmethod
    def forName(name: str) -> "Charset":
        codecs.lookup(name)
        return Charset(name)

    @staticmethod
    def defaultCharset() -> "Charset":
        return Charset("UTF-8")

    def name(self) -> str:
        return str(self)

    toString = displayName = name


class StandardCharsets:
    ISO_8859_1, US_ASCII, UTF_8 = map(Charset, ["ISO-8859-1", "US-ASCII", "UTF-8"])
    UTF_16, UTF_16BE, UTF_16LE = map(Charset, ["UTF-16", "UTF-16BE", "UTF-16LE"])


def _is_utf16(charset: str) -> bool:
    """Java's UTF-16 is big-endian unless a mark says otherwise, and Python's is the machine's."""
    return codecs.lookup(charset).name == "utf-16"


def _text(stream: IO[bytes], charset: str) -> io.TextIOWrapper:
    if _is_utf16(charset):
        marked = stream.read(2) in (codecs.BOM_BE, codecs.BOM_LE)
        charset = charset if marked else "utf-16-be"
        stream.seek(0)
    return io.TextIOWrapper(stream, charset, "replace", newline="")


def _encode(text: str, charset: str, first: bool = True) -> bytes:
    if _is_utf16(charset):
        return (codecs.BOM_BE if first and text else b"") + text.encode("utf-16-be", "replace")
    return text.encode(charset, "replace")


def _as_bytes(data: Any) -> bytes:
    if isinstance(data, int):
        return bytes([data & 0xFF])
    return data.encode() if isinstance(data, str) else bytes(data)


class InputStream(readers.InputStream):
    def read(self, buffer: Any = None, offset: int = 0, length: int | None = None) -> int:
        """One byte or, given a buffer, how many were put into it. At the end, -1."""
        if buffer is None:
            return super().read()
        room = memoryview(buffer).cast("B")[offset:][:length]
        data = self._stream.read(len(room))
        room[: len(data)] = data
        return len(data) if data or not room else -1

    def available(self) -> int:
        position, end = self._stream.tell(), self._stream.seek(0, io.SEEK_END)
        return end - self._stream.seek(position)

    def skip(self, count: int) -> int:
        return len(self._stream.read(count))

    def transferTo(self, output: "OutputStream") -> int:
        count = self.available()
        shutil.copyfileobj(self._stream, output._stream)
        return count


class OutputStream:
    def __init__(self, stream: IO[bytes], on_close: Callable[[], None] = lambda: None) -> None:
        self._stream, self._on_close = stream, on_close

    def write(self, data: Any, offset: int = 0, length: int | None = None) -> None:
        self._stream.write(_as_bytes(data)[offset:][:length])

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        on_close, self._on_close = self._on_close, lambda: None
        on_close()


class ByteArrayInputStream(InputStream):
    def __init__(self, data: Any) -> None:
        super().__init__(io.BytesIO(_as_bytes(data)))


class ByteArrayOutputStream(OutputStream):
    def __init__(self, size: int = 0) -> None:
        self._bytes = io.BytesIO()
        super().__init__(self._bytes)

    def toByteArray(self) -> bytes:
        return self._bytes.getvalue()

    def toString(self, charset: str = "UTF-8") -> str:
        return _text(io.BytesIO(self.toByteArray()), charset).read()

    def size(self) -> int:
        return self._bytes.tell()

    def writeTo(self, output: OutputStream) -> None:
        output.write(self.toByteArray())


class InputStreamReader(readers.BufferedReader):
    def __init__(self, stream: InputStream, charset: str = "UTF-8") -> None:
        self._text = _text(stream._stream, charset)

    def ready(self) -> bool:
        position = self._text.tell()
        has_more = bool(self._text.read(1))
        self._text.seek(position)
        return has_more


class OutputStreamWriter:
    def __init__(self, stream: OutputStream, charset: str = "UTF-8") -> None:
        self._stream, self._charset, self._is_first = stream, charset, True
        self.flush, self.close = stream.flush, stream.close

    def write(self, text: Any, offset: int = 0, length: int | None = None) -> None:
        text = chr(text) if isinstance(text, int) else text.decode() if isinstance(text, bytes) else text
        self._stream.write(_encode(text[offset:][:length], self._charset, self._is_first))
        self._is_first = self._is_first and not text

    def append(self, text: Any) -> "OutputStreamWriter":
        self.write(text)
        return self

    def newLine(self) -> None:
        self.write("\n")


def buffered(stream: Any, size: int = 0) -> Any:
    """Stands for each of Java's `Buffered` classes. What they wrap has a buffer already, and all their methods."""
    return stream


class IOUtils:
    @staticmethod
    def toString(source: Any, charset: str = "UTF-8") -> str:
        if not isinstance(source, InputStream | InputStreamReader):
            source = ByteArrayInputStream(source)
        return _reader(source, charset)._text.read()

    @staticmethod
    def toByteArray(source: InputStream) -> bytes:
        return source.readAllBytes()

    @staticmethod
    def toInputStream(text: str, charset: str = "UTF-8") -> InputStream:
        return ByteArrayInputStream(_encode(text, charset))

    @staticmethod
    def readLines(source: InputStream | InputStreamReader, charset: str = "UTF-8") -> java.ArrayList:
        return java.ArrayList(_reader(source, charset).lines())

    @staticmethod
    def write(data: Any, output: OutputStream | OutputStreamWriter, charset: str = "UTF-8") -> None:
        output.write(_encode(data, charset) if isinstance(data, str) and isinstance(output, OutputStream) else data)

    @staticmethod
    def writeLines(lines: Iterable[Any], ending: str | None, output: OutputStream, charset: str = "UTF-8") -> None:
        ending = "\n" if ending is None else ending
        IOUtils.write("".join(f"{line}{ending}" for line in lines), output, charset)

    @staticmethod
    def copy(source: InputStream, output: OutputStream) -> int:
        return source.transferTo(output)

    copyLarge = copy

    @staticmethod
    def closeQuietly(*streams: Any) -> None:
        for stream in filter(None, streams):
            stream.close()


def _reader(source: InputStream | InputStreamReader, charset: str) -> InputStreamReader:
    return source if isinstance(source, InputStreamReader) else InputStreamReader(source, charset)


class StringUtil:
    """Jython's, to which a character is a byte."""

    @staticmethod
    def toBytes(text: str | bytes) -> bytes:
        return text.encode("latin-1", "replace") if isinstance(text, str) else bytes(text)

    @staticmethod
    def fromBytes(data: Any, offset: int = 0, length: int | None = None) -> str:
        return bytes(data)[offset:][:length].decode("latin-1")


class FileUtil:
    @staticmethod
    def wrap(stream: InputStream | OutputStream, *options: object) -> Any:
        """The stream as a Python file. Reading gives text, as Python 2's `str` is both."""
        return _text(stream._stream, "UTF-8") if isinstance(stream, InputStream) else _File(stream)


class _File(io.RawIOBase):
    def __init__(self, stream: OutputStream) -> None:
        self._stream = stream

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._stream.write(data)
        return len(data)
