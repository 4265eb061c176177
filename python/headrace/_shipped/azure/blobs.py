from __future__ import annotations

import base64
import re
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from headrace._shipped.api import BOOLEAN, Dynamic, FlowFile, Output, Property
from headrace._shipped.azure._base import Downloading, checked, error_code
from headrace._shipped.azure._blobs import BlobListing, Deleting, OneBlob, container_property, create_container, uri
from headrace._shipped.clouds import Uploading, texts
from headrace._shipped.component import Component

_WRITES = {
    "azure.container, azure.blobname, azure.primaryUri": "Which blob it is.",
    "azure.etag, azure.blobtype, azure.length, azure.timestamp, mime.type, lang": "What is known of it.",
}


class ListAzureBlobStorage_v12(BlobListing):
    """Makes an empty FlowFile for each blob in a container that it has not listed before. Tested against Azurite."""


class _Encrypted(Component):
    ignores = ["Client-Side Encryption Key ID", "Client-Side Encryption Local Key"]

    encryption = Property(
        "Client-Side Encryption Key Type",
        "Whether the client encrypts.",
        default="NONE",
        choices=["NONE", "LOCAL"],
        unsupported=True,
    )


class FetchAzureBlobStorage_v12(_Encrypted, Downloading, OneBlob):
    """Replaces the content with a blob's, as a stream. Tested against Azurite."""

    writes = _WRITES

    def process(self, file: FlowFile) -> Output:
        with self.failing():
            blob = self.blob(file)
            return Output(self.download(blob.download_blob, file), _place(blob) | _facts(blob), came_from=uri(blob))


class _Writing(OneBlob):
    writes: ClassVar[Mapping[str, str]] = {
        **_WRITES,
        "azure.error.code": "Why Azure refused.",
        "azure.ignored": "With `IGNORE_RESOLUTION`: whether the blob was there, and is unchanged.",
    }

    creates = Property(
        "Create Container",
        "Whether to make it if it is missing.",
        default="false",
        choices=BOOLEAN,
        formerly=["create-container"],
    )
    conflict = Property(
        "Conflict Resolution Strategy",
        "What to do if the blob is there.",
        default="FAIL_RESOLUTION",
        choices=["FAIL_RESOLUTION", "IGNORE_RESOLUTION", "REPLACE_RESOLUTION"],
        formerly=["conflict-resolution-strategy"],
    )

    def error_attributes(self, error: Exception) -> dict[str, str]:
        return texts({"azure.error.code": error_code(error)})

    def write(
        self, file: FlowFile, content: Any, facts: Callable[[Any, Any], dict[str, str]], **options: Any
    ) -> Output:
        """`facts` gives the attributes, from the blob and the reply."""
        from azure.core.exceptions import ResourceExistsError

        if self.flag(self.creates):
            create_container(self.container(file))
        blob, ignores = self.blob(file), self.conflict.value == "IGNORE_RESOLUTION"
        try:
            reply = blob.upload_blob(content, overwrite=self.conflict.value == "REPLACE_RESOLUTION", **options)
            attributes = facts(blob, reply) | ({"azure.ignored": "false"} if ignores else {})
        except ResourceExistsError as error:
            if not ignores or error_code(error) != "BlobAlreadyExists":
                raise
            attributes = self.error_attributes(error) | {"azure.ignored": "true"}
        return Output(None, _place(blob) | attributes, sent_to=uri(blob))


class PutAzureBlobStorage_v12(_Encrypted, Uploading, _Writing):
    """Stores the content as a block blob, in up to 50,000 blocks of 16 MB. Tested against Azurite."""

    writes = {**_Writing.writes, "azure.usermetadata": "The metadata that was set."}

    container_name = container_property()
    blob_name = Property("Blob Name", "The blob.", required=True, expressions="attributes", formerly=["blob-name"])
    md5 = Property("Content MD5", "The content's MD5, in hexadecimal or Base64.", expressions="attributes")
    tag_prefix = Property("Blob Tag Prefix", "Attributes whose names start so become tags.", expressions="attributes")
    remove_prefix = Property(
        "Remove Tag Prefix", "Whether tags' names go without it.", default="false", choices=BOOLEAN
    )
    metadata = Dynamic("The blob's metadata of that name.", expressions="attributes")

    def process(self, file: FlowFile) -> Output:
        from azure.storage.blob import ContentSettings

        payload, metadata = self.payload(file), {key: self.text(it, file) or "" for key, it in self.metadata.items()}

        def facts(blob: Any, reply: Mapping[str, Any]) -> dict[str, str]:
            own = {"blobtype": "BlockBlob", "length": payload.size}
            own["usermetadata"] = "\n".join(map("=".join, metadata.items())) or None
            return texts(own, "azure.") | _version(reply) | {"mime.type": "application/octet-stream"}

        with self.failing(), payload.open() as content:
            settings = ContentSettings(content_md5=self._digest(file))
            options = {"metadata": metadata, "tags": self._tags(file), "content_settings": settings}
            return self.write(file, content, facts, length=payload.size, **options)

    def _digest(self, file: FlowFile) -> bytearray | None:
        if not (text := self.text(self.md5, file)):
            return None
        is_hexadecimal = re.fullmatch("[0-9A-Fa-f]{32}", text)
        return bytearray.fromhex(text) if is_hexadecimal else bytearray(base64.b64decode(text, validate=True))

    def _tags(self, file: FlowFile) -> dict[str, str] | None:
        if (prefix := self.text(self.tag_prefix, file)) is None:
            return None
        start = len(prefix) if self.flag(self.remove_prefix) else 0
        return {name[start:]: value for name, value in file.attributes.items() if name.startswith(prefix)}


