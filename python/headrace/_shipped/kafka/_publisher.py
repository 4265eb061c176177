"""What the publishing processors of all releases share."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

from headrace._shipped.api import Failure, FlowFile, Output, Problem, Processor, Property, Result
from headrace._shipped.kafka import _packing
from headrace._shipped.kafka._brokers import ABSENT
from headrace._shipped.kafka._labels import is_wanted
from headrace._shipped.kafka._packing import Letter, RecordPacker
from headrace._shipped.kafka._producer import Producer
from headrace._shipped.kinds import Charset, Pattern, PerFile, PerFlow, Switch
from headrace._shipped.records import RecordPath

if TYPE_CHECKING:
    from headrace._shipped.kafka._sender import Offsets

_BY_KEY = "org.apache.kafka.clients.producer.internals.DefaultPartitioner"
_NO_WAY = ""
"""A failure that has no relationship to take rolls the session back."""

# The properties whose keys or conditions differ between releases.
Topic = partial(PerFile, description="The topic.", required=True)
Transactional = partial(
    Switch, description="Whether the FlowFiles that wait are sent in a transaction.", default="true"
)
IdPrefix = partial(PerFlow, description="Goes before the random id of the transactions.")
Demarcator = partial(PerFile, description="Cuts the content into messages.")
ValueReader = partial(Property, description="Reads the records, each a message.", service="RecordReaderFactory")
ValueWriter = partial(Property, description="Writes each message.", service="RecordSetWriterFactory")
KeyWriter = partial(Property, description="Writes a key that is a record.", service="RecordSetWriterFactory")
Strategy = partial(
    Property,
    description="Whether a record is the value, or has the fields `key`, `value`, `headers` and `metadata`.",
    default="USE_VALUE",
    choices=("USE_VALUE", "USE_WRAPPER"),
)
MetadataStrategy = partial(
    Property, "Record Metadata Strategy", "Whether a record's `metadata` chooses the topic and the partition."
)
KeyField = partial(PerFile, description="The field that is the key.")
Key = partial(PerFile, description="The key. Without it, the attribute `kafka.key` is.")
KeyEncoding = partial(Property, description="How the key's text stands for bytes.", default="utf-8")
HeaderPattern = partial(Pattern, description="The attributes that become headers.")
HeaderCharset = partial(Charset, description="The character set of headers' values.")


def partitioner(*others: str) -> Property:
    description = "How the partition is chosen: by the key's hash, in turn, or by the hash of `partition`."
    return Property("partitioner.class", description, default=_BY_KEY, choices=(_BY_KEY, *others))


class Publisher(Producer, Processor):
    is_former: ClassVar[bool] = False
    relationships = {"success": "The brokers have all its messages.", "failure": "They may have none, or only some."}
    writes = {"msg.count": "How many messages were sent."}

    topic = demarcator = key = key_encoding = header_pattern = header_charset = ABSENT
    value_reader = value_writer = key_writer = strategy = metadata_strategy = key_field = ABSENT
    on_failure = Property(
        "Failure Strategy",
        "Whether a FlowFile that was not sent goes to `failure`, or back to its queue with its whole batch.",
        default="Route to Failure",
        choices=("Route to Failure", "Rollback"),
    )
    partition = PerFile("partition", "What the partitioner hashes: a text, or the values at a RecordPath.")

    def check(self) -> Iterator[Problem]:
        if self.flag(self.transactional) and self.text(self.guarantee) != "all":
            yield Problem("invalid", "a transaction needs every replica's word", "use all, or no transactions", "acks")

    def process_all(self, files: Sequence[FlowFile]) -> Sequence[Result | Failure]:
        rolls_back = self.text(self.on_failure) == "Rollback"
        try:
            # A second try would commit offsets beyond that of a FlowFile which was not sent.
            outcomes = self._publish(files, tries=1 if rolls_back or self._offsets(files) else 2)
        except ConnectionError as cause:
            outcomes = [Failure(cause)] * len(files)
        if rolls_back and (fault := next((it for it in outcomes if isinstance(it, Failure)), None)):
            raise Failure(fault, relationship=_NO_WAY)
        return outcomes

    def _publish(self, files: Sequence[FlowFile], tries: int) -> list[Output | Failure]:
        """A transaction that some FlowFiles have undone is tried again without them."""
        from headrace._shipped.kafka._sender import Parcel

        parcels = [Parcel(partial(self._letters, file)) for file in files]
        arrived = False
        with self.sender() as sender:
            for _ in range(tries):
                sound = [(file, parcel) for file, parcel in zip(files, parcels, strict=True) if not parcel.fault]
                if sound and not arrived:
                    arrived = sender.send([it for _, it in sound], self._offsets([file for file, _ in sound]))
        cause, uri = next((parcel.fault for parcel in parcels if parcel.fault), None), self.brokers().uri()
        return [
            Output(attributes={"msg.count": str(parcel.count)}, sent_to=f"{uri}/{self.text(self.topic, file)}")
            if arrived and not parcel.fault
            else Failure(parcel.fault or f"its transaction was aborted: {cause}")
            for file, parcel in zip(files, parcels, strict=True)
        ]

    def _offsets(self, files: Sequence[FlowFile]) -> "Offsets":
        """Those that a consumer of NiFi 1 has left for the transaction to commit."""
        offsets: dict[str, dict[tuple[str, int], int]] = {}
        for given in (file.attributes for file in files if self.is_former and self.flag(self.transactional)):
            names = "kafka.consumer.id", "kafka.topic", "kafka.partition", "kafka.max.offset"
            group, topic, number, last = (given.get(name, "") for name in names)
            if (
                given.get("kafka.consumer.offsets.committed") == "false"
                and group
                and number.isdigit()
                and last.isdigit()
            ):
                its, partition = offsets.setdefault(group, {}), (topic, int(number))
                its[partition] = max(its.get(partition, 0), int(last) + 1)
        return offsets

    def _letters(self, file: FlowFile) -> Iterator[Letter]:
        attributes, most_bytes = file.attributes, self.size(self.most_bytes) or 0
        if not (topic := self.text(self.topic, attributes)):
            raise Failure("the topic's name is empty")
        partitioner, partition = str(self.text(self.partitioner)), self.text(self.partition, attributes)
        spread = _packing.hash_code(partition) if partitioner.endswith("ExpressionLanguagePartitioner") else None
        blank = Letter(topic, None, self._key(attributes), self._headers(attributes), spread)
        reader, writer = self.reader(self.value_reader), self.writer(self.value_writer)
        if reader and writer:
            is_wrapped, records = self.text(self.strategy) == "USE_WRAPPER", reader.read(file)
            if (first := next(records, None)) is None:
                return
            if self.is_former and self.header_pattern.value and not is_wrapped:
                # The writer's attributes may be all that tells a consumer the schema.
                written = writer.open(first, attributes).finish().attributes
                added = {name: text for name, text in written.items() if name not in ("mime.type", "record.count")}
                blank = blank._replace(headers=self._headers(attributes | added))
            packer = RecordPacker(
                blank,
                attributes,
                writer,
                key_writer=writer if self.is_former and not is_wrapped else self.writer(self.key_writer),
                key_field=self.text(self.key_field, attributes),
                spread_path=RecordPath(partition or "") if partitioner.endswith("RecordPathPartitioner") else None,
                follows_metadata=self.text(self.metadata_strategy) in ("FROM_RECORD", "Metadata From Record"),
            )
            yield from map(packer.wrapper if is_wrapped else packer.value, chain([first], records))
        elif demarcator := self.text(self.demarcator, attributes):
            key = blank.key if self.is_former else None
            for piece in _packing.pieces(file, demarcator.encode(), most_bytes):
                yield Letter(topic, piece, key, blank.headers, spread)
        else:
            yield blank._replace(value=_packing.whole(file, most_bytes))

    def _key(self, attributes: Mapping[str, str]) -> bytes | None:
        encoding = self.text(self.key_encoding)
        text = self.text(self.key, attributes) if self.key.value else attributes.get("kafka.key")
        if text is None or encoding in (None, "do-not-add"):
            return None
        return bytes.fromhex(text) if encoding == "hex" else text.encode()

    def _headers(self, attributes: Mapping[str, str]) -> list[tuple[str, bytes]]:
        if (pattern := self.text(self.header_pattern)) is None:
            return []
        charset = str(self.text(self.header_charset))
        return [
            (name, text.encode(charset, "replace")) for name, text in attributes.items() if is_wanted(pattern, name)
        ]
