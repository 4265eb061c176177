"""What the types that use the client service share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar

from headrace._core import RecordError
from headrace._shipped.api import Dynamic, Failure, FlowFile, Processor, Property
from headrace._shipped.component import Component
from headrace._shipped.elasticsearch._cluster import REQUIRES, Options, Refusal, as_json
from headrace._shipped.elasticsearch.client_service import ElasticSearchClientServiceImpl
from headrace._shipped.kinds import PerFile
from headrace._shipped.plain import compact

TROUBLE = {"failure": "It cannot be done, or the cluster did not answer.", "retry": "The cluster is unavailable (503)."}
BUILT = {"Query Definition Style": ["build"]}
Part = partial(PerFile, depends_on=BUILT)


class Client(Component):
    requires = REQUIRES

    shared = Property(
        "Client Service",
        "The connection.",
        required=True,
        service="ElasticSearchClientService",
        formerly=["el-rest-client-service"],
    )

    @property
    def client(self) -> ElasticSearchClientServiceImpl:
        client = self.service(self.shared, ElasticSearchClientServiceImpl)
        assert client
        return client


class Rest(Client, Processor):
    package = "org.apache.nifi.processors.elasticsearch"
    bundle = "nifi-elasticsearch-restapi-nar"
    ignores: ClassVar[tuple[str, ...]] = ("Max JSON Field String Length",)
    error_attribute: ClassVar[str]

    index = PerFile("Index", "The index.", required=True, formerly=["el-rest-fetch-index"])
    kind = PerFile("Type", "The document type, for old servers.", formerly=["el-rest-type"])
    others = Dynamic("A parameter of the URL or, after `HEADER:`, a header.", expressions="attributes")

    def target(self, file: FlowFile | None) -> list[str | None]:
        return [(self.text(self.index, file) or "").strip("/"), self.text(self.kind, file)]

    def uri(self, file: FlowFile | None) -> str:
        return self.client.cluster.url(self.target(file))

    def named(self, file: FlowFile | None, prefix: str) -> dict[str, str]:
        texts = {name: self.text(value, file) or "" for name, value in self.others.items() if name.startswith(prefix)}
        return {name.removeprefix(prefix).strip(): text for name, text in texts.items() if text.strip()}

    def options(self, file: FlowFile | None) -> Options:
        named = self.named(file, "").items()
        parameters = {name: text for name, text in named if not name.startswith(("HEADER:", "BULK:"))}
        return Options(parameters, self.named(file, "HEADER:"))

    def failure(self, error: Exception) -> Failure:
        is_passing = isinstance(error, Refusal) and error.status == 503 and "retry" in self.relationships
        return Failure(error, {self.error_attribute: str(error)}, "retry" if is_passing else "failure", penalize=True)

    @contextmanager
    def failing(self) -> Iterator[None]:
        try:
            yield
        except (Refusal, Failure, RecordError) as error:
            raise self.failure(error) from None


class Asking(Rest):
    query_attribute = PerFile("Query Attribute", "Gets the query.", formerly=["el-query-attribute"])

    def query_text(self, file: FlowFile | None) -> str:
        return compact(self.parts(file))

    def parts(self, file: FlowFile | None) -> dict[str, Any]:
        """The query, as the properties build it."""
        return {}

    def parsed(self, file: FlowFile | None, **parts: Any) -> dict[str, Any]:
        return {name: as_json(self.text(value, file)) for name, value in parts.items() if value.value}

    def naming(self, query: str, file: FlowFile | None) -> dict[str, str]:
        return {name: query} if (name := self.text(self.query_attribute, file)) else {}


class Querying(Asking):
    style = Property(
        "Query Definition Style",
        "Whether the query is given whole, or in parts.",
        default="full",
        choices=("full", "build"),
        formerly=["el-rest-query-definition-style"],
    )
    query = PerFile(
        "Query",
        "The request's JSON. Without it, the input's content.",
        depends_on={"Query Definition Style": ["full"]},
        formerly=["el-rest-query"],
    )
    clause = Part("Query Clause", "The request's `query`.", formerly=["el-rest-query-clause"])

    def query_text(self, file: FlowFile | None) -> str:
        if self.style.value == "build":
            return super().query_text(file)
        text = file.text if file is not None and not self.query.value else self.text(self.query, file)
        return text if text and text.strip() else "{}"

    def parts(self, file: FlowFile | None) -> dict[str, Any]:
        return self.parsed(file, query=self.clause) | super().parts(file)
