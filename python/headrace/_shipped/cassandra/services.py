from typing import Any

from headrace._shipped.api import Service, validators
from headrace._shipped.cassandra._session import REQUIRES, Connection, Provider, driver_errors
from headrace._shipped.cassandra._values import identifier, table
from headrace._shipped.kinds import PerFlow, Period

_NUMBER = validators.NON_NEGATIVE_INTEGER_VALIDATOR


class CassandraSessionProvider(Connection, Service):
    """A connection to Cassandra. NiFi 2 has dropped it. Compression is refused, and a time-out of 0 is ten minutes."""

    package = "org.apache.nifi.service"
    bundle = "nifi-cassandra-services-nar"
    provides = ("CassandraSessionProviderService",)

    points = PerFlow("Cassandra Contact Points", "Nodes as `host:port`, with commas.", required=True)
    read_timeout = PerFlow("read-timeout-ms", "How long a node may be silent, if not 12,000.", validator=_NUMBER)
    connect_timeout = PerFlow("connect-timeout-ms", "How long connecting may take, if not 5,000.", validator=_NUMBER)

    def timeouts(self) -> tuple[float, float]:
        def seconds(given: int | None, default: float) -> float:
            return default if given is None else given / 1000 or 600

        connecting, reading = super().timeouts()
        return seconds(self.number(self.connect_timeout), connecting), seconds(self.number(self.read_timeout), reading)


class CassandraDistributedMapCache(Service):
    """A map cache in a table with two `blob` columns. NiFi 2 has dropped it. Changes are atomic."""

    package = "org.apache.nifi.controller.cassandra"
    bundle = "nifi-cassandra-services-nar"
    provides = ("DistributedMapCacheClient",)
    requires = REQUIRES

    provider = Provider("cassandra-dmc-session-provider", required=True)
    table_name = PerFlow("cassandra-dmc-table-name", "The table.", required=True)
    key_column = PerFlow("cassandra-dmc-key-field-name", "Its primary key.", required=True)
    value_column = PerFlow("cassandra-dmc-value-field-name", "The column of the values.", required=True)
    life = Period("cassandra-dmc-ttl", "How long an entry lasts.", expressions="environment")

    def faults(self) -> tuple[type[Exception], ...]:
        return driver_errors()

    def get(self, key: str) -> bytes | None:
        row = self._run("SELECT {value} FROM {table} WHERE {key} = ?", key.encode()).one()
        return row[0] if row else None

    def replace(self, key: str, old: bytes | None, new: bytes | None) -> bool:
        if new is None:
            result = self._run("DELETE FROM {table} WHERE {key} = ? IF {value} = ?", key.encode(), old)
        else:
            result = self._run(
                "UPDATE {table}{life} SET {value} = ? WHERE {key} = ? IF {value} = ?", new, key.encode(), old
            )
        return bool(result.one()[0])

    def _run(self, template: str, *values: bytes | None) -> Any:
        connection, life = self.service(self.provider, Connection), self.seconds(self.life)
        assert connection
        text = template.format(
            table=table(self.text(self.table_name)),
            key=identifier(str(self.text(self.key_column))),
            value=identifier(str(self.text(self.value_column))),
            life=f" USING TTL {int(life)}" if life else "",
        )
        return connection.session.execute(connection.prepare(text), values)
