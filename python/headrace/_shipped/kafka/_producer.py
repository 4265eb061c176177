"""What the publishing processors and the record sink share."""

import contextlib
import uuid
from collections.abc import Iterator
from typing import TYPE_CHECKING

from headrace._shipped.api import Property
from headrace._shipped.component import Component
from headrace._shipped.kafka._brokers import ABSENT, REQUIRES, Brokers, Troubles
from headrace._shipped.kinds import Size

if TYPE_CHECKING:
    from headrace._shipped.kafka._sender import Sender


def acks(default: str) -> Property:
    description = "Who must have a message: all replicas that are in step, the leader, or nobody."
    return Property("acks", description, default=default, choices=("all", "1", "0"))


class Producer(Component):
    requires = REQUIRES

    guarantee = acks("all")
    compression = Property(
        "compression.type",
        "How messages are compressed.",
        default="none",
        choices=("none", "gzip", "snappy", "lz4", "zstd"),
    )
    most_bytes = Size("max.request.size", "The largest message.", default="1 MB")
    transactional = id_prefix = partitioner = ABSENT

    def brokers(self) -> Brokers:
        raise NotImplementedError

    def start(self) -> None:
        self._idle: list[Sender] = []

    def stop(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextlib.contextmanager
    def sender(self) -> Iterator["Sender"]:
        try:
            sender = self._idle.pop()
        except IndexError:
            sender = self._new_sender()
        try:
            yield sender
        finally:
            self._idle.append(sender)

    def _new_sender(self) -> "Sender":
        from headrace._shipped.kafka._sender import Sender

        brokers, troubles = self.brokers(), Troubles()
        waits = sum(self.seconds(wait) or 0 for wait in (brokers.metadata_wait, brokers.ack_wait))
        given = brokers.settings(troubles, consuming=False)
        # Java's client is idempotent unless another setting rules it out.
        can_repeat = given.get("retries") != "0" and int(given.get("max.in.flight.requests.per.connection", 5)) <= 5
        settings = {
            "delivery.timeout.ms": round(waits * 1000),
            "enable.idempotence": self.text(self.guarantee) == "all" and can_repeat,
            "queue.buffering.max.kbytes": max(32 << 10, (self.size(self.most_bytes) or 0) >> 9),
            **given,
            "acks": self.text(self.guarantee),
            "compression.type": self.text(self.compression),
            "message.max.bytes": max(self.size(self.most_bytes) or 0, 1000),
            "partitioner": "murmur2_random",
        }
        timeout = int(settings["delivery.timeout.ms"])
        if self.flag(self.transactional):
            settings["transactional.id"] = f"{self.text(self.id_prefix) or ''}{uuid.uuid4()}"
            settings.setdefault("transaction.timeout.ms", max(timeout, 60_000))
        takes_turns = str(self.text(self.partitioner)).endswith("RoundRobinPartitioner")
        return Sender(settings, troubles, timeout / 1000, takes_turns)
