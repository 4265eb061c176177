from headrace._shipped.api import Property
from headrace._shipped.kafka import _consumer as shared
from headrace._shipped.kafka._brokers import MOST_MESSAGES, Brokers, OwnBrokers
from headrace._shipped.kinds import Period, Size, Switch

_STRATEGY = "Processing Strategy"
_RECORDS = {_STRATEGY: ["RECORD"]}
_SUCCESS = {"success": "The messages."}
_UNREADABLE = "A message that cannot be read or written as records, as it came."


class ConsumeKafka(shared.Consumer):
    """Reads Kafka topics as a member of a consumer group. Offsets are committed only after the flow has committed.

    It is one member, however many concurrent tasks it has. [Kafka](../kafka.md) has the guarantees.
    """

    package = "org.apache.nifi.kafka.processors"
    bundle = "nifi-kafka-nar"
    parse_failure = "parse failure"
    relationships = _SUCCESS | {parse_failure: _UNREADABLE}

    connection = Property("Kafka Connection Service", "The cluster.", required=True, service="KafkaConnectionService")
    group = shared.Group("Group ID")
    topic_format = shared.TopicFormat("Topic Format")
    topics = shared.Topics("Topics")
    most_bytes = Size("Max Uncommitted Size", "No more messages are taken at once after this much. Without it, 64 MB.")
    linger = shared.Linger("Max Uncommitted Time", default="100 millis")
    header_pattern = shared.HeaderPattern("Header Name Pattern")
    header_format = Property(
        "Header Format", "How a header's value is written as text.", default="string", choices=("string", "hex")
    )
    header_charset = shared.HeaderCharset("Header Encoding", depends_on={"Header Format": ["string"]})
    strategy = Property(
        _STRATEGY,
        "A FlowFile for each message, or for many that are joined, or that are read as records.",
        default="FLOW_FILE",
        choices=("FLOW_FILE", "DEMARCATOR", "RECORD"),
    )
    header_prefix = Property(
        "Header Name Prefix", "Goes before a header's name.", depends_on={_STRATEGY: ["FLOW_FILE"]}
    )
    value_reader = shared.ValueReader("Record Reader", depends_on=_RECORDS)
    value_writer = shared.ValueWriter("Record Writer", depends_on=_RECORDS)
    output_strategy = shared.OutputStrategy(
        "Output Strategy", choices=("USE_VALUE", "USE_WRAPPER", "INJECT_METADATA", "INJECT_OFFSET"), depends_on=_RECORDS
    )
    key_encoding = shared.KeyEncoding("Key Attribute Encoding")
    key_format = shared.KeyFormat("Key Format", depends_on={"Output Strategy": ["USE_WRAPPER", "INJECT_METADATA"]})
    key_reader = shared.KeyReader("Key Record Reader", depends_on={"Key Format": ["record"]})
    demarcator = shared.Demarcator("Message Demarcator", required=True, depends_on={_STRATEGY: ["DEMARCATOR"]})
    by_key = shared.ByKey("Separate By Key", depends_on={"Message Demarcator": []})

    def brokers(self) -> Brokers:
        brokers = self.service(self.connection, Brokers)
        assert brokers is not None
        return brokers


class _FormerConsumer(OwnBrokers, shared.Consumer):
    is_former = True

    topics = shared.Topics("topic")
    topic_format = shared.TopicFormat("topic_type")
    group = shared.Group("group.id", expressions="environment")
    linger = shared.Linger("max-uncommit-offset-wait", default="1 secs")
    isolation = Switch(
        "honor-transactions", "Whether to pass over the messages of open and aborted transactions.", default="true"
    )
    most_messages = MOST_MESSAGES
    timeout = Period("Communications Timeout", "How long to wait for the brokers.", default="60 secs")
    header_pattern = shared.HeaderPattern("header-name-regex")
    header_charset = shared.HeaderCharset("message-header-encoding")
    key_encoding = shared.KeyEncoding("key-attribute-encoding")
    by_key = shared.ByKey("separate-by-key")

    def brokers(self) -> Brokers:
        return self


class ConsumeKafka_2_6(_FormerConsumer):
    """NiFi 1's form of [ConsumeKafka](ConsumeKafka.md), which has the connection's properties itself."""

    formerly = (
        "org.apache.nifi.processors.kafka.pubsub.ConsumeKafka_2_0",
        "org.apache.nifi.processors.kafka.pubsub.ConsumeKafka_1_0",
        "org.apache.nifi.processors.kafka.pubsub.ConsumeKafka_0_11",
        "org.apache.nifi.processors.kafka.pubsub.ConsumeKafka_0_10",
    )
    relationships = _SUCCESS

    demarcator = shared.Demarcator("message-demarcator", expressions="environment")


class ConsumeKafkaRecord_2_6(_FormerConsumer):
    """NiFi 1's form of [ConsumeKafka](ConsumeKafka.md) for records, which has the connection's properties itself."""

    formerly = (
        "org.apache.nifi.processors.kafka.pubsub.ConsumeKafkaRecord_2_0",
        "org.apache.nifi.processors.kafka.pubsub.ConsumeKafkaRecord_1_0",
        "org.apache.nifi.processors.kafka.pubsub.ConsumeKafkaRecord_0_11",
        "org.apache.nifi.processors.kafka.pubsub.ConsumeKafkaRecord_0_10",
    )
    parse_failure = "parse.failure"
    relationships = _SUCCESS | {parse_failure: _UNREADABLE}

    value_reader = shared.ValueReader("record-reader")
    value_writer = shared.ValueWriter("record-writer")
    output_strategy = shared.OutputStrategy("output-strategy", choices=("USE_VALUE", "USE_WRAPPER"))
    key_format = shared.KeyFormat("key-format", depends_on={"output-strategy": ["USE_WRAPPER"]})
    key_reader = shared.KeyReader("key-record-reader", depends_on={"key-format": ["record"]})
