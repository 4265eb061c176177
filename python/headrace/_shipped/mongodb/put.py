import datetime
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from headrace._core import PropertyValue
from headrace._shipped.api import Failure, FlowFile, Output, Problem, Property
from headrace._shipped.documents import READER
from headrace._shipped.kinds import Charset, Count, Flag, PerFile, Switch
from headrace._shipped.mongodb._client import CollectionUser
from headrace._shipped.mongodb._json import parse
from headrace._shipped.plain import batches, milliseconds, names

_METHODS = ("one", "many", "flowfile-attribute")
_HOW_MANY = "How many matches change. The attribute is `mongodb.update.mode`."
_UPDATING = {"Mode": ["update"]}


class _Writing(CollectionUser):
    relationships = {"success": "MongoDB has done it.", "failure": "It has not, or only in part."}

    def _is_many(self, method: PropertyValue, file: FlowFile, attribute: str = "mongodb.update.mode") -> bool:
        given = method.value or "one"
        chosen = given if given in ("one", "many") else file.attributes.get(attribute, "").lower()
        if chosen not in ("one", "many"):
            raise Failure(f"the attribute {attribute} is neither 'one' nor 'many'")
        return chosen == "many"


class PutMongo(_Writing):
    """Inserts the content as a document, or updates documents with it.

    Text after the first document is a failure, where NiFi drops it. A key's value is never taken for an operator.
    """

    writes = {
        "mongo.put.update.match.count": "How many documents matched.",
        "mongo.put.update.modify.count": "How many changed.",
        "mongo.put.upsert.id": "The identifier of the one that an update inserted.",
    }

    mode = Property("Mode", "What to do.", default="insert", choices=("insert", "update"))
    upsert = Switch("Upsert", "Inserts it if nothing matches.", default="false", depends_on=_UPDATING)
    keys = PerFile("Update Query Key", "The content's fields that must match, with commas.", depends_on=_UPDATING)
    query = PerFile("Update Query", "The filter.", depends_on=_UPDATING, formerly=["putmongo-update-query"])
    form = Property(
        "Update Mode",
        "Whether the content is a whole document, or operators such as `$set`.",
        default="doc",
        choices=("doc", "operators"),
        depends_on=_UPDATING,
        formerly=["put-mongo-update-mode"],
    )
    method = Property(
        "Update Method", _HOW_MANY, default="one", choices=_METHODS, depends_on={"Update Mode": ["operators"]}
    )
    charset = Charset("Character Set", "That of the content.")

    def check(self) -> Iterator[Problem]:
        yield from super().check()
        if self.mode.value == "update" and bool(self.keys.value) == bool(self.query.value):
            yield Problem("invalid", "an update needs either Update Query Key or Update Query", "set one")

    def process(self, file: FlowFile) -> Output:
        document = parse(file.content.decode(str(self.charset.value)))
        with self.collection(file) as collection:
            if self.mode.value == "update":
                return Output(None, self._update(collection, document, file), sent_to=self.connection.address)
            collection.insert_one(document)
        return Output(sent_to=self.connection.address)

    def _update(self, collection: Any, document: dict[str, Any], file: FlowFile) -> dict[str, str]:
        from bson import ObjectId

        keys, is_whole = names(self.text(self.keys, file)), self.form.value == "doc"
        if keys == ["_id"] and isinstance(document.get("_id"), str) and ObjectId.is_valid(document["_id"]):
            document["_id"] = ObjectId(document["_id"])
        query = {key: {"$eq": document.get(key)} for key in keys} or parse(self.text(self.query, file))
        for key in keys:
            if "." in key or not is_whole:
                document.pop(key, None)
        if is_whole:
            change = collection.replace_one
        else:
            change = collection.update_many if self._is_many(self.method, file) else collection.update_one
        result = change(query, document, upsert=self.flag(self.upsert))
        if not result.acknowledged:
            return {}
        values = result.matched_count, result.modified_count, result.upserted_id
        return {name: str(value) for name, value in zip(self.writes, values, strict=True) if value is not None}


