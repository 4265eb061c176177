from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from headrace._shipped.api import Failure, FlowFile, Output, Problem, Processor, Property
from headrace._shipped.kinds import PerFile, PerFlow, Size
from headrace._shipped.mongodb._client import QUERY_ATTRIBUTE, ClientService, Connection, DatabaseName, Mongo, failing
from headrace._shipped.mongodb._json import extended, parse

_FileName = partial(PerFile, "File Name", "The file's name in the bucket.", formerly=["gridfs-file-name"])


class _Grid(Mongo, Processor):
    package = "org.apache.nifi.processors.mongodb.gridfs"
    relationships = {"success": "It is done.", "failure": "It is not."}

    shared = ClientService(required=True, formerly=["gridfs-client-service"])
    database_name = DatabaseName(formerly=["gridfs-database-name"])
    bucket_name = PerFile("Bucket Name", "The bucket, if not `fs`.", formerly=["gridfs-bucket-name"])

    @contextmanager
    def _bucket(self, file: FlowFile) -> Iterator[tuple[Any, str]]:
        """The bucket, and its URI."""
        from gridfs import GridFSBucket

        connection, name = self.service(self.shared, Connection), self.text(self.bucket_name, file) or "fs"
        assert connection
        with failing():
            database = connection.open(self.text(self.database_name, file))
            yield GridFSBucket(database, name), f"{connection.address.rstrip('/')}/{name}"


class PutGridFS(_Grid):
    """Streams the content into a GridFS bucket.

    As in NiFi, uniqueness goes by the attribute `filename`, and by the field `md5`, which only old drivers wrote.
    """

    relationships = {**_Grid.relationships, "duplicate": "The bucket has it already."}
    writes = {"gridfs.id": "The file's identifier."}

    name = _FileName(required=True)
    prefix = PerFile(
        "File Properties Prefix", "Attributes with it become metadata.", formerly=["putgridfs-properties-prefix"]
    )
    unique = Property(
        "Enforce Uniqueness",
        "What makes a duplicate.",
        default="none",
        choices=("none", "both", "name", "hash"),
        formerly=["putgridfs-enforce-uniqueness"],
    )
    hash = PerFlow("Hash Attribute", "Has the MD5 hash.", default="hash.value", formerly=["putgridfs-hash-attribute"])
    chunk_size = Size(
        "Chunk Size", "That of a piece.", default="256 KB", expressions="attributes", formerly=["putgridfs-chunk-size"]
    )

    def process(self, file: FlowFile) -> Output:
        attributes, prefix = file.attributes, self.text(self.prefix, file)
        same = {"filename": attributes.get("filename")} if self.unique.value in ("name", "both") else {}
        if self.unique.value in ("hash", "both"):
            same["md5"] = attributes.get(str(self.text(self.hash)))
            if not same["md5"]:
                raise Failure(f"it lacks the attribute {self.text(self.hash)}")
        metadata = {
            key.removeprefix(prefix.removesuffix(".") + "."): value
            for key, value in attributes.items()
            if prefix and key.startswith(prefix)
        }
        with self._bucket(file) as (bucket, uri), file.open() as content:
            if same and list(bucket.find(same, limit=1)):
                return Output(relationship="duplicate")
            size = self.size(self.chunk_size, file)
            made = bucket.upload_from_stream(self.text(self.name, file), content, size, metadata)
        return Output(None, {"gridfs.id": str(made)}, sent_to=f"{uri}/{made}")


class _Searching(_Grid):
    name = _FileName()
    query = PerFile("Query", "A filter, in the place of a name.", formerly=["gridfs-query", "delete-gridfs-query"])
    query_attribute = QUERY_ATTRIBUTE

    def _search(self, file: FlowFile) -> tuple[dict[str, Any], dict[str, str]]:
        """The filter, and the attribute that shows it."""
        if self.name.value:
            text = f"{{ {extended({'filename': self.text(self.name, file)})[1:]}"
        else:
            text = str(self.text(self.query, file)) if self.query.value else file.text
        return parse(text), {name: text} if (name := self.text(self.query_attribute, file)) else {}


class FetchGridFS(_Searching):
    """Fetches the files that a name, a query or else the content selects."""

    relationships = {**_Grid.relationships, "original": "The input."}
    writes = {"filename": "The file's name.", "gridfs.file.metadata": "Its metadata, as JSON."}

    mode = Property(
        "Operation Mode",
        "When the files are passed on.",
        default="all-at-once",
        choices=("all-at-once", "streaming"),
        unsupported=["streaming"],
        formerly=["mongo-operation-mode"],
    )

    def process(self, file: FlowFile) -> Iterator[Output]:
        query, attributes = self._search(file)
        with self._bucket(file) as (bucket, uri):
            for found in bucket.find(query):
                own = {"filename": found.filename, "gridfs.file.metadata": extended(found.metadata or {})}
                yield Output(found, attributes | own, came_from=f"{uri}/{found._id}")


class DeleteGridFS(_Searching):
    """Deletes the first file that a name or a query selects. If there is none, that is a failure."""

    def check(self) -> Iterator[Problem]:
        if bool(self.name.value) == bool(self.query.value):
            yield Problem("invalid", "it needs either File Name or Query", "set one")

    def process(self, file: FlowFile) -> Output:
        query, attributes = self._search(file)
        with self._bucket(file) as (bucket, _):
            for found in bucket.find(query, limit=1):
                bucket.delete(found._id)
                return Output(None, attributes)
        raise Failure("no file matches")
