"""What the Blob processors of both generations share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, ClassVar
from urllib.parse import quote

from headrace._shipped.api import FlowFile, Output, Property
from headrace._shipped.azure._account import Account
from headrace._shipped.azure._base import Azure, AzureListing, checked
from headrace._shipped.clouds import AVRO_TIME, avro_schema, texts
from headrace._shipped.listing import Entry
from headrace._shipped.plain import milliseconds

_ATTRIBUTES = {
    "blobName": "azure.blobname",
    "blobType": "azure.blobtype",
    "filename": "filename",
    "container": "azure.container",
    "length": "azure.length",
    "lastModified": "azure.timestamp",
    "etag": "azure.etag",
    "language": "lang",
    "contentType": "mime.type",
    "primaryUri": "azure.primaryUri",
    "secondaryUri": "azure.secondaryUri",
}
"""The fields of a listed blob's record, each with its attribute."""


def container_property(default: str | None = None) -> Property:
    return Property(
        "Container Name",
        "The container.",
        required=True,
        default=default,
        expressions="attributes",
        formerly=["container-name"],
    )


def uri(blob: Any) -> str:
    return str(blob.url).partition("?")[0]


def create_container(container: Any) -> None:
    from azure.core.exceptions import ResourceExistsError

    if not container.exists():
        with suppress(ResourceExistsError):
            container.create_container()


class Blobs(Azure):
    credentials = Property(
        "Storage Credentials",
        "The account.",
        required=True,
        service="AzureStorageCredentialsService_v12",
        formerly=["storage-credentials-service"],
    )
    container_name = container_property("${azure.container}")

    def client_type(self) -> Any:
        from azure.storage.blob import BlobServiceClient

        return BlobServiceClient

    def account(self, file: FlowFile | None) -> Account:
        return self.account_of(self.credentials, file)

    def container(self, file: FlowFile | None = None) -> Any:
        name = checked(self.text(self.container_name, file), nests=False)
        return self.client(self.account(file)).get_container_client(name)


class OneBlob(Blobs):
    blob_name = Property(
        "Blob Name", "The blob.", default="${azure.blobname}", expressions="attributes", formerly=["blob-name"]
    )

    def blob(self, file: FlowFile) -> Any:
        return self.container(file).get_blob_client(checked(self.text(self.blob_name, file)))


class Deleting(OneBlob):
    snapshots: ClassVar[Property]

    def process(self, file: FlowFile) -> Output:
        from azure.core.exceptions import ResourceNotFoundError

        option = (self.snapshots.value or "").lower()
        with self.failing(), suppress(ResourceNotFoundError):
            self.blob(file).delete_blob(next((word for word in ("include", "only") if word in option), None))
        return Output()


class BlobListing(AzureListing, Blobs):
    writes: ClassVar[Mapping[str, str]] = {
        "filename, azure.container, azure.blobname, azure.primaryUri": "Which blob it is.",
        "azure.etag, azure.blobtype, azure.length, azure.timestamp, mime.type, lang": "What the listing says.",
    }
    schema = avro_schema(
        dict.fromkeys(["blobName", "blobType", "filename", "container"], "string")
        | {"length": "long", "lastModified": AVRO_TIME},
        " ".join(_ATTRIBUTES),
    )

    container_name = container_property()
    prefix = Property(
        "Blob Name Prefix", "How the names start.", expressions="environment", formerly=["blob-name-prefix"]
    )

    def origin(self) -> list[str | None]:
        return [self.text(self.container_name), self.text(self.prefix)]

    def entries(self, since: int) -> Iterator[Entry]:
        with self.failing():
            container, account = self.container(), self.account(None)
            for blob in container.list_blobs(self.text(self.prefix)):
                record = self.describe(blob, account)
                entry = Entry(record["primaryUri"], milliseconds(blob.last_modified), blob.size, record)
                if self.admits(entry):
                    yield entry

    def describe(self, blob: Any, account: Account) -> dict[str, Any]:
        return {
            "blobName": blob.name,
            "blobType": blob.blob_type.value,
            "filename": blob.name.rpartition("/")[2],
            "container": blob.container,
            "length": blob.size,
            "lastModified": blob.last_modified,
            "etag": blob.etag.strip('"'),
            "language": blob.content_settings.content_language,
            "contentType": blob.content_settings.content_type,
            "primaryUri": f"{account.url}/{quote(blob.container)}/{blob.name}",
        }

    def attributes(self, entry: Entry) -> dict[str, str]:
        return texts({_ATTRIBUTES[field]: value for field, value in entry.found.items()})
