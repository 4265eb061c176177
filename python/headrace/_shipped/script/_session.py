"""A script's `session`. It works on a copy of the queue, and the engine replays what it has committed."""

from __future__ import annotations

import inspect
import io
import re
import tempfile
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from headrace import _core
from headrace._host import java
from headrace._shipped.script._bindings import Bean, Relationship, StateMap, strings
from headrace._shipped.script._streams import InputStream, OutputStream
from nifiapi.componentstate import Scope

_HELD_IN_MEMORY = 8 << 20
_PIECE_SIZE = 1 << 16
_NOT_INHERITED = ("uuid", "alternate.identifier", "discard.reason")
_BACK_TO_THE_QUEUE = ""


class FlowFileHandlingException(Exception):
    """The script broke a rule of the session."""


class InputStreamCallback:
    """Has `process(inputStream)`."""


class OutputStreamCallback:
    """Has `process(outputStream)`."""


class StreamCallback:
    """Has `process(inputStream, outputStream)`."""


class _Queued(NamedTuple):
    number: int
    file: _core.InputFlowFile


@dataclass(eq=False)
class _Life:
    """What the session knows of one FlowFile, through all its versions."""

    queued: _Queued | None
    parents: list[int]
    """The inputs that it is, or descends from."""
    latest: FlowFile = field(init=False)
    relationship: str | None = None
    is_removed: bool = False
    is_penalized: bool = False


class FlowFile(Bean):
    """One version of a FlowFile. The session takes any version for the latest."""

    def __init__(self, life: _Life, attributes: dict[str, str], content: _Queued | _core.FlowFile) -> None:
        self._life, self._attributes, self._content = life, attributes, content
        life.latest = self

    def getAttribute(self, name: str) -> str | None:
        return self._attributes.get(name)

    def getAttributes(self) -> java.Map:
        return java.Map(self._attributes)

    def getSize(self) -> int:
        return self._content.file.getSize() if isinstance(self._content, _Queued) else self._content.size

    def isPenalized(self) -> bool:
        return self._life.is_penalized

    def toString(self) -> str:
        names = f"uuid={self.getAttribute('uuid')},name={self.getAttribute('filename')}"
        return f"FlowFile[{names},size={self.getSize()}]"

    __repr__ = toString

    def _open(self) -> io.BufferedReader:
        return (self._content.file._as_flowfile() if isinstance(self._content, _Queued) else self._content).open()


class Ledger:
    """The queue of one trigger, and what its sessions have committed."""

    def __init__(self, files: Iterable[_core.InputFlowFile], states: dict[Scope, dict[str, str]]) -> None:
        self.queue = deque(_Queued(*entry) for entry in enumerate(files))
        self.states = states
        self.changed_scopes: set[Scope] = set()
        self.counters: Counter[str] = Counter()
        self.transferred: list[_Life] = []
        self.removed: list[int] = []

    def is_blank(self) -> bool:
        return not (self.transferred or self.removed or self.changed_scopes)

    def outputs(self) -> list[tuple[object, object, object]]:
        versions = ((life.relationship, life.latest) for life in self.transferred)
        return [
            (way, it._attributes, None if isinstance(it._content, _Queued) else it._content) for way, it in versions
        ]

    def account(self) -> dict[str, Any]:
        transfers = [
            {
                "uuid": life.latest.getAttribute("uuid"),
                "itself": life.queued.number if life.queued else None,
                "parents": life.parents,
                "content_of": life.latest._content.number if isinstance(life.latest._content, _Queued) else None,
                "penalized": life.is_penalized,
            }
            for life in self.transferred
        ]
        states = [(scope.name.lower(), self.states[scope]) for scope in self.changed_scopes]
        return {"transfers": transfers, "removed": self.removed, "counters": [*self.counters.items()], "states": states}


