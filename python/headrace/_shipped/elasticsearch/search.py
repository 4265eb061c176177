from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from headrace._shipped.api import Failure, FlowFile, Output, Property
from headrace._shipped.elasticsearch import _search
from headrace._shipped.elasticsearch._bulk import as_text
from headrace._shipped.elasticsearch._cluster import Refusal, as_json
from headrace._shipped.elasticsearch._rest import Querying
from headrace._shipped.elasticsearch._search import Paging, Searching, listed
from headrace._shipped.kinds import Switch

_WAYS = {**Searching.relationships, "original": "The input, once its query has run.", "failure": "The input, if not."}
_CURSOR = ("scrollId", "pitId", "searchAfter", "pageCount", "hitCount", "finished", "pageExpirationTimestamp")
_SINCE, _NEXT, _IS_INCLUSIVE = "trackingRangeValue", "nextRangeValue", "rangeIsInclusive"


class JsonQueryElasticsearch(Querying, Searching):
    """Runs a search, and puts out one page of hits and the aggregations."""

    input_is_optional = True
    relationships = _WAYS

    def poll(self) -> Iterator[Output]:
        return self.process(None)

    def process(self, file: FlowFile | None) -> Iterator[Output]:
        with self.failing():
            query = self.query_text(file)
            answer = self.client.call("POST", [*self.target(file), "_search"], self.options(file), query)
            yield from self.outputs([(None, answer)], query, file)


class PaginatedJsonQueryElasticsearch(Querying, Paging):
    """Runs a search for each input, and puts out all pages. A point in time is tested against OpenSearch only."""

    relationships = _WAYS

    def process(self, file: FlowFile) -> Iterator[Output]:
        with self.failing():
            query = self.query_text(file)
            yield from self.outputs(self.pages(query, {}, file), query, file)


class _Source(Paging):
    is_source = True
    relationships = {**Searching.relationships, "failure": "Nothing goes here.", "retry": "Nothing goes here."}
    auto_terminated = ("failure", "retry")
    _has_lost_a_page: bool

    def start(self) -> None:
        # The engine may have died with a page in hand.
        self._rolled_back()

    def poll(self) -> list[Output]:
        if self._has_lost_a_page or self.state.get("finished") == "true":
            self._start_again()
        query, most = self.query_text(None), None if self.hit_split.value == "splitUp-query" else 1
        pages = map(self._note, islice(self.pages(query, self.state, None), most))
        try:
            outputs = list(self.outputs(pages, query, None))
        except Refusal as error:
            if error.status == 404 or "scrollId" in self.state:
                self._has_lost_a_page = True
            raise Failure(error) from None
        self._has_lost_a_page, self.has_more = False, self.state["finished"] != "true"
        return [replace(output, on_rollback=self._rolled_back) for output in outputs]

    def _rolled_back(self) -> None:
        """A scroll cannot be asked for the same page twice."""
        self._has_lost_a_page = self.manner.value == "pagination-scroll"

    def _start_again(self) -> None:
        for key in _CURSOR:
            self.state.pop(key, None)

    def _note(self, page: tuple[int, Mapping[str, Any]]) -> tuple[int, Mapping[str, Any]]:
        return page


class SearchElasticsearch(Querying, _Source):
    """Puts out the next page of a search on each trigger. If a page is lost or expires, the search starts again."""

    keeps = "How far the search has come."
    state_scope = "local"

    restarts = Switch("Restart On Finish", "Runs it again and again.", default="true", formerly=["restart-on-finish"])

    def poll(self) -> list[Output]:
        return [] if self.state.get("finished") == "true" and not self.flag(self.restarts) else super().poll()


class ConsumeElasticsearch(_Source):
    """Puts out, a page on each trigger, the documents in which a field has grown past what was seen.

    Unlike in NiFi, a search that is cut short starts again so that it may repeat hits, and skips none.
    """

    keeps = "How far the search has come, and the field's latest value."
    ignores = (*_Source.ignores, "Query Definition Style", "el-rest-query-definition-style")

    field = Property("Range Query Field", "The field.", required=True, formerly=["es-rest-range-field"])
    direction = Property(
        "Sort Order", "That of the hits.", default="asc", choices=("asc", "desc"), formerly=["es-rest-sort-order"]
    )
    initial = Property("Initial Value", "Where to start, exclusively.", formerly=["es-rest-range-initial-value"])
    date_format = Property("Initial Value Date Format", "The range's `format`.", formerly=["es-rest-range-format"])
    zone = Property("Initial Value Date Time Zone", "Its `time_zone`.", formerly=["es-rest-range-time-zone"])
    filters = Property("Additional Filters", "One or an array, as JSON.", formerly=["es-rest-additional-filters"])
    page_size = _search.SIZE()
    order = _search.SORT()
    aggregations = _search.AGGREGATIONS()
    fields = _search.FIELDS()
    script_fields = _search.SCRIPT_FIELDS()

    def parts(self, file: FlowFile | None) -> dict[str, Any]:
        parts, field, filters = super().parts(file), self.field.value, listed(as_json(self.filters.value or "[]"))
        if since := self.state.get(_SINCE, self.initial.value):
            bounds = {"gte" if _IS_INCLUSIVE in self.state else "gt": since}
            if self.initial.value:
                dates = {"format": self.date_format.value, "time_zone": self.zone.value}
                bounds |= {name: text for name, text in dates.items() if text}
            filters.insert(0, {"range": {field: bounds}})
        if not any(field in it for it in parts.setdefault("sort", [])):
            parts["sort"].insert(0, {field: self.direction.value})
        return parts | ({"query": {"bool": {"filter": filters}}} if filters else {})

    def _note(self, page: tuple[int, Mapping[str, Any]]) -> tuple[int, Mapping[str, Any]]:
        hits = page[1]["hits"]["hits"]
        values = [text for hit in hits if (text := self._value(hit.get("_source", {})))]
        if not hits:
            self.state.pop(_IS_INCLUSIVE, None)
            if latest := self.state.pop(_NEXT, None):
                self.state[_SINCE] = latest
        elif values and self.direction.value == "asc":
            # The next page may have more hits with this value.
            self.state |= {_SINCE: values[-1], _IS_INCLUSIVE: "true"}
        elif values:
            self.state.setdefault(_NEXT, values[0])
        return page

    def _value(self, source: Any) -> str | None:
        field = str(self.field.value)
        for step in [field] if field in source else field.split("."):
            source = source.get(step) if isinstance(source, dict) else None
        return as_text(source)
