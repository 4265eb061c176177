from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from headrace._shipped.api import Failure, FlowFile, Output, Property
from headrace._shipped.elasticsearch._cluster import Refusal
from headrace._shipped.elasticsearch._http import Http, failure
from headrace._shipped.kinds import Count, PerFile
from headrace._shipped.plain import compact, names

_TYPE, _FIELDS, _SORT = "The document type, for old servers.", "Those to fetch, with commas.", "Such as `a:asc,b:desc`."
_JSON = {"mime.type": "application/json"}


class _Get(Http):
    writes = {"es.index": "The index.", "es.type": "The document type, if the server has such."}

    def _encoded(self, text: str, file: FlowFile | None) -> bytes:
        return text.encode(str(self.text(self.charset, file)), "replace")

    def _list(self, value: Any, file: FlowFile | None) -> str:
        return ",".join(names(self.text(value, file)))


def _origin(hit: Mapping[str, Any]) -> dict[str, str]:
    return {f"es.{name}": hit[f"_{name}"] for name in ("index", "type") if f"_{name}" in hit}


class FetchElasticsearchHttp(_Get):
    """Fetches one document by its identifier. NiFi 2 has dropped it. With no type it asks for `_doc`, not `_all`."""

    input_is_optional = True
    relationships = {**Http.relationships, "not found": "There is no such document."}

    id = PerFile("fetch-es-doc-id", "The identifier.", required=True)
    index = PerFile("fetch-es-index", "The index.", required=True)
    kind = PerFile("fetch-es-type", _TYPE)
    fields = PerFile("fetch-es-fields", _FIELDS)

    def poll(self) -> Output:
        return self.process(None)

    def process(self, file: FlowFile | None) -> Output:
        path = [self.text(self.index, file), self.text(self.kind, file) or "_doc", self.text(self.id, file)]
        if not all(path):
            raise Failure("the index or the document's identifier is empty")
        try:
            hit = self.call("GET", path, {"_source": self._list(self.fields, file)})
        except Refusal as error:
            if error.status == 404:
                return Output(relationship="not found")
            raise failure(error, "retry") from None
        content = self._encoded(compact(hit["_source"]), file) if "_source" in hit else None
        return Output(content, {"filename": hit["_id"], **_origin(hit)}, came_from=self.cluster.url(path))


class QueryElasticsearchHttp(_Get):
    """Puts out a FlowFile for each hit of a Lucene query. NiFi 2 has dropped it.

    `APPEND_AS_ATTRIBUTES` adds an empty FlowFile only if there is no hit at all, and not after the last page too.
    """

    input_is_optional = True
    writes = {**_Get.writes, "es.id": "The identifier.", "es.query.url": "The request.", "es.result.*": "A field."}

    query = PerFile("query-es-query", "The query.", required=True)
    page_size = Count("query-es-size", "The hits of a page.", default="20", expressions="attributes")
    index = PerFile("query-es-index", "The index.", required=True)
    kind = PerFile("query-es-type", _TYPE)
    fields = PerFile("query-es-fields", _FIELDS)
    order = PerFile("query-es-sort", _SORT)
    limit = Count("query-es-limit", "The most hits.", expressions="attributes")
    target = Property(
        "query-es-target",
        "Where a hit goes.",
        default="Flow file content",
        choices=("Flow file content", "Flow file attributes"),
    )
    info = Property(
        "routing-query-info-strategy",
        "When `query-info` gets a FlowFile about a page.",
        default="NEVER",
        choices=("ALWAYS", "NEVER", "NOHIT", "APPEND_AS_ATTRIBUTES"),
    )

    def ways(self) -> Iterable[str]:
        return [*self.relationships, *["query-info"] * (self.info.value in ("ALWAYS", "NOHIT"))]

    def poll(self) -> Iterator[Output]:
        return self.process(None)

    def process(self, file: FlowFile | None) -> Iterator[Output]:
        size, limit = self.number(self.page_size, file) or 1, self.number(self.limit, file)
        path = [self.text(self.index, file) or "_all", self.text(self.kind, file), "_search"]
        rest = {"_source": self._list(self.fields, file), "sort": self._list(self.order, file)}
        is_content, is_appended = self.target.value == "Flow file content", self.info.value == "APPEND_AS_ATTRIBUTES"
        for start in range(0, limit, size) if limit else count(0, size):
            wanted = min(size, limit - start) if limit else size
            parameters = {"q": self.text(self.query, file), "size": str(wanted), "from": str(start), **rest}
            try:
                hits = self.call("GET", path, parameters)["hits"]["hits"]
            except Refusal as error:
                raise failure(error, "retry") from None
            url = {"es.query.url": self.cluster.url(path, self.parameters(parameters))}
            about = url | {"es.query.hitcount": str(len(hits))}
            if self.info.value == "ALWAYS" or (self.info.value == "NOHIT" and not hits and not start):
                yield Output(b"", about | _JSON, "query-info")
            if not hits:
                if is_appended and file is not None and not start:
                    yield Output(b"" if is_content else None, about)
                return
            for hit in hits:
                attributes = (about if is_appended else url) | _origin(hit) | {"es.id": hit["_id"]}
                if is_content:
                    content = self._encoded(compact(hit["_source"]), file)
                    attributes |= _JSON | {"filename": hit["_id"]}
                else:
                    attributes |= {f"es.result.{name}": _shown(value) for name, value in hit["_source"].items()}
                yield Output(content if is_content else None, attributes, came_from=url["es.query.url"])


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ",".join("" if isinstance(item, list) else _shown(item) for item in value)
    return value if isinstance(value, str) else "" if isinstance(value, dict) else compact(value)


