from __future__ import annotations

import io
import math
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, quote_plus, urlencode

from headrace._shipped.api import BOOLEAN, Dynamic, Failure, FlowFile, Output, Property, validators
from headrace._shipped.aws._s3 import ERRORS, LARGEST_PART, S3, Encrypted, Granting, S3Object, multipart, parts
from headrace._shipped.clouds import Uploading, given, texts

_CLASSES = {
    "Standard": "STANDARD",
    "ReducedRedundancy": "REDUCED_REDUNDANCY",
    "Glacier": "GLACIER",
    "StandardInfrequentAccess": "STANDARD_IA",
    "OneZoneInfrequentAccess": "ONEZONE_IA",
    "IntelligentTiering": "INTELLIGENT_TIERING",
    "DeepArchive": "DEEP_ARCHIVE",
    "Outposts": "OUTPOSTS",
    "GlacierInstantRetrieval": "GLACIER_IR",
    "Snow": "SNOW",
}
"""The storage classes under their names in earlier releases."""
_PART_SIZE = validators.Validator(
    "a data size from 50 MB to 5 GB", parses=lambda value: 50 << 20 <= (value._bytes() or 0) <= LARGEST_PART
)


class PutS3Object(Uploading, Granting, Encrypted, S3Object):
    """Stores the content as an object. It is streamed, in one request or in parts, whatever its size.

    Unlike NiFi, it gives up an upload in parts that fails, and begins the next attempt afresh.
    Tested against SeaweedFS.
    """

    ignores = [*S3.ignores, "Expiration Time Rule"]
    writes = {
        "s3.bucket, s3.key, s3.url, s3.etag, s3.version": "Which object it is.",
        "s3.contenttype, s3.contentdisposition, s3.cachecontrol, s3.storeClass, s3.usermetadata": "What was set.",
        "s3.apimethod, s3.uploadId": "`putobject`, or `multipartupload` and its identifier.",
        "s3.expirationTime, s3.expirationTimeRuleId": "When and why it expires.",
        "s3.encryptionStrategy, s3.sseAlgorithm": "How it is encrypted.",
        **ERRORS,
    }

    storage_class = Property(
        "Storage Class",
        "How S3 keeps it.",
        default="STANDARD",
        choices=[*_CLASSES.values(), "EXPRESS_ONEZONE", "FSX_OPENZFS", "FSX_ONTAP", *_CLASSES],
    )
    content_type = Property("Content Type", "Its media type.", expressions="attributes")
    disposition = Property(
        "Content Disposition",
        "How a browser takes it. Without this, the header is the `filename`, which FetchS3Object restores.",
        choices=["inline", "attachment"],
    )
    cache_control = Property("Cache Control", "Its Cache-Control header.", expressions="attributes")
    tag_prefix = Property(
        "Object Tags Prefix",
        "Attributes whose names start so become tags.",
        expressions="attributes",
        formerly=["s3-object-tags-prefix"],
    )
    remove_prefix = Property(
        "Remove Tag Prefix",
        "Whether the tags' names go without it.",
        default="false",
        choices=BOOLEAN,
        formerly=["s3-object-remove-tags-prefix"],
    )
    threshold = Property("Multipart Threshold", "Larger content goes in parts.", default="5 GB", validator=_PART_SIZE)
    part_size = Property("Multipart Part Size", "The size of a part.", default="5 GB", validator=_PART_SIZE)
    sweep_interval = Property(
        "Multipart Upload AgeOff Interval",
        "How often to look for unfinished uploads in the bucket.",
        default="60 min",
        validator=validators.TIME_PERIOD_VALIDATOR,
    )
    max_age = Property(
        "Multipart Upload Max Age Threshold",
        "An unfinished upload that is older is aborted, whoever began it.",
        default="7 days",
        validator=validators.TIME_PERIOD_VALIDATOR,
    )
    state_folder = Property(
        "Temporary Directory Multipart State", "Has no effect.", formerly=["s3-temporary-directory-multipart"]
    )
    chunked = Property(
        "Use Chunked Encoding",
        "Turn it off for a server that knows neither `aws-chunked` nor S3's newer checksums.",
        default="true",
        choices=BOOLEAN,
        formerly=["use-chunked-encoding"],
    )
    path_style = Property(
        "Use Path Style Access",
        "Whether the bucket is in the URL's path. With an Endpoint Override URL it always is.",
        default="false",
        choices=BOOLEAN,
        formerly=["use-path-style-access"],
    )
    server_side = Property(
        "Server Side Encryption",
        "Of earlier releases: `AES256` has S3 encrypt it with its own key.",
        choices=["None", "AES256"],
        formerly=["server-side-encryption"],
    )
    metadata = Dynamic("The object's metadata of that name.", expressions="attributes")

    _swept = -math.inf

    def uses_paths(self) -> bool:
        return self.flag(self.path_style) or super().uses_paths()

    def client_options(self) -> dict[str, Any]:
        checksums = "when_supported" if self.flag(self.chunked) else "when_required"
        return super().client_options() | {"request_checksum_calculation": checksums}

    def process(self, file: FlowFile) -> Output:
        payload = self.payload(file)
        with self.failing(), payload.open() as content:
            client, place, options = self.client(file), self.place(file), self._options(file)
            if payload.size <= (self.size(self.threshold) or 0):
                reply, method = client.put_object(**place, **options, Body=content), "putobject"
            else:
                reply, method = self._put_parts(client, place, options, content, payload.size), "multipartupload"
        self._sweep(client, place["Bucket"])
        url = self.url(client, place)
        facts = {
            "bucket": place["Bucket"],
            "key": place["Key"],
            "url": url,
            "apimethod": method,
            "uploadId": reply.get("UploadId"),
            "storeClass": options["StorageClass"],
            "contenttype": self.text(self.content_type, file),
            "cachecontrol": self.text(self.cache_control, file),
            "contentdisposition": self.disposition.value and options["ContentDisposition"],
            "usermetadata": "\n".join(map("=".join, options.get("Metadata", {}).items())) or None,
        }
        return Output(None, texts(facts, "s3.") | self.describe(reply), sent_to=url)

    def _options(self, file: FlowFile) -> dict[str, Any]:
        name, storage_class = quote_plus(file.attributes.get("filename", ""), "*"), self.storage_class.value or ""
        dispositions = {"inline": "inline", "attachment": f'attachment; filename="{name}"'}
        options = {
            "ContentType": self.text(self.content_type, file) or "application/octet-stream",
            "CacheControl": self.text(self.cache_control, file),
            "ContentDisposition": dispositions.get(self.disposition.value or "", name),
            "StorageClass": _CLASSES.get(storage_class, storage_class),
            "Metadata": {key: self.text(value, file) or "" for key, value in self.metadata.items()},
            "Tagging": urlencode(self._tags(file), quote_via=quote),
            "ServerSideEncryption": "AES256" if self.server_side.value == "AES256" and not self.encryption else None,
        }
        return given(options) | self.grants(file) | (self.encryption.for_upload() if self.encryption else {})

    def _tags(self, file: FlowFile) -> dict[str, str]:
        if (prefix := self.text(self.tag_prefix, file)) is None:
            return {}
        unwanted = prefix if self.flag(self.remove_prefix) else ""
        return {name.replace(unwanted, ""): value for name, value in file.attributes.items() if name.startswith(prefix)}

    def _put_parts(
        self, client: Any, place: Mapping[str, str], options: Mapping[str, Any], content: io.BufferedReader, size: int
    ) -> dict[str, Any]:
        # Where parts carry checksums, S3 wants to be told so at the start, and to be given them again at the end.
        checksum = {"ChecksumAlgorithm": "CRC32"} if self.flag(self.chunked) else {}
        with multipart(client, place, {**options, **checksum}) as upload:
            request, done = upload | self.customer_key(), []
            for number, span in parts(size, self.size(self.part_size) or LARGEST_PART):
                reply = client.upload_part(**request, **checksum, PartNumber=number, Body=_Part(content, span))
                done.append(
                    given({"PartNumber": number} | {name: reply.get(name) for name in ("ETag", "ChecksumCRC32")})
                )
            return {**upload, **client.complete_multipart_upload(**request, MultipartUpload={"Parts": done})}

    def _sweep(self, client: Any, bucket: str) -> None:
        if time.monotonic() < self._swept + (self.seconds(self.sweep_interval) or 0):
            return
        self._swept, horizon = time.monotonic(), time.time() - (self.seconds(self.max_age) or 0)
        try:
            with self.failing():
                for upload in client.list_multipart_uploads(Bucket=bucket).get("Uploads", ()):
                    if upload["Initiated"].timestamp() < horizon:
                        client.abort_multipart_upload(Bucket=bucket, Key=upload["Key"], UploadId=upload["UploadId"])
        except Failure as failure:
            self.logger.warn(f"unfinished uploads in {bucket} were not cleared: {failure}")


class _Part(io.RawIOBase):
    """A span of a stream, as a stream of its own. The client reads it once to sign it, and once to send it."""

    def __init__(self, whole: io.BufferedReader, span: range) -> None:
        self._whole, self._span = whole, span
        self.seek(0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = (self._span.start, self._whole.tell(), self._span.stop)[whence]
        return self._whole.seek(origin + offset) - self._span.start

    def readinto(self, buffer: Any) -> int:
        return self._whole.readinto(memoryview(buffer)[: max(self._span.stop - self._whole.tell(), 0)])
