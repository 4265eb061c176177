"""The steps of a recording, as events in the life of each FlowFile."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

from headrace._core import FlowFile
from headrace._report import Step
from headrace.testing._clock import moment
from headrace.testing._recording import Recording, uuid_of

_PIECE_SIZE = 1 << 20


class Event(NamedTuple):
    """One thing that happened to one FlowFile."""

    type: str
    """`CREATE`, `FORK`, `CLONE`, `JOIN`, `RECEIVE`, `FETCH`, `SEND`, `CONTENT_MODIFIED`, `ATTRIBUTES_MODIFIED`, `ROUTE`
    or `DROP`."""
    component: str
    time: datetime
    flowfile: FlowFile
    """As the component left it."""
    parents: tuple[str, ...] = ()
    """Of a `FORK`, `CLONE` or `JOIN`: the `uuid` of each FlowFile that it came from."""
    uri: str | None = None
    """Of a `RECEIVE`, `FETCH` or `SEND`."""
    relationship: str | None = None
    """Of a processor's `ROUTE`."""
    destination: str | None = None
    """Of a `ROUTE` along a connection."""
    penalized: bool = False


def events(recording: Recording) -> list[Event]:
    return [event for at, step in recording.steps for event in _events(recording, moment(at), step)]


def _events(recording: Recording, time: datetime, step: Step) -> Iterator[Event]:
    def event(kind: str, flowfile: FlowFile) -> Event:
        return Event(kind, recording.nodes[step.node], time, flowfile)

    taken = {uuid_of(flowfile): flowfile for flowfile in step.taken}
    transits: dict[str, list[tuple[str, str]]] = {}
    for kind, uuid, uri in step.transits:
        transits.setdefault(uuid, []).append((kind.upper(), uri))

    def crossings(flowfile: FlowFile) -> list[Event]:
        return [event(kind, flowfile)._replace(uri=uri) for kind, uri in transits.get(uuid_of(flowfile), ())]

    for sent in step.sent:
        flowfile, destination = sent.flowfile, recording.destination(sent)
        if sent.origin:
            yield event(sent.origin.upper(), flowfile)._replace(parents=tuple(sent.parents))
        yield from crossings(flowfile)
        if before := taken.get(uuid_of(flowfile)):
            if not same_content(before, flowfile):
                yield event("CONTENT_MODIFIED", flowfile)
            if before.attributes != flowfile.attributes:
                yield event("ATTRIBUTES_MODIFIED", flowfile)
        route = event("ROUTE", flowfile)
        yield route._replace(relationship=sent.relationship or None, destination=destination, penalized=sent.penalized)
        if destination is None and recording.destinations is not None:
            yield event("DROP", flowfile)
    for flowfile in (taken[uuid] for uuid in step.removed if uuid in taken):
        yield from crossings(flowfile)
        yield event("DROP", flowfile)


def same_content(first: FlowFile, second: FlowFile) -> bool:
    if first.size != second.size:
        return False
    with first.open() as one, second.open() as other:
        return all(piece == other.read(_PIECE_SIZE) for piece in iter(partial(one.read, _PIECE_SIZE), b""))
