import re
import threading
from collections.abc import Iterable
from typing import Any

from headrace._shipped.api import Problem, Property, Service, validators
from headrace._shipped.kinds import PerFlow, Period

_POOLING = (
    "Max Total",
    "Max Idle",
    "Min Idle",
    "Block When Exhausted",
    "Max Wait Time",
    "Min Evictable Idle Time",
    "Time Between Eviction Runs",
    "Num Tests Per Eviction Run",
    "Test On Create",
    "Test On Borrow",
    "Test On Return",
    "Test While Idle",
)


class RedisConnectionPoolService(Service):
    """Connects to Redis: one server, the master that sentinels name, or a cluster.

    The `Pool - ` properties have no effect. Each component that names this service has a connection for each of its
    tasks, which is checked before use.
    """

    package = "org.apache.nifi.redis.service"
    bundle = "nifi-redis-nar"
    requires = ["redis==8.*"]
    provides = ["RedisConnectionPool"]
    ignores = ["Cluster Max Redirects", *(f"Pool - {name}" for name in _POOLING)]

    mode = Property(
        "Redis Mode", "What the addresses are.", default="Standalone", choices=["Standalone", "Sentinel", "Cluster"]
    )
    addresses = PerFlow(
        "Connection String",
        "`host:port`, or for sentinels and clusters several, with commas between them.",
        required=True,
    )
    database = PerFlow(
        "Database Index", "The database.", default="0", validator=validators.NON_NEGATIVE_INTEGER_VALIDATOR
    )
    timeout = Period(
        "Communication Timeout", "How long to wait for a connection, and for each answer.", default="10 seconds"
    )
    master = PerFlow("Sentinel Master", "The name under which the sentinels know it.")
    user = PerFlow("Username", "Who logs in.")
    password = PerFlow("Password", "The user's password.", sensitive=True)
    sentinel_user = PerFlow("Sentinel Username", "Who logs in to the sentinels.")
    sentinel_password = PerFlow("Sentinel Password", "That user's password.", sensitive=True)
    ssl_service = Property("SSL Context Service", "If set, TLS is used.", service="SSLContextProvider")

    def check(self) -> Iterable[Problem]:
        mode, addresses = self.text(self.mode), (self.text(self.addresses) or "").split(",")
        if not all(re.fullmatch(r"[^:]+:\s*\d+\s*", each) for each in addresses) or (
            mode == "Standalone" and addresses[1:]
        ):
            yield Problem("invalid", "it is not an address", "write it as host:6379", "Connection String")
        if mode == "Cluster" and self.number(self.database):
            yield Problem("invalid", "a cluster has one database", "set it to 0", "Database Index")
        if mode == "Sentinel" and not self.text(self.master):
            yield Problem("invalid", "sentinels need it", "set it", "Sentinel Master")

    def start(self) -> None:
        self._client: Any = None
        self._lock = threading.Lock()

    def stop(self) -> None:
        if self._client:
            self._client.close()

    @property
    def client(self) -> Any:
        with self._lock:
            self._client = self._client or self._connect()
            return self._client

    def _connect(self) -> Any:
        import redis
        from redis import backoff, cluster, retry

        nodes = [
            (host.strip(), int(port))
            for host, port in (each.split(":") for each in (self.text(self.addresses) or "").split(","))
        ]
        timeout = self.seconds(self.timeout) or None
        # A command that timed out may have been carried out, so it is never repeated here.
        options: dict[str, Any] = {
            "socket_timeout": timeout,
            "socket_connect_timeout": timeout,
            "retry": retry.Retry(backoff.NoBackoff(), 0),
            "protocol": 2,
        }
        if tls := self.tls(self.ssl_service):
            options |= {"ssl": True, "ssl_certfile": tls.identity_file, "ssl_ca_certs": tls.trusted_file}
        login: dict[str, Any] = {"username": self.text(self.user), "password": self.text(self.password), **options}
        if self.text(self.mode) == "Cluster":
            return cluster.RedisCluster(startup_nodes=[cluster.ClusterNode(*node) for node in nodes], **login)
        login["db"] = self.number(self.database) or 0
        if self.text(self.mode) == "Standalone":
            return redis.Redis(*nodes[0], **login)
        options |= {"username": self.text(self.sentinel_user), "password": self.text(self.sentinel_password)}
        return redis.Sentinel(nodes, sentinel_kwargs=options, **login).master_for(self.text(self.master))
