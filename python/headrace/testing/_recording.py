"""What happened in a runner. It outlives the runner, for the report of a failed test."""

import logging
import sys
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from headrace import _logs
from headrace._core import FlowFile
from headrace._report import Sent, Step


class LogEntry(NamedTuple):
    """One message of a processor or a service."""

    level: str
    """`TRACE`, `DEBUG`, `INFO`, `WARNING` or `ERROR`."""
    component: str
    message: str
    flowfile: str | None
    """The `uuid` of the FlowFile that it is about."""
    exception: BaseException | None
    """What a Python processor raised. From a worker, it is a `FlowFailed` with the traceback as its text."""


class Recording:
    def __init__(self, title: str) -> None:
        self.title = title
        self.nodes: Sequence[str] = [title]
        """The name of each node, with its group and whatever else tells it from the others."""
        self.names: Sequence[str] = [title]
        """The name under which each logs."""
        self.destinations: Sequence[str] | None = None
        """Where each connection leads, or `None` if there is no flow."""
        self.steps: list[tuple[int, Step]] = []
        """Each with its time, in microseconds since the epoch."""
        self.logs: list[LogEntry] = []
        self.failures: list[str] = []
        self.queued: list[FlowFile] = []

    def log_handler(self) -> Callable[[int, str, str, str | None, BaseException | None], None]:
        # The engine's reference is hidden from the garbage collector, and a logged traceback leads back to the runner.
        reference = weakref.ref(self)

        def handle(level: int, component: str, text: str, uuid: str | None, exception: BaseException | None) -> None:
            if recording := reference():
                name = logging.getLevelName(level) if level >= logging.DEBUG else "TRACE"
                recording.logs.append(LogEntry(name, component, text, uuid, exception))
            _logs.emit(level, component, text, uuid, exception)

        return handle

    def exceptions(self, since: int) -> Iterable[BaseException]:
        return (entry.exception for entry in self.logs[since:] if entry.exception is not None)

    def destination(self, sent: Sent) -> str | None:
        return None if sent.connection is None or self.destinations is None else self.destinations[sent.connection]

    def explain(self) -> str:
        from headrace.testing._explanation import explain

        return explain(self)

    def announce(self) -> None:
        """Tells the pytest plugin, if it is loaded, that the present test uses this runner."""
        if plugin := sys.modules.get("pytest_headrace"):
            plugin.observe(self)

    def cover(self, counts: Mapping[tuple[str, str], int]) -> None:
        """Tells it how many FlowFiles took each relationship of each processor in a flow's run."""
        if plugin := sys.modules.get("pytest_headrace"):
            plugin.cover(self.title, counts)


def uuid_of(flowfile: FlowFile) -> str:
    return flowfile.attributes["uuid"]
