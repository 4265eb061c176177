"""What the Cloud Storage processors share."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from headrace._shipped.api import FlowFile, Property, validators
from headrace._shipped.clouds import moment, texts
from headrace._shipped.component import Component
from headrace._shipped.gcp._base import Google, segment

WRITES = {
    "gcs.bucket, gcs.key, gcs.generation, gcs.size, gcs.etag, gcs.md5, gcs.*": "What is known of the object.",
    "mime.type": "Its Content-Type.",
}
FIELDS = {
    "bucket": "bucket",
    "name": "key",
    "size": "size",
    "cacheControl": "cache.control",
    "componentCount": "component.count",
    "contentDisposition": "content.disposition",
    "contentEncoding": "content.encoding",
    "contentLanguage": "content.language",
    "crc32c": "crc32c",
    "createTime": "create.time",
    "updateTime": "update.time",
    "encryptionAlgorithm": "encryption.algorithm",
    "encryptionKeySha256": "encryption.sha256",
    "etag": "etag",
    "generatedId": "generated.id",
    "generation": "generation",
    "md5": "md5",
    "mediaLink": "media.link",
    "metageneration": "metageneration",
    "owner": "owner",
    "ownerType": "owner.type",
    "uri": "uri",
}
"""The fields of an object's record, each with its attribute."""


def record_of(found: Mapping[str, Any]) -> dict[str, Any]:
    encryption = found.get("customerEncryption", {})
    owner_type, owner = _entity(found.get("owner", {}))
    return {name: found.get(name) for name in FIELDS} | {
        **{name: int(found[name]) for name in ("size", "generation", "metageneration") if name in found},
        "createTime": moment(found["timeCreated"]),
        "updateTime": moment(found["updated"]),
        "encryptionAlgorithm": encryption.get("encryptionAlgorithm"),
        "encryptionKeySha256": encryption.get("keySha256"),
        "generatedId": found.get("id"),
        "md5": found.get("md5Hash"),
        "owner": owner,
        "ownerType": owner_type,
        "uri": found.get("selfLink"),
    }


def attributes_of(found: Mapping[str, Any]) -> dict[str, str]:
    facts = {FIELDS[name]: value for name, value in record_of(found).items()}
    return texts(facts, "gcs.") | texts({"mime.type": found.get("contentType")})


def read_attributes_of(found: Mapping[str, Any]) -> dict[str, str]:
    """A listing and a download also give the name and the ACL."""
    roles: dict[str, list[str]] = {}
    for grant in found.get("acl", ()):
        roles.setdefault(f"gcs.acl.{grant['role'].lower()}", []).extend(filter(None, _entity(grant)[1:]))
    return attributes_of(found) | {role: ",".join(who) for role, who in roles.items()} | {"filename": found["name"]}


def _entity(grant: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The kind and the name, from such as `user-ada@example.org` or `project-owners-1234`."""
    kind, _, name = grant.get("entity", "").partition("-")
    if kind in ("allUsers", "allAuthenticatedUsers"):
        return "user", kind
    if kind == "project":
        return kind, name.partition("-")[2]
    return (kind, name) if kind in ("user", "group", "domain") else (None, None)


class Storage(Google):
    package = "org.apache.nifi.processors.gcp.storage"

    retries = Property(
        "Number of Retries",
        "How often a request is tried in all, while the cause may pass.",
        default="6",
        validator=validators.INTEGER_VALIDATOR,
        formerly=["gcp-retry-count"],
    )
    endpoint = Property(
        "Storage API URL",
        "A URL in the place of Google's.",
        expressions="environment",
        validator=validators.URL_VALIDATOR,
        formerly=["storage-api-url"],
    )

    def attempts(self) -> int:
        return self.number(self.retries) or 1

    def server(self) -> str:
        return (self.text(self.endpoint) or "https://storage.googleapis.com").rstrip("/")

    def objects(self, bucket: str | None, prefix: str = "") -> str:
        return f"{self.server()}{prefix}/storage/v1/b/{segment(bucket)}/o"


class StorageObject(Storage):
    bucket = Property(
        "Bucket", "Its bucket.", default="${gcs.bucket}", expressions="attributes", formerly=["gcs-bucket"]
    )
    key = Property("Key", "The object's name.", default="${filename}", expressions="attributes", formerly=["gcs-key"])

    def url(self, file: FlowFile, prefix: str = "") -> str:
        return f"{self.objects(self.text(self.bucket, file), prefix)}/{segment(self.text(self.key, file))}"

    def transit(self, file: FlowFile) -> str:
        server = urlsplit(self.server())
        return f"{server.scheme}://{self.text(self.bucket, file)}.{server.hostname}/{self.text(self.key, file)}"


class Encrypted(Component):
    encryption_key = Property(
        "Server Side Encryption Key",
        "Your AES-256 key for the object, in Base64.",
        sensitive=True,
        expressions="attributes",
        formerly=["gcs-server-side-encryption-key"],
    )

    def key_headers(self, file: FlowFile) -> dict[str, str]:
        if (text := self.text(self.encryption_key, file)) is None:
            return {}
        key = base64.b64decode(text)
        headers = {"key": key, "key-sha256": hashlib.sha256(key).digest()}
        encoded = {name: base64.b64encode(value).decode() for name, value in headers.items()}
        return texts({"algorithm": "AES256", **encoded}, "x-goog-encryption-")
