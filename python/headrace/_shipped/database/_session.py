"""One DB-API connection, in the terms that the engine asks in."""

import contextlib
import datetime
import decimal
import json
from collections.abc import Callable, Sequence
from typing import Any

_ROWS_AT_ONCE = 2000
_EPOCH = datetime.datetime.fromtimestamp(0, datetime.timezone.utc)
_TYPE_NAMES: dict[type, str] = {
    bool: "BOOLEAN",
    int: "BIGINT",
    float: "DOUBLE",
    decimal.Decimal: "DECIMAL",
    bytes: "BINARY",
    bytearray: "BINARY",
    datetime.datetime: "TIMESTAMP",
    datetime.date: "DATE",
    datetime.time: "TIME",
}
_READERS: dict[str, Callable[[str], Any]] = {
    "decimal": decimal.Decimal,
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "bytes": bytes.fromhex,
}

Row = Sequence[Any]
Answer = dict[str, Any]


class Session:
    """A subclass has `connect`, `limited`, and what else its driver does in a way of its own."""

    probe = "SELECT 1"
    fails_whole = False
    """Whether a statement that fails may spoil the whole transaction."""
    current_catalog = "current_database()"
    current_schema = "current_schema()"
    column_default = "column_default"
    zone: datetime.tzinfo | None = None
    """Where the database's times of day are, if not on this machine."""

    def __init__(self, hosts: list[Any], path: str, options: dict[str, str], connect_timeout: float) -> None:
        """The names of the options are in lower case."""
        self.path, self.options, self.connect_timeout = path, options, connect_timeout
        *others, last = hosts or [("localhost", None)]
        for host, port in others:
            with contextlib.suppress(Exception):
                self.connection = self.connect(host, port)
                break
        else:
            self.connection = self.connect(*last)
        self.cursor = self.new_cursor()

    def connect(self, host: str, port: int | None) -> Any:
        """A connection on which each statement commits by itself."""
        raise NotImplementedError

    def new_cursor(self) -> Any:
        return self.connection.cursor()

    def limited(self, seconds: float) -> contextlib.AbstractContextManager[None]:
        """Within it, the database may take this long to answer. Zero is for ever."""
        raise NotImplementedError

    def explain(self, error: Exception) -> Answer:
        """Its `code` and `state`, and whether it is `transient`."""
        return {
            "transient": isinstance(error, OSError) or type(error).__name__ in ("OperationalError", "InterfaceError")
        }

    def flag(self, option: str, default: bool = False) -> bool:
        return self.options.get(option.lower(), str(default)).lower() in ("true", "yes", "")

    def statement(self, pieces: list[str]) -> str:
        """Joins the text around the parameters, with the driver's marks."""
        return "?".join(pieces)

    def ping(self) -> None:
        self.select(self.probe)

    def begin(self, isolation: str | None) -> None:
        self.connection.autocommit = False
        if isolation:
            self.cursor.execute(f"SET TRANSACTION ISOLATION LEVEL {isolation}")

    def end(self, commit: bool) -> None:
        self.connection.commit() if commit else self.connection.rollback()
        self.connection.autocommit = True

    def execute(self, pieces: list[str], parameters: Row) -> Answer:
        self.run(pieces, self.decode(parameters))
        self._is_new = True
        return self.fetch()

    def run(self, pieces: list[str], parameters: Row) -> None:
        if parameters:
            self.cursor.execute(self.statement(pieces), parameters)
        else:
            self.cursor.execute(pieces[0])

    def execute_many(self, pieces: list[str], rows: list[Row]) -> None:
        self.cursor.executemany(self.statement(pieces), [self.decode(row) for row in rows])

    def fetch(self) -> Answer:
        """The next piece of a result, with every value as text."""
        if self.cursor.description is None:
            return {"changed": max(self.cursor.rowcount, 0), "more": self.next_result()}
        answer: Answer = {"columns": self.describe()} if self._is_new else {}
        rows = self.cursor.fetchmany(_ROWS_AT_ONCE)
        answer["rows"] = self.texts(rows)
        self._is_new = answer["ends"] = len(rows) < _ROWS_AT_ONCE
        return answer | {"more": not answer["ends"] or self.next_result()}

    def next_result(self) -> bool:
        return False

    def describe(self) -> list[Row]:
        """For each column: its name, its SQL type, its precision and scale, and its table."""
        return [(it[0], _TYPE_NAMES.get(it[1], "VARCHAR"), it[4], it[5], None) for it in self.cursor.description]

    def texts(self, rows: list[Row]) -> list[Row]:
        return [[it if it is None or type(it) is str else text(it) for it in row] for row in rows]

    def key(self) -> str | None:
        raise ValueError("this database's driver gives no generated keys")

    def select(self, sql: str, *parameters: object) -> list[Row]:
        self.run(sql.split("?"), parameters)
        return list(self.cursor.fetchall())

    def columns(self, catalog: str | None, schema: str | None, table: str) -> list[Row]:
        """For each: its name, SQL type and size, and whether it is nullable, has a default and is of the key."""
        where = (
            f"c.table_catalog = COALESCE(?, {self.current_catalog}) "
            f"AND c.table_schema = COALESCE(?, {self.current_schema}) AND c.table_name = ?"
        )
        keys = self.select(
            "SELECT u.column_name FROM information_schema.table_constraints c "
            "JOIN information_schema.key_column_usage u "
            "ON u.constraint_schema = c.constraint_schema AND u.constraint_name = c.constraint_name "
            f"AND u.table_name = c.table_name WHERE c.constraint_type = 'PRIMARY KEY' AND {where}",
            *(place := (catalog, schema, table)),
        )
        found = self.select(
            f"SELECT column_name, data_type, character_maximum_length, is_nullable, {self.column_default} "
            f"FROM information_schema.columns c WHERE {where} ORDER BY ordinal_position",
            *place,
        )
        names = {row[0] for row in keys}
        return [(it[0], it[1], it[2], it[3] == "YES", it[4] is not None, it[0] in names) for it in found]

    def tables(self) -> list[Row]:
        """For each: its catalog, schema, name, type and comment."""
        found = self.select("SELECT table_catalog, table_schema, table_name, table_type FROM information_schema.tables")
        return [(*row[:3], row[3].removeprefix("BASE "), None) for row in found]

    def decode(self, parameters: Row) -> list[Any]:
        return [self._read(*it) if type(it) is list else it for it in parameters]

    def _read(self, kind: str, written: str) -> Any:
        if kind != "timestamp":
            return _READERS[kind](written)
        return (_EPOCH + datetime.timedelta(microseconds=int(written))).astimezone(self.zone).replace(tzinfo=None)


class Transactionless(Session):
    """Each statement commits by itself, whatever is asked."""

    def begin(self, isolation: str | None) -> None:
        pass

    def end(self, commit: bool) -> None:
        pass

    def execute_many(self, pieces: list[str], rows: list[Row]) -> None:
        for row in rows:
            self.execute(pieces, row)


def text(value: object) -> str:
    if isinstance(value, bytes | bytearray):
        return value.hex()
    if isinstance(value, bool | list | dict):
        return json.dumps(value, default=str)
    return str(value)