class PutMongoRecord(_Writing):
    """Inserts each record as a document, or upserts it by its key fields.

    A whole number is stored in 32 bits if it fits, and bytes as binary data.
    """

    source = Property("Record Reader", "Reads them.", required=True, service=READER, formerly=["record-reader"])
    batch_size = Count("Batch Size", "The most records in one request.", default="100", formerly=["insert_count"])
    is_ordered = Flag("Ordered", "A batch stops at its first error.", default="False", formerly=["ordered"])
    bypass = Flag("Bypass Validation", "Skips the collection's rules.", default="False", formerly=["bypass-validation"])
    keys = Property("Update Key Fields", "Paths such as `a.b`, with commas.", formerly=["update-key-fields"])
    method = Property(
        "Update Mode",
        _HOW_MANY,
        default="one",
        choices=_METHODS,
        depends_on={"Update Key Fields": []},
        formerly=["update-mode"],
    )

    def process(self, file: FlowFile) -> Output:
        from pymongo import InsertOne, UpdateMany, UpdateOne

        reader, keys = self.reader(self.source), names(self.keys.value)
        assert reader
        update = UpdateMany if self._is_many(self.method, file) else UpdateOne
        documents = (_for_bson(record.to_dict()) for record in reader.read(file))
        writes = (
            update({key: {"$eq": _at(key, it)} for key in keys}, {"$set": it}, upsert=True) if keys else InsertOne(it)
            for it in documents
        )
        with self.collection(file) as collection:
            for batch in batches(writes, self.number(self.batch_size)):
                collection.bulk_write(batch, self.flag(self.is_ordered), self.flag(self.bypass))
        return Output(sent_to=self.connection.address)


class PutMongoBulkOperations(_Writing):
    """Runs the content, a JSON array of operations as `bulkWrite` takes them in MongoDB's shell."""

    is_ordered = Switch("Ordered", "Runs them in order, and stops at the first error.", default="true")
    charset = Charset("Character Set", "That of the content.")

    def process(self, file: FlowFile) -> Output:
        writes = [_operation(item) for item in parse(file.content.decode(str(self.charset.value)), list)]
        with self.collection(file) as collection:
            collection.bulk_write(writes, self.flag(self.is_ordered))
        return Output(sent_to=self.connection.address)


class DeleteMongo(_Writing):
    """Deletes the documents that the content, a filter, matches."""

    method = Property(
        "Delete Mode",
        "How many matches go. The attribute is `mongodb.delete.mode`.",
        default="one",
        choices=("one", "many", "attr"),
        formerly=["delete-mongo-delete-mode"],
    )
    must_match = Switch(
        "Fail When Nothing Is Deleted",
        "Whether no match is a failure.",
        default="true",
        formerly=["delete-mongo-fail-on-no-delete"],
    )

    def process(self, file: FlowFile) -> Output:
        is_many = self._is_many(self.method, file, "mongodb.delete.mode")
        with self.collection(file) as collection:
            result = (collection.delete_many if is_many else collection.delete_one)(parse(file.text))
            return Output(
                relationship="failure" if self.flag(self.must_match) and not result.deleted_count else "success"
            )


def _at(path: str, value: Any) -> Any:
    for name in path.split("."):
        if not isinstance(value, dict) or (value := value.get(name)) is None:
            raise Failure(f"a record has no value for the key {path!r}")
    return value


def _for_bson(value: Any) -> Any:
    match value:
        case dict():
            return {name: _for_bson(inner) for name, inner in value.items()}
        case list():
            return [_for_bson(item) for item in value]
        case datetime.date() | datetime.time():
            from bson import DatetimeMS

            return DatetimeMS(milliseconds(value))
        case Decimal():
            from bson import Decimal128

            return Decimal128(value)
    return value


def _operation(item: Any) -> Any:
    import pymongo

    try:
        [(name, arguments)] = item.items()
        if name in ("insertOne", "updateOne", "updateMany", "replaceOne", "deleteOne", "deleteMany"):
            named = {key.replace("arrayFilters", "array_filters"): value for key, value in arguments.items()}
            return getattr(pymongo, name[0].upper() + name[1:])(**named)
    except (AttributeError, TypeError, ValueError) as error:
        raise Failure(f"an operation is malformed: {error}") from None
    raise Failure(f"{name!r} is not an operation")
