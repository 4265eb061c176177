"""How the types reach a database."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from headrace._shipped.api import Failure, Problem, Processor, Property
from headrace._shipped.component import Component, Subject
from headrace._shipped.kinds import PerFile, PerFlow

_CONCERNS: dict[str, dict[str, Any]] = {
    "ACKNOWLEDGED": {},
    "UNACKNOWLEDGED": {"w": 0},
    "FSYNCED": {"j": True},
    "JOURNALED": {"j": True},
    "REPLICA_ACKNOWLEDGED": {"w": 2},
    "MAJORITY": {"w": "majority"},
    "W1": {"w": 1},
    "W2": {"w": 2},
    "W3": {"w": 3},
}
_SILENCE_MS = 300_000

QUERY_ATTRIBUTE = PerFile("Query Output Attribute", "Gets the query.", formerly=["mongo-query-attribute"])
ClientService = partial(Property, "Client Service", "The connection.", service="MongoDBClientService")
DatabaseName = partial(PerFile, "Mongo Database Name", "The database.", required=True)
CollectionName = partial(PerFile, "Mongo Collection Name", "The collection.", required=True)


class Mongo(Component):
    bundle = "nifi-mongodb-nar"
    requires = ("pymongo>=4.3,<5",)


class Connection(Mongo):
    ignores = ("ssl-client-auth",)

    uri = PerFlow("Mongo URI", "The servers, in the place of a Client Service.")
    stores = Property(
        "SSL Context Service",
        "Whom to trust, and the client's certificate.",
        service="SSLContextProvider",
        formerly=["ssl-context-service"],
    )
    concern = Property(
        "Write Concern",
        "What a write waits for.",
        default="ACKNOWLEDGED",
        choices=tuple(_CONCERNS),
        formerly=["mongo-write-concern"],
    )

    def check(self) -> Iterator[Problem]:
        uri = self.text(self.uri) or ""
        if uri and not uri.startswith(("mongodb://", "mongodb+srv://")):
            yield Problem("invalid", "it is not a MongoDB URI", "start it with mongodb://", "Mongo URI")
        if found := re.search(r"(?i)authMechanism=(GSSAPI|MONGODB-AWS|MONGODB-OIDC)", uri):
            yield Problem("unsupported", f"Headrace does not implement {found[1]}", "use SCRAM or X.509", "Mongo URI")

    def credentials(self) -> dict[str, Any]:
        return {}

    @cached_property
    def client(self) -> Any:
        from pymongo import MongoClient

        uri, options = str(self.text(self.uri)), self.credentials()
        if "sockettimeoutms=" not in uri.lower():
            options["socketTimeoutMS"] = _SILENCE_MS
        if tls := self.tls(self.stores):
            files = {"tlsCAFile": tls.trusted_file, "tlsCertificateKeyFile": tls.identity_file}
            options |= {"tls": True} | {name: file for name, file in files.items() if file}
        return MongoClient(uri, tz_aware=True, **options)

    def stop(self) -> None:
        if "client" in vars(self):
            self.client.close()

    def open(self, database: str | None, level: str | None = None) -> Any:
        from pymongo import WriteConcern

        concern = _CONCERNS.get(level or "") or _CONCERNS[str(self.concern.value)]
        return self.client.get_database(database or "", write_concern=WriteConcern(**concern) if concern else None)

    @cached_property
    def address(self) -> str:
        """The URI without its secrets."""
        return re.sub(r"(?<=://).*@", "", str(self.text(self.uri))).partition("?")[0]


class CollectionUser(Connection, Processor):
    package = "org.apache.nifi.processors.mongodb"

    shared = ClientService(formerly=["mongo-client-service"])
    database_name = DatabaseName()
    collection_name = CollectionName()

    def check(self) -> Iterator[Problem]:
        yield from super().check()
        if bool(self.shared.value) == bool(self.uri.value):
            yield Problem("invalid", "it needs either a Client Service or a Mongo URI", "set one", "Client Service")

    @property
    def connection(self) -> Connection:
        return self.service(self.shared, Connection) or self

    @contextmanager
    def collection(self, subject: Subject) -> Iterator[Any]:
        with failing():
            database = self.connection.open(self.text(self.database_name, subject), self.concern.value)
            yield database[self.text(self.collection_name, subject) or ""]


@contextmanager
def failing() -> Iterator[None]:
    from bson.errors import BSONError
    from pymongo.errors import PyMongoError

    try:
        yield
    except (PyMongoError, BSONError) as error:
        raise Failure(f"MongoDB: {error}") from None
