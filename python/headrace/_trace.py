"""The way that one FlowFile took through a traced run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, overload

from headrace._core import FlowFile
from headrace._report import Report, Sent


@dataclass(frozen=True)
class TraceStep:
    """What one processor or port did to a FlowFile.

    Attributes:
        component: Its name.
        relationship: Where it sent the FlowFile: `None` if it removed it, and empty at a port or where a failed run
            left it.
        flowfile: As the step left it.
        before: As the step found it; its parent if it is new, and `None` if it has none.
        origin: If it is new: `create`, `fork`, `clone` or `join`.
        parents: How many FlowFiles it was made from. A trace follows the first.
    """

    component: str
    relationship: str | None
    flowfile: FlowFile = field(repr=False)
    before: FlowFile | None = field(repr=False)
    origin: str | None = None
    parents: int = 0

    @property
    def changes(self) -> dict[str, tuple[str | None, str | None]]:
        """The old and the new value of each attribute that changed, but for `uuid`. `None` stands for no value."""
        old, new = self.before.attributes if self.before else {}, self.flowfile.attributes
        names = sorted((old.keys() | new.keys()) - {"uuid"})
        return {name: (old.get(name), new.get(name)) for name in names if old.get(name) != new.get(name)}

    @property
    def content_changed(self) -> bool:
        if self.before is None or self.before.size != self.flowfile.size:
            return self.before is not None or self.flowfile.size > 0
        with self.before.open() as old, self.flowfile.open() as new:
            return any(piece != new.read(len(piece)) for piece in iter(old.read1, b""))


class Trace(Sequence[TraceStep]):
    """The steps that made a FlowFile, from where it or its ancestor entered the flow."""

    def __init__(self, steps: list[TraceStep]) -> None:
        self._steps = steps

    @overload
    def __getitem__(self, index: int) -> TraceStep: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[TraceStep]: ...
    def __getitem__(self, index: int | slice) -> TraceStep | Sequence[TraceStep]:
        return self._steps[index]

    def __len__(self) -> int:
        return len(self._steps)

    def __repr__(self) -> str:
        stops = (f"{step.component}[{step.relationship}]" if step.relationship else step.component for step in self)
        return f"<Trace {' >> '.join(stops)}>"

    def _repr_html_(self) -> str:
        from headrace._display.traces import trace_html

        return trace_html(self)


class _Link(NamedTuple):
    step: TraceStep
    earlier: "_Link | None"
    destination: str | None = None
    """The name of what it was sent to."""


class Lineage:
    """Every FlowFile's last step, linked to the ones before it."""

    def __init__(self, report: Report) -> None:
        self._last: dict[str, _Link] = {}
        for step in report.steps:
            name, taken = report.nodes[step.node].name, {_uuid(file): file for file in step.taken}
            made = {_uuid(sent.flowfile): sent for sent in step.sent}
            links = {}
            for uuid, sent in made.items():
                first, source = _ancestor(sent, made)
                earlier = self._last.get(source)
                before = taken.get(source) or (earlier.step.flowfile if earlier else None)
                done = TraceStep(name, sent.relationship, sent.flowfile, before, first.origin, len(first.parents))
                to = None if sent.connection is None else report.connections[sent.connection].destination
                links[uuid] = _Link(done, earlier, None if to is None else report.nodes[to].name)
            for uuid in step.removed:
                earlier = self._last.get(uuid)
                if file := taken.get(uuid) or (earlier.step.flowfile if earlier else None):
                    links[uuid] = _Link(TraceStep(name, None, file, file), earlier)
            self._last |= links

    def __iter__(self) -> Iterator[Trace]:
        return map(_unrolled, self._last.values())

    def of(self, flowfile: FlowFile) -> Trace | None:
        last = self._last.get(_uuid(flowfile))
        return _unrolled(last) if last else None


def _ancestor(sent: Sent, made: dict[str, Sent]) -> tuple[Sent, str]:
    """Where a step makes a FlowFile and then copies it, the copy has the same origin and the same parent."""
    while sent.parents and (parent := made.get(sent.parents[0])) and parent.origin:
        sent = parent
    return sent, sent.parents[0] if sent.parents else _uuid(sent.flowfile)


def _unrolled(link: _Link | None) -> Trace:
    steps = []
    if link and link.destination is not None:
        steps.append(TraceStep(link.destination, "", link.step.flowfile, link.step.flowfile))
    while link:
        steps.append(link.step)
        link = link.earlier
    return Trace(steps[::-1])


def _uuid(file: FlowFile) -> str:
    return file.attributes.get("uuid", "")