class Session(Bean):
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.most_wanted = 0
        """How many FlowFiles the script has asked for."""
        self._begin()

    def get(self, most: int | None = None) -> Any:
        if most is not None and not isinstance(most, int):
            raise NotImplementedError("Headrace's session.get takes a count, and no FlowFileFilter")
        wanted = 1 if most is None else most
        self.most_wanted += wanted
        queue = self._ledger.queue
        files = java.ArrayList(self._take(queue.popleft()) for _ in range(min(wanted, len(queue))))
        return files if most is not None else files[0] if files else None

    def create(self, parents: FlowFile | Iterable[FlowFile] = ()) -> FlowFile:
        """A new FlowFile, with the attributes that its parents agree on."""
        versions = [life.latest for life in self._lives(parents)]
        common = {
            name: value
            for name, value in (versions[0]._attributes.items() if versions else ())
            if name not in _NOT_INHERITED and all(each.getAttribute(name) == value for each in versions)
        }
        life = _Life(None, list(dict.fromkeys(number for each in versions for number in each._life.parents)))
        self._open[life] = None
        identifier = str(uuid.uuid4())
        return FlowFile(life, {"filename": identifier, "path": "./", **common, "uuid": identifier}, _core.FlowFile())

    def clone(self, file: FlowFile, offset: int = 0, size: int | None = None) -> FlowFile:
        file = self._latest(file)
        twin = self.create(file)
        if size is None:
            return FlowFile(twin._life, twin._attributes, file._content)
        if offset < 0 or size < 0 or offset + size > file.getSize():
            raise FlowFileHandlingException(f"{file} has no {size} bytes at offset {offset}")
        stream = file._open()
        stream.seek(offset)
        pieces = (stream.read(min(_PIECE_SIZE, size - done)) for done in range(0, size, _PIECE_SIZE))
        return FlowFile(twin._life, twin._attributes, _core.spool(pieces))

    def putAttribute(self, file: FlowFile, name: str, value: str) -> FlowFile:
        return self.putAllAttributes(file, {name: value})

    def putAllAttributes(self, file: FlowFile, attributes: Mapping[str, str]) -> FlowFile:
        file, added = self._latest(file), strings(attributes, "attribute")
        return FlowFile(file._life, {**file._attributes, **added, "uuid": file._attributes["uuid"]}, file._content)

    def removeAttribute(self, file: FlowFile, name: str) -> FlowFile:
        return self.removeAllAttributes(file, [name])

    def removeAllAttributes(self, file: FlowFile, names: Iterable[str] | re.Pattern[str]) -> FlowFile:
        file = self._latest(file)
        gone = {*(filter(names.fullmatch, file._attributes) if isinstance(names, re.Pattern) else names)} - {"uuid"}
        return FlowFile(file._life, {k: v for k, v in file._attributes.items() if k not in gone}, file._content)

    def read(self, file: FlowFile, callback: Any = None) -> InputStream | None:
        stream = InputStream(self._latest(file)._open())
        if callback is None:
            return stream
        _process(callback)(stream)
        return None

    def write(self, file: FlowFile, callback: Any = None) -> FlowFile | OutputStream:
        file = self._latest(file)
        if callback is None:
            scratch = _scratch()
            self._writing.add(file._life)
            return OutputStream(scratch, lambda: self._close(file, scratch))
        process = _process(callback)
        reads = (
            len(inspect.signature(process).parameters) == 2
            if callback is process
            else isinstance(callback, StreamCallback)
        )
        with _scratch() as scratch:
            process(*[InputStream(file._open())] * reads, OutputStream(scratch))
            return self._replace_content(file, scratch)

    def append(self, file: FlowFile, callback: Any) -> FlowFile | OutputStream:
        def extend(old: InputStream, new: OutputStream) -> None:
            old.transferTo(new)
            _process(callback)(new)

        return self.write(file, extend)

    def importFrom(self, source: InputStream, file: FlowFile) -> FlowFile | OutputStream:
        return self.write(file, source.transferTo)

    def exportTo(self, file: FlowFile, destination: OutputStream) -> None:
        self.read(file, lambda stream: stream.transferTo(destination))

    def penalize(self, file: FlowFile) -> FlowFile:
        file = self._latest(file)
        file._life.is_penalized = True
        return file

    def transfer(self, files: FlowFile | Iterable[FlowFile], relationship: Relationship | None = None) -> None:
        """Without a relationship, the FlowFiles go back to the queue as they are now."""
        if relationship is not None and not isinstance(relationship, Relationship):
            raise TypeError(f"transfer takes REL_SUCCESS or REL_FAILURE, not {relationship!r}")
        for life in self._lives(files):
            if relationship is None and not life.queued:
                raise FlowFileHandlingException(f"{life.latest} is new, and has no queue to go back to")
            life.relationship = _BACK_TO_THE_QUEUE if relationship is None else relationship.getName()
            # The order of the outputs is that of the transfers.
            self._open[life] = self._open.pop(life)

    def remove(self, files: FlowFile | Iterable[FlowFile]) -> None:
        for life in self._lives(files):
            life.is_removed = True

    def adjustCounter(self, name: str, delta: int, immediate: bool = False) -> None:
        (self._ledger.counters if immediate else self._counters)[name] += delta

    def getState(self, scope: Scope) -> StateMap:
        values = self._states.get(scope, self._ledger.states[scope])
        return StateMap(values, "0" if values else None)

    def setState(self, state: Mapping[str, str], scope: Scope) -> None:
        self._states[scope] = strings(state, "state entry")

    def replaceState(self, old: StateMap, state: Mapping[str, str], scope: Scope) -> bool:
        if is_current := old.toMap() == self.getState(scope).toMap():
            self.setState(state, scope)
        return bool(is_current)

    def clearState(self, scope: Scope) -> None:
        self.setState({}, scope)

    def getProvenanceReporter(self) -> _ProvenanceReporter:
        return _ProvenanceReporter()

    def commit(self) -> None:
        for life in self._open:
            if life in self._writing and not life.is_removed:
                raise FlowFileHandlingException(f"the stream that writes {life.latest} was not closed")
            if life.relationship is None and not life.is_removed:
                raise FlowFileHandlingException(f"{life.latest} was neither transferred nor removed")
        ledger = self._ledger
        ledger.transferred += [life for life in self._open if not life.is_removed]
        ledger.removed += [life.queued.number for life in self._open if life.is_removed and life.queued]
        ledger.counters.update(self._counters)
        ledger.states |= self._states
        ledger.changed_scopes |= self._states.keys()
        self._begin()

    def commitAsync(self) -> None:
        self.commit()

    def rollback(self, penalize: bool = False) -> None:
        taken = sorted(life.queued for life in self._open if life.queued)
        self._ledger.queue.extendleft(reversed(taken))
        self._begin()

    def _begin(self) -> None:
        self._open: dict[_Life, None] = {}
        self._writing: set[_Life] = set()
        self._counters: Counter[str] = Counter()
        self._states: dict[Scope, dict[str, str]] = {}

    def _take(self, queued: _Queued) -> FlowFile:
        life = _Life(queued, [queued.number])
        self._open[life] = None
        return FlowFile(life, dict(queued.file.getAttributes()._entries), queued)

    def _latest(self, file: FlowFile) -> FlowFile:
        if not isinstance(file, FlowFile):
            raise TypeError(f"the session needs a FlowFile, not {file!r}")
        if file._life not in self._open:
            raise FlowFileHandlingException(f"{file} is not known in this session")
        if file._life.is_removed or file._life.relationship is not None:
            raise FlowFileHandlingException(f"{file} has been {'removed' if file._life.is_removed else 'transferred'}")
        return file._life.latest

    def _lives(self, files: Any) -> list[_Life]:
        return [self._latest(file)._life for file in (files if isinstance(files, Iterable) else [files])]

    def _close(self, file: FlowFile, scratch: IO[bytes]) -> None:
        with scratch:
            self._replace_content(file, scratch)
        self._writing.discard(file._life)

    def _replace_content(self, file: FlowFile, scratch: IO[bytes]) -> FlowFile:
        scratch.seek(0)
        content = _core.spool(iter(lambda: scratch.read(_PIECE_SIZE), b""))
        return FlowFile(file._life, self._latest(file)._attributes, content)


class _ProvenanceReporter:
    """Takes a script's events and keeps none. The engine records forks, changes and routes by itself."""

    def __getattr__(self, event: str) -> Callable[..., None]:
        return lambda *details: None


def _scratch() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY)


def _process(callback: Any) -> Callable[..., object]:
    """Jython takes a function wherever Java wants an interface of one method."""
    return getattr(callback, "process", callback)  # type: ignore[no-any-return]
