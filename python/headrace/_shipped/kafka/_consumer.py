"""What the consuming processors of all releases share."""

import gc
import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from headrace._shipped.api import Output, Processor, Property, Result
from headrace._shipped.kafka._brokers import ABSENT, REQUIRES, Brokers, Troubles
from headrace._shipped.kafka._envelope import Envelope
from headrace._shipped.kafka._labels import FormerLabels, Labels
from headrace._shipped.kafka._unpacking import AsRecords, Demarcated, Enveloped, Made, OneByOne
from headrace._shipped.kinds import Charset, Pattern, PerFlow, Period, Switch

if TYPE_CHECKING:
    from headrace._shipped.kafka._member import Member

_MOST_BYTES = 64 << 20

# The properties whose keys or conditions differ between releases.
Topics = partial(PerFlow, description="Names with commas between, or a pattern.", required=True)
TopicFormat = partial(Property, description="How the topics are given.", default="names", choices=("names", "pattern"))
Group = partial(Property, description="The consumer group, whose members share the partitions.", required=True)
Linger = partial(Period, description="How long to gather messages that will share FlowFiles.")
HeaderPattern = partial(
    Pattern, description="The headers that become attributes. Only messages that agree in them share a FlowFile."
)
HeaderCharset = partial(Charset, description="The character set of headers' values.")
KeyEncoding = partial(
    Property, description="How a key is written as text.", default="utf-8", choices=("utf-8", "hex", "do-not-add")
)
Demarcator = partial(Property, description="Joins messages into one FlowFile.")
ByKey = partial(Switch, description="Whether only messages with the same key share a FlowFile.", default="false")
ValueReader = partial(Property, description="Reads each message.", required=True, service="RecordReaderFactory")
ValueWriter = partial(Property, description="Writes the FlowFiles.", required=True, service="RecordSetWriterFactory")
OutputStrategy = partial(
    Property, description="Whether a record also gets the message's key, headers or position.", default="USE_VALUE"
)
KeyFormat = partial(
    Property,
    description="The type of a record's `key`.",
    default="byte-array",
    choices=("string", "byte-array", "record"),
)
KeyReader = partial(Property, description="Reads each key.", required=True, service="RecordReaderFactory")


class Consumer(Processor):
    requires = REQUIRES
    is_source = True
    is_former: ClassVar[bool] = False
    parse_failure: ClassVar[str]
    writes = {
        "kafka.topic": "The topic.",
        "kafka.partition": "The partition.",
        "kafka.offset": "The offset of the first message.",
        "kafka.max.offset": "That of the last.",
        "kafka.count": "How many there are.",
        "kafka.timestamp": "The time of the first, in milliseconds since 1970.",
        "kafka.key": "The key, of one message or of all.",
        "kafka.tombstone": "`true` if the message has no value.",
        "kafka.consumer.offsets.committed": "The value of Commit Offsets.",
    }

    topics = topic_format = group = linger = most_bytes = ABSENT
    offset_reset = Property(
        "auto.offset.reset",
        "Where to start if the group has no offset. With `none`, that is an error.",
        default="latest",
        choices=("earliest", "latest", "none"),
    )
    commits = Switch("Commit Offsets", "Whether offsets are committed once the flow has.", default="true")
    header_pattern = header_prefix = header_charset = key_encoding = demarcator = by_key = ABSENT
    value_reader = value_writer = output_strategy = key_format = key_reader = ABSENT

    def brokers(self) -> Brokers:
        raise NotImplementedError

    def start(self) -> None:
        # The worker is this type's own. Looking for cycles among a batch's messages would take a third of its time.
        gc.set_threshold(100_000)
        self._member: Member | None = None
        self._lock = threading.Lock()
        self._unpack, self._uri = self._unpacking(), self.brokers().uri()

    def stop(self) -> None:
        member, self._member = self._member, None
        if member:
            member.close()

    def ways(self) -> Iterable[str]:
        return self.relationships if self.value_reader.value else ["success"]

    def poll(self) -> Result:
        with self._lock:
            if self._member and self._member.is_broken:
                self.stop()
            member = self._member = self._member or self._join()
            batch, spans = member.take()
            self.has_more = member.is_behind
        commit, roll_back = partial(member.settle, spans, True), partial(member.settle, spans, False)
        outputs: list[Output] = []
        try:
            for (topic, _), messages in batch.items():
                uri = f"{self._uri}/{topic}"
                outputs += [Output(*made, commit, roll_back, None, uri) for made in self._unpack(messages)]
        except BaseException:
            roll_back()
            raise
        if not outputs:
            commit()
        return outputs

    def _join(self) -> "Member":
        from headrace._shipped.kafka._member import Member, Terms

        brokers, troubles = self.brokers(), Troubles()
        topics, reset = str(self.text(self.topics)).strip(), self.text(self.offset_reset)
        is_pattern = self.text(self.topic_format) == "pattern"
        terms = Terms(
            topics=[] if is_pattern else [name.strip() for name in topics.split(",") if name.strip()],
            pattern=topics if is_pattern else None,
            commits=self.flag(self.commits),
            most_messages=self.number(brokers.most_messages) or 1,
            most_bytes=self.size(self.most_bytes) or _MOST_BYTES,
            linger=0 if isinstance(self._unpack, OneByOne) else self.seconds(self.linger) or 0,
            timeout=self.seconds(brokers.timeout) or 0,
        )
        settings = brokers.settings(troubles, consuming=True) | {
            "group.id": self.text(self.group),
            "auto.offset.reset": "error" if reset == "none" else reset,
            "isolation.level": "read_committed" if brokers.reads_committed() else "read_uncommitted",
        }
        return Member(settings, terms, troubles, self.logger.warn)

    def _unpacking(self) -> Callable[[list[Any]], Iterable[Made]]:
        strategy = self.text(self.output_strategy) or "USE_VALUE"
        labels = (FormerLabels if self.is_former else Labels)(
            group=str(self.text(self.group)),
            committed=str(self.text(self.commits)),
            key_encoding=self.text(self.key_encoding) or "utf-8",
            by_key=self.flag(self.by_key),
            header_pattern=self.text(self.header_pattern) or None if strategy == "USE_VALUE" else None,
            header_prefix=self.text(self.header_prefix) or "",
            header_charset=self.text(self.header_charset),
        )
        reader, writer = self.reader(self.value_reader), self.writer(self.value_writer)
        if reader and writer:
            parts = labels, reader, writer, self.parse_failure, self.logger.error
            if strategy == "USE_VALUE":
                return AsRecords(*parts)
            keys = str(self.text(self.key_format)), self.reader(self.key_reader)
            return Enveloped(*parts, Envelope(strategy, *keys, labels, self.is_former))
        demarcator = self.text(self.demarcator)
        return OneByOne(labels) if demarcator is None else Demarcated(labels, demarcator.encode())
