"""Which offsets may be committed: those before the first message that the flow has yet to make safe."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

Partition = tuple[str, int]


@dataclass(eq=False)
class Span:
    """Messages of one partition that were handed on together."""

    partition: Partition
    start: int
    stop: int
    is_safe: bool = False


class Ledger:
    """Spans may be settled in any order. It is not safe for threads."""

    def __init__(self) -> None:
        self._open: dict[Partition, deque[Span]] = {}
        self.safe: dict[Partition, int] = {}
        self.rewinds: dict[Partition, int] = {}
        """Where to read again, after a rollback. Until then, what is read from the partition is of no use."""

    def open(self, span: Span) -> None:
        self._open.setdefault(span.partition, deque()).append(span)
        self.safe.setdefault(span.partition, span.start)

    def commit(self, span: Span) -> None:
        span.is_safe = True
        spans = self._open.get(span.partition)
        while spans and spans[0].is_safe:
            self.safe[span.partition] = spans.popleft().stop

    def roll_back(self, span: Span) -> None:
        """The later spans of its partition will be read again too, so they no longer count."""
        spans = self._open.get(span.partition, deque())
        while span in spans:
            self.rewinds[span.partition] = spans.pop().start

    def is_settled(self, partitions: Iterable[Partition]) -> bool:
        return not any(map(self._open.get, partitions))

    def forget(self, partitions: Iterable[Partition]) -> None:
        for partition in partitions:
            for book in self._open, self.safe, self.rewinds:
                book.pop(partition, None)
