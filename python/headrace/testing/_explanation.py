"""A recording as text: where each FlowFile went, and why."""

import textwrap
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from headrace._core import FlowFile
from headrace._errors import HeadraceError
from headrace._report import Sent, Step
from headrace.testing._provenance import same_content
from headrace.testing._recording import LogEntry, Recording, uuid_of

_MOST_FLOWFILES = 20
_MOST_STEPS = 12
_MOST_MESSAGES = 20
_PREVIEW = 70
_WIDTH = 105


@dataclass
class _Hop:
    """One FlowFile in one step. It is put into words only if it is shown."""

    step: Step
    before: FlowFile | None
    sent: Sent | None
    logs: list[LogEntry]
    is_retried: bool = False


@dataclass
class _Journey:
    first: FlowFile
    hops: list[_Hop] = field(default_factory=list)
    logs: deque[LogEntry] = field(default_factory=deque)
    """The messages about it that belong to no step."""
    is_queued: bool = False

    def has_trouble(self) -> bool:
        logs = [*self.logs, *(entry for hop in self.hops for entry in hop.logs)]
        return self.is_queued or any(entry.level == "ERROR" for entry in logs)


def explain(recording: Recording) -> str:
    journeys = _journeys(recording)
    numbers = {uuid: number for number, uuid in enumerate(journeys, 1)}
    shown = sorted(journeys, key=lambda uuid: not journeys[uuid].has_trouble())[:_MOST_FLOWFILES]
    lines = [f"rolled back: {failure}" for failure in recording.failures]
    for uuid in sorted(shown, key=numbers.__getitem__):
        lines += _tell(journeys[uuid], recording, numbers)
    if len(journeys) > len(shown):
        lines.append(f"and {len(journeys) - len(shown)} more FlowFiles")
    if not journeys:
        lines.append("no FlowFile has moved")
    general = [entry for entry in recording.logs if entry.flowfile not in journeys and entry.level != "TRACE"]
    lines += (f"{entry.level} {entry.component}: {entry.message}" for entry in general[-_MOST_MESSAGES:])
    return f"{recording.title}\n{_indented(lines)}"


def _journeys(recording: Recording) -> dict[str, _Journey]:
    journeys: dict[str, _Journey] = {}
    logs: dict[str | None, deque[LogEntry]] = {}
    for entry in recording.logs:
        logs.setdefault(entry.flowfile, deque()).append(entry)

    def journey(flowfile: FlowFile) -> _Journey:
        uuid = uuid_of(flowfile)
        return journeys.setdefault(uuid, _Journey(flowfile, logs=logs.get(uuid, deque())))

    def add(step: Step, flowfile: FlowFile, before: FlowFile | None, sent: Sent | None) -> None:
        found = journey(flowfile)
        # A message does not say which try it came from, so each visit to its component gets one.
        is_next = found.logs and found.logs[0].component == recording.names[step.node]
        if before and found.hops and not (last := found.hops[-1]).sent and last.before:
            last.is_retried = _tries(last.before) != _tries(before)
        found.hops.append(_Hop(step, before, sent, [found.logs.popleft()] if is_next else []))

    for _, step in recording.steps:
        taken = {uuid_of(flowfile): flowfile for flowfile in step.taken}
        for flowfile in step.taken:
            journey(flowfile)
        for sent in step.sent:
            # Every result of a Python processor comes with such a copy.
            if (sent.origin, sent.relationship, sent.connection) != ("clone", "original", None):
                add(step, sent.flowfile, taken.pop(uuid_of(sent.flowfile), None), sent)
        for flowfile in taken.values():
            add(step, flowfile, flowfile, None)
    for flowfile in recording.queued:
        journey(flowfile).is_queued = True
    return journeys


def _tries(flowfile: FlowFile) -> list[str]:
    return [count for name, count in flowfile.attributes.items() if name.startswith("retryCount.")]


