from collections.abc import Iterable, Iterator, Mapping

from headrace._shipped.api import Failure, Property, Service
from headrace._shipped.kafka._brokers import ACK_WAIT, METADATA_WAIT, Brokers, OwnBrokers
from headrace._shipped.kafka._packing import Letter
from headrace._shipped.kafka._producer import Producer, acks
from headrace._shipped.kinds import PerFlow
from headrace._shipped.records import Record


class KafkaRecordSink_2_6(OwnBrokers, Producer, Service):
    """Sends each record to a Kafka topic, as a message with no key. NiFi 2 has dropped it.

    Unlike in NiFi, a message that is not acknowledged in time is a failure.
    """

    package = "org.apache.nifi.record.sink.kafka"
    formerly = (
        "org.apache.nifi.record.sink.kafka.KafkaRecordSink_2_0",
        "org.apache.nifi.record.sink.kafka.KafkaRecordSink_1_0",
    )
    provides = ("RecordSinkService",)
    ignores = (*OwnBrokers.ignores, "message-header-encoding")

    topic = PerFlow("topic", "The topic.", required=True)
    value_writer = Property(
        "record-sink-record-writer", "Writes each message.", required=True, service="RecordSetWriterFactory"
    )
    guarantee = acks("0")
    metadata_wait = METADATA_WAIT
    ack_wait = ACK_WAIT

    def brokers(self) -> Brokers:
        return self

    def send(self, records: Iterable[Record], attributes: Mapping[str, str], even_none: bool) -> int:
        from headrace._shipped.kafka._sender import Parcel

        topic, writer, count = str(self.text(self.topic)), self.writer(self.value_writer), 0
        assert writer is not None

        def letters() -> Iterator[Letter]:
            nonlocal count
            for record in records:
                count += 1
                yield Letter(topic, writer.message(record, attributes))
            if even_none and not count:
                yield Letter(topic, b"")

        parcel = Parcel(letters)
        with self.sender() as sender:
            sender.send([parcel], {})
        if parcel.fault:
            raise (Failure if parcel.is_unsound else ConnectionError)(parcel.fault)
        return count
