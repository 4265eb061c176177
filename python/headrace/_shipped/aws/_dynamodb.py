"""What the DynamoDB processors share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any, ClassVar

from headrace._shipped.api import Failure, FlowFile, Output, Property, validators
from headrace._shipped.aws._base import Aws, refusal
from headrace._shipped.clouds import texts
from headrace._shipped.component import Component
from headrace._shipped.kinds import CHARSET

MOST_WRITES = 25
"""In one BatchWriteItem."""

Item = dict[str, dict[str, Any]]
Key = tuple[str | Decimal, ...]
"""An item's key, in a form that is equal wherever DynamoDB finds it so."""


class DynamoDb(Aws):
    package, api = "org.apache.nifi.processors.aws.dynamodb", "dynamodb"
    relationships = {**Aws.relationships, "unprocessed": "DynamoDB had no capacity for it. It can be sent again."}
    writes: ClassVar[Mapping[str, str]] = {
        "dynamodb.error.*": "Why it failed: `code`, `message`, `status.code`, `request.id` and more."
    }

    table = Property("Table Name", "The table.", required=True, expressions="environment")

    def error_attributes(self, error: Exception) -> dict[str, str]:
        details: dict[str, object] = {"exception.message": error, "retryable": False}
        if said := refusal(error):
            details |= {"code": said.code, "message": said.message, "service": "DynamoDb"}
            details |= {"request.id": said.request, "status.code": said.status}
        return texts(details, "dynamodb.error.")

    def write(self, requests: Sequence[Mapping[str, Any]]) -> Sequence[Mapping[str, Any]]:
        """Gives those that were left unprocessed."""
        table = self.text(self.table)
        left: Mapping[str | None, Sequence[Any]] = (
            self.client().batch_write_item(RequestItems={table: requests}).get("UnprocessedItems", {})
        )
        return left.get(table, ())


class Documents(Component):
    document = Property(
        "Json Document",
        "The item's attribute that holds the content, as a string.",
        required=True,
        expressions="environment",
        formerly=["Json Document attribute"],
    )
    charset = Property(
        "Document Character Set",
        "Of the content.",
        default="UTF-8",
        expressions="environment",
        validator=CHARSET,
        formerly=["Character set of document"],
    )


class Keyed(DynamoDb):
    """Works on one item for each FlowFile."""

    hash_name = Property("Hash Key Name", "The partition key.", required=True, expressions="environment")
    hash_value = Property(
        "Hash Key Value", "Its value.", default="${dynamodb.item.hash.key.value}", expressions="attributes"
    )
    hash_type = Property("Hash Key Value Type", "Its type.", default="string", choices=["string", "number"])
    range_name = Property("Range Key Name", "The sort key, if the table has one.", expressions="environment")
    range_value = Property(
        "Range Key Value", "Its value.", default="${dynamodb.item.range.key.value}", expressions="attributes"
    )
    range_type = Property("Range Key Value Type", "Its type.", default="string", choices=["string", "number"])
    batch_size = Property(
        "Batch Items Per Request",
        f"The most items in a request. DynamoDB takes {MOST_WRITES}, so more go in several.",
        default="1",
        expressions="environment",
        validator=validators.createLongValidator(1, 50),
        formerly=["Batch items for each request (between 1 and 50)"],
    )

    def item(self, file: FlowFile) -> Item:
        """What the request says of the FlowFile: here, the key."""
        name, value = self.text(self.hash_name) or "", self.text(self.hash_value, file) or ""
        item = {name: _typed("hash", name, value, self.hash_type.value)}
        name, value = (self.text(self.range_name) or "").strip(), self.text(self.range_value, file) or ""
        if name or value.strip():
            item[name] = _typed("range", name, value, self.range_type.value)
        return item

    def send(self, items: Mapping[Key, Item]) -> Mapping[Key, Output]:
        raise NotImplementedError

    def key(self, item: Item) -> Key:
        values = (
            item[name] for name in (self.text(self.hash_name), (self.text(self.range_name) or "").strip()) if name
        )
        return tuple(value["S"] if "S" in value else Decimal(value["N"]) for value in values)

    def unprocessed(self, key: Key) -> Output:
        return Output(None, {"dynamodb.key.error.unprocessed": shown(key)}, "unprocessed")

    def process_all(self, files: Sequence[FlowFile]) -> list[Output | Failure]:
        results: dict[int, Output | Failure] = {}
        items = {}
        for at, file in enumerate(files):
            try:
                with self.failing():
                    items[at] = self.item(file)
            except Failure as failure:
                results[at] = failure
        for batch in self._batches(items):
            try:
                with self.failing():
                    outputs = self.send({key: items[at] for key, at in batch.items()})
                results |= {at: outputs[key] for key, at in batch.items()}
            except Failure as failure:
                results |= dict.fromkeys(batch.values(), failure)
        return [results[at] for at in range(len(files))]

    def _batches(self, items: Mapping[int, Item]) -> Iterator[dict[Key, int]]:
        """DynamoDB refuses a request that has a key twice."""
        most = min(self.number(self.batch_size) or 1, MOST_WRITES)
        batch: dict[Key, int] = {}
        for at, item in items.items():
            if (key := self.key(item)) in batch or len(batch) == most:
                yield batch
                batch = {}
            batch[key] = at
        if batch:
            yield batch


def shown(key: Key) -> str:
    values = [f"AttributeValue({'S' if isinstance(value, str) else 'N'}={value})" for value in (*key, "")]
    return f"ItemKeys[hashKey={values[0]}, rangeKey={values[1]}]"


def _typed(role: str, name: str, value: str, kind: str | None) -> dict[str, str]:
    if not (name and value.strip()) or (kind == "number" and not _is_number(value)):
        message = f"{role} key '{name}'/value '{value}' inconsistency error"
        # The misspelling is NiFi's.
        raise Failure(message, {f"dynmodb.{role}.key.value.error": message})
    return {"N" if kind == "number" else "S": value}


def _is_number(text: str) -> bool:
    try:
        return Decimal(text).is_finite()
    except InvalidOperation:
        return False
