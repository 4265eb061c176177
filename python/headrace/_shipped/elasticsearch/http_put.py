from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from headrace._shipped.api import Failure, FlowFile, Output, Problem, Property
from headrace._shipped.documents import READER, WRITER
from headrace._shipped.elasticsearch import _bulk
from headrace._shipped.elasticsearch._bulk import Action, Formats, as_plain, as_text, first
from headrace._shipped.elasticsearch._cluster import Refusal, as_json
from headrace._shipped.elasticsearch._http import Http, failure
from headrace._shipped.kinds import Count, PerFile, PerFlow, Switch
from headrace._shipped.plain import batches, compact

_Verb = partial(PerFile, description="`index`, `create`, `update`, `upsert` or `delete`.", default="index")
_RECORDS_AT_ONCE = 10_000


class _Put(Http):
    def _send(self, lines: Sequence[str]) -> list[str | None]:
        """For each operation, why it failed."""
        try:
            results = _bulk.results(self.call("PUT", ["_bulk"], {}, "".join(lines)))
        except Refusal as error:
            raise failure(error, "failure") from None
        has_errors = any("error" in it for it in results)
        return [_reason(it) if has_errors and it["status"] >= 300 else None for it in results]


def _reason(result: dict[str, Any]) -> str:
    return str(result.get("result") or result["error"].get("reason"))


class PutElasticsearchHttp(_Put):
    """Sends the content to Elasticsearch or OpenSearch as a document, many in one request. NiFi 2 has dropped it."""

    writes = {"reason": "Why the document was refused."}

    id_attribute = Property("put-es-id-attr", "The attribute that has the identifier.")
    index = PerFile("put-es-index", "The index.", required=True)
    kind = PerFile("put-es-type", "The document type, for old servers.")
    batch_size = Count("put-es-batch-size", "The most in one request.", default="100", expressions="environment")
    verb = _Verb("put-es-index-op")

    def check(self) -> Iterator[Problem]:
        yield from super().check()
        yield from _bulk.check_verb(self.verb)

    def process_all(self, files: Sequence[FlowFile]) -> list[Output | Failure]:
        lines, outcomes = dict[int, str](), dict[int, Output | Failure]()
        for number, file in enumerate(files):
            try:
                lines[number] = self._lines(file)
            except (Failure, UnicodeError) as error:
                outcomes[number] = Failure(error, penalize=True)
        sent = Output(sent_to=self.cluster.url(["_bulk"]))
        for numbers in batches(lines, self.number(self.batch_size)):
            try:
                for number, reason in zip(numbers, self._send([lines[it] for it in numbers]), strict=True):
                    outcomes[number] = Failure(reason, {"reason": reason}, penalize=True) if reason else sent
            except Failure as error:
                outcomes |= dict.fromkeys(numbers, error)
        return [outcomes[number] for number in range(len(files))]

    def _lines(self, file: FlowFile) -> str:
        text = file.content.decode(str(self.text(self.charset, file))).removeprefix("\ufeff")
        verb, identifier = self.text(self.verb, file), file.attributes.get(self.id_attribute.value or "")
        if str(verb).lower() != "delete":
            as_json(text)
        action = Action(verb, self.text(self.index, file), self.text(self.kind, file), identifier)
        return action.lines(text.replace("\r", " ").replace("\n", " "))


class PutElasticsearchHttpRecord(_Put):
    """Sends each record to Elasticsearch or OpenSearch as a document. NiFi 2 has dropped it.

    A request has at most 10,000 records. A decimal is sent as a double.
    """

    writes = {"record.count": "How many records it has.", "failure.count": "How many were refused."}

    source = Property("put-es-record-record-reader", "Reads them.", required=True, service=READER)
    results = Property("put-es-record-record-writer", "Parts the refused records from the rest.", service=WRITER)
    logs_all = Switch("put-es-record-log-all-errors", "Logs each refusal, and not only one.", default="false")
    id_path = PerFile("put-es-record-id-path", "Selects the identifier.")
    moment_path = PerFile("put-es-record-at-timestamp-path", "Selects `@timestamp`.")
    moment = PerFile("put-es-record-at-timestamp", "For `@timestamp`, if no path gives it.")
    index = PerFile("put-es-record-index", "The index.", required=True)
    kind = PerFile("put-es-record-type", "The document type, for old servers.")
    verb = _Verb("put-es-record-index-op")
    nulls = Property(
        "suppress-nulls",
        "Whether null fields are left out.",
        default="never-suppress",
        choices=("never-suppress", "always-suppress", "suppress-missing"),
        unsupported=["suppress-missing"],
    )
    date_format = PerFlow("Date Format", "If not `yyyy-MM-dd`.")
    time_format = PerFlow("Time Format", "If not `HH:mm:ss`.")
    timestamp_format = PerFlow("Timestamp Format", "If not `yyyy-MM-dd HH:mm:ss`.")

    def check(self) -> Iterator[Problem]:
        yield from super().check()
        yield from _bulk.check_verb(self.verb)

    def process(self, file: FlowFile) -> Iterator[Output]:
        reader, writer, uri = self.reader(self.source), self.writer(self.results), self.cluster.url(["_bulk"])
        assert reader
        reasons = [it for lines in batches(self._lines(file), _RECORDS_AT_ONCE) for it in self._send(lines)]
        if not (refused := [reason for reason in reasons if reason]):
            yield Output(None, {"record.count": str(len(reasons))}, sent_to=uri)
            return
        message = f"Elasticsearch refused: {'; '.join(refused if self.flag(self.logs_all) else refused[:1])}"
        failed = {"failure.count": str(len(refused))}
        if not writer or len(refused) == len(reasons):
            raise Failure(message, failed)
        self.logger.error(message)
        for way, more in ("success", {}), ("failure", failed):
            pairs = zip(reader.read(file), reasons, strict=True)
            written = writer.write((it for it, reason in pairs if bool(reason) == bool(more)), file.attributes)
            assert written is not None
            yield Output(written, {"record.count": written.attributes["record.count"], **more}, way)

    def _lines(self, file: FlowFile) -> Iterator[str]:
        reader = self.reader(self.source)
        assert reader
        formats = Formats(self.text(self.date_format), self.text(self.time_format), self.text(self.timestamp_format))
        verb, index, kind, id_path, moment_path, fallback = (
            self.text(it, file)
            for it in (self.verb, self.index, self.kind, self.id_path, self.moment_path, self.moment)
        )
        for record in reader.read(file):
            if (identifier := as_text(first(id_path, record))) is None and id_path:
                raise Failure(f"a record has no value at {id_path}", penalize=True)
            moment = _bulk.long_if_possible(first(moment_path, record) or fallback)
            document = as_plain(({"@timestamp": moment} if moment else {}) | record.to_dict(), formats)
            if self.nulls.value == "always-suppress":
                document = _bulk.without(document, (None,))
            yield Action(verb, index, kind, identifier).lines(compact(document))
