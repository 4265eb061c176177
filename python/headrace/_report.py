"""What a run tells about itself."""

from functools import cached_property
from typing import NamedTuple

from headrace import _core
from headrace._core import FlowFile


class Node(NamedTuple):
    """A processor, port or funnel. The last two route to one relationship, with an empty name."""

    id: str
    name: str
    type: str
    taken: int
    routed: dict[str, int]
    seconds: float


class Connection(NamedTuple):
    """`source` and `destination` are indexes into the nodes."""

    id: str
    source: int
    destination: int
    carried: int


class Sent(NamedTuple):
    """A FlowFile as a step left it."""

    flowfile: FlowFile
    relationship: str
    connection: int | None
    """An index into the connections, or `None` where it was auto-terminated."""
    origin: str | None
    """If it is new: `create`, `fork`, `clone` or `join`."""
    parents: list[str]
    penalized: bool


class Step(NamedTuple):
    """One session of one node."""

    node: int
    taken: list[FlowFile]
    sent: list[Sent]
    removed: list[str]
    transits: list[tuple[str, str, str]]
    """`receive`, `fetch` or `send`, a FlowFile's `uuid`, and a URI."""


class Report:
    def __init__(self, core: _core.Report) -> None:
        self._core = core
        self.counters = core.counters()

    @cached_property
    def nodes(self) -> list[Node]:
        return [Node(*row) for row in self._core.nodes()]

    @cached_property
    def connections(self) -> list[Connection]:
        return [Connection(*row) for row in self._core.connections()]

    @cached_property
    def moments(self) -> list[int]:
        """When each step ended, in microseconds since the epoch."""
        return self._core.moments()

    @cached_property
    def steps(self) -> list[Step]:
        """Empty unless the run was traced. A step comes after those that led to it."""
        return [
            Step(node, taken, [Sent(*row) for row in sent], removed, transits)
            for node, taken, sent, removed, transits in self._core.steps()
        ]
