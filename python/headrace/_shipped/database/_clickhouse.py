"""ClickHouse, through its HTTP interface."""

import contextlib
import datetime
import decimal
import http.client
import itertools
import re
import uuid
import zoneinfo
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from headrace._shipped.database._session import Answer, Row, Transactionless

_TYPES = {
    **dict.fromkeys(("Int8", "UInt8", "Int16", "UInt16", "Int32"), "INT"),
    **dict.fromkeys(("UInt32", "Int64"), "BIGINT"),
    **dict.fromkeys(("UInt64", "Int128", "UInt128", "Int256", "UInt256", "Decimal"), "DECIMAL"),
    **dict.fromkeys(("Date", "Date32"), "DATE"),
    **dict.fromkeys(("DateTime", "DateTime64"), "TIMESTAMP"),
    **dict.fromkeys(("String", "FixedString"), "VARCHAR"),
    "Float32": "REAL",
    "Float64": "DOUBLE",
    "Bool": "BOOLEAN",
}
_ESCAPES = {"b": "\b", "f": "\f", "r": "\r", "n": "\n", "t": "\t", "0": "\0"}
_TRANSIENT = {159, 202, 209, 210, 241, 242, 252, 319, 373}
"""Time-outs, the network, memory, too many queries or parts, a read-only replica, and a session that is busy."""


class Refused(Exception):
    """The server's error, whose text starts with its code."""


class Cursor:
    """A connection and its one cursor, with as much of DB-API as a session uses."""

    description: list[Row] | None = None
    rowcount = 0

    def __init__(self, link: http.client.HTTPConnection, headers: dict[str, bytes], database: str) -> None:
        # The server then keeps a result until it is whole, so that a late error still gives a bad status.
        settings = {"default_format": "TabSeparatedWithNamesAndTypes", "wait_end_of_query": 1}
        self._path = "/?" + urlencode({"database": database, "session_id": uuid.uuid4(), **settings})
        self.link, self._headers = link, headers

    def cursor(self) -> "Cursor":
        return self

    def close(self) -> None:
        self.link.close()

    def execute(self, sql: str) -> None:
        # The server soon drops a connection that is idle.
        self.link.close()
        self.link.request("POST", self._path, sql.encode(), self._headers)
        response = self.link.getresponse()
        if response.status != 200:
            raise Refused(response.read().decode(errors="replace").strip())
        self._rows = (_cells(line) for line in response)
        self.description = list(zip(*header, strict=True)) if (header := self.fetchmany(2)) else None

    def fetchmany(self, count: int) -> list[Row]:
        return list(itertools.islice(self._rows, count))

    def fetchall(self) -> list[Row]:
        return list(self._rows)


class ClickHouse(Transactionless):
    zone = datetime.timezone.utc

    def connect(self, host: str, port: int | None) -> Any:
        secure = self.flag("ssl")
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        link = kind(host, port or (8443 if secure else 8123), timeout=self.connect_timeout or None)
        user, password = self.options.get("user", "default"), self.options.get("password", "")
        headers = {"X-ClickHouse-User": user.encode(), "X-ClickHouse-Key": password.encode()}
        self.cursor = Cursor(link, headers, self.path or self.options.get("database", "default"))
        [[zone, count]] = self.select("SELECT timezone(), countIf(name = 'toDateTime64') FROM system.functions")
        self._server_zone, self._has_fractions = zoneinfo.ZoneInfo(zone), count != "0"
        return self.cursor

    @contextlib.contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        self.cursor.link.timeout = seconds or None
        yield

    def explain(self, error: Exception) -> Answer:
        code = int(found[1]) if (found := re.match(r"Code: (\d+)", str(error))) else 0
        return {"code": code, "transient": code in _TRANSIENT if code else not isinstance(error, ValueError)}

    def run(self, pieces: list[str], parameters: Row) -> None:
        self.cursor.execute(self._filled(pieces, parameters))

    def execute_many(self, pieces: list[str], rows: list[Row]) -> None:
        """Rows go in one `INSERT`, since each makes a part of the table."""
        if insert := re.fullmatch(r"(?is)(\s*INSERT\b.*\bVALUES)(\s*\(\s*)", pieces[0]):
            values = [insert[2], *pieces[1:-1], pieces[-1].rstrip("; \n")]
            self.cursor.execute(insert[1] + ",".join(self._filled(values, self.decode(row)) for row in rows))
        else:
            super().execute_many(pieces, rows)

    def describe(self) -> list[Row]:
        def described(name: str, kind: str) -> Row:
            digits = re.search(r"Decimal\((\d+), *(\d+)", kind)
            return name, _sql_type(kind), digits and int(digits[1]), digits and int(digits[2]), None

        return [described(*column) for column in self.cursor.description]

    def texts(self, rows: list[Row]) -> list[Row]:
        """A time is in its column's zone, or else the server's."""
        changed = [list(row) for row in rows]
        for at, (_, kind) in enumerate(self.cursor.description):
            if _sql_type(kind) == "TIMESTAMP":
                zone = zoneinfo.ZoneInfo(kind.split("'")[1]) if "'" in kind else self._server_zone
                for row in (row for row in changed if row[at]):
                    row[at] += datetime.datetime.fromisoformat(row[at][:19]).replace(tzinfo=zone).isoformat()[19:]
        return list(changed)

    def columns(self, catalog: str | None, schema: str | None, table: str) -> list[Row]:
        """Every column has a default, if only its type's zero."""
        sql = "SELECT name, type FROM system.columns WHERE database = coalesce(?, currentDatabase()) AND table = ?"
        found = self.select(sql, catalog or schema, table)
        return [(name, _sql_type(kind), None, "Nullable(" in kind, True, False) for name, kind in found]

    def tables(self) -> list[Row]:
        kind = "multiIf(database = 'system', 'SYSTEM TABLE', engine LIKE '%View', 'VIEW', 'TABLE')"
        return self.select(f"SELECT NULL, database, name, {kind}, NULL FROM system.tables")

    def _filled(self, pieces: list[str], parameters: Row) -> str:
        return pieces[0] + "".join(self._literal(it) + piece for it, piece in zip(parameters, pieces[1:], strict=True))

    def _literal(self, value: object) -> str:
        if value is None:
            return "NULL"
        if isinstance(value, int | float | decimal.Decimal):
            # The space keeps a minus sign from making a comment of the one before it.
            return f" {int(value) if isinstance(value, bool) else value}"
        if isinstance(value, bytes):
            return f"unhex('{value.hex()}')"
        if isinstance(value, datetime.datetime):
            # Plain text would be read in the zone of its column.
            if self._has_fractions:
                return f" toDateTime64('{value}', 6, 'UTC')"
            return f" toDateTime('{value:%F %T}', 'UTC')"
        return "'" + str(value).replace("\\", "\\\\").replace("'", "\\'") + "'"


def _sql_type(kind: str) -> str:
    return _TYPES.get(re.sub(r"^(Nullable\(|LowCardinality\()+|[()].*", "", kind), "OTHER")


def _cells(line: bytes) -> Row:
    cells = line.decode(errors="replace")[:-1].split("\t")
    return [None if it == "\\N" else re.sub(r"\\(.)", lambda c: _ESCAPES.get(c[1], c[1]), it) for it in cells]
