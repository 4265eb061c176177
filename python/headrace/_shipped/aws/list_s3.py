from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import Any

from headrace._shipped.api import BOOLEAN, Problem, Property, validators
from headrace._shipped.aws._base import refusal
from headrace._shipped.aws._s3 import S3, Paying, etag, tags_of
from headrace._shipped.clouds import AVRO_MAP, AVRO_TIME, avro_schema, given, texts
from headrace._shipped.listing import Entry, Listing
from headrace._shipped.plain import milliseconds


class ListS3(Listing, Paying, S3):
    """Makes an empty FlowFile for each object in a bucket that it has not listed before. FetchS3Object gets it.

    A listing commits as a whole, with its state. Tested against SeaweedFS.
    """

    ignores = S3.ignores
    writes = {
        "filename": "The object's key.",
        "s3.bucket, s3.region, s3.owner, s3.etag, s3.lastModified, s3.length, s3.storeClass": "What the listing says.",
        "s3.version, s3.isLatest": "Which version it is.",
        "s3.tag.*, s3.user.metadata.*": "Its tags and metadata, if asked for.",
    }
    time_keys = ("currentTimestamp",)
    id_prefix = "key-"
    oldest_first = False
    schema = avro_schema(
        dict.fromkeys(["key", "bucket", "etag", "storageClass"], "string")
        | {"lastModified": AVRO_TIME, "size": "long", "latest": "boolean"},
        "key bucket owner etag lastModified size storageClass latest versionId tags userMetadata",
        tags=AVRO_MAP,
        userMetadata=AVRO_MAP,
    )

    bucket = Property("Bucket", "The bucket to list.", required=True, expressions="environment")
    prefix = Property("Prefix", "How the keys start.", expressions="environment", formerly=["prefix"])
    delimiter = Property("Delimiter", "Keys that have it after the prefix are passed over.", formerly=["delimiter"])
    min_age = Property(
        "Minimum Object Age",
        "A younger object is passed over.",
        default="0 sec",
        validator=validators.TIME_PERIOD_VALIDATOR,
        formerly=["min-age"],
    )
    max_age = Property(
        "Maximum Object Age",
        "An older object is passed over.",
        validator=validators.TIME_PERIOD_VALIDATOR,
        formerly=["max-age"],
    )
    use_versions = Property(
        "Use Versions", "Whether to list every version.", default="false", choices=BOOLEAN, formerly=["use-versions"]
    )
    list_type = Property(
        "List Type", "Which version of ListObjects to call.", default="1", choices=["1", "2"], formerly=["list-type"]
    )
    write_tags = Property(
        "Write Object Tags",
        "Whether to ask for each new object's tags.",
        default="false",
        choices=BOOLEAN,
        formerly=["write-s3-object-tags"],
    )
    write_metadata = Property(
        "Write User Metadata",
        "Whether to ask for each new object's metadata.",
        default="false",
        choices=BOOLEAN,
        formerly=["write-s3-user-metadata"],
    )
    batch_size = Property(
        "Listing Batch Size", "Has no effect.", default="100", validator=validators.POSITIVE_INTEGER_VALIDATOR
    )

    def check(self) -> Iterator[Problem]:
        if self.flag(self.requester_pays) and self.flag(self.use_versions):
            yield Problem("invalid", "it cannot be used with Use Versions", "keep one of them", "Requester Pays")
        oldest = self.seconds(self.max_age)
        if oldest is not None and oldest <= (self.seconds(self.min_age) or 0):
            yield Problem("invalid", "it is not above Minimum Object Age", "raise it", "Maximum Object Age")

    def origin(self) -> list[str | None]:
        return [self.text(self.bucket), self.region_name(), self.text(self.prefix)]

    def entries(self, since: int) -> Iterator[Entry]:
        now, youngest, oldest = time.time(), self.seconds(self.min_age) or 0, self.seconds(self.max_age)
        if self.flag(self.use_versions):
            call, part = "list_object_versions", "Versions"
        else:
            call, part = "list_objects_v2" if self.number(self.list_type) == 2 else "list_objects", "Contents"
        request = {
            "Bucket": self.text(self.bucket),
            "Prefix": self.text(self.prefix),
            "Delimiter": self.text(self.delimiter),
        }
        with self.failing():
            for page in self.client().get_paginator(call).paginate(**given(request), **self.payer()):
                for found in page.get(part, ()):
                    age = now - found["LastModified"].timestamp()
                    if youngest <= age <= (oldest or age):
                        identifier = "_".join(filter(None, [found["Key"], _version(found)]))
                        yield Entry(identifier, milliseconds(found["LastModified"]), found["Size"], found)

    def record(self, entry: Entry) -> dict[str, Any]:
        found, client = entry.found, self.client()
        place = (
            given({"Bucket": self.text(self.bucket), "Key": found["Key"], "VersionId": _version(found)}) | self.payer()
        )
        record = {
            "key": found["Key"],
            "bucket": place["Bucket"],
            "owner": found.get("Owner", {}).get("ID"),
            "etag": etag(found) or "",
            "lastModified": found["LastModified"],
            "size": entry.size,
            "storageClass": found.get("StorageClass", "STANDARD"),
            "latest": found.get("IsLatest", True),
            "versionId": _version(found),
        }
        if self.flag(self.write_tags):
            record["tags"] = self._if_allowed(lambda: tags_of(client.get_object_tagging(**place)))
        if self.flag(self.write_metadata):
            record["userMetadata"] = self._if_allowed(lambda: client.head_object(**place)["Metadata"])
        return record

    def attributes(self, entry: Entry) -> dict[str, str]:
        record = self.record(entry)
        names = {"length": "size", "storeClass": "storageClass", "isLatest": "latest", "version": "versionId"}
        names |= {name: name for name in ("bucket", "owner", "etag", "lastModified")}
        return {
            "filename": record["key"],
            **self.records_attributes(),
            **texts({name: record[field] for name, field in names.items()}, "s3."),
            **texts(record.get("tags") or {}, "s3.tag."),
            **texts(record.get("userMetadata") or {}, "s3.user.metadata."),
        }

    def records_attributes(self) -> dict[str, str]:
        return texts({"s3.region": self.region_name()})

    def _if_allowed(self, ask: Callable[[], Any]) -> Any:
        """An object that is gone, or guarded, is listed without. A server that is down fails the listing."""
        try:
            return ask()
        except Exception as error:
            if not (said := refusal(error)) or (said.status or 500) >= 500:
                raise
            self.logger.warn(f"an object is listed without its details: {error}")
            return None


def _version(found: dict[str, Any]) -> str | None:
    return None if found.get("VersionId") == "null" else found.get("VersionId")
