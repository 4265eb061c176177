"""The durable engine, embedded in a program."""

import json
import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from headrace import _core, _logs
from headrace._closing import close_at_exit
from headrace._core import FlowFile
from headrace._errors import HeadraceError
from headrace._feeding import Inputs, by_port
from headrace._flow import Flow
from headrace._values import StrPath, folders, process_counts, require, require_count, time_limit

if TYPE_CHECKING:
    from typing_extensions import Self

_LOG_INTERVAL = 0.2


class Engine:
    """Runs flows continuously in a data directory, and loses nothing that it has acknowledged.

    What was running when the directory was last closed, or when its process was killed, runs again.
    """

    def __init__(
        self,
        directory: StrPath,
        *,
        extensions: StrPath | Iterable[StrPath] = (),
        host_environment: bool = False,
        processes: Mapping[str, int] | None = None,
        key_file: StrPath | None = None,
        provenance_size: str = "1 GB",
        provenance_age: str = "30 days",
        provenance_content: bool = True,
    ) -> None:
        """Open a data directory, or make it. The first options are those of `Flow.load`.

        Args:
            extensions: Folders of Python processors, besides those that uploaded flows have brought along.
            key_file: Where the key is that encrypts the stored flow, if not in the directory.
            provenance_size: How much provenance is kept. With `"0 B"`, none is recorded.
            provenance_age: For how long.
            provenance_content: Keep each version of a FlowFile's content with its events.

        Raises:
            HeadraceError: The directory is in use, damaged, or from a later release.
        """
        require(directory, str | os.PathLike, "an Engine takes the path of its data directory")
        self._python: dict[str, Any] = {"host_environment": host_environment, "processes": process_counts(processes)}
        self._folders = folders(extensions)
        self._classes: dict[str, Any] = {}
        setup = _core.Setup(self._folders, _logs.emit, **self._python)
        setup.set_log_level(_logs.logger.getEffectiveLevel())
        self._core = _core.Engine(
            directory,
            setup,
            key_file=key_file,
            provenance_size=provenance_size,
            provenance_age=provenance_age,
            provenance_content=provenance_content,
        )
        self._closed = closed = threading.Event()
        threading.Thread(target=_relay_log, args=(self._core, closed), name="headrace-log", daemon=True).start()
        self._close = weakref.finalize(self, _close, self._core, closed, os.getpid())
        close_at_exit(self)
        if brought := self._brought():
            setup = _core.Setup(self._folders + brought, _logs.emit, **self._python)
            self._core.adopt(setup, self._core.folders())
        for warning in setup.warnings():
            _logs.logger.warning(warning)
        self._core.resume()

    @property
    def groups(self) -> list["Group"]:
        """The flows that have been uploaded, oldest first."""
        return [Group(self, group) for group in self._core.groups()]

    def __getitem__(self, name: str) -> "Group":
        """The newest group with this name or id."""
        for group in reversed(self.groups):
            if name in (group.id, group.name):
                return group
        raise KeyError(f"there is no group {name!r}, only {[group.name for group in self.groups]}")

    def __contains__(self, name: str) -> bool:
        return any(name in (group.id, group.name) for group in self.groups)

    def upload(self, flow: Flow, *, name: str | None = None) -> "Group":
        """Add a flow as a new, stopped group, with its parameter values, Python types and any state that it carries.

        Raises:
            HeadraceError: It cannot be added, and nothing of it was.
        """
        return Group(self, self._core.upload(self._adopt(flow), name))

    def close(self) -> None:
        """Let processors finish, and unlock the directory."""
        self._close()

    def _adopt(self, flow: Flow) -> _core.Flow:
        require(flow, Flow, "an engine takes a Flow, as from Flow.load(path)")
        if flow._failure_ports:
            raise HeadraceError("a durable engine has no failure ports: FlowFiles wait at every output port")
        core = flow._engine()
        self._classes |= flow._classes
        self._core.adopt(flow._setup, list(dict.fromkeys([*flow._folders, *self._core.folders()])))
        return core

    def _brought(self) -> list[str]:
        return [folder for folder in self._core.folders() if os.path.isdir(folder) and folder not in self._folders]

    def _ipython_display_(self) -> None:
        Group(self, "root")._ipython_display_()

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Group:
    """A flow in an `Engine`."""

    def __init__(self, engine: Engine, id: str) -> None:
        self.id = id
        self._engine = engine
        self._core = engine._core

    @property
    def name(self) -> str:
        return self._core.name(self.id)

    @property
    def queued(self) -> int:
        """How many FlowFiles are in its connections."""
        return self._core.queued(self.id)

    @property
    def counters(self) -> dict[str, int]:
        return self._core.counters(self.id)

    def state(self, component: str) -> dict[str, str]:
        """The state of the processor or service that has this name or identifier."""
        return self._core.state(self.id, component)

    def start(self) -> None:
        """Enable its services, and start its processors and ports.

        Raises:
            InvalidFlow: A processor is not valid, and nothing was started.
        """
        self._core.start(self.id)

    def stop(self, *, timeout: timedelta | float | None = None) -> None:
        """Stop its processors, wait for them, and disable its services.

        A processor that is still busy after `timeout` seconds is terminated, and its FlowFiles go back to their queue.
        """
        self._core.stop(self.id, time_limit(timeout))
        self._core.flush_log()

    def send(self, inputs: Inputs, *, timeout: timedelta | float | None = None) -> None:
        """Queue inputs, given as to `Flow.run`, and return once they are on disk. Each port's go in all or none.

        Raises:
            TimeoutError: A connection pushed back for `timeout` seconds.
            HeadraceError: The disk failed. The inputs may still arrive, but are not acknowledged.
        """
        for name, items in by_port(inputs):
            if not self._core.send(self._core.port(self.id, name, output=False), list(items), time_limit(timeout)):
                raise TimeoutError(f"{self.name} has no room for more FlowFiles")

    @contextmanager
    def receive(
        self, port: str | None = None, *, most: int = 1000, timeout: timedelta | float | None = None
    ) -> Iterator[list[FlowFile]]:
        """Give the FlowFiles at an output port as soon as there are any, or none after `timeout` seconds.

        They leave the flow when the `with` block ends. If it raises, or the process dies, they are given again.
        """
        require_count(most, "most")
        delivery = self._core.take(self._core.port(self.id, port, output=True), most, time_limit(timeout))
        done = False
        try:
            yield delivery.files() if delivery else []
            done = True
        finally:
            if delivery:
                delivery.end(acknowledge=done)

    def wait(self, timeout: timedelta | float | None = None) -> bool:
        """Wait until every FlowFile has left the group or is at one of its output ports. False if time ran out."""
        return self._core.wait(self.id, time_limit(timeout))

    def export(self, *, include_state: bool = False) -> Flow:
        """Its definition, without sensitive values.

        Raises:
            HeadraceError: State is asked for, and the group is not stopped.
        """
        engine, document = self._engine, json.loads(self._core.export(self.id, include_state))
        flow = Flow.load(document, extensions=engine._folders + engine._brought(), **engine._python)
        for processor in engine._classes.values():
            flow._adopt(processor)
        return flow

    def replace(self, flow: Flow) -> None:
        """Make it match another version of its flow. What keeps its identifier keeps its queue and state, and runs on.

        Raises:
            HeadraceError: A connection that would go holds FlowFiles, or the flow carries state. Nothing has changed.
        """
        self._core.replace(self.id, self._engine._adopt(flow))

    def remove(self) -> None:
        """Remove it, with its state and its Python environments. It must be stopped and empty."""
        self._core.remove(self.id)

    def _ipython_display_(self) -> None:
        from headrace._display.live import show

        show(self)

    def __repr__(self) -> str:
        with suppress(HeadraceError):  # It may have been removed.
            return f"<Group {self.name!r} {self.id}>"
        return f"<Group {self.id}>"


def _relay_log(core: _core.Engine, closed: threading.Event) -> None:
    while not closed.wait(_LOG_INTERVAL):
        core.flush_log()


def _close(core: _core.Engine, closed: threading.Event, process: int) -> None:
    closed.set()
    # A forked child has none of the engine's threads.
    if process == os.getpid():
        core.close()
        core.flush_log()
