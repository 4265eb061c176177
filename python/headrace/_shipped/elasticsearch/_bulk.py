"""The lines of a `_bulk` request, and records as documents."""

import datetime
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any

from headrace._core import PropertyValue
from headrace._shipped import java
from headrace._shipped.api import Failure, Problem
from headrace._shipped.plain import compact, milliseconds
from headrace._shipped.records import Record, RecordPath

_VERBS = ("index", "create", "update", "upsert", "delete")

record_path = lru_cache(64)(RecordPath)


@dataclass
class Action:
    verb: str | None
    index: str | None
    type: str | None
    id: str | None
    script: Any = None
    is_scripted_upsert: bool = False
    header: Mapping[str, Any] = field(default_factory=dict)

    def lines(self, document: str) -> str:
        """The document is JSON on one line."""
        verb = (self.verb or "").lower()
        if verb not in _VERBS:
            raise Failure(f"{self.verb!r} is not an index operation")
        # The server would refuse the whole request, with the documents of other FlowFiles.
        if not self.index or (not self.id and verb not in ("index", "create")):
            raise Failure(f"the operation {verb} has no {'identifier' if self.index else 'index'}")
        if self.id and len(self.id.encode()) > 512:
            raise Failure("the identifier is longer than 512 bytes")
        target = {**self.header, "_index": self.index, "_type": self.type, "_id": self.id}
        head = compact({verb.replace("upsert", "update"): {name: value for name, value in target.items() if value}})
        if verb == "delete":
            return f"{head}\n"
        if verb in ("index", "create"):
            return f"{head}\n{document}\n"
        if not self.script:
            return f'{head}\n{{"doc":{document},"doc_as_upsert":{compact(verb == "upsert")}}}\n'
        upsert = f',"scripted_upsert":{compact(self.is_scripted_upsert)},"upsert":{document}' * (verb == "upsert")
        return f'{head}\n{{"script":{compact(self.script)}{upsert}}}\n'


def check_verb(verb: PropertyValue) -> Iterator[Problem]:
    if not verb.isExpressionLanguagePresent() and str(verb.value).lower() not in _VERBS:
        yield Problem("invalid", f"{verb.value!r} is not an index operation", f"use one of {', '.join(_VERBS)}")


def results(answer: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [result for item in answer["items"] for result in item.values()]


def without(value: Any, unwanted: tuple[Any, ...] = (None, "", [], {})) -> Any:
    """Without the fields, at any depth, that have such a value."""
    if isinstance(value, dict):
        return {name: kept for name, inner in value.items() if (kept := without(inner, unwanted)) not in unwanted}
    return [without(item, unwanted) for item in value] if isinstance(value, list) else value


def first(path: str | None, record: Record) -> Any:
    return next(iter(record_path(path).select(record)), None) if path else None


def as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else compact(as_plain(value))


def long_if_possible(value: Any) -> Any:
    return int(value) if isinstance(value, str) and re.fullmatch(r"[-+]?[0-9]{1,18}", value) else value


@dataclass(frozen=True)
class Formats:
    date: str | None
    time: str | None
    timestamp: str | None

    def apply(self, value: Any) -> Any:
        match value:
            case datetime.datetime():
                pattern = self.timestamp or "yyyy-MM-dd HH:mm:ss"
            case datetime.date():
                pattern = self.date or "yyyy-MM-dd"
            case datetime.time():
                pattern = self.time or "HH:mm:ss"
            case _:
                return value
        return long_if_possible(java.format_time(pattern, milliseconds(value)))


def as_plain(value: Any, formats: Formats | None = None) -> Any:
    """With only JSON's types. Without formats, a moment is its milliseconds."""
    match value:
        case None | str() | int() | float():
            return value
        case dict():
            return {name: as_plain(inner, formats) for name, inner in value.items()}
        case list():
            return [as_plain(item, formats) for item in value]
        case Record():
            return as_plain(value.to_dict(), formats)
        case bytes():
            return list(memoryview(value).cast("b"))
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case datetime.date() | datetime.time():
            return formats.apply(value) if formats else milliseconds(value)
    return str(value)
