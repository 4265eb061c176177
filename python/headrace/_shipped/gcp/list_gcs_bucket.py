from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from headrace._shipped.api import BOOLEAN, Property
from headrace._shipped.clouds import AVRO_TIME, avro_schema, moment
from headrace._shipped.gcp._storage import FIELDS, WRITES, Storage, read_attributes_of, record_of
from headrace._shipped.listing import Entry, Listing
from headrace._shipped.plain import milliseconds


class ListGCSBucket(Listing, Storage):
    """Makes an empty FlowFile for each object in a bucket that it has not listed before. FetchGCSObject gets it.

    In a record `contentDisposition` is a string, where NiFi declares a number. Tested against gcp-storage-emulator.
    """

    writes = {"filename": "The object's name.", **WRITES}
    time_keys, id_prefix, oldest_first = ("currentTimestamp",), "key-", False
    schema = avro_schema(
        {"bucket": "string", "name": "string"},
        " ".join(FIELDS),
        **dict.fromkeys(["size", "generation", "metageneration"], "long"),
        componentCount="int",
        createTime=AVRO_TIME,
        updateTime=AVRO_TIME,
    )

    bucket = Property(
        "Bucket", "The bucket to list.", required=True, expressions="environment", formerly=["gcs-bucket"]
    )
    prefix = Property("Prefix", "How the names start.", expressions="environment", formerly=["gcs-prefix"])
    generations = Property(
        "Use Generations",
        "Whether to list every generation.",
        default="false",
        choices=BOOLEAN,
        formerly=["gcs-use-generations"],
    )

    def origin(self) -> list[str | None]:
        return [self.text(self.bucket), self.text(self.prefix)]

    def entries(self, since: int) -> Iterator[Entry]:
        query = {"prefix": self.text(self.prefix), "versions": self.generations.value, "projection": "full"}
        by_entity = self.strategy.value == "entities"
        while True:
            with self.failing():
                page = self.call("GET", self.objects(self.text(self.bucket)), params=query).json()
            for found in page.get("items", ()):
                changed = milliseconds(moment(found["updated"]))
                yield Entry(found["id" if by_entity else "name"], changed, int(found["size"]), found)
            if not (token := page.get("nextPageToken")):
                return
            query["pageToken"] = token

    def record(self, entry: Entry) -> dict[str, Any]:
        return record_of(entry.found)

    def attributes(self, entry: Entry) -> dict[str, str]:
        return read_attributes_of(entry.found)
