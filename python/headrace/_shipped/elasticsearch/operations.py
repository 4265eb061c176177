import time
from collections.abc import Mapping
from typing import Any, ClassVar

from headrace._shipped.api import Dynamic, Failure, FlowFile, Output, Property, Service
from headrace._shipped.documents import DocumentLookup
from headrace._shipped.elasticsearch._cluster import Options, Refusal
from headrace._shipped.elasticsearch._rest import TROUBLE, Client, Part, Querying, Rest
from headrace._shipped.kinds import PerFile, PerFlow
from headrace._shipped.plain import compact


class GetElasticsearch(Rest):
    """Fetches one document by its identifier."""

    input_is_optional = True
    relationships = {"document": "It is there.", "not_found": "It is not.", **TROUBLE}
    writes = {"filename": "The identifier.", "elasticsearch.index": "The index.", "elasticsearch.type": "The type."}
    error_attribute = "elasticsearch.get.error"

    id = PerFile("Document Id", "The identifier.", required=True, formerly=["get-es-id"])
    destination = Property(
        "Destination",
        "Where it goes.",
        default="flowfile-content",
        choices=("flowfile-content", "flowfile-attribute"),
        formerly=["get-es-destination"],
    )
    attribute = PerFile(
        "Attribute Name",
        "Gets it.",
        default="elasticsearch.doc",
        depends_on={"Destination": ["flowfile-attribute"]},
        formerly=["get-es-attribute-name"],
    )

    def poll(self) -> Output | None:
        return self.process(None)

    def process(self, file: FlowFile | None) -> Output | None:
        (index, kind), identifier = self.target(file), self.text(self.id, file)
        with self.failing():
            document = _fetch(self, index, kind, identifier, self.options(file))
        if document is None:
            return None if file is None else Output(relationship="not_found")
        attributes = {name: text for name, text in zip(self.writes, (identifier, index, kind), strict=True) if text}
        if self.destination.value == "flowfile-content":
            return Output(document, attributes, "document", came_from=self.uri(file))
        attributes[str(self.text(self.attribute, file))] = document
        return Output(None, attributes, "document", came_from=self.uri(file))


def _fetch(user: Client, index: str | None, kind: str | None, identifier: str | None, options: Options) -> str | None:
    if not index or not identifier:
        raise Failure("the index or the document's identifier is empty")
    try:
        return compact(user.client.call("GET", [index, kind or "_doc", identifier], options).get("_source", {}))
    except Refusal as error:
        if error.status != 404:
            raise
        return None


class _ByQuery(Querying):
    input_is_optional = True
    relationships = {"success": "It is done.", **TROUBLE}
    verb: ClassVar[str]

    def poll(self) -> Output:
        return self.process(None)

    def process(self, file: FlowFile | None) -> Output:
        began = time.monotonic()
        with self.failing():
            query = self.query_text(file)
            self.client.call("POST", [*self.target(file), f"_{self.verb}_by_query"], self.options(file), query)
        took = {f"elasticsearch.{self.verb}.took": str(round((time.monotonic() - began) * 1000))}
        return Output(None, took | self.naming(query, file))


class DeleteByQueryElasticsearch(_ByQuery):
    """Deletes the documents that a query finds."""

    verb, error_attribute = "delete", "elasticsearch.delete.error"
    writes = {"elasticsearch.delete.took": "In milliseconds.", error_attribute: "Why it failed."}


class UpdateByQueryElasticsearch(_ByQuery):
    """Updates the documents that a query finds."""

    verb, error_attribute = "update", "elasticsearch.update.error"
    writes = {"elasticsearch.update.took": "In milliseconds.", error_attribute: "Why it failed."}

    script = Part("Script", "The request's `script`.", formerly=["el-rest-script"])

    def parts(self, file: FlowFile | None) -> dict[str, Any]:
        return super().parts(file) | self.parsed(file, script=self.script)


class _Lookup(Client):
    package = "org.apache.nifi.elasticsearch"
    bundle = "nifi-elasticsearch-client-service-nar"

    index = PerFlow("Index", "The index.", required=True, formerly=["el-lookup-index"])
    kind = PerFlow("Type", "The document type, for old servers.", formerly=["el-lookup-type"])


class ElasticSearchLookupService(_Lookup, DocumentLookup):
    """Finds the first document that matches the coordinates, or `_id`. A name with dots is a nested field.

    A schema from a registry, and mappings of fields, are refused.
    """

    mappings = Dynamic("Maps a JSON path to a record path.", unsupported=True)

    def lookup(self, coordinates: Mapping[str, Any], attributes: Mapping[str, str]) -> Any:
        if "_id" in coordinates and (len(coordinates) > 1 or not isinstance(coordinates["_id"], str)):
            raise Failure("_id must be a string, and the only coordinate")
        musts = [
            {"nested": {"path": name.rpartition(".")[0], "query": {"match": {name: value}}}}
            if "." in name
            else {"match": {name: value}}
            for name, value in coordinates.items()
        ]
        path, query = [self.text(self.index), self.text(self.kind), "_search"], {"bool": {"must": musts}}
        hits = self.client.call("POST", path, Options(), {"size": 1, "query": query})["hits"]["hits"]
        return self.shaped(hits[0]["_source"], attributes) if hits else None


class ElasticSearchStringLookupService(_Lookup, Service):
    """Gives the JSON of the document whose identifier is the coordinate `es_document_id`.

    A missing document is no match, where NiFi fails.
    """

    provides = ("LookupService", "StringLookupService")

    def lookup(self, coordinates: Mapping[str, Any], attributes: Mapping[str, str]) -> str | None:
        identifier = str(coordinates.get("es_document_id") or "")
        return _fetch(self, self.text(self.index), self.text(self.kind), identifier, Options())