def _tell(journey: _Journey, recording: Recording, numbers: dict[str, int]) -> Iterator[str]:
    attributes = journey.first.attributes
    name = "" if attributes.get("filename") in (None, *numbers) else f" {attributes['filename']}"
    yield f"FlowFile {numbers[attributes['uuid']]}{name}: {_preview(journey.first)}"
    hops, skipped = journey.hops, len(journey.hops) - _MOST_STEPS
    if skipped > 0:
        hops = hops[: _MOST_STEPS // 2] + hops[-_MOST_STEPS // 2 :]
    own = {key: value for key, value in attributes.items() if key not in ("uuid", "filename", "path")}
    lines = [f"with {_pairs(own.items())}"] if own else []
    for index, hop in enumerate(hops):
        if skipped > 0 and index == _MOST_STEPS // 2:
            lines.append(f"... {skipped} more steps")
        lines.append(f"{recording.nodes[hop.step.node]}: {_outcome(hop, recording, numbers)}")
        lines += (_indented([detail]) for detail in _details(hop))
    lines += (f"{entry.level} {entry.component}: {entry.message}" for entry in list(journey.logs)[:_MOST_MESSAGES])
    yield _indented(lines + ["still queued"] * journey.is_queued)


def _outcome(hop: _Hop, recording: Recording, numbers: dict[str, int]) -> str:
    if not (sent := hop.sent):
        is_removed = hop.before and uuid_of(hop.before) in hop.step.removed
        return "removed" if is_removed else "tried, and kept for a retry" if hop.is_retried else "held"
    parents = ", ".join(str(numbers.get(parent, "?")) for parent in sent.parents[:5]) + ", ..." * (
        len(sent.parents) > 5
    )
    origins = {"create": "created", "fork": f"made from {parents}", "clone": f"copied from {parents}"}
    words = [origins.get(sent.origin, f"merged from {parents}")] if sent.origin else []
    way = [sent.relationship] if sent.relationship else []
    if destination := recording.destination(sent):
        way.append(f"-> {destination}")
    elif recording.destinations is not None:
        way.append("(auto-terminated)" if way else "a dead end")
    return ", ".join([*words, " ".join(way), *["penalized"] * sent.penalized])


def _details(hop: _Hop) -> Iterator[str]:
    if hop.before and hop.sent and (hop.sent.relationship, hop.sent.connection) != ("original", None):
        before, after = hop.before.attributes, hop.sent.flowfile.attributes
        if changed := [(key, value) for key, value in after.items() if before.get(key) != value]:
            yield f"set {_pairs(changed)}"
        if removed := sorted(before.keys() - after.keys()):
            yield f"unset {', '.join(removed)}"
        if not _is_unchanged(hop.before, hop.sent.flowfile):
            yield f"content {_preview(hop.sent.flowfile)}"
    yield from (f"{entry.level} {entry.message}" for entry in hop.logs)


def _is_unchanged(before: FlowFile, after: FlowFile) -> bool:
    try:
        return same_content(before, after)
    except (HeadraceError, OSError):
        return before.size == after.size


def _preview(flowfile: FlowFile) -> str:
    try:
        with flowfile.open() as content:
            start = content.read(_PREVIEW)
    except (HeadraceError, OSError):
        return f"{flowfile.size} bytes of a file that has since changed"
    rest = f"... ({flowfile.size} bytes)" if flowfile.size > _PREVIEW else ""
    return repr(start.decode(errors="replace")) + rest


def _pairs(attributes: Iterable[tuple[str, str]]) -> str:
    lines = [""]
    for key, value in attributes:
        pair = f"{key}={value[:_PREVIEW]!r}{'...' * (len(value) > _PREVIEW)}, "
        if lines[-1] and len(lines[-1] + pair) > _WIDTH:
            lines.append("")
        lines[-1] += pair
    return "\n  ".join(line.rstrip() for line in lines).removesuffix(",")


def _indented(lines: Iterable[str]) -> str:
    return textwrap.indent("\n".join(lines), "  ")
