from headrace._shipped.api import Property, Service
from headrace._shipped.kafka._brokers import ACK_WAIT, METADATA_WAIT, MOST_MESSAGES, Brokers, mechanism
from headrace._shipped.kinds import Period

# These count only with mechanisms that are refused.
_KERBEROS = ("kerberos-user-service", "sasl.kerberos.service.name", "sasl.kerberos.keytab", "sasl.kerberos.principal")
_IAM = (
    "AWS Assume Role ARN",
    "AWS Assume Role Session Name",
    "AWS Role Source",
    "AWS Web Identity SSL Context Provider",
    "AWS Web Identity STS Endpoint",
    "AWS Web Identity STS Region",
    "AWS Web Identity Session Time",
    "AWS Web Identity Token Provider",
    "aws.profile.name",
)


class Kafka3ConnectionService(Brokers, Service):
    """Says how ConsumeKafka and PublishKafka reach a cluster. Kerberos is refused."""

    package = "org.apache.nifi.kafka.service"
    bundle = "nifi-kafka-3-service-nar"
    provides = ("KafkaConnectionService",)
    ignores = (*_KERBEROS, *_IAM)

    isolation = Property(
        "isolation.level",
        "Whether a consumer passes over the messages of open and aborted transactions.",
        default="read_committed",
        choices=("read_committed", "read_uncommitted"),
    )
    most_messages = MOST_MESSAGES
    timeout = Period("default.api.timeout.ms", "How long a consumer waits for the brokers.", default="60 sec")
    metadata_wait = METADATA_WAIT
    ack_wait = ACK_WAIT


class AmazonMSKConnectionService(Kafka3ConnectionService):
    """Says how to reach Amazon's Managed Streaming for Apache Kafka. IAM is refused. It is tested on plain Kafka."""

    package = "org.apache.nifi.kafka.service.aws"
    bundle = "nifi-kafka-service-aws-nar"

    login = mechanism("AWS_MSK_IAM", "SCRAM-SHA-512")
