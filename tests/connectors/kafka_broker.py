"""A real Kafka broker that is its own controller, and its real client."""

import signal
import uuid

from connectors.systems import SHELF, System, free_port, lacking, require, require_module
from mocks import STORES
from serving import eventually

SMALL_JVM = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
USER, PASSWORD = "flow", "secret"


def java(server):
    jars = SHELF / server / "lib"
    return [require("java"), *SMALL_JVM, "-cp", f"{jars}/*"] if jars.is_dir() else lacking(server)


class Kafka(System):
    """Beside the open `address` it has `sasl_address`, and `tls_address`, which wants the client's certificate."""

    stop_signal = signal.SIGKILL

    def __init__(self):
        super().__init__()
        self.library = require_module("confluent_kafka")
        self.sasl_address, self.tls_address, self._controller = (f"127.0.0.1:{free_port()}" for _ in range(3))
        self._client = {"bootstrap.servers": self.address, "log_level": 0}

    def prepare(self):
        (self.folder / "identity.pem").write_text(
            (STORES / "server.key").read_text() + (STORES / "server.pem").read_text()
        )
        listeners = f"OPEN://{self.address},SASL://{self.sasl_address},TLS://{self.tls_address}"
        login = "listener.name.sasl.{}.sasl.jaas.config=org.apache.kafka.common.security.{}LoginModule required {};"
        (self.folder / "server.properties").write_text(f"""
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@{self._controller}
            controller.listener.names=CONTROLLER
            listeners={listeners},CONTROLLER://{self._controller}
            advertised.listeners={listeners}
            listener.security.protocol.map=OPEN:PLAINTEXT,SASL:SASL_PLAINTEXT,TLS:SSL,CONTROLLER:PLAINTEXT
            inter.broker.listener.name=OPEN
            sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512,OAUTHBEARER
            {login.format("plain", "plain.Plain", f'user_{USER}="{PASSWORD}"')}
            {login.format("scram-sha-512", "scram.Scram", "")}
            {login.format("oauthbearer", "oauthbearer.OAuthBearer", 'unsecuredLoginStringClaim_sub="broker"')}
            ssl.keystore.type=PEM
            ssl.keystore.location=identity.pem
            ssl.truststore.type=PEM
            ssl.truststore.location={STORES / "authority.pem"}
            ssl.client.auth=required
            log.dirs=data
            log.cleaner.enable=false
            log.index.size.max.bytes=65536
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            transaction.state.log.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            group.initial.rebalance.delay.ms=0
            group.min.session.timeout.ms=1000
            broker.heartbeat.interval.ms=300
            broker.session.timeout.ms=3000
        """)
        scram = f"SCRAM-SHA-512=[name={USER},password={PASSWORD}]"
        options = "--cluster-id", "MkU3OEVBNTcwNTJENDM2Qk", "--config", "server.properties", "--add-scram", scram
        self.run(*java("kafka"), "kafka.tools.StorageTool", "format", *options)

    def command(self):
        return [*java("kafka"), "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "kafka.Kafka", "server.properties"]

    def is_ready(self):
        return super().is_ready() and self.library.Producer(self._client).list_topics(timeout=1).brokers

    def topic(self, partitions=1, name=None):
        """Makes one, and gives its name."""
        from confluent_kafka.admin import AdminClient, NewTopic

        name, admin = name or f"topic-{uuid.uuid4().hex[:8]}", AdminClient(self._client)
        admin.create_topics([NewTopic(name, partitions)])[name].result(self.patience)
        eventually(lambda: name in admin.list_topics(timeout=self.patience).topics)
        return name

    def producer(self, **settings):
        return self.library.Producer(self._client | {"enable.idempotence": True} | settings)

    def publish(self, topic, messages):
        """A message is a value, or the arguments of `produce`."""
        producer, errors = self.producer(), []
        for message in messages:
            options = message if isinstance(message, dict) else {"value": message}
            producer.produce(topic, **options, on_delivery=lambda error, _: error and errors.append(error))
        assert producer.flush(self.patience) == 0 and not errors

    def messages(self, topic):
        """All that are committed. A broker marks the end of a transaction only after it has answered the producer."""
        _, ends = self._read(topic, "read_uncommitted", {})
        return self._read(topic, "read_committed", ends)[0]

    def _read(self, topic, isolation, least_ends):
        """The messages, and where each partition ends."""
        options = {"group.id": "reader", "enable.auto.commit": False, "enable.partition.eof": True}
        options |= {"isolation.level": isolation, "fetch.wait.max.ms": 10}
        with self.library.Consumer(self._client | options) as consumer:
            numbers = consumer.list_topics(topic, self.patience).topics[topic].partitions
            consumer.assign([self.library.TopicPartition(topic, it, self.library.OFFSET_BEGINNING) for it in numbers])
            messages, ends = [], {}
            while len(ends) < len(numbers):
                message = consumer.poll(self.patience)
                assert message is not None, "the end was not reached"
                if not (error := message.error()):
                    messages.append(message)
                elif error.code() == error._PARTITION_EOF and message.offset() >= least_ends.get(
                    message.partition(), 0
                ):
                    ends[message.partition()] = message.offset()
            return messages, ends

    def values(self, topic):
        return [message.value().decode() for message in self.messages(topic)]

    def committed(self, group, topic, partitions=1):
        """The group's offset in each partition, or `None`."""
        with self.library.Consumer(self._client | {"group.id": group}) as consumer:
            wanted = [self.library.TopicPartition(topic, number) for number in range(partitions)]
            return [it.offset if it.offset >= 0 else None for it in consumer.committed(wanted, self.patience)]

    def connection(self, **others):
        """The properties of a Kafka3ConnectionService."""
        return {"bootstrap.servers": self.address, "security.protocol": "PLAINTEXT", **others}
