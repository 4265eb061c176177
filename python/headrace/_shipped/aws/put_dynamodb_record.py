from __future__ import annotations

import uuid
from collections.abc import Mapping
from decimal import Decimal
from itertools import islice
from typing import Any

from headrace._shipped.api import Failure, FlowFile, Output, Property
from headrace._shipped.aws._dynamodb import MOST_WRITES, DynamoDb, Item
from headrace._shipped.records import Record

_CHUNKS = "dynamodb.chunks.processed"


class PutDynamoDBRecord(DynamoDb):
    """Stores each record as an item, in chunks of 25. A FlowFile that is sent again skips the chunks that were stored.

    Tested against moto.
    """

    writes = {_CHUNKS: "How many chunks are stored.", **DynamoDb.writes}

    record_reader = Property(
        "Record Reader", "Reads the content.", required=True, service="RecordReaderFactory", formerly=["record-reader"]
    )
    partition_by = Property(
        "Partition Key Strategy",
        "Whether the partition key is the record's own field, an attribute, or a new UUID.",
        default="ByField",
        choices=["ByField", "ByAttribute", "Generated"],
        formerly=["partition-key-strategy"],
    )
    partition_field = Property(
        "Partition Key Field", "Its name.", required=True, expressions="environment", formerly=["partition-key-field"]
    )
    partition_attribute = Property(
        "Partition Key Attribute",
        "The attribute's name.",
        required=True,
        expressions="environment",
        depends_on={"Partition Key Strategy": ["ByAttribute"]},
        formerly=["partition-key-attribute"],
    )
    sort_by = Property(
        "Sort Key Strategy",
        "Whether the sort key is the record's own field, or its number from 1.",
        default="None",
        choices=["None", "ByField", "BySequence"],
        formerly=["sort-key-strategy"],
    )
    sort_field = Property(
        "Sort Key Field",
        "Its name.",
        required=True,
        expressions="environment",
        depends_on={"Sort Key Strategy": ["ByField", "BySequence"]},
        formerly=["sort-key-field"],
    )

    def process(self, file: FlowFile) -> Output:
        reader, done = self.reader(self.record_reader), 0
        assert reader
        try:
            with self.failing():
                done = int(file.attributes.get(_CHUNKS, 0))
                records = islice(enumerate(reader.read(file), 1), done * MOST_WRITES, None)
                while chunk := [self._item(record, number, file) for number, record in islice(records, MOST_WRITES)]:
                    if left := self.write([{"PutRequest": {"Item": item}} for item in chunk]):
                        raise Failure(f"DynamoDB left {len(left)} items unprocessed")
                    done += 1
        except Failure as failure:
            attributes = {**(failure.attributes or {}), _CHUNKS: str(done)}
            if attributes.get("dynamodb.error.code") == "ProvisionedThroughputExceededException":
                return Output(None, {_CHUNKS: str(done)}, "unprocessed", penalize=True)
            raise Failure(failure, attributes, penalize=failure.penalize) from None
        return Output(None, {_CHUNKS: str(done)}, sent_to=f"dynamodb://{self.text(self.table)}")

    def _item(self, record: Record, number: int, file: FlowFile) -> Item:
        item: Item = _value(record.to_dict(), record)["M"]
        made: dict[str | None, object] = {"Generated": str(uuid.uuid4()), "BySequence": number}
        if (attribute := self.text(self.partition_attribute)) is not None:
            if attribute not in file.attributes:
                raise Failure(f"it has no attribute {attribute!r}")
            made["ByAttribute"] = file.attributes[attribute]
        for strategy, field in ((self.partition_by, self.partition_field), (self.sort_by, self.sort_field)):
            if (name := self.text(field)) is None:
                continue
            if (name in item) != (strategy.value == "ByField"):
                raise Failure(f"record {number} {'has' if name in item else 'lacks'} the field {name!r}")
            item.setdefault(name, _value(made.get(strategy.value)))
        return item


def _value(value: Any, record: Record | None = None) -> dict[str, Any]:
    """In DynamoDB's notation. A record gives the text of its dates and times."""
    match value:
        case None:
            return {"NULL": True}
        case bool():
            return {"BOOL": value}
        case int() | float() | Decimal():
            return {"N": str(value)}
        case bytes():
            return {"B": value}
        case list():
            return {"L": [_value(each) for each in value]}
        case Mapping():
            return {"M": {name: _field(name, each, record) for name, each in value.items()}}
    return {"S": str(value)}


def _field(name: str, value: Any, record: Record | None) -> dict[str, Any]:
    if record and hasattr(value, "isoformat"):
        return {"S": record.text(name)}
    return _value(value, record.record(name) if record and isinstance(value, Mapping) else None)
