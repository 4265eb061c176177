"""A producer that tells, for each parcel of messages, whether the brokers have all of it."""

import contextlib
import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition

from headrace._core import RecordError
from headrace._shipped.api import Failure
from headrace._shipped.kafka._brokers import Troubles
from headrace._shipped.kafka._packing import Letter

Offsets = Mapping[str, Mapping[tuple[str, int], int]]
"""For each consumer group, where it is to go on in each partition."""

_PARTITIONS_AGE = 300
_GRACE = 2
"""librdkafka looks for overdue messages once a second."""


@dataclass
class Parcel:
    """The messages of one FlowFile, and what came of them."""

    letters: Callable[[], Iterable[Letter]]
    count: int = 0
    fault: str | None = None
    is_unsound: bool = False
    """The fault is in the data, so another try would not help."""

    def acknowledge(self, error: Any, _: object) -> None:
        if error and not self.fault:
            self.fault = error.str()


class Sender:
    """For one thread at a time."""

    def __init__(self, settings: Mapping[str, Any], troubles: Troubles, timeout: float, takes_turns: bool) -> None:
        self._settings, self._troubles, self._timeout = dict(settings), troubles, timeout
        self._is_transactional = "transactional.id" in settings
        self._turns: dict[str, Iterator[int]] | None = defaultdict(itertools.count) if takes_turns else None
        self._partitions: dict[str, tuple[int, float]] = {}
        self._client: Any = None

    def send(self, parcels: Sequence[Parcel], offsets: Offsets) -> bool:
        """Whether the parcels without a fault have arrived. One fault undoes a whole transaction."""
        try:
            return self._send(parcels, offsets)
        except KafkaException as error:
            self._give_up()
            raise ConnectionError(self._troubles.explain(error.args[0].str())) from None
        except BaseException:
            self._give_up()
            raise

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            client.purge()
            client.flush(0)

    def _send(self, parcels: Sequence[Parcel], offsets: Offsets) -> bool:
        if self._client is None:
            self._client = Producer(self._settings)
            if self._is_transactional:
                self._client.init_transactions(self._timeout)
        if self._is_transactional:
            self._client.begin_transaction()
        for parcel in parcels:
            self._post(parcel)
        if self._client.flush(self._timeout + _GRACE):
            raise ConnectionError(self._troubles.explain(f"Kafka has not answered for {self._timeout:g} seconds"))
        faulty = [parcel for parcel in parcels if parcel.fault]
        for parcel in faulty:
            parcel.fault = self._troubles.explain(str(parcel.fault))
        if any(error.fatal() for error in self._troubles.take()):
            raise ConnectionError(faulty[0].fault if faulty else "the producer is fenced")
        if self._is_transactional and faulty:
            self._give_up()
            return False
        if self._is_transactional:
            for group, its in offsets.items():
                positions = [TopicPartition(*partition, offset) for partition, offset in its.items()]
                self._client.send_offsets_to_transaction(positions, _metadata(group), self._timeout)
            self._client.commit_transaction(self._timeout)
        return True

    def _give_up(self) -> None:
        """A transaction that cannot be aborted now ends when the next client takes over its id."""
        if self._client and self._is_transactional:
            with contextlib.suppress(KafkaException):
                self._client.abort_transaction(self._timeout)
                return
        self.close()

    def _post(self, parcel: Parcel) -> None:
        parcel.count, produce, acknowledge = 0, self._client.produce, parcel.acknowledge
        try:
            for letter in parcel.letters():
                partition = self._partition(letter)
                while not parcel.fault:
                    try:
                        produce(letter.topic, letter.value, letter.key, partition, acknowledge, headers=letter.headers)
                        break
                    except BufferError:
                        self._client.poll(0.1)
                if parcel.fault:
                    return
                parcel.count += 1
        except KafkaException as error:
            code = error.args[0].code()
            if code in (KafkaError._TRANSPORT, KafkaError._TIMED_OUT, KafkaError._FATAL):
                raise
            # A transaction refuses all that comes after a message has failed, which is not this parcel's fault.
            if code != KafkaError._STATE:
                parcel.fault, parcel.is_unsound = error.args[0].str(), code == KafkaError.MSG_SIZE_TOO_LARGE
        except (Failure, RecordError, ValueError) as error:
            parcel.fault, parcel.is_unsound = str(error), True

    def _partition(self, letter: Letter) -> int:
        if letter.partition is not None:
            return letter.partition
        spread = letter.spread if self._turns is None else next(self._turns[letter.topic])
        return -1 if spread is None else abs(spread) % self._count(letter.topic)

    def _count(self, topic: str) -> int:
        count, expiry = self._partitions.get(topic, (0, 0.0))
        deadline = time.monotonic() + self._timeout
        while time.monotonic() > expiry:
            found = self._client.list_topics(topic, self._timeout).topics[topic]
            if found.partitions:
                count, expiry = self._partitions[topic] = len(found.partitions), time.monotonic() + _PARTITIONS_AGE
            elif time.monotonic() > deadline:
                raise Failure(f"there is no topic {topic!r}")
            else:
                self._client.poll(0.1)
        return count


def _metadata(group: str) -> Any:
    """Only a consumer can make it. This one knows no broker."""
    with contextlib.closing(Consumer({"group.id": group, "log_level": 0})) as consumer:
        return consumer.consumer_group_metadata()
