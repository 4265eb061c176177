"""What PutSQS and PutSNS share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from headrace._core import PropertyValue
from headrace._shipped.api import Failure, FlowFile, Property
from headrace._shipped.aws._base import Aws


class Messaging(Aws):
    largest: ClassVar[int]

    group = Property(
        "Message Group ID",
        "For FIFO: the messages among which it keeps its place.",
        expressions="attributes",
        formerly=["message-group-id"],
    )
    deduplication = Property(
        "Deduplication Message ID",
        "For FIFO: what tells a repeat.",
        expressions="attributes",
        formerly=["deduplication-message-id"],
    )

    def body(self, file: FlowFile, charset: str) -> str:
        if file.size > self.largest:
            raise Failure(f"it has {file.size} bytes, and a message at most {self.largest}")
        return file.content.decode(charset)

    def options(self, file: FlowFile, attributes: Mapping[str, PropertyValue]) -> dict[str, Any]:
        return {
            "MessageGroupId": self.text(self.group, file),
            "MessageDeduplicationId": self.text(self.deduplication, file),
            "MessageAttributes": {
                name: {"DataType": "String", "StringValue": self.text(value, file)}
                for name, value in attributes.items()
                if value.value
            },
        }
