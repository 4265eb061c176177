from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing
from typing import Any
from urllib.parse import unquote_plus

from headrace._core import spool
from headrace._shipped.api import FlowFile, Output
from headrace._shipped.aws._s3 import ERRORS, Encrypted, Paying, S3Version
from headrace._shipped.clouds import PIECE, Ranged, texts

_CHECKSUMS = ("CRC32", "CRC32C", "CRC64NVME", "SHA256", "SHA1")


class FetchS3Object(Ranged, Paying, Encrypted, S3Version):
    """Replaces the content with an object's, as a stream. Tested against SeaweedFS."""

    writes = {
        "s3.bucket, s3.url, s3.etag, s3.version": "Which object it is.",
        "filename, path, absolute.path": "From its Content-Disposition, if it has one.",
        "mime.type": "Its Content-Type.",
        "hash.value, hash.algorithm": "Its checksum, if S3 has one.",
        "s3.expirationTime, s3.expirationTimeRuleId": "When and why it expires.",
        "s3.encryptionStrategy, s3.sseAlgorithm": "How it is encrypted.",
        "(its metadata)": "Each under its own name.",
        **ERRORS,
    }

    def process(self, file: FlowFile) -> Output:
        with self.failing():
            client, place = self.client(file), self.place(file)
            request = place | self.payer() | self.customer_key() | self.range_header(file)
            reply = client.get_object(**request, ChecksumMode="ENABLED")
            with closing(reply["Body"]) as body:
                content = spool(iter(lambda: body.read(PIECE), b""))
        url = self.url(client, place)
        attributes = {
            "s3.bucket": place["Bucket"],
            **_names(reply, place["Key"]),
            **_checksum(reply),
            **texts({"mime.type": reply.get("ContentType")}),
            **reply["Metadata"],
            **self.describe(reply),
            "s3.url": url,
        }
        return Output(content, attributes, came_from=url)


def _names(reply: Mapping[str, Any], key: str) -> dict[str, str]:
    if "ContentDisposition" not in reply:
        return {}
    said = unquote_plus(reply["ContentDisposition"])
    whole = key if said == "inline" or said.startswith("attachment; filename=") else said
    folder, slash, name = whole.rpartition("/")
    return {"path": folder, "absolute.path": whole, "filename": name} if slash and name else {"filename": whole}


def _checksum(reply: Mapping[str, Any]) -> dict[str, str]:
    for algorithm in _CHECKSUMS:
        if value := reply.get(f"Checksum{algorithm}"):
            return {"hash.value": value, "hash.algorithm": algorithm}
    return {}
