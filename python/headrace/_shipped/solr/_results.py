"""What a search gives, in the forms that NiFi writes."""

import datetime
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from xml.sax.saxutils import escape

from headrace._shipped.api import FlowFile, Problem, Property
from headrace._shipped.plain import compact
from headrace._shipped.solr._client import Client, Number, Parameters

Document = Mapping[str, Any]

_INSTANT = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,3}))?Z")


def return_type(key: str) -> Property:
    return Property(key, "How the documents are written.", default="XML", choices=("XML", "Records"))


class Searcher(Client):
    form: Property
    record_writer = Property("Record Writer", "Writes the documents as records.", service="RecordSetWriterFactory")

    def check(self) -> Iterator[Problem]:
        yield from super().check()
        if self.text(self.form) == "Records" and not self.record_writer.value:
            yield Problem("invalid", "records need a writer", "set it", "Record Writer")

    def start(self) -> None:
        super().start()
        self._dates: dict[tuple[str, str], bool] = {}

    def write(self, documents: Sequence[Document], attributes: Mapping[str, str]) -> FlowFile:
        writer = self.writer(self.record_writer) if self.text(self.form) == "Records" else None
        if writer is None:
            return FlowFile(f"<docs>{''.join(map(_xml, documents))}</docs>", {"mime.type": "application/xml"})
        rows = [{name: self._typed(name, value, attributes) for name, value in it.items()} for it in documents]
        written = writer.write_dicts(rows, attributes)
        assert written is not None
        return FlowFile(written, {"mime.type": written.attributes["mime.type"]})

    def _typed(self, field: str, value: Any, attributes: Mapping[str, str]) -> Any:
        if isinstance(value, list):
            return [self._typed(field, item, attributes) for item in value]
        if isinstance(value, str) and (parts := _INSTANT.fullmatch(value)) and self._is_date(field, attributes):
            return datetime.datetime.fromisoformat(f"{parts[1]}.{parts[2] or '':0<3}+00:00")
        return float(value) if isinstance(value, Number) else value

    def _is_date(self, field: str, attributes: Mapping[str, str]) -> bool:
        """In JSON a date is text, and only the schema tells the two apart."""
        key = self.uri(attributes), field
        if key not in self._dates:
            found = self.call("/schema/fields", [("fl", field), ("includeDynamic", "true")], attributes)["fields"]
            kinds = (self.call(f"/schema/fieldtypes/{it['type']}", [], attributes)["fieldType"] for it in found)
            self._dates[key] = any("Date" in kind["class"] for kind in kinds)
        return self._dates[key]


def shown(parameters: Parameters) -> str:
    """As SolrJ prints a query."""
    special = re.compile(r"[\x00-\x1f%&+=]")
    pairs = ((special.sub(lambda it: f"%{ord(it[0]):02x}", text) for text in pair) for pair in parameters)
    return "&".join(map("=".join, pairs)).replace(" ", "+")


def facets(counts: Mapping[str, Any]) -> bytes:
    def listed(counted: Any) -> list[dict[str, Any]]:
        pairs = counted.items() if isinstance(counted, dict) else zip(counted[::2], counted[1::2], strict=True)
        return [{"facet": name, "count": count} for name, count in pairs]

    return _json(
        {
            "facet_queries": listed(counts["facet_queries"]),
            "facet_fields": {name: listed(it) for name, it in counts["facet_fields"].items()},
            "facet_ranges": {name: listed(it["counts"]) for name, it in counts["facet_ranges"].items()},
            "facet_intervals": {name: listed(it) for name, it in counts["facet_intervals"].items()},
        }
    )


def stats(fields: Mapping[str, Any]) -> bytes:
    def summary(figures: Mapping[str, Any]) -> dict[str, Any]:
        names = "min", "max", "count", "missing", "sum", "mean", "sumOfSquares", "stddev"
        texts = {name: _text(figures[name]) for name in ("min", "max", "sum", "mean") if figures.get(name) is not None}
        return {name: figures.get(name) for name in names} | texts

    return _json({"stats_fields": {name: summary(figures or {}) for name, figures in fields.items()}})


def _json(value: object) -> bytes:
    return compact(value).encode()


def _xml(document: Document) -> str:
    fields = (
        f'<field name="{escape(name, {chr(34): "&quot;"})}">{escape(_text(item))}</field>'
        for name, value in document.items()
        for item in (value if isinstance(value, list) else [value])
    )
    # XML has no way to write these, and SolrJ writes them so.
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", lambda it: f"#{ord(it[0])};", f"<doc>{''.join(fields)}</doc>")


def _text(value: object) -> str:
    return value.text if isinstance(value, Number) else value if isinstance(value, str) else json.dumps(value)
