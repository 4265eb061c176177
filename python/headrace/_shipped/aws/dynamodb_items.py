from __future__ import annotations

from collections.abc import Mapping

from headrace._shipped.api import Failure, FlowFile, Output
from headrace._shipped.aws._dynamodb import Documents, Item, Key, Keyed, shown

_LARGEST_ITEM = 400 << 10


class GetDynamoDB(Documents, Keyed):
    """Replaces the content with a string attribute of an item. If the item lacks it, the content stays.

    Tested against moto.
    """

    relationships = {**Keyed.relationships, "not found": "No item has the key."}

    def send(self, items: Mapping[Key, Item]) -> dict[Key, Output]:
        table, outputs = self.text(self.table), {}
        reply = self.client().batch_get_item(RequestItems={table: {"Keys": list(items.values())}})
        for key in items:
            outputs[key] = Output(
                None, {"dynamodb.key.error.not.found": f"DynamoDB key not found : {shown(key)}"}, "not found"
            )
        for key in map(self.key, reply.get("UnprocessedKeys", {}).get(table, {}).get("Keys", ())):
            outputs[key] = self.unprocessed(key)
        for item in reply.get("Responses", {}).get(table, ()):
            text = item.get(self.text(self.document), {}).get("S")
            outputs[self.key(item)] = Output(None if text is None else text.encode(self.text(self.charset), "replace"))
        return outputs


class PutDynamoDB(Documents, Keyed):
    """Stores the content, which is text of under 400 KiB, as a string attribute of an item. Tested against moto."""

    def item(self, file: FlowFile) -> Item:
        key, name = super().item(file), self.text(self.document) or ""
        if file.size + len(name) >= _LARGEST_ITEM:
            message = f"it has {file.size} bytes, and an item at most 400 KiB"
            raise Failure(message, {"dynamodb.item.size.error": message})
        return key | {name: {"S": file.content.decode(self.text(self.charset) or "")}}

    def send(self, items: Mapping[Key, Item]) -> dict[Key, Output]:
        left = self.write([{"PutRequest": {"Item": item}} for item in items.values()])
        keys, done = (
            {self.key(each["PutRequest"]["Item"]) for each in left},
            Output(sent_to=f"dynamodb://{self.text(self.table)}"),
        )
        return {key: self.unprocessed(key) if key in keys else done for key in items}


class DeleteDynamoDB(Keyed):
    """Deletes an item. One that is not there counts as deleted. Tested against moto."""

    def send(self, items: Mapping[Key, Item]) -> dict[Key, Output]:
        left = self.write([{"DeleteRequest": {"Key": item}} for item in items.values()])
        keys = {self.key(each["DeleteRequest"]["Key"]) for each in left}
        return {key: self.unprocessed(key) if key in keys else Output() for key in items}
