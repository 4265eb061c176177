"""Searches, their pages, and the FlowFiles that come of them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from headrace._shipped.api import Failure, FlowFile, Output, Property
from headrace._shipped.elasticsearch._cluster import Options, Refusal, as_json, as_object
from headrace._shipped.elasticsearch._rest import BUILT, Asking
from headrace._shipped.kinds import Count, PerFile, Period, Switch
from headrace._shipped.plain import compact

_SPLITS = ("splitUp-yes", "splitUp-no")
_Split = partial(Property, description="A FlowFile for each, or for each page.", default="splitUp-no", choices=_SPLITS)
_SCROLL, _AFTER, _POINT = "pagination-scroll", "pagination-search_after", "pagination-pit"

SIZE = partial(Count, "Size", "The hits of a page.", expressions="attributes", formerly=["es-rest-size"])
SORT = partial(PerFile, "Sort", "The request's `sort`.", formerly=["es-rest-query-sort"])
AGGREGATIONS = partial(PerFile, "Aggregations", "The request's `aggs`.", formerly=["es-rest-query-aggs"])
FIELDS = partial(PerFile, "Fields", "The request's `fields`.", formerly=["es-rest-query-fields"])
SCRIPT_FIELDS = partial(PerFile, "Script Fields", "Its `script_fields`.", formerly=["es-rest-query-script-fields"])

Cursor = dict[str, str]
"""How far a search has come, under the keys of NiFi's state."""


