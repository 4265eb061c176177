import datetime
from collections.abc import Iterator
from typing import Any

from headrace._shipped.api import FlowFile, Output, Property
from headrace._shipped.documents import WRITER
from headrace._shipped.kinds import Charset, Count, PerFile, Switch
from headrace._shipped.mongodb._client import QUERY_ATTRIBUTE, CollectionUser
from headrace._shipped.mongodb._json import extended, parse, plain
from headrace._shipped.plain import batches, compact, pretty
from headrace._shipped.records import Record

_OTHER_WAYS = {"original": "The input, once its query has run.", "failure": "The input, if its query failed."}


class _Reading(CollectionUser):
    input_is_optional = True

    query_attribute = QUERY_ATTRIBUTE

    def poll(self) -> Iterator[Output]:
        return self.process(None)

    def process(self, file: FlowFile | None) -> Iterator[Output]:
        raise NotImplementedError

    def _naming(self, query: str, file: FlowFile | None) -> dict[str, str]:
        return {name: query} if (name := self.text(self.query_attribute, file)) else {}


class _AsJson(CollectionUser):
    form = Property(
        "JSON Type",
        "Whether to keep MongoDB's types.",
        default="Extended",
        choices=("Extended", "Standard"),
        formerly=["json-type"],
    )
    charset = Charset("Character Set", "That of the output.", expressions="attributes", formerly=["mongo-charset"])
    date_format = PerFile(
        "Date Format", "For standard JSON.", default="yyyy-MM-dd'T'HH:mm:ss'Z'", formerly=["mongo-date-format"]
    )

    def _encoded(self, text: str, file: FlowFile | None) -> bytes:
        return text.encode(str(self.text(self.charset, file)), "replace")


class _Finding(_Reading):
    relationships = {"success": "What was found.", **_OTHER_WAYS}
    writes = {"mongo.database.name": "The database.", "mongo.collection.name": "The collection."}

    query = PerFile("Query", "The filter. Without it, the input's content, or with no input all documents.")
    projection = PerFile("Projection", "The fields to return, as JSON.")
    order = PerFile("Sort", "The fields to sort by, as JSON.")
    limit = Count("Limit", "The most documents.", expressions="attributes")
    batch_size = Count("Batch Size", "How many the server sends at once.", expressions="attributes")

    def _find(self, collection: Any, file: FlowFile | None) -> tuple[Any, dict[str, str]]:
        query = parse(self.text(self.query, file) if self.query.value else "{}" if file is None else file.text)
        cursor = collection.find(
            query,
            parse(self.text(self.projection, file) or "{}") or None,
            sort=list(parse(self.text(self.order, file) or "{}").items()) or None,
            limit=self.number(self.limit, file) or 0,
            batch_size=self.number(self.batch_size, file) or 0,
        )
        return cursor, self._naming(extended(query), file) | {
            "mime.type": "application/json",
            "mongo.database.name": collection.database.name,
            "mongo.collection.name": collection.name,
        }


class GetMongo(_Finding, _AsJson):
    """Puts out the documents that a query finds, as JSON.

    If the server fails, the input goes to `failure`, where NiFi rolls back. Standard JSON gives a decimal as a double.
    """

    is_pretty = Switch(
        "Pretty Print Results JSON", "Indents standard JSON.", default="true", formerly=["use-pretty-printing"]
    )
    per_file = Count(
        "Results Per FlowFile",
        "Makes arrays of this length.",
        expressions="attributes",
        formerly=["results-per-flowfile"],
    )
    even_none = Switch(
        "Send Empty Result",
        "An empty FlowFile stands for no result.",
        default="false",
        formerly=["get-mongo-send-empty"],
    )

    def process(self, file: FlowFile | None) -> Iterator[Output]:
        size, date_format = self.number(self.per_file, file), self.text(self.date_format, file)

        def written(document: dict[str, Any]) -> str:
            if self.form.value == "Extended":
                return extended(document, 2 if size else None)
            return (pretty if self.flag(self.is_pretty) else compact)(plain(document, date_format))

        with self.collection(file) as collection:
            cursor, attributes = self._find(collection, file)
            text = None
            with cursor:
                for texts in batches(map(written, cursor), size or 1):
                    text = f"[{', '.join(texts)}]" if size else texts[0]
                    yield Output(self._encoded(text, file), attributes, came_from=self.connection.address)
            if text is None and self.flag(self.even_none):
                yield Output(b"", attributes)


class GetMongoRecord(_Finding):
    """Writes the documents that a query finds as the records of one FlowFile.

    They are held in memory meanwhile. Unlike in NiFi the writer may inherit its schema, which then fits them all.
    """

    target = Property(
        "Record Writer", "Writes them.", required=True, service=WRITER, formerly=["get-mongo-record-writer-factory"]
    )
    schema_name = PerFile(
        "Schema Name",
        "For the writer, if there is no input.",
        default="${schema.name}",
        formerly=["mongodb-schema-name"],
    )

    def process(self, file: FlowFile | None) -> Iterator[Output]:
        writer = self.writer(self.target)
        assert writer
        context = {"schema.name": self.text(self.schema_name) or ""} if file is None else file.attributes
        with self.collection(file) as collection:
            cursor, attributes = self._find(collection, file)
            with cursor:
                written = writer.write_dicts(map(_for_record, cursor), context)
        if written is None:
            written = writer.open(Record({}), context).finish()
        attributes["record.count"] = written.attributes["record.count"]
        yield Output(written, attributes, came_from=self.connection.address)


def _for_record(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _for_record(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_for_record(item) for item in value]
    if hasattr(value, "to_decimal"):
        return value.to_decimal()
    return value if isinstance(value, datetime.datetime | bytes) else plain(value)


class RunMongoAggregation(_Reading, _AsJson):
    """Runs a pipeline and puts out its results as JSON. No result is one empty FlowFile.

    As in NiFi, `Extended` gives a date as milliseconds and an ObjectId as the time of its making.
    """

    relationships = {"results": "A document, or an array of several.", **_OTHER_WAYS}

    query = PerFile("Query", "The stages, as a JSON array.", required=True, formerly=["mongo-agg-query"])
    may_spill = Switch("Allow Disk Use", "The server may use files.", default="false", formerly=["allow-disk-use"])
    batch_size = Count("Batch Size", "How many the server sends at once.", default="100")
    per_file = Count("Results Per FlowFile", "The most in one.", default="1", formerly=["results-per-flowfile"])

    def process(self, file: FlowFile | None) -> Iterator[Output]:
        query, is_standard = str(self.text(self.query, file)), self.form.value == "Standard"
        date_format = self.text(self.date_format, file) if is_standard else None
        options = {"allowDiskUse": self.flag(self.may_spill), "batchSize": self.number(self.batch_size)}
        attributes, text = self._naming(query, file), None
        with self.collection(file) as collection, collection.aggregate(parse(query, list), **options) as cursor:
            for batch in batches(cursor, self.number(self.per_file)):
                text = compact(plain(batch if len(batch) > 1 else batch[0], date_format, ids_as_text=is_standard))
                yield Output(self._encoded(text, file), attributes, "results", came_from=self.connection.address)
        if text is None:
            yield Output(b"", attributes, "results")
