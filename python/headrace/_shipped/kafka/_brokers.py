"""How to reach a cluster: a connection service says it, or, in NiFi 1, each processor for itself."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, cast

from headrace._core import PropertyValue
from headrace._shipped.api import Dynamic, Problem, Property, validators
from headrace._shipped.component import Component
from headrace._shipped.kafka import _settings
from headrace._shipped.kinds import Count, PerFlow, Period, Switch

REQUIRES = ("confluent-kafka==2.16.*",)
ABSENT = cast(Property, PropertyValue(None))
"""In the place of a property that this release of a type lacks."""

SASL = {"security.protocol": ("SASL_PLAINTEXT", "SASL_SSL")}
SCRAM = ("SCRAM-SHA-256", "SCRAM-SHA-512")
_PASSWORD = {"sasl.mechanism": ("PLAIN", *SCRAM)}
_TOKEN_LIFE = 60
"""Seconds until the client asks again. The provider keeps a token for as long as it is good."""


def protocol(default: str) -> Property:
    choices = ("PLAINTEXT", "SSL", *SASL["security.protocol"])
    return Property("security.protocol", "Whether to encrypt, and whether to log in.", default=default, choices=choices)


def mechanism(default: str, *others: str) -> Property:
    choices = (default, *others)
    refused = [name for name in choices if name in ("GSSAPI", "AWS_MSK_IAM")]
    return Property(
        "sasl.mechanism", "How to log in.", default=default, choices=choices, depends_on=SASL, unsupported=refused
    )


MOST_MESSAGES = Count("max.poll.records", "The most messages that a consumer takes at once.", default="10000")
METADATA_WAIT = Period(
    "max.block.ms", "How long a producer waits to learn of a topic.", default="5 sec", expressions="environment"
)
ACK_WAIT = Period("ack.wait.time", "How much longer it waits for a message to be acknowledged.", default="5 sec")


class Brokers(Component):
    requires = REQUIRES

    servers = Property(
        "bootstrap.servers",
        "Some of the brokers, as `host:port` with commas between.",
        required=True,
        validator=validators.HOSTNAME_PORT_LIST_VALIDATOR,
    )
    security = protocol("SSL")
    login = mechanism("GSSAPI", "PLAIN", *SCRAM, "OAUTHBEARER", "AWS_MSK_IAM")
    user = PerFlow("sasl.username", "The user.", required=True, depends_on=_PASSWORD)
    password = PerFlow("sasl.password", "The user's password.", required=True, sensitive=True, depends_on=_PASSWORD)
    tokens = Property(
        "oauth2-access-token-provider-service",
        "Gives the bearer token.",
        required=True,
        service="OAuth2AccessTokenProvider",
        depends_on={"sasl.mechanism": ["OAUTHBEARER"]},
    )
    stores = Property(
        "SSL Context Service",
        "Whom to trust, and the client's certificate.",
        service="SSLContextProvider",
        depends_on={"security.protocol": ["SSL", "SASL_SSL"]},
    )
    isolation = most_messages = timeout = metadata_wait = ack_wait = ABSENT
    others = Dynamic(
        "A setting of Kafka's Java client, or `sasl_extension_NAME`. One that librdkafka lacks is refused.",
        expressions="environment",
    )

    def check(self) -> Iterator[Problem]:
        yield from _settings.refusals(self._given())
        yield from super().check()

    def uri(self) -> str:
        scheme = "kafkas" if str(self.text(self.security)).endswith("SSL") else "kafka"
        return f"{scheme}://{self._addresses()[0]}"

    def reads_committed(self) -> bool:
        return self.text(self.isolation) != "read_uncommitted"

    def settings(self, troubles: "Troubles", *, consuming: bool) -> dict[str, Any]:
        settings: dict[str, Any] = {"log_level": 0, "error_cb": troubles.add, "reconnect.backoff.max.ms": 1000}
        settings |= _settings.translate(self._given(), consuming=consuming)
        own = {
            "bootstrap.servers": ",".join(self._addresses()),
            "security.protocol": self.text(self.security),
            "sasl.mechanism": self.text(self.login),
            "sasl.username": self.text(self.user),
            "sasl.password": self.text(self.password),
            "oauth_cb": self._bearer if self.tokens.value else None,
        }
        if tls := self.tls(self.stores):
            own["ssl.ca.location"] = tls.trusted_file
            own["ssl.certificate.location"], own["ssl.key.location"] = tls.certificate_file, tls.key_file
        return settings | {key: value for key, value in own.items() if value}

    def _addresses(self) -> list[str]:
        return [each.strip().rpartition("://")[2] for each in str(self.text(self.servers)).split(",")]

    def _given(self) -> dict[str, str]:
        return {key: text for key, value in self.others.items() if (text := self.text(value)) is not None}

    def _bearer(self, _: str) -> tuple[str | None, float, str, dict[str, str]]:
        prefix = _settings.EXTENSION
        extensions = {key.removeprefix(prefix): text for key, text in self._given().items() if key.startswith(prefix)}
        return self.token(self.tokens), time.time() + _TOKEN_LIFE, "", extensions


class OwnBrokers(Brokers):
    """The properties of NiFi 1."""

    package = "org.apache.nifi.processors.kafka.pubsub"
    bundle = "nifi-kafka-2-6-nar"
    # These count only with mechanisms that are refused.
    ignores: ClassVar[Sequence[str]] = (
        "aws.profile.name",
        "kerberos-credentials-service",
        "kerberos-user-service",
        "sasl.kerberos.keytab",
        "sasl.kerberos.principal",
        "sasl.kerberos.service.name",
    )

    servers = PerFlow(
        "bootstrap.servers",
        "Some of the brokers, as `host:port` with commas between.",
        default="localhost:9092",
        validator=validators.HOSTNAME_PORT_LIST_VALIDATOR,
    )
    security = protocol("PLAINTEXT")
    login = mechanism("GSSAPI", "PLAIN", *SCRAM, "AWS_MSK_IAM")
    user = PerFlow("sasl.username", "The user.", depends_on=_PASSWORD)
    password = PerFlow("sasl.password", "The user's password.", sensitive=True, depends_on=_PASSWORD)
    tokens = ABSENT
    delegation = Switch(
        "sasl.token.auth",
        "Whether the user and password are a delegation token.",
        default="false",
        depends_on={"sasl.mechanism": SCRAM},
        unsupported=True,
    )
    stores = Property(
        "ssl.context.service", "Whom to trust, and the client's certificate.", service="SSLContextProvider"
    )

    def uri(self) -> str:
        return f"{self.text(self.security)}://{self.text(self.servers)}"

    def reads_committed(self) -> bool:
        return self.text(self.isolation) != "false"


class Troubles:
    """What a client reports by the way. It mends most of it itself, but it is the cause if a call then times out."""

    def __init__(self) -> None:
        self._unread: deque[Any] = deque(maxlen=10)
        self._latest = ""

    def add(self, error: Any) -> None:
        if error.code() != error._ALL_BROKERS_DOWN:
            self._unread.append(error)
            self._latest = error.str()

    def take(self) -> list[Any]:
        return [self._unread.popleft() for _ in range(len(self._unread))]

    def explain(self, what: str) -> str:
        latest, self._latest = self._latest, ""
        return f"{what}; before that: {latest}" if latest and latest not in what else what
