from collections.abc import Iterator, Mapping

from headrace._shipped.api import Dynamic, Failure, FlowFile, Output, Property
from headrace._shipped.kinds import Count, PerFile
from headrace._shipped.solr import _results
from headrace._shipped.solr._client import Parameters

_LAST_START = 10_000
_ALL = "return_all_results"


class QuerySolr(_results.Searcher):
    """Searches Solr, for each FlowFile or on its schedule. NiFi 2 has dropped it.

    Paging ends at the start 10,000, with a warning. Kerberos is refused. Unlike in NiFi, a FlowFile that fails keeps
    its content, no page of a failed search is put out, and `original` gets no attributes.
    """

    input_is_optional = True
    relationships = {
        "results": "A page of documents. With none, it is empty.",
        "facets": "The facets as JSON, if they were asked for and a document was found.",
        "stats": "The statistics, likewise.",
        "original": "The FlowFile that asked.",
        "failure": "Solr did not answer, or refused.",
    }
    writes = {
        "solr.connect": "Solr Location.",
        "solr.collection": "The collection.",
        "solr.query": "The query.",
        "solr.cursor.mark": "The next cursor.",
        "solr.status.code": "Solr's status, which is 0.",
        "solr.query.time": "The milliseconds that Solr took.",
        "solr.start": "How many documents come before the page.",
        "solr.rows": "The size of a page.",
        "solr.number.results": "How many documents match.",
        "querysolr.exeption.message": "Why it failed.",
    }

    form = _results.return_type("return_type")
    query = PerFile("solr_param_query", "The query.", default="*:*")
    handler = PerFile("solr_param_request_handler", "The handler.", default="/select")
    fields = PerFile("solr_param_field_list", "The fields to return, with commas between.")
    order = PerFile("solr_param_sort", "The order, such as `price desc, id asc`.")
    first = Count("solr_param_start", "How many documents to pass over.", expressions="attributes")
    rows = Count("solr_param_rows", "The size of a page. Without it, 10.", expressions="attributes")
    amount = Property(
        "amount_documents_to_return",
        "One page, or all.",
        default="return_only_top_results",
        choices=(_ALL, "return_only_top_results"),
    )
    others = Dynamic("A parameter of the request. `fq.1` and `fq.2` are two values of `fq`.", expressions="attributes")

    def poll(self) -> list[Output]:
        return self._answer({})

    def process(self, file: FlowFile) -> list[Output]:
        return self._answer(file.attributes)

    def _answer(self, attributes: Mapping[str, str]) -> list[Output]:
        start, rows = self.number(self.first, attributes) or 0, self.number(self.rows, attributes) or 10
        asked = {"solr.connect": str(self.text(self.location))}
        asked["solr.query"] = _results.shown(self._search(attributes, start, rows))
        if self.is_cloud:
            asked["solr.collection"] = str(self.text(self.collection, attributes))
        try:
            return list(self._pages({**attributes, **asked}, asked, start, rows))
        except (Failure, ConnectionError) as error:
            self.logger.error(error)
            return [Output(None, asked | {"querysolr.exeption.message": str(error)}, "failure", penalize=True)]

    def _search(self, attributes: Mapping[str, str], start: int, rows: int) -> Parameters:
        own = {"q": self.query, "qt": self.handler, "fl": self.fields, "sort": self.order}
        given = [(name, text) for name, value in own.items() if (text := self.text(value, attributes))]
        return [*given, ("start", str(start)), ("rows", str(rows)), *self.parameters(self.others, attributes)]

    def _pages(self, attributes: dict[str, str], asked: dict[str, str], first: int, rows: int) -> Iterator[Output]:
        handler, uri = str(self.text(self.handler, attributes)), self.uri(attributes)
        path = handler if handler.startswith("/") else "/select"
        for start in range(first, _LAST_START + 1, rows):
            answer = self.call(path, self._search(attributes, start, rows), attributes)
            documents, total = answer["response"]["docs"], answer["response"]["numFound"]
            head = answer.get("responseHeader", {})
            figures = {
                "start": start,
                "rows": rows,
                "number.results": total,
                "cursor.mark": answer.get("nextCursorMark"),
            }
            figures |= {"status.code": head.get("status", 0), "query.time": head.get("QTime", 0)}
            about = asked | {f"solr.{name}": str(figure) for name, figure in figures.items() if figure is not None}
            file = self.write(documents, attributes | about) if documents else FlowFile(b"")
            yield Output(file, about | file.attributes, "results", came_from=uri)
            if documents and start == first:
                about = about | {"mime.type": "application/json"}
                if "facet_counts" in answer:
                    yield Output(_results.facets(answer["facet_counts"]), about, "facets", came_from=uri)
                if "stats" in answer:
                    yield Output(_results.stats(answer["stats"]["stats_fields"]), about, "stats", came_from=uri)
            if self.text(self.amount) != _ALL or start + rows >= total:
                return
        self.logger.warn(f"the documents after the start {_LAST_START} are left out; page with a cursor")
        yield Output(b"", asked | {"solr.rows": str(rows)}, "results", came_from=uri)
