"""What the runner of a processor and that of a flow share."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal, TypeAlias

from headrace._closing import close_at_exit
from headrace._core import FlowFile
from headrace._service import Service
from headrace._values import Setting, as_dict, set_texts
from headrace.testing._provenance import Event, events
from headrace.testing._recording import LogEntry, Recording

if TYPE_CHECKING:
    from typing_extensions import Self

Content: TypeAlias = str | bytes | os.PathLike[str] | FlowFile
Properties: TypeAlias = Mapping[str, Setting | Service]
Scope: TypeAlias = Literal["local", "cluster"]


class Observed(ABC):
    def __init__(self, recording: Recording, raise_errors: bool) -> None:
        self._recording = recording
        self.raise_errors = raise_errors
        """Whether `run` raises what a Python processor raised, where the engine only routes to `failure`."""
        self.outputs: dict[str, list[FlowFile]] = {}
        """What each relationship, or each output port of a flow, has received over all runs."""
        recording.announce()
        close_at_exit(self)

    @property
    def logs(self) -> list[LogEntry]:
        """Every message so far, of any level. They also go to the logger `headrace`."""
        return list(self._recording.logs)

    @property
    def provenance(self) -> list[Event]:
        """What has happened to every FlowFile, in order."""
        return events(self._recording)

    def explain(self) -> str:
        """Where each FlowFile went and why, as the report of a failed test shows it."""
        return self._recording.explain()

    def _totals(self) -> str:
        return "".join(f", {name}: {len(files)}" for name, files in self.outputs.items())

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def property_texts(properties: Properties | None, identify: Callable[[Service], str]) -> list[tuple[str, str]]:
    """The properties that are set, with an identifier in the place of each service."""
    given = as_dict(properties, "`properties`")
    return set_texts({key: identify(it) if isinstance(it, Service) else it for key, it in given.items()})