class Searching(Asking):
    relationships = {"hits": "What was found.", "aggregations": "The aggregations."}
    writes = {
        "hit.count": "How many hits it has.",
        "aggregation.name": "The name of a single aggregation.",
        "aggregation.number": "Its number.",
    }
    error_attribute = "elasticsearch.query.error"

    page_size = SIZE(depends_on=BUILT)
    order = SORT(depends_on=BUILT)
    aggregations = AGGREGATIONS(depends_on=BUILT)
    fields = FIELDS(depends_on=BUILT)
    script_fields = SCRIPT_FIELDS(depends_on=BUILT)
    hit_split = _Split("Search Results Split", formerly=["el-rest-split-up-hits"])
    hit_form = Property(
        "Search Results Format",
        "Which part of a hit.",
        default="FULL",
        choices=("FULL", "SOURCE_ONLY", "METADATA_ONLY"),
        formerly=["el-rest-format-hits"],
    )
    aggregation_split = _Split("Aggregation Results Split", formerly=["el-rest-split-up-aggregations"])
    aggregation_form = Property(
        "Aggregation Results Format",
        "Which part of an aggregation.",
        default="FULL",
        choices=("FULL", "BUCKETS_ONLY", "METADATA_ONLY"),
        formerly=["el-rest-format-aggregations"],
    )
    even_none = Switch(
        "Output No Hits", "An empty FlowFile stands for no hits.", default="false", formerly=["el-rest-output-no-hits"]
    )

    def parts(self, file: FlowFile | None) -> dict[str, Any]:
        parts = self.parsed(
            file,
            size=self.page_size,
            sort=self.order,
            aggs=self.aggregations,
            fields=self.fields,
            script_fields=self.script_fields,
        )
        return parts | ({"sort": listed(parts["sort"])} if "sort" in parts else {})

    def outputs(
        self, pages: Iterable[tuple[int | None, Mapping[str, Any]]], query: str, file: FlowFile | None
    ) -> Iterator[Output]:
        """The pages come with their numbers, if the search has several."""
        common, uri = {"mime.type": "application/json"} | self.naming(query, file), self.uri(file)
        lines: list[str] = []
        paged = common
        for number, answer in pages:
            hits = [_part(hit, self.hit_form.value, "_source", {}) for hit in answer["hits"]["hits"]]
            if number in (None, 1):
                for content, attributes in self._aggregated(answer.get("aggregations")):
                    yield Output(compact(content), common | attributes, "aggregations", came_from=uri)
            if hits or number in (None, 1):
                paged = common | ({"page.number": str(number)} if number else {})
            if not hits:
                if number in (None, 1) and self.flag(self.even_none):
                    yield Output(b"", paged | {"hit.count": "0"}, "hits", came_from=uri)
            elif self.hit_split.value == "splitUp-query":
                lines += map(compact, hits)
            elif self.hit_split.value == "splitUp-yes":
                yield from (Output(compact(hit), paged | {"hit.count": "1"}, "hits", came_from=uri) for hit in hits)
            else:
                yield Output(compact(hits), paged | {"hit.count": str(len(hits))}, "hits", came_from=uri)
        if lines:
            yield Output("\n".join(lines), paged | {"hit.count": str(len(lines))}, "hits", came_from=uri)

    def _aggregated(self, found: Mapping[str, Any] | None) -> Iterator[tuple[Any, dict[str, str]]]:
        parts = {name: _part(it, self.aggregation_form.value, "buckets", None) for name, it in (found or {}).items()}
        if self.aggregation_split.value == "splitUp-yes":
            for number, (name, part) in enumerate(parts.items(), 1):
                yield part, {"aggregation.name": name, "aggregation.number": str(number)}
        elif parts:
            yield parts, {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _part(whole: Mapping[str, Any], form: str | None, body: str, missing: Any) -> Any:
    if form == "METADATA_ONLY":
        return {name: value for name, value in whole.items() if name != body}
    return whole if form == "FULL" else whole.get(body, missing)


class Paging(Searching):
    writes = {**Searching.writes, "page.number": "The number of the page."}

    hit_split = Property(
        "Search Results Split",
        "A FlowFile for each hit, for each page, or for the whole query with a hit on each line.",
        default="splitUp-no",
        choices=(*_SPLITS, "splitUp-query"),
        formerly=["el-rest-split-up-hits"],
    )
    manner = Property(
        "Pagination Type",
        "How to turn the pages. All but a scroll need a `sort`.",
        default=_SCROLL,
        choices=(_SCROLL, _AFTER, _POINT),
        formerly=["el-rest-pagination-type"],
    )
    keep_alive = Period(
        "Pagination Keep Alive",
        "How long the server waits for the next page to be asked for.",
        default="10 mins",
        depends_on={"Pagination Type": [_SCROLL, _POINT]},
        formerly=["el-rest-pagination-keep-alive"],
    )

    def pages(self, query: str, cursor: Cursor, file: FlowFile | None) -> Iterator[tuple[int, Mapping[str, Any]]]:
        """Moves the cursor along. The last page is empty."""
        while cursor.get("finished") != "true":
            answer = self._page(as_object(query), cursor, file)
            hits, number = answer["hits"]["hits"], int(cursor.get("pageCount", 0)) + 1
            marks = {"scrollId": answer.get("_scroll_id"), "pitId": answer.get("pit_id")}
            cursor |= {name: mark for name, mark in marks.items() if mark}
            cursor |= {"pageCount": str(number), "hitCount": str(int(cursor.get("hitCount", 0)) + len(hits))}
            cursor["finished"] = compact(not hits)
            if not hits:
                self._release(cursor, Options(headers=self.options(file).headers))
            elif self.manner.value != _SCROLL:
                cursor["searchAfter"] = compact(hits[-1]["sort"])
            yield number, answer

    def _page(self, query: dict[str, Any], cursor: Cursor, file: FlowFile | None) -> Any:
        options, target = self.options(file), self.target(file)
        life = f"{round(self.seconds(self.keep_alive) or 0)}s"
        if self.manner.value == _SCROLL:
            if "scrollId" in cursor:
                body = {"scroll_id": cursor["scrollId"], "scroll": life}
                return self.client.call("POST", ["_search", "scroll"], Options(headers=options.headers), body)
            options = Options({**options.parameters, "scroll": life}, options.headers)
        elif "sort" not in query:
            raise Failure("this Pagination Type needs a query with a sort")
        if "searchAfter" in cursor:
            query.pop("aggs", None)
            query["search_after"] = as_json(cursor["searchAfter"])
        if self.manner.value == _POINT:
            if "pitId" not in cursor:
                opening = Options({"keep_alive": life}, options.headers)
                path, key = self._points
                cursor["pitId"] = self.client.call("POST", [target[0], *path], opening)[key]
            query["pit"], target = {"id": cursor["pitId"], "keep_alive": life}, []
        return self.client.call("POST", [*target, "_search"], options, query)

    @cached_property
    def _points(self) -> tuple[list[str], str]:
        """Where the server keeps points in time, and what it calls their identifier."""
        try:
            is_opensearch = self.client.call("GET", [], Options())["version"].get("distribution") == "opensearch"
        except Refusal as error:
            if error.status != 403:
                raise
            is_opensearch = False
        return (["_search", "point_in_time"], "pit_id") if is_opensearch else (["_pit"], "id")

    def _release(self, cursor: Cursor, options: Options) -> None:
        cursor.pop("searchAfter", None)
        # Both expire by themselves.
        with suppress(Refusal):
            if scroll := cursor.pop("scrollId", None):
                self.client.call("DELETE", ["_search", "scroll"], options, {"scroll_id": scroll})
            if point := cursor.pop("pitId", None):
                path, key = self._points
                self.client.call("DELETE", path, options, {key: point if key == "id" else [point]})
