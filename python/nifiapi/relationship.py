"""The named ways out of a processor."""

from typing import Any


class Relationship:
    """A way out. One that is `auto_terminated` drops its FlowFiles unless the flow connects it."""

    def __init__(self, name: str, description: str, auto_terminated: bool = False) -> None:
        self.name = name
        self.description = description
        self.auto_terminated = auto_terminated

    def to_java_relationship(self, gateway: Any) -> "Relationship":
        return self

    def __repr__(self) -> str:
        return f"Relationship({self.name!r})"
