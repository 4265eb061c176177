"""What the stores of JSON documents have in common."""

import datetime
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

from headrace._shipped.api import Property, Service
from headrace._shipped.kinds import PerFile, Unused
from headrace._shipped.records import Record

_Item = TypeVar("_Item")
_EPOCH = datetime.datetime.fromtimestamp(0, datetime.timezone.utc)

READER = "RecordReaderFactory"
WRITER = "RecordSetWriterFactory"


def batches(items: Iterable[_Item], size: int | None) -> Iterator[list[_Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def names(text: str | None) -> list[str]:
    """The items of a list with commas."""
    return [name.strip() for name in (text or "").split(",") if name.strip()]


def milliseconds(value: datetime.date | datetime.time) -> int:
    """Since 1970. What has no zone is local."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(_EPOCH.date(), value)
    elif not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time())
    return (value.astimezone() - _EPOCH) // datetime.timedelta(milliseconds=1)


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def pretty(value: Any, margin: str = "\n") -> str:
    """Laid out as Jackson does."""
    if isinstance(value, dict) and value:
        inner = margin + "  "
        return "{" + ",".join(f"{inner}{compact(k)} : {pretty(v, inner)}" for k, v in value.items()) + margin + "}"
    if isinstance(value, list) and value:
        return f"[ {', '.join(pretty(item, margin) for item in value)} ]"
    return "{ }" if value == {} else "[ ]" if value == [] else compact(value)


class DocumentLookup(Service):
    provides = ("LookupService", "RecordLookupService")

    strategy = Property(
        "Schema Access Strategy",
        "Where the record's schema comes from.",
        default="infer",
        unsupported=["schema-name"],
        choices=("schema-name", "schema-text-property", "infer"),
        formerly=["schema-access-strategy"],
    )
    registry = Unused("Schema Registry", formerly=["schema-registry"])
    schema_name = Unused("Schema Name", expressions="attributes", formerly=["schema-name"])
    schema_version = Unused("Schema Version", expressions="attributes", formerly=["schema-version"])
    schema_branch = Unused("Schema Branch", expressions="attributes", formerly=["schema-branch"])
    schema_text = PerFile("Schema Text", "In Avro's form.", default="${avro.schema}", formerly=["schema-text"])

    def shaped(self, document: dict[str, Any], attributes: Mapping[str, str]) -> Any:
        if self.strategy.value != "schema-text-property":
            return document
        return json.loads(Record(document, self.text(self.schema_text, attributes)).to_json())
