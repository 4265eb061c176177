"""NiFi 1's first Blob processors, which differ from those named `_v12` in their credentials and attributes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from headrace._shipped import java
from headrace._shipped.api import BOOLEAN, FlowFile, Output, Problem, Property
from headrace._shipped.azure._account import Account, OldCredentials
from headrace._shipped.azure._base import Downloading
from headrace._shipped.azure._blobs import (
    BlobListing,
    Blobs,
    Deleting,
    OneBlob,
    container_property,
    create_container,
    uri,
)
from headrace._shipped.clouds import texts
from headrace._shipped.component import Component
from headrace._shipped.plain import milliseconds

_BLOB = Property("blob", "The blob.", default="${azure.blobname}", expressions="attributes")


class _Old(OldCredentials, Blobs):
    credentials = Property(
        "storage-credentials-service",
        "The account, in the place of the others.",
        service="AzureStorageCredentialsService",
    )
    container_name = container_property()

    def check(self) -> Iterable[Problem]:
        return () if self.credentials.isSet() else self.own_problems()

    def account(self, file: FlowFile | None) -> Account:
        return super().account(file) if self.credentials.isSet() else self.own_account(file)


class _Encrypted(Component):
    ignores = ["cse-key-id", "cse-symmetric-key-hex"]

    encryption = Property(
        "cse-key-type", "Whether the client encrypts.", default="NONE", choices=["NONE", "SYMMETRIC"], unsupported=True
    )


class ListAzureBlobStorage(_Old, BlobListing):
    """Makes an empty FlowFile for each blob in a container that it has not listed before. Tested against Azurite."""

    prefix = Property("prefix", "How the names start.", expressions="environment")

    def describe(self, blob: Any, account: Account) -> dict[str, Any]:
        record, path = super().describe(blob, account), quote(f"{blob.container}/{blob.name}", "/!$&'()*+,;=:@")
        return record | {
            "blobType": "Block" if record["blobType"] == "BlockBlob" else "Page",
            "etag": f'"{record["etag"]}"',
            "filename": path.rpartition("/")[2],
            "primaryUri": f"{account.url}/{path}",
            "secondaryUri": f"https://{account.name}-secondary.{account.suffix}/{path}",
        }


class FetchAzureBlobStorage(_Encrypted, _Old, Downloading, OneBlob):
    """Replaces the content with a blob's, as a stream. Tested against Azurite."""

    writes = {"azure.length": "The size of the whole blob."}

    blob_name = _BLOB

    def process(self, file: FlowFile) -> Output:
        with self.failing():
            blob = self.blob(file)
            content = self.download(blob.download_blob, file)
            return Output(content, {"azure.length": str(blob.get_blob_properties().size)}, came_from=uri(blob))


class PutAzureBlobStorage(_Encrypted, _Old, OneBlob):
    """Stores the content as a block blob, in the place of any of that name. Tested against Azurite."""

    writes = {"azure.container, azure.primaryUri, azure.etag, azure.length, azure.timestamp": "What is known of it."}

    blob_name = Property("blob", "The blob.", required=True, expressions="attributes")
    creates = Property(
        "azure-create-container", "Whether to make it if it is missing.", default="false", choices=BOOLEAN
    )

    def process(self, file: FlowFile) -> Output:
        with self.failing(), file.open() as content:
            if self.flag(self.creates):
                create_container(self.container(file))
            blob = self.blob(file)
            reply = blob.upload_blob(content, length=file.size, overwrite=True)
        facts = {
            "container": blob.container_name,
            "primaryUri": uri(blob),
            "etag": reply["etag"],
            "length": file.size,
            "timestamp": java.format_time("EEE MMM dd HH:mm:ss zzz yyyy", milliseconds(reply["last_modified"])),
        }
        return Output(None, texts(facts, "azure."), sent_to=uri(blob))


class DeleteAzureBlobStorage(_Old, Deleting):
    """Deletes a blob. One that is not there counts as deleted. Tested against Azurite."""

    blob_name = _BLOB
    snapshots = Property(
        "delete-snapshots-option",
        "Whether its snapshots go too, or they alone.",
        default="NONE",
        choices=["NONE", "INCLUDE_SNAPSHOTS", "DELETE_SNAPSHOTS_ONLY"],
    )
