from __future__ import annotations

from headrace._core import spool
from headrace._shipped.api import BOOLEAN, Dynamic, FlowFile, Output, Property, validators
from headrace._shipped.clouds import PIECE, Ranged, Uploading, given
from headrace._shipped.gcp._base import Refused
from headrace._shipped.gcp._storage import WRITES, Encrypted, StorageObject, attributes_of, read_attributes_of

_ACLS = {
    "ALL_AUTHENTICATED_USERS": "allAuthenticatedUsers",
    "AUTHENTICATED_READ": "authenticatedRead",
    "BUCKET_OWNER_FULL_CONTROL": "bucketOwnerFullControl",
    "BUCKET_OWNER_READ": "bucketOwnerRead",
    "PRIVATE": "private",
    "PROJECT_PRIVATE": "projectPrivate",
    "PUBLIC_READ": "publicRead",
}


def _generation(key: str) -> Property:
    return Property(
        key,
        "The object's generation, if not the latest.",
        expressions="attributes",
        validator=validators.POSITIVE_LONG_VALIDATOR,
        formerly=["gcs-generation"],
    )


class PutGCSObject(Uploading, Encrypted, StorageObject):
    """Stores the content as an object, as a stream. Tested against gcp-storage-emulator."""

    writes = WRITES

    content_type = Property(
        "Content Type",
        "Its media type.",
        default="${mime.type}",
        expressions="attributes",
        formerly=["gcs-content-type"],
    )
    checksum = Property(
        "CRC32C Checksum",
        "In Base64. The content must have it.",
        expressions="attributes",
        formerly=["gcs-object-crc32c"],
    )
    acl = Property("Object ACL", "Who may use it.", choices=list(_ACLS), formerly=["gcs-object-acl"])
    overwrite = Property(
        "Overwrite Object",
        "Otherwise it fails if the name is taken.",
        default="true",
        choices=BOOLEAN,
        formerly=["gcs-overwrite-object"],
    )
    disposition = Property(
        "Content Disposition Type",
        "How a browser takes it.",
        choices=["inline", "attachment"],
        formerly=["gcs-content-disposition-type"],
    )
    gzip = Property(
        "GZIP Compression Enabled",
        "Has no effect: requests are not compressed, and the object is the same either way.",
        default="true",
        choices=BOOLEAN,
        formerly=["gzip.content.enabled"],
    )
    metadata = Dynamic("The object's metadata of that name.", expressions="attributes")

    def process(self, file: FlowFile) -> Output:
        payload, disposition = self.payload(file), self.disposition.value
        described = {
            "name": self.text(self.key, file),
            "contentType": self.text(self.content_type, file) or "application/octet-stream",
            "contentDisposition": disposition and f"{disposition}; filename={file.attributes.get('filename')}",
            "crc32c": self.text(self.checksum, file),
            "metadata": {name: self.text(value, file) for name, value in self.metadata.items()},
        }
        query = {
            "uploadType": "resumable",
            "predefinedAcl": _ACLS.get(self.acl.value or ""),
            "ifGenerationMatch": None if self.flag(self.overwrite) else 0,
        }
        with self.failing(), payload.open() as content:
            url, key = self.objects(self.text(self.bucket, file), "/upload"), self.key_headers(file)
            session = self.call("POST", url, key, params=query, json=given(described)).headers["Location"]
            # With the range, the server passes over what an earlier attempt has stored.
            span = f"0-{payload.size - 1}" if payload.size else "*"
            headers = key | {"Content-Range": f"bytes {span}/{payload.size}"}
            stored = self.call("PUT", session, headers, data=content if payload.size else b"").json()
        return Output(None, attributes_of(stored), sent_to=self.transit(file))


class FetchGCSObject(Ranged, Encrypted, StorageObject):
    """Replaces the content with an object's, as it is stored. Tested against gcp-storage-emulator."""

    writes = {"filename": "The object's name.", **WRITES}

    generation = _generation("Object Generation")

    def process(self, file: FlowFile) -> Output:
        with self.failing():
            key, query = (
                self.key_headers(file),
                {"generation": self.number(self.generation, file), "projection": "full"},
            )
            found = self.call("GET", self.url(file), key, params=query).json()
            # Unless gzip is accepted, the server unpacks an object that is stored so, and ignores the range.
            headers = key | {"Accept-Encoding": "gzip"} | (self.range_header(file) if int(found["size"]) else {})
            query = {"generation": found["generation"], "alt": "media"}
            with self.call("GET", self.url(file, "/download"), headers, params=query, stream=True) as response:
                is_packed = found.get("contentEncoding") == "gzip"
                content = spool(response.raw.stream(PIECE, decode_content=not is_packed))
        return Output(content, read_attributes_of(found), came_from=self.transit(file))


class DeleteGCSObject(StorageObject):
    """Deletes an object. One that is not there counts as deleted. Tested against gcp-storage-emulator."""

    generation = _generation("Generation")

    def process(self, file: FlowFile) -> Output:
        with self.failing():
            try:
                self.call("DELETE", self.url(file), params={"generation": self.number(self.generation, file)})
            except Refused as refused:
                if refused.status != 404:
                    raise
        return Output()
