from headrace._shipped.api import Property
from headrace._shipped.kafka import _publisher as shared
from headrace._shipped.kafka._brokers import ACK_WAIT, METADATA_WAIT, Brokers, OwnBrokers

_OF_NIFI_1 = "org.apache.nifi.processors.kafka.pubsub.Partitioners$"


class PublishKafka(shared.Publisher):
    """Sends a FlowFile to Kafka: whole, cut at a demarcator, or record by record.

    A key goes to the partition where Java's client puts it. [Kafka](../kafka.md) has the guarantees.
    """

    package = "org.apache.nifi.kafka.processors"
    bundle = "nifi-kafka-nar"

    connection = Property("Kafka Connection Service", "The cluster.", required=True, service="KafkaConnectionService")
    topic = shared.Topic("Topic Name")
    transactional = shared.Transactional("Transactions Enabled")
    id_prefix = shared.IdPrefix("Transactional ID Prefix", depends_on={"Transactions Enabled": ["true"]})
    partitioner = shared.partitioner(
        "org.apache.kafka.clients.producer.RoundRobinPartitioner",
        "org.apache.nifi.processors.kafka.pubsub.Partitioners.ExpressionLanguagePartitioner",
    )
    demarcator = shared.Demarcator("Message Demarcator")
    value_reader = shared.ValueReader("Record Reader")
    value_writer = shared.ValueWriter("Record Writer")
    strategy = shared.Strategy("Publish Strategy", depends_on={"Record Reader": []})
    key_field = shared.KeyField("Message Key Field", depends_on={"Publish Strategy": ["USE_VALUE"]})
    header_pattern = shared.HeaderPattern("FlowFile Attribute Header Pattern")
    header_charset = shared.HeaderCharset(
        "Header Encoding", expressions="environment", depends_on={"FlowFile Attribute Header Pattern": []}
    )
    key = shared.Key("Kafka Key")
    key_encoding = shared.KeyEncoding("Kafka Key Attribute Encoding", choices=("utf-8", "hex", "do-not-add"))
    key_writer = shared.KeyWriter("Record Key Writer")
    metadata_strategy = shared.MetadataStrategy(
        default="FROM_PROPERTIES",
        choices=("FROM_PROPERTIES", "FROM_RECORD"),
        depends_on={"Publish Strategy": ["USE_WRAPPER"]},
    )

    def brokers(self) -> Brokers:
        brokers = self.service(self.connection, Brokers)
        assert brokers is not None
        return brokers


class _FormerPublisher(OwnBrokers, shared.Publisher):
    is_former = True

    topic = shared.Topic("topic")
    transactional = shared.Transactional("use-transactions")
    id_prefix = shared.IdPrefix("transactional-id-prefix", depends_on={"use-transactions": ["true"]})
    header_pattern = shared.HeaderPattern("attribute-name-regex")
    header_charset = shared.HeaderCharset("message-header-encoding")
    metadata_wait = METADATA_WAIT
    ack_wait = ACK_WAIT

    def brokers(self) -> Brokers:
        return self


class PublishKafka_2_6(_FormerPublisher):
    """NiFi 1's form of [PublishKafka](PublishKafka.md), which has the connection's properties itself."""

    formerly = (
        "org.apache.nifi.processors.kafka.pubsub.PublishKafka_2_0",
        "org.apache.nifi.processors.kafka.pubsub.PublishKafka_1_0",
        "org.apache.nifi.processors.kafka.pubsub.PublishKafka_0_11",
    )

    partitioner = shared.partitioner(f"{_OF_NIFI_1}RoundRobinPartitioner", f"{_OF_NIFI_1}ExpressionLanguagePartitioner")
    demarcator = shared.Demarcator("message-demarcator")
    key = shared.Key("kafka-key")
    key_encoding = shared.KeyEncoding("key-attribute-encoding", choices=("utf-8", "hex"))


class PublishKafkaRecord_2_6(_FormerPublisher):
    """NiFi 1's form of [PublishKafka](PublishKafka.md) for records, which has the connection's properties itself."""

    formerly = (
        "org.apache.nifi.processors.kafka.pubsub.PublishKafkaRecord_2_0",
        "org.apache.nifi.processors.kafka.pubsub.PublishKafkaRecord_1_0",
        "org.apache.nifi.processors.kafka.pubsub.PublishKafkaRecord_0_11",
    )

    partitioner = shared.partitioner(
        f"{_OF_NIFI_1}RoundRobinPartitioner",
        f"{_OF_NIFI_1}RecordPathPartitioner",
        f"{_OF_NIFI_1}ExpressionLanguagePartitioner",
    )
    value_reader = shared.ValueReader("record-reader", required=True)
    value_writer = shared.ValueWriter("record-writer", required=True)
    strategy = shared.Strategy("publish-strategy")
    key_field = shared.KeyField("message-key-field", depends_on={"publish-strategy": ["USE_VALUE"]})
    key_writer = shared.KeyWriter("record-key-writer", depends_on={"publish-strategy": ["USE_WRAPPER"]})
    metadata_strategy = shared.MetadataStrategy(
        default="Use Configured Values",
        choices=("Use Configured Values", "Metadata From Record"),
        depends_on={"publish-strategy": ["USE_WRAPPER"]},
    )
