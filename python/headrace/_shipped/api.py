"""What a shipped processor or service is written with. `docs/shipped-types.md` shows how."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from headrace import _function
from headrace._core import FlowFile, Messages
from headrace._host import validators
from headrace._host.problems import Problem
from headrace._shipped.component import Component
from headrace._shipped.properties import BOOLEAN, Dynamic, Property

__all__ = [
    "BOOLEAN",
    "Dynamic",
    "Failure",
    "FlowFile",
    "Messages",
    "Output",
    "Problem",
    "Processor",
    "Property",
    "Result",
    "Service",
    "validators",
]


@dataclass(frozen=True)
class Output(_function.Output):
    """One FlowFile that a shipped processor puts out.

    Attributes:
        content: From a source also `Messages`, each of which becomes a FlowFile with this output's attributes too.
        on_rollback: Called in the place of `on_commit` if the output is given up, so that a source delivers it again.
        sent_to: For provenance, the URI to which the content went.
        came_from: For provenance, the URI from which it was received or fetched.
    """

    content: Any = None
    on_rollback: Callable[[], object] | None = None
    sent_to: str | None = None
    came_from: str | None = None
    penalize: bool = False


Result = Output | Iterable[Output] | None


class Failure(Exception):
    """The FlowFile cannot be worked on. It alone goes to the relationship, and the message is logged."""

    def __init__(
        self,
        message: object,
        attributes: Mapping[str, str] | None = None,
        relationship: str = "failure",
        *,
        penalize: bool = False,
    ) -> None:
        super().__init__(message)
        self.attributes, self.relationship, self.penalize = attributes, relationship, penalize


class Processor(Component):
    relationships: ClassVar[Mapping[str, str]]
    auto_terminated: ClassVar[Sequence[str]] = ()
    writes: ClassVar[Mapping[str, str]] = {}
    is_source: ClassVar[bool] = False
    input_is_optional: ClassVar[bool] = False
    """With no incoming connection it is a source."""
    is_script: ClassVar[bool] = False
    """It runs its user's code on a session, with or without input, in a worker of its own."""
    keeps: ClassVar[str | None] = None
    """What the type keeps in `state`, if anything."""
    state_scope: ClassVar[Literal["local", "cluster"]] = "cluster"
    process_all: Callable[[Sequence[FlowFile]], Sequence[Result | Failure]] | None = None
    """A method in the place of `process`, for up to 256 FlowFiles that wait. What it raises holds for all of them."""

    state: dict[str, str]
    """It commits with the outputs of a call, and an exception undoes it."""
    has_more: bool
    """Set by a `poll` that left something ready. A run that happens once polls again only then."""
    longest_wait = 0.25
    """The seconds that `poll` may wait. They are few while an `on_commit` is due, which would have to wait too."""

    def ways(self) -> Iterable[str]:
        """The relationships, where they depend on the properties."""
        return self.relationships

    def process(self, file: FlowFile) -> Result:
        """One output is the FlowFile, changed. Several are its children, and take its place."""
        raise NotImplementedError

    def poll(self) -> Result:
        """What a source has now. It waits for at most `longest_wait` where nothing is there."""
        raise NotImplementedError

    @classmethod
    def spec(cls) -> dict[str, Any]:
        is_optional = cls.is_script or cls.input_is_optional
        return super().spec() | {
            "input": "forbidden" if cls.is_source else "allowed" if is_optional else "required",
            "relationships": [cls.way(name) for name in cls.relationships],
            "relationships_vary": cls.ways is not Processor.ways,
            "writes": [{"name": name, "description": text} for name, text in cls.writes.items()],
            "state": {"scope": cls.state_scope, "description": cls.keeps} if cls.keeps else None,
        }

    @classmethod
    def way(cls, name: str) -> dict[str, Any]:
        description = cls.relationships.get(name, "")
        return {"name": name, "description": description, "auto_terminated": name in cls.auto_terminated}


class Service(Component):
    """A controller service. Each shipped type that names it gets a copy, and calls its methods directly.

    Native processors reach one copy, in the service's own worker and from several threads, if it provides:

    - `DistributedMapCacheClient`: `get(key) -> bytes | None`, and `replace(key, old, new) -> bool`, which is atomic
      and takes `None` for no entry.
    - `LookupService`, and with it `RecordLookupService` or `StringLookupService`: `lookup(coordinates, attributes)`,
      which gives what JSON can hold, or `None`.
    - `RecordSinkService`: `send(records, attributes, even_none) -> int`.

    There, `Failure` means that the data is at fault, and any other exception that a later attempt may succeed.
    """

    provides: ClassVar[Sequence[str]]
    """The simple names of its Java interfaces."""

    def faults(self) -> tuple[type[Exception], ...]:
        """What its client raises, beside `OSError`, when a server is in trouble. These need no traceback."""
        return ()

    @classmethod
    def spec(cls) -> dict[str, Any]:
        return super().spec() | {"kind": "service", "provides": list(cls.provides)}
