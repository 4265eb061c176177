import base64
import datetime
import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from headrace._shipped.api import Dynamic, Failure, FlowFile, Output, Property
from headrace._shipped.kinds import Count, PerFile
from headrace._shipped.plain import batches, names
from headrace._shipped.solr._client import Client


class _Put(Client):
    relationships = {
        "success": "Solr has taken it.",
        "failure": "Solr has refused it, or it cannot be read.",
        "connection_failure": "Solr did not answer.",
    }

    commit_within = Count(
        "Commit Within", "The milliseconds in which it becomes visible.", default="5000", expressions="attributes"
    )
    others = Dynamic("A parameter of the request. `f.1` and `f.2` are two values of `f`.", expressions="attributes")

    def _update(self, file: FlowFile, path: str, body: Any, headers: Mapping[str, str]) -> None:
        parameters = self.parameters(self.others, file)
        if within := self.number(self.commit_within, file):
            parameters.insert(0, ("commitWithin", str(within)))
        try:
            self.call(path, parameters, file, body, headers)
        except ConnectionError as error:
            raise Failure(error, relationship="connection_failure", penalize=True) from None


class PutSolrContentStream(_Put):
    """Streams the content to one of Solr's update handlers. NiFi 2 has dropped it. Kerberos is refused."""

    path = PerFile("Content Stream Path", "The handler.", default="/update/json/docs")
    content_type = PerFile("Content-Type", "What the content is.", default="application/json")

    def process(self, file: FlowFile) -> Output:
        headers = {"Content-Type": str(self.text(self.content_type, file)), "Content-Length": str(file.size)}
        with file.open() as content:
            self._update(file, str(self.text(self.path, file)), content, headers)
        return Output(sent_to=self.uri(file))


class PutSolrRecord(_Put):
    """Indexes each record in Solr. The field `b` of a nested record `a` is `a_b`. NiFi 2 has dropped it.

    Kerberos is refused. Unlike NiFi, it sends whole batches, indexes the items of an array, and gives times in UTC.
    Bytes are sent as Base64, and a map as a nested record.
    """

    path = PerFile("Solr Update Path", "The handler, which must take JSON.", default="/update")
    source = Property(
        "put-solr-record-record-reader", "Reads the records.", required=True, service="RecordReaderFactory"
    )
    fields = PerFile("Fields To Index", "Names with commas between. Without it, all are indexed.")
    batch_size = Count("Batch Size", "The most records in one request.", default="500", expressions="attributes")

    def process(self, file: FlowFile) -> Output:
        reader = self.reader(self.source)
        assert reader is not None
        wanted = set(names(self.text(self.fields, file)))
        documents = (_document(record.to_dict(), wanted) for record in reader.read(file))
        for batch in batches(documents, self.number(self.batch_size, file)):
            body = json.dumps(batch, default=_text).encode()
            self._update(file, str(self.text(self.path, file)), body, {"Content-Type": "application/json"})
        return Output(sent_to=self.uri(file))


def _document(record: Mapping[str, Any], wanted: Collection[str]) -> dict[str, Any]:
    fields: dict[str, list[Any]] = {}
    for name, value in _leaves("", record):
        if not wanted or name in wanted:
            fields.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in fields.items()}


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _leaves(f"{name}_{key}" if name else key, inner)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(name, item)
    elif value is not None:
        yield name, value


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return f"{value.astimezone(datetime.timezone.utc).replace(tzinfo=None).isoformat()}Z"
    if isinstance(value, datetime.date):
        return f"{value}T00:00:00Z"
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
