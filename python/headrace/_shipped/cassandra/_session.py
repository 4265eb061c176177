"""How the types reach a cluster."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any

from headrace._shipped.api import Failure, Problem, Processor, Property
from headrace._shipped.component import Component
from headrace._shipped.kinds import PerFlow, Period
from headrace._shipped.plain import names

REQUIRES = ("cassandra-driver==3.*", "fastavro==1.*")
SERIAL = ("SERIAL", "LOCAL_SERIAL")
_LEVELS = ("ANY", "ONE", "TWO", "THREE", "QUORUM", "ALL", "LOCAL_QUORUM", "EACH_QUORUM", *SERIAL, "LOCAL_ONE")

Provider = partial(Property, description="The connection.", service="CassandraSessionProviderService")
MAX_WAIT = Period(
    "Max Wait Time", "How long it may take. With 0, the read time-out.", default="0 seconds", expressions="attributes"
)


class Connection(Component):
    bundle = "nifi-cassandra-nar"
    requires = REQUIRES
    ignores = ("Client Auth",)

    points = PerFlow("Cassandra Contact Points", "Nodes as `host:port`, with commas.")
    keyspace = PerFlow("Keyspace", "The keyspace of tables that are named without one.")
    stores = Property(
        "SSL Context Service", "Whom to trust, and the client's certificate.", service="SSLContextProvider"
    )
    user = PerFlow("Username", "The user.")
    password = PerFlow("Password", "The user's password.", sensitive=True)
    level = Property("Consistency Level", "How many replicas must answer.", default="ONE", choices=_LEVELS)
    compression = Property(
        "Compression Type",
        "That of the connection.",
        default="NONE",
        choices=("NONE", "SNAPPY", "LZ4"),
        unsupported=True,
    )

    def start(self) -> None:
        self._session: Any = None
        self._lock = threading.Lock()
        self.prepare = lru_cache(256)(lambda text: self.session.prepare(text))

    def stop(self) -> None:
        if self._session:
            self._session.cluster.shutdown()

    def timeouts(self) -> tuple[float, float]:
        """To connect, and to be answered."""
        return 5, 12

    def consistency(self) -> str | None:
        return self.level.value

    @property
    def session(self) -> Any:
        with self._lock:
            if self._session is None:
                cluster = self._cluster()
                try:
                    self._session = cluster.connect(self.text(self.keyspace) or None)
                except BaseException:
                    cluster.shutdown()
                    raise
            return self._session

    def _cluster(self) -> Any:
        from cassandra import ConsistencyLevel, policies
        from cassandra.auth import PlainTextAuthProvider
        from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile
        from cassandra.query import tuple_factory

        # It would log tracebacks of the errors that it also raises.
        logging.getLogger("cassandra.cluster").setLevel(logging.CRITICAL)
        points = [point.partition(":") for point in names(self.text(self.points))]
        nodes = [(host.strip(), int(port or 9042)) for host, _, port in points]
        user, tls, (connecting, reading) = self.text(self.user), self.tls(self.stores), self.timeouts()
        if context := tls and tls.context():
            # As in Java's driver: the nodes name each other by address.
            context.check_hostname = False
        profile = ExecutionProfile(
            policies.DCAwareRoundRobinPolicy(),
            consistency_level=ConsistencyLevel.name_to_value[self.consistency()],
            request_timeout=reading,
            row_factory=tuple_factory,
        )
        return Cluster(
            nodes,
            port=nodes[0][1],
            protocol_version=4,
            compression=False,
            auth_provider=PlainTextAuthProvider(user, self.text(self.password)) if user else None,
            ssl_context=context,
            connect_timeout=connecting,
            control_connection_timeout=reading,
            reconnection_policy=policies.ExponentialReconnectionPolicy(1, 30, max_attempts=None),
            execution_profiles={EXEC_PROFILE_DEFAULT: profile},
            schema_metadata_enabled=False,
            token_metadata_enabled=False,
        )


class SessionUser(Connection, Processor):
    package = "org.apache.nifi.processors.cassandra"
    relationships = {"success": "It is done.", "failure": "It cannot be done.", "retry": "The cluster is in trouble."}

    provider = Provider("cassandra-connection-provider")

    def check(self) -> Iterator[Problem]:
        if bool(self.provider.value) == bool(self.points.value):
            yield Problem("invalid", "it needs either a connection provider or contact points", "set one")

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        from cassandra import RequestValidationException
        from cassandra.protocol import RequestValidationException as Malformed

        try:
            yield self.service(self.provider, Connection) or self
        except driver_errors() as error:
            is_final = isinstance(error, RequestValidationException | Malformed) or "retry" not in self.relationships
            raise Failure(f"Cassandra: {error}", None, "failure" if is_final else "retry", penalize=True) from None


def driver_errors() -> tuple[type[Exception], ...]:
    from cassandra import DriverException
    from cassandra.cluster import NoHostAvailable
    from cassandra.connection import ConnectionException
    from cassandra.protocol import ErrorMessage

    return DriverException, ErrorMessage, NoHostAvailable, ConnectionException


def uri(connection: Connection) -> str:
    return f"cassandra://{connection.session.cluster.metadata.cluster_name}"
