"""A member of a consumer group, whose offsets commit only after the flow has."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from headrace._shipped import java
from headrace._shipped.api import Failure
from headrace._shipped.kafka._brokers import Troubles
from headrace._shipped.kafka._ledger import Ledger, Partition, Span

Batch = dict[Partition, list[Any]]

_IDLE = 0.25
_SLICE = 1000
"""How many messages are taken between two looks at their size."""
_HANDOVER = 5
"""How many seconds a rebalance waits for the flow to finish with a partition's messages."""
_REMINDER = 30
"""How many seconds pass before the same kind of trouble is logged again."""
_INTERNAL_TOPICS = ("__consumer_offsets", "__share_group_state", "__transaction_state")
_HOPELESS = (
    KafkaError._AUTHENTICATION,
    KafkaError._AUTO_OFFSET_RESET,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
    KafkaError.TOPIC_EXCEPTION,
)


@dataclass(frozen=True)
class Terms:
    topics: Sequence[str]
    pattern: str | None
    commits: bool
    most_messages: int
    most_bytes: int
    linger: float
    """How long to wait for more, once a message has come."""
    timeout: float


class Member:
    """One thread at a time may take, and any may settle.

    The client admits one thread at a time, and runs the callbacks on it, which wait for `_changed` and for spans to be
    settled. So a thread that settles must never wait for the client: during a take, it leaves the commit to the taker.
    """

    def __init__(self, settings: Mapping[str, Any], terms: Terms, troubles: Troubles, warn: Callable[[str], None]):
        self._terms, self._troubles, self._warn = terms, troubles, warn
        self._ledger, self._changed = Ledger(), threading.Condition()
        self._committed: dict[Partition, int] = {}
        self._topics: Sequence[str] | None = None
        self._refresh, self._listed_at = int(settings.get("metadata.max.age.ms", 30_000)) / 1000, 0.0
        self._behind: set[Partition] = set()
        self._warned_at: dict[int, float] = {}
        self._gathered = Batch()
        self._is_joining, self._is_taking, self._is_closed, self._silence = True, False, False, 0.0
        self.is_broken = False
        defaults = {"allow.auto.create.topics": True, "check.crcs": True, "fetch.queue.backoff.ms": 10}
        fixed = {"enable.auto.commit": False, "enable.partition.eof": True, "on_commit": self._on_commit}
        self._client = Consumer({**defaults, **settings, **fixed})

    @property
    def is_behind(self) -> bool:
        """Whether messages may be waiting."""
        return self._is_joining or bool(self._behind)

    def take(self) -> tuple[Batch, list[Span]]:
        """The spans must be settled."""
        began = time.monotonic()
        try:
            with self._taking():
                self._subscribe()
                self._rewind()
                batch = self._gather()
        except BaseException as error:
            # When a callback raises, as that for a token may, the client drops the messages that it was about to give.
            self.is_broken = True
            if isinstance(error, KafkaException):
                raise Failure(self._troubles.explain(error.args[0].str())) from None
            raise
        self._silence = self._silence + time.monotonic() - began if self.is_behind and not batch else 0
        self._report(may_fail=not batch)
        with self._changed:
            batch = {partition: them for partition, them in batch.items() if partition not in self._ledger.rewinds}
            spans = [Span(partition, them[0].offset(), them[-1].offset() + 1) for partition, them in batch.items()]
            for span in spans:
                self._ledger.open(span)
            # A group with no offset yet would otherwise start anew from the latest, and pass over these after a crash.
            self._commit()
        return batch, spans

    def settle(self, spans: Iterable[Span], is_safe: bool) -> None:
        with self._changed:
            for span in spans:
                (self._ledger.commit if is_safe else self._ledger.roll_back)(span)
            self._commit()
            self._changed.notify_all()

    def close(self) -> None:
        """Commits what is safe and leaves the group. A silent broker is given up on after the time-out."""
        with self._changed:
            self._is_closed = True
        leaving = threading.Thread(target=self._client.close, daemon=True)
        leaving.start()
        leaving.join(self._terms.timeout)

    @contextlib.contextmanager
    def _taking(self) -> Iterator[None]:
        with self._changed:
            self._is_taking = True
        try:
            yield
        finally:
            with self._changed:
                self._is_taking = False
                self._commit()

    def _subscribe(self) -> None:
        topics, pattern = self._terms.topics, self._terms.pattern
        if pattern:
            if self._topics is not None and time.monotonic() < self._listed_at + self._refresh:
                return
            # librdkafka's own patterns are not Java's.
            topics = sorted(self._client.list_topics(timeout=self._terms.timeout).topics.keys() - _INTERNAL_TOPICS)
            topics, self._listed_at = [name for name in topics if java.matches(pattern, name)], time.monotonic()
        if topics != self._topics:
            self._topics, self._is_joining = topics, bool(topics)
            if topics:
                self._client.subscribe(list(topics), self._on_assign, self._on_revoke, self._on_lost)

    def _rewind(self) -> None:
        with self._changed:
            rewinds, self._ledger.rewinds = self._ledger.rewinds, {}
        for position in _positions(rewinds):
            self._client.seek(position)
        self._behind.update(rewinds)

    def _gather(self) -> Batch:
        terms, room, size = self._terms, self._terms.most_messages, 0
        messages = self._client.consume(1, _IDLE)
        deadline = time.monotonic() + (terms.linger if messages and not messages[0].error() else 0)
        while messages or time.monotonic() < deadline:
            self._sort(messages)
            room, size = room - len(messages), size + sum(map(len, messages))
            if room <= 0 or size > terms.most_bytes:
                break
            messages = self._client.consume(min(room, _SLICE), 0.01 if time.monotonic() < deadline else 0)
        batch, self._gathered = self._gathered, {}
        return batch

    def _sort(self, messages: list[Any]) -> None:
        if not any(map(Message.error, messages)):
            return self._shelve(messages)
        for is_event, alike in groupby(messages, lambda message: message.error() is not None):
            if is_event:
                for event in alike:
                    self._note(event)
            else:
                self._shelve(alike)

    def _shelve(self, messages: Iterable[Any]) -> None:
        """Messages come in long runs from one partition, so no Python runs for a single one."""
        topics = self._terms.topics
        for topic, its in groupby(messages, Message.topic) if len(topics) != 1 else [(topics[0], messages)]:
            for number, run in groupby(its, Message.partition):
                partition: Any = topic, number
                self._gathered.setdefault(partition, []).extend(run)
                self._behind.add(partition)

    def _note(self, event: Any) -> None:
        code = event.error().code()
        if code == KafkaError._PARTITION_EOF:
            self._behind.discard((event.topic(), event.partition()))
        else:
            self._is_joining &= code != KafkaError.UNKNOWN_TOPIC_OR_PART
            self._troubles.add(event.error())

    def _report(self, may_fail: bool) -> None:
        for error in self._troubles.take():
            if may_fail and (error.fatal() or error.code() in _HOPELESS):
                self.is_broken = True
                raise Failure(error.str())
            if time.monotonic() > self._warned_at.get(error.code(), -math.inf) + _REMINDER:
                self._warned_at[error.code()] = time.monotonic()
                self._warn(error.str())
        if self._silence > self._terms.timeout:
            self._silence = 0
            raise Failure(self._troubles.explain(f"Kafka has not answered for {self._terms.timeout:g} seconds"))

    def _commit(self) -> None:
        may_commit = self._terms.commits and not self._is_taking and not self._is_closed
        if may_commit and (news := self._ledger.safe.items() - self._committed.items()):
            self._committed.update(news)
            self._client.commit(offsets=_positions(dict(news)), asynchronous=True)

    def _on_commit(self, error: Any, positions: list[Any]) -> None:
        if error:
            self._troubles.add(error)
            with self._changed:
                self._committed.clear()

    def _on_assign(self, _: object, positions: list[Any]) -> None:
        self._is_joining = False
        self._behind.update(_partitions(positions))

    def _on_revoke(self, client: Any, positions: list[Any]) -> None:
        partitions = _partitions(positions)
        with self._changed:
            self._changed.wait_for(lambda: self._is_closed or self._ledger.is_settled(partitions), _HANDOVER)
            safe = {partition: them[0].offset() for partition, them in self._gathered.items()} | self._ledger.safe
            safe = {partition: offset for partition, offset in safe.items() if partition in partitions}
            self._on_lost(client, positions)
        if safe and self._terms.commits:
            # The cause reaches `_on_commit`, and the next owner reads the messages again.
            with contextlib.suppress(KafkaException):
                client.commit(offsets=_positions(safe), asynchronous=False)

    def _on_lost(self, _: object, positions: list[Any]) -> None:
        partitions = _partitions(positions)
        with self._changed:
            self._ledger.forget(partitions)
            self._committed.clear()
        self._gathered = {partition: them for partition, them in self._gathered.items() if partition not in partitions}
        self._behind -= partitions
        self._is_joining = True


def _partitions(positions: Iterable[Any]) -> set[Partition]:
    return {(position.topic, position.partition) for position in positions}


def _positions(offsets: Mapping[Partition, int]) -> list[Any]:
    return [TopicPartition(*partition, offset) for partition, offset in offsets.items()]