class CopyAzureBlobStorage_v12(_Writing):
    """Copies a blob, within an account or to another. Unlike in NiFi, its bytes stream through this machine.

    Tested against Azurite.
    """

    from_credentials = Property(
        "Source Storage Credentials", "Its account.", required=True, service="AzureStorageCredentialsService_v12"
    )
    from_container = Property("Source Container Name", "Its container.", required=True, expressions="attributes")
    from_blob = Property("Source Blob Name", "The blob.", required=True, expressions="attributes")
    credentials = Property(
        "Destination Storage Credentials",
        "The copy's account.",
        required=True,
        service="AzureStorageCredentialsService_v12",
        formerly=["storage-credentials-service"],
    )
    container_name = Property(
        "Destination Container Name",
        "Its container, if another.",
        expressions="attributes",
        formerly=["container-name"],
    )
    blob_name = Property(
        "Destination Blob Name", "Its name, if another.", expressions="attributes", formerly=["blob-name"]
    )

    def container(self, file: FlowFile | None = None) -> Any:
        name = self.text(self.container_name if self.container_name.isSet() else self.from_container, file)
        return self.client(self.account(file)).get_container_client(checked(name, nests=False))

    def blob(self, file: FlowFile) -> Any:
        name = self.text(self.blob_name if self.blob_name.isSet() else self.from_blob, file)
        return self.container(file).get_blob_client(checked(name))

    def process(self, file: FlowFile) -> Output:
        with self.failing():
            place = checked(self.text(self.from_container, file), nests=False), checked(self.text(self.from_blob, file))
            client = self.client(self.account_of(self.from_credentials, file))
            source = client.get_blob_client(*place).download_blob(decompress=False)
            options = {"length": source.size, "content_settings": source.properties.content_settings}
            return self.write(file, source.chunks(), lambda blob, _: _facts(blob), **options)


class DeleteAzureBlobStorage_v12(Deleting):
    """Deletes a blob. One that is not there counts as deleted. Tested against Azurite."""

    snapshots = Property(
        "Delete Snapshots Option",
        "Whether its snapshots go too, or they alone.",
        default="NONE",
        choices=["NONE", "INCLUDE", "ONLY"],
        formerly=["delete-snapshots-option"],
    )


class _Question(OneBlob):
    relationships = {"found": "The blob is there.", "not found": "It is not.", "failure": "Azure did not say."}

    def ask(self, blob: Any) -> dict[str, str]:
        raise NotImplementedError

    def process(self, file: FlowFile) -> Output:
        from azure.core.exceptions import ResourceNotFoundError

        with self.failing():
            try:
                return Output(None, self.ask(self.blob(file)), "found")
            except ResourceNotFoundError as error:
                if error_code(error) != "BlobNotFound":
                    raise
                return Output(relationship="not found")


class FetchAzureBlobStorageMetadata(_Question):
    """Asks whether a blob is there, and for its metadata. Tested against Azurite."""

    writes = {"azure.user.metadata.*": "Each item."}

    def ask(self, blob: Any) -> dict[str, str]:
        return texts(blob.get_blob_properties().metadata, "azure.user.metadata.")


class FetchAzureBlobStorageTags(_Question):
    """Asks whether a blob is there, and for its tags. Tested against Azurite."""

    writes = {"azure.tag.*": "Each tag."}

    def ask(self, blob: Any) -> dict[str, str]:
        return texts(blob.get_blob_tags() or {}, "azure.tag.")


def _place(blob: Any) -> dict[str, str]:
    return {"azure.container": blob.container_name, "azure.blobname": blob.blob_name, "azure.primaryUri": uri(blob)}


def _version(reply: Mapping[str, Any]) -> dict[str, str]:
    # Java leaves the seconds out when they are 0.
    time = reply["last_modified"].strftime("%Y-%m-%dT%H:%M:%SZ").replace(":00Z", "Z")
    return {"azure.etag": reply["etag"].strip('"'), "azure.timestamp": time}


def _facts(blob: Any) -> dict[str, str]:
    found = blob.get_blob_properties()
    content = {"mime.type": found.content_settings.content_type, "lang": found.content_settings.content_language}
    return _version(found) | texts({"azure.blobtype": found.blob_type.value, "azure.length": found.size, **content})
