"""A controller service, as a value."""

from collections.abc import Mapping

from headrace._values import Setting


class Service:
    """A controller service's type and properties. A processor's property names it by its `id`."""

    def __init__(self, type: str, properties: Mapping[str, Setting] | None = None, *, id: str | None = None) -> None:
        self.type = type
        self.properties = dict(properties or {})
        self.id = type if id is None else id

    def __repr__(self) -> str:
        return f"<Service {self.type} id={self.id!r}>"
