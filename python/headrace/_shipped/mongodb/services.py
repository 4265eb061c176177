from collections.abc import Mapping
from typing import Any

from headrace._shipped.api import Failure, Property, Service
from headrace._shipped.documents import DocumentLookup
from headrace._shipped.kinds import PerFlow
from headrace._shipped.mongodb._client import ClientService, CollectionName, Connection, DatabaseName, Mongo
from headrace._shipped.mongodb._json import parse, plain


class MongoDBControllerService(Connection, Service):
    """A connection to MongoDB.

    A server may be silent for five minutes, unless the URI has a `socketTimeoutMS`. Kerberos, AWS and OIDC logins are
    refused.
    """

    package = "org.apache.nifi.mongodb"
    bundle = "nifi-mongodb-services-nar"
    provides = ("MongoDBClientService",)

    uri = PerFlow("Mongo URI", "Such as `mongodb://one:27017,two:27017`.", required=True, formerly=["mongo-uri"])
    user = PerFlow("Database User", "The user.")
    password = PerFlow("Password", "The user's password.", sensitive=True)

    def credentials(self) -> dict[str, Any]:
        user, password = self.text(self.user), self.text(self.password)
        return {"username": user, "password": password} if user and password else {}


class MongoDBLookupService(Mongo, DocumentLookup):
    """Finds the first document whose fields equal the coordinates.

    An ObjectId comes as text, and a date as milliseconds. A schema from a registry is refused.
    """

    package = "org.apache.nifi.mongodb"
    bundle = "nifi-mongodb-services-nar"

    shared = ClientService(required=True, formerly=["mongo-lookup-client-service"])
    database_name = DatabaseName(formerly=["mongo-db-name"])
    collection_name = CollectionName(formerly=["mongo-collection-name"])
    field = Property("Lookup Value Field", "The field to give, if not all.", formerly=["mongo-lookup-value-field"])
    projection = Property("Projection", "The fields to fetch, as JSON.", formerly=["mongo-lookup-projection"])

    def faults(self) -> tuple[type[Exception], ...]:
        from pymongo.errors import PyMongoError

        return (PyMongoError,)

    def lookup(self, coordinates: Mapping[str, Any], attributes: Mapping[str, str]) -> Any:
        if not coordinates:
            raise Failure("there are no coordinates, so any document would match")
        connection = self.service(self.shared, Connection)
        assert connection
        database = connection.open(self.text(self.database_name, attributes))
        found = database[self.text(self.collection_name, attributes)].find_one(
            {name: {"$eq": value} for name, value in coordinates.items()}, parse(self.projection.value or "{}") or None
        )
        if found is None:
            return None
        return plain(found.get(self.field.value)) if self.field.value else self.shaped(plain(found), attributes)
