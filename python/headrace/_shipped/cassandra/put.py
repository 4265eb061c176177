from collections.abc import Iterator
from typing import Any

from headrace._shipped.api import Failure, FlowFile, Output, Problem, Property
from headrace._shipped.cassandra._session import MAX_WAIT, SERIAL, SessionUser, uri
from headrace._shipped.cassandra._values import bound, identifier, table
from headrace._shipped.documents import READER
from headrace._shipped.kinds import Charset, Count, PerFile, Unused
from headrace._shipped.plain import batches, names

_ASSIGNMENTS = {"SET": "{0} = ?", "INCREMENT": "{0} = {0} + ?", "DECREMENT": "{0} = {0} - ?"}
_KEY, _ATTRIBUTE = "put-cassandra-record-", "USE_ATTR"


class PutCassandraQL(SessionUser):
    """Runs the content as a CQL statement. NiFi 2 has dropped it.

    The Nth `?` is bound to `cql.args.N.value` if there is a `cql.args.N.type`. The value is read as the type of its
    column, whichever that attribute names. A statement that times out goes to `retry`.
    """

    charset = Charset("Character Set", "That of the content.", expressions="attributes")
    max_wait = MAX_WAIT
    cache_size = Unused("putcql-stmt-cache-size", default="0", expressions="environment")

    def process(self, file: FlowFile) -> Output:
        from cassandra.query import UNSET_VALUE

        text, given = file.content.decode(str(self.text(self.charset, file))).removeprefix("\ufeff"), file.attributes
        with self.connected() as connection:
            statement = connection.prepare(text)
            values = [
                given.get(f"cql.args.{number}.value") if f"cql.args.{number}.type" in given else UNSET_VALUE
                for number in range(1, len(statement.column_metadata) + 1)
            ]
            timeout = self.seconds(self.max_wait, file) or connection.timeouts()[1]
            connection.session.execute(bound(statement, values), timeout=timeout)
            return Output(sent_to=uri(connection))


class PutCassandraRecord(SessionUser):
    """Inserts each record as a row, or updates the row with its keys. NiFi 2 has dropped it.

    Text is read as the type of its column, so that it may go into a `uuid` or a `timestamp`.
    """

    relationships = {"success": "All records are written.", "failure": "They are not, or only some."}

    level = Property("Consistency Level", "The batches' serial consistency.", default="SERIAL", choices=SERIAL)
    source = Property(f"{_KEY}reader", "Reads the records.", required=True, service=READER)
    table_name = PerFile(f"{_KEY}table", "The table.", required=True)
    verb = Property(
        f"{_KEY}statement-type",
        "What to do. The attribute is `cql.statement.type`.",
        default="INSERT",
        choices=("UPDATE", "INSERT", _ATTRIBUTE),
    )
    keys = PerFile(f"{_KEY}update-keys", "The fields that find the row, with commas.")
    method = Property(
        f"{_KEY}update-method",
        "How an update changes a column. The attribute is `cql.update.method`.",
        default="SET",
        choices=(*_ASSIGNMENTS, _ATTRIBUTE),
    )
    batch_size = Count(f"{_KEY}batch-size", "The most records in a batch.", default="100", expressions="environment")
    batch_kind = Property(
        f"{_KEY}batch-statement-type",
        "The kind of batch. The attribute is `cql.batch.statement.type`.",
        default="LOGGED",
        choices=("LOGGED", "UNLOGGED", "COUNTER", _ATTRIBUTE),
    )

    def check(self) -> Iterator[Problem]:
        yield from super().check()
        if self.verb.value == "UPDATE" and not self.keys.value:
            yield Problem("invalid", "an update needs keys", "name them", f"{_KEY}update-keys")

    def consistency(self) -> str:
        return "ONE"

    def process(self, file: FlowFile) -> Output:
        from cassandra import ConsistencyLevel
        from cassandra.query import BatchStatement, BatchType

        reader, name = self.reader(self.source), self.text(self.table_name, file)
        assert reader
        kind = _chosen(self.batch_kind.value, file, "cql.batch.statement.type", "LOGGED", "UNLOGGED", "COUNTER")
        is_update = _chosen(self.verb.value, file, "cql.statement.type", "INSERT", "UPDATE") == "UPDATE"
        method = _chosen(self.method.value, file, "cql.update.method", *_ASSIGNMENTS) if is_update else None
        keys, serial = names(self.text(self.keys, file)), ConsistencyLevel.name_to_value[self.level.value]
        with self.connected() as connection:
            for records in batches(reader.read(file), self.number(self.batch_size)):
                batch = BatchStatement(getattr(BatchType, kind), serial_consistency_level=serial)
                for row in (record.to_dict() for record in records):
                    text, fields = _update(table(name), row, keys, method) if method else _insert(table(name), row)
                    batch.add(bound(connection.prepare(text), [row[field] for field in fields]))
                connection.session.execute(batch)
            return Output(sent_to=f"{uri(connection)}.{name}")


def _chosen(value: str | None, file: FlowFile, attribute: str, *choices: str) -> str:
    chosen = file.attributes.get(attribute, "").upper() if value == _ATTRIBUTE else str(value)
    if chosen not in choices:
        raise Failure(f"the attribute {attribute} is not one of {', '.join(choices)}")
    return chosen


def _insert(target: str, row: dict[str, Any]) -> tuple[str, list[str]]:
    return f"INSERT INTO {target} ({', '.join(map(identifier, row))}) VALUES ({', '.join('?' * len(row))})", [*row]


def _update(target: str, row: dict[str, Any], keys: list[str], method: str) -> tuple[str, list[str]]:
    if not keys or not row.keys() >= {*keys}:
        raise Failure(f"there are no update keys, or the records lack one of {keys}")
    others = [field for field in row if field not in keys]
    changes = ", ".join(_ASSIGNMENTS[method].format(identifier(field)) for field in others)
    return (
        f"UPDATE {target} SET {changes} WHERE {' AND '.join(f'{identifier(key)} = ?' for key in keys)}",
        others + keys,
    )
