"""Text and records' values, as the types of the columns that they go to."""

import datetime
import re
import uuid
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from headrace._shipped.api import Failure
from headrace._shipped.plain import milliseconds

_ITEM = re.compile(r"\s*('(?:[^']|'')*'|[^,:\s]+)\s*(?:[,:]|$)")


def bound(statement: Any, values: Sequence[Any]) -> Any:
    from cassandra.query import UNSET_VALUE

    try:
        pairs = zip(values, statement.column_metadata, strict=True)
        return statement.bind([it if it is UNSET_VALUE else _typed(it, column.type) for it, column in pairs])
    except (ValueError, TypeError, ArithmeticError, KeyError) as error:
        raise Failure(f"a value does not fit its column: {error}", penalize=True) from None


def _typed(value: Any, kind: Any) -> Any:
    name = kind.typename
    if value is None:
        return None
    if name in ("list", "set", "map"):
        if isinstance(value, str):
            items = _items(value)
            value = dict(zip(items[::2], items[1::2], strict=True)) if name == "map" else items
        if name == "map":
            return {_typed(key, kind.subtypes[0]): _typed(item, kind.subtypes[1]) for key, item in dict(value).items()}
        return [_typed(item, kind.subtypes[0]) for item in value]
    if isinstance(value, dict) and hasattr(kind, "fieldnames"):
        return tuple(_typed(value.get(field), it) for field, it in zip(kind.fieldnames, kind.subtypes, strict=True))
    if isinstance(value, str) and name in _PARSERS:
        return _PARSERS[name](_unquoted(value.strip()))
    if name == "timestamp" and isinstance(value, datetime.date):
        return milliseconds(value)
    return Decimal(str(value)) if name == "decimal" else value


def _items(literal: str) -> list[str]:
    """Those of a flat collection, such as `{'a': 1}`."""
    text = literal.strip()
    if text[:1] + text[-1:] not in ("[]", "{}") or _ITEM.sub("", text[1:-1]).strip():
        raise ValueError(f"{literal!r} is not a collection")
    return [_unquoted(item) for item in _ITEM.findall(text[1:-1])]


def _unquoted(text: str) -> str:
    return text[1:-1].replace("''", "'") if len(text) > 1 and text[0] == text[-1] == "'" else text


def _timestamp(text: str) -> int:
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    return milliseconds(
        datetime.datetime.fromisoformat(re.sub(r"([+-]\d\d)(\d\d)$", r"\1:\2", text.replace("Z", "+0000")))
    )


_PARSERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint", "varint", "counter"), int),
    **dict.fromkeys(("float", "double"), float),
    **dict.fromkeys(("uuid", "timeuuid"), uuid.UUID),
    "decimal": Decimal,
    "boolean": lambda text: {"true": True, "false": False}[text.lower()],
    "blob": lambda text: bytes.fromhex(text.lower().removeprefix("0x")),
    "timestamp": _timestamp,
}


def identifier(name: str) -> str:
    """A plain name is left to stand for its lower case."""
    if re.fullmatch(r'"(?:[^"]|"")+"', name):
        return name
    return '"' + (name.lower() if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else name).replace('"', '""') + '"'


def table(name: str | None) -> str:
    return ".".join(map(identifier, (name or "").split(".", 1)))
