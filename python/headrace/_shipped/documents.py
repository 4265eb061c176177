"""What the stores of JSON documents have in common."""

import json
from collections.abc import Mapping
from typing import Any

from headrace._shipped.api import Property, Service
from headrace._shipped.kinds import PerFile, Unused
from headrace._shipped.records import Record

READER = "RecordReaderFactory"
WRITER = "RecordSetWriterFactory"


class DocumentLookup(Service):
    provides = ("LookupService", "RecordLookupService")

    strategy = Property(
        "Schema Access Strategy",
        "Where the record's schema comes from.",
        default="infer",
        unsupported=["schema-name"],
        choices=("schema-name", "schema-text-property", "infer"),
        formerly=["schema-access-strategy"],
    )
    registry = Unused("Schema Registry", formerly=["schema-registry"])
    schema_name = Unused("Schema Name", expressions="attributes", formerly=["schema-name"])
    schema_version = Unused("Schema Version", expressions="attributes", formerly=["schema-version"])
    schema_branch = Unused("Schema Branch", expressions="attributes", formerly=["schema-branch"])
    schema_text = PerFile("Schema Text", "In Avro's form.", default="${avro.schema}", formerly=["schema-text"])

    def shaped(self, document: dict[str, Any], attributes: Mapping[str, str]) -> Any:
        if self.strategy.value != "schema-text-property":
            return document
        return json.loads(Record(document, self.text(self.schema_text, attributes)).to_json())
