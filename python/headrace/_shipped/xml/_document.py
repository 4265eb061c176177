"""A document's text, made safe for any parser: nothing in it refers to an outside entity."""

import codecs
import contextlib
import re
from typing import Literal
from xml.parsers import expat

from headrace._shipped.api import Failure

Doctype = Literal["refuse", "skip", "read", "read unless outside"]
"""A DOCTYPE that is read may refer to nothing outside. `read unless outside` skips one that names a DTD file."""

_STARTS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (b"<\0?\0", "utf-16-le"),
    (b"\0<\0?", "utf-16-be"),
)
_ENCODING = re.compile(r"""\A(<\?xml\s+version\s*=\s*["'][\d.]+["'])\s+encoding\s*=\s*["']([\w.-]+)["']""")


class _RootReached(Exception):
    pass


def text_of(content: bytes, doctype: Doctype) -> str:
    """The text without a byte order mark, a declared encoding or, if that is to be skipped, a DOCTYPE."""
    text = _decode(content)
    if "\0" in text:
        raise Failure("not well-formed XML: it holds the character U+0000")
    if "<!DOCTYPE" not in text:
        return text
    if span := _span_to_skip(data := text.encode(), doctype):
        start, end = span
        return (data[:start] + b"\n" * data.count(b"\n", start, end) + data[end:]).decode()
    return text


def _decode(content: bytes) -> str:
    declared = _ENCODING.match(content[:200].decode("latin-1"))
    marked = (name for start, name in _STARTS if content.startswith(start))
    encoding = next(marked, declared[2] if declared else "UTF-8")
    try:
        return _ENCODING.sub(r"\1", content.decode(encoding), 1)
    except LookupError:
        raise Failure(f"the XML declares the encoding {encoding!r}, which is not known") from None
    except UnicodeError as error:
        raise Failure(f"the XML is not in {encoding}; name its encoding in its declaration ({error})") from None


def _span_to_skip(data: bytes, doctype: Doctype) -> tuple[int, int] | None:
    """Where the DOCTYPE is, if it is to be skipped. It reads only what comes before the root element."""
    parser, bounds = expat.ParserCreate("utf-8"), []

    def start(name: str, system: str | None, *others: object) -> None:
        nonlocal doctype
        if doctype == "read unless outside":
            doctype = "read" if system is None else "skip"
        if doctype == "refuse":
            raise Failure("the XML has a DOCTYPE; set Allow DTD to read it")
        refuse_outside(system)
        bounds.append(data.rindex(b"<!DOCTYPE", 0, parser.CurrentByteIndex))

    def refuse_outside(system: str | None) -> None:
        if system is not None and doctype != "skip":
            raise Failure(f"the XML refers to the external entity {system!r:.80}, and those are never read")

    def stop(*element: object) -> None:
        raise _RootReached

    # A parameter entity can hold further declarations.
    parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
    parser.StartDoctypeDeclHandler = start
    parser.EndDoctypeDeclHandler = lambda: bounds.append(parser.CurrentByteIndex + 1)
    parser.EntityDeclHandler = lambda name, is_parameter, value, base, system, *others: refuse_outside(system)
    parser.StartElementHandler = stop
    try:
        with contextlib.suppress(_RootReached):
            parser.Parse(data, True)
    except expat.ExpatError as error:
        raise Failure(f"not well-formed XML: {error}") from None
    return (bounds[0], bounds[1]) if bounds and doctype == "skip" else None