class ScrollElasticsearchHttp(_Get):
    """Puts out the next page of a Lucene query on each trigger, until its state is cleared. NiFi 2 has dropped it.

    Unlike in NiFi, the query starts again if a page is lost or expires.
    """

    is_source = True
    relationships = {"success": "A page.", "failure": "Nothing goes here."}
    keeps = "The scroll, and whether it has ended."
    state_scope = "local"
    _has_lost_a_page = True
    """At first too: the engine may have died with a page in hand."""

    query = PerFile("scroll-es-query", "The query.", required=True)
    life = PerFile("scroll-es-scroll", "How long the server waits for the next page to be asked for.", default="1m")
    page_size = Count("scroll-es-size", "The hits of a page.", default="20", expressions="attributes")
    index = PerFile("scroll-es-index", "The index.", required=True)
    kind = PerFile("scroll-es-type", _TYPE)
    fields = PerFile("scroll-es-fields", _FIELDS)
    order = PerFile("scroll-es-sort", _SORT)

    def poll(self) -> Output | None:
        if self.state.get("finishedQuery") == "true":
            return None
        try:
            answer = self._page(None if self._has_lost_a_page else self.state.get("scrollId"))
        except Refusal as error:
            self._lose_page()
            raise Failure(error) from None
        hits, self._has_lost_a_page = answer["hits"]["hits"], False
        self.state = {"scrollId": answer["_scroll_id"]} if hits else {"finishedQuery": "true"}
        if not hits:
            return None
        self.has_more = True
        content = self._encoded(f'{{ "hits" : [{", ".join(compact(hit["_source"]) for hit in hits)}] }}', None)
        return Output(content, _origin(hits[-1]) | _JSON, on_rollback=self._lose_page, came_from=self.cluster.url([]))

    def _lose_page(self) -> None:
        self._has_lost_a_page = True

    def _page(self, scroll: str | None) -> Any:
        life = {"scroll": self.text(self.life)}
        if scroll:
            return self.call("POST", ["_search", "scroll"], {}, life | {"scroll_id": scroll})
        parameters = life | {"q": self.text(self.query), "size": self.text(self.page_size)}
        parameters |= {"_source": self._list(self.fields, None), "sort": self._list(self.order, None)}
        return self.call("GET", [self.text(self.index) or "_all", self.text(self.kind), "_search"], parameters)
