"""Hadoop's compression codecs."""

import bz2
import posixpath
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from headrace._shipped.api import Failure, Property
from headrace._shipped.pickup import PIECE

_REFUSED = {".lz4": "LZ4", ".lzo": "LZO", ".snappy": "SNAPPY", ".zst": "Zstandard"}

CODEC = Property(
    "Compression Codec",
    "How files are compressed. `AUTOMATIC` reads by the name's ending, and writes without compression.",
    default="NONE",
    choices=["NONE", "DEFAULT", "BZIP", "GZIP", "LZ4", "LZO", "SNAPPY", "AUTOMATIC"],
    unsupported=["LZ4", "LZO", "SNAPPY"],
    formerly=["Compression codec"],
)


class Codec(NamedTuple):
    ending: str
    packer: Callable[[], Any]
    unpacker: Callable[[], Any]

    def pack(self, content: Iterable[bytes]) -> Iterator[bytes]:
        packer = self.packer()
        yield from map(packer.compress, content)
        yield packer.flush()

    def unpack(self, content: Iterable[bytes]) -> Iterator[bytes]:
        """A file that was appended to is several streams."""
        unpacker = None
        for rest in content:
            while rest or unpacker:
                unpacker = unpacker or self.unpacker()
                try:
                    piece = unpacker.decompress(rest, PIECE)
                except (zlib.error, OSError) as error:
                    raise Failure(f"the file is not compressed as {self.ending}: {error}") from None
                yield piece
                if unpacker.eof:
                    rest, unpacker = unpacker.unused_data, None
                elif not (rest := getattr(unpacker, "unconsumed_tail", b"")) and len(piece) < PIECE:
                    break
        if unpacker:
            raise Failure("the compressed file ends early")


CODECS = {
    "DEFAULT": Codec(".deflate", zlib.compressobj, zlib.decompressobj),
    "GZIP": Codec(".gz", lambda: zlib.compressobj(wbits=31), lambda: zlib.decompressobj(wbits=31)),
    "BZIP": Codec(".bz2", bz2.BZ2Compressor, bz2.BZ2Decompressor),
}


def unpacked(choice: str | None, path: str, content: Iterable[bytes]) -> tuple[str, Iterable[bytes]]:
    """The file's name and content, as they are without compression."""
    name, ending = posixpath.basename(path), posixpath.splitext(path)[1]
    codec = CODECS.get(choice or "")
    if choice == "AUTOMATIC":
        if ending in _REFUSED:
            raise Failure(f"Headrace does not implement the codec {_REFUSED[ending]}")
        codec = next((each for each in CODECS.values() if each.ending == ending), None)
    return (name.removesuffix(codec.ending), codec.unpack(content)) if codec else (name, content)
