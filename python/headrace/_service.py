"""A controller service, as a value."""

from collections.abc import Mapping

from headrace._values import Setting, as_dict, require


class Service:
    """A controller service's type and properties.

    In a flow that is built in code it is a property's value. A `Runner` also takes a list of them, named by `id`.
    """

    def __init__(
        self, type: str, properties: "Mapping[str, Setting | Service] | None" = None, *, id: str | None = None
    ) -> None:
        require(type, str, "a service's type is given by its name")
        self.type = type
        self.properties = as_dict(properties, "`properties`")
        self.id = type if id is None else id

    def __repr__(self) -> str:
        return f"<Service {self.type} id={self.id!r}>"
