import hashlib
from collections.abc import Iterator

from headrace._shipped.api import Failure, Output, Property
from headrace._shipped.kinds import Count
from headrace._shipped.plain import names
from headrace._shipped.solr._results import Searcher, return_type, shown

_DATE, _CURSOR, _SEARCH = "stateManager_filter", "stateManager_cursorMark", "search"
_MOST_PAGES = 100


class GetSolr(Searcher):
    """Fetches the documents that Solr has got since the last time, in the order of a date. NiFi 2 has dropped it.

    A trigger fetches at most 100 batches. Kerberos is refused.
    """

    is_source = True
    relationships = {"success": "A batch of documents."}
    writes = {"solrQuery": "The query.", "mime.type": "That of the content."}
    keeps = "The date of the latest document, and Solr's cursor. A change of the search starts afresh."

    form = return_type("Return Type")
    query = Property("Solr Query", "Which documents are wanted.")
    date_field = Property("Date Field", "The field that orders them.", required=True)
    first_date = Property("Initial Date Filter", "The earliest date, such as `2024-01-31T00:00:00Z`.")
    fields = Property("Return Fields", "Names with commas between. Without it, all are returned.")
    batch_size = Count("Batch Size", "The most documents in a FlowFile.", default="100")

    def poll(self) -> Iterator[Output]:
        self._forget_other_search()
        date_field, size = str(self.text(self.date_field)), self.number(self.batch_size)
        fields = names(self.text(self.fields))
        unwanted = [date_field] if fields and date_field not in fields else []
        since = self.state.get(_DATE) or self.text(self.first_date) or "*"
        search = [("q", "*:*")]
        search += [("fq", text) for text in (self.text(self.query), f"{date_field}:[{since} TO *]") if text]
        search += [("fl", ",".join(fields + unwanted))] if fields else []
        order = f"{date_field} asc,{self.call('/schema/uniquekey', [])['uniqueKey']} asc"
        for _ in range(_MOST_PAGES):
            page = [("cursorMark", self.state.get(_CURSOR, "*")), ("rows", str(size)), ("sort", order)]
            answer = self.call("/select", search + page)
            if not (documents := answer["response"]["docs"]):
                return
            if date_field not in documents[-1]:
                raise Failure(f"Solr does not store the field {date_field!r}")
            self.state |= {_CURSOR: answer["nextCursorMark"], _DATE: documents[-1][date_field]}
            file = self.write([{name: it[name] for name in it if name not in unwanted} for it in documents], {})
            yield Output(file, {"solrQuery": shown(search + page), **file.attributes}, came_from=self.uri(None))
            if len(documents) != size:
                return
        self.has_more = True

    def _forget_other_search(self) -> None:
        parts = self.location, self.collection, self.query, self.date_field, self.first_date, self.fields
        search = hashlib.sha256(repr([self.text(part) for part in parts]).encode()).hexdigest()[:16]
        if self.state.get(_SEARCH, search) != search:
            self.state.clear()
        self.state[_SEARCH] = search
