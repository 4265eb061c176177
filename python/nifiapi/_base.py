"""What the three kinds of processor, and their results, have in common."""

from __future__ import annotations

from abc import ABC
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from headrace._host import java
from nifiapi.properties import ProcessContext

if TYPE_CHECKING:
    from headrace._core import InputFlowFile
    from headrace._host.context import JavaContext
    from headrace._host.logger import Logger


class Processor(ABC):  # noqa: B024
    # The engine sets both after `__init__`.
    identifier: str = None  # type: ignore[assignment]
    logger: Logger = None  # type: ignore[assignment]

    arrayList = java.ArrayList

    def __init__(self, **kwargs: Any) -> None:  # noqa: B027
        """Accepts the `jvm` argument that every processor is made with."""

    def setContext(self, context: JavaContext) -> None:
        """Keeps the configuration that the processor was scheduled with, as `process_context`."""
        self.process_context = ProcessContext(context)


class Result:
    def __init__(
        self,
        relationship: str,
        attributes: Mapping[str, str | None] | None = None,
        contents: str | bytes | bytearray | InputFlowFile | None = None,
    ) -> None:
        self.relationship = relationship
        self.attributes = attributes
        self.contents = contents.encode() if isinstance(contents, str) else contents

    def getRelationship(self) -> str:
        return self.relationship

    def getAttributes(self) -> Mapping[str, str | None] | None:
        return None if self.attributes is None else java.HashMap(self.attributes)

    def getContents(self) -> bytes | bytearray | InputFlowFile | None:
        return self.contents
