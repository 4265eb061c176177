"""What a shipped processor is written with. `docs/building.md` shows one."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from headrace._core import FlowFile, PropertyValue
from headrace._function import Output
from headrace._host import validators
from headrace._host.problems import Problem

if TYPE_CHECKING:
    from headrace._host.logger import Logger

__all__ = ["BOOLEAN", "Dynamic", "Failure", "FlowFile", "Output", "Problem", "Processor", "Property", "validators"]

BOOLEAN = ("true", "false")

Result = Output | Iterable[Output] | None


class Failure(Exception):
    """The FlowFile cannot be worked on. It goes to `failure`, and the message is logged without a traceback."""


@dataclass(frozen=True)
class _Declared:
    _: KW_ONLY
    default: str | None = None
    required: bool = False
    sensitive: bool = False
    choices: Sequence[str] = ()
    expressions: Literal["none", "environment", "attributes"] = "none"
    validator: validators.Validator = validators.VALID
    formerly: Sequence[str] = ()
    depends_on: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Other keys, each with the values for which this property counts; with none, any value."""
    service: str | None = None
    """The interface of the controller service that the value names."""

    def spec(self, key: str, description: str) -> dict[str, Any]:
        return {
            "name": key,
            "former_names": list(self.formerly),
            "description": description,
            "default": self.default,
            "required": self.required or self.default is not None,
            "sensitive": self.sensitive,
            "dynamic": isinstance(self, Dynamic),
            "expressions": self.expressions,
            "choices": [{"value": value, "shown": value, "description": ""} for value in self.choices],
            "service": self.service,
            "dependencies": [{"property": key, "values": list(values)} for key, values in self.depends_on.items()],
        }


@dataclass(frozen=True)
class Property(_Declared):
    """A property, under its key in NiFi 2.11. On an instance it is the value, unset while it does not count."""

    key: str
    description: str

    def __get__(self, processor: Processor, owner: type) -> PropertyValue:
        return processor._values.get(self.key) or PropertyValue(None)


@dataclass(frozen=True)
class Dynamic(_Declared):
    """The properties that the user names. On an instance it is their values by name."""

    description: str

    def __get__(self, processor: Processor, owner: type) -> dict[str, PropertyValue]:
        fixed = {declared.key for declared in processor.declared(Property)}
        return {key: value for key, value in processor._values.items() if key not in fixed}


class Processor:
    """One of NiFi's types, of the subclass's name. The docstring is its manual page.

    The module must import without `requires`, so the methods import those packages.
    """

    package: ClassVar[str] = "org.apache.nifi.processors.standard"
    bundle: ClassVar[str] = "nifi-standard-nar"
    formerly: ClassVar[Sequence[str]] = ()
    """Full class names in other releases, spelled out in the type's own module."""
    requires: ClassVar[Sequence[str]] = ()
    """Pins such as `lxml==6.*`."""
    ignores: ClassVar[Sequence[str]] = ()
    """Keys of other releases whose values no longer matter."""
    relationships: ClassVar[Mapping[str, str]]
    writes: ClassVar[Mapping[str, str]] = {}
    is_source: ClassVar[bool] = False
    is_script: ClassVar[bool] = False
    """It runs its user's code on a session, with or without input, in a worker of its own."""
    keeps: ClassVar[str | None] = None
    """What the type keeps in `state`, if anything."""

    state: dict[str, str]
    """It commits with the outputs of a call, and an exception undoes it."""

    def __init__(self, values: Mapping[str, PropertyValue], logger: Logger) -> None:
        self._values, self.logger = values, logger

    def check(self) -> Iterable[Problem]:
        """What is wrong with the properties. It contacts nothing, and ends where it imports what is not installed."""
        return ()

    def start(self) -> None:
        """Opens what the calls need."""

    def process(self, file: FlowFile) -> Result:
        """One output is the FlowFile, changed. Several are its children, and take its place."""
        raise NotImplementedError

    def poll(self) -> Result:
        """What a source has now."""
        raise NotImplementedError

    def stop(self) -> None:
        """Closes what `start` opened."""

    @staticmethod
    def text(value: PropertyValue, file: FlowFile | None = None) -> str | None:
        """A property's text, with its expressions evaluated."""
        attributes = file.attributes if file is not None and value.isExpressionLanguagePresent() else None
        return value.evaluateAttributeExpressions(attributes).getValue()

    @classmethod
    def declared(cls, kind: type[Any]) -> list[Any]:
        members = {name: member for base in reversed(cls.__mro__) for name, member in vars(base).items()}
        return [member for member in members.values() if isinstance(member, kind)]

    @classmethod
    def spec(cls) -> dict[str, Any]:
        fixed = [each.spec(each.key, each.description) for each in cls.declared(Property)]
        return {
            "type": cls.__name__,
            "package": cls.package,
            "former_classes": list(cls.formerly),
            "bundle": cls.bundle,
            "description": inspect.getdoc(cls),
            "input": "forbidden" if cls.is_source else "allowed" if cls.is_script else "required",
            "properties": fixed + [each.spec("(any name)", each.description) for each in cls.declared(Dynamic)],
            "ignored_keys": list(cls.ignores),
            "relationships": [
                {"name": name, "description": text, "auto_terminated": False}
                for name, text in cls.relationships.items()
            ],
            "writes": [{"name": name, "description": text} for name, text in cls.writes.items()],
            "state": {"scope": "local", "description": cls.keeps} if cls.keeps else None,
        }
