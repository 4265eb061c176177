"""MySQL and MariaDB, through PyMySQL. Types and options are those of Connector/J."""

import contextlib
import datetime
import ssl
import zoneinfo
from collections.abc import Callable, Iterator
from typing import Any

from headrace._shipped.database._session import Answer, Row, Session

_BINARY_CHARSET, _UNSIGNED = 63, 32
_YEAR, _BIT, _JSON = 13, 16, 245
_TYPES = {0: "DECIMAL", 246: "DECIMAL", 1: "TINYINT", 2: "SMALLINT", 3: "INT", 9: "INT", 8: "BIGINT", 4: "REAL"} | {
    5: "DOUBLE",
    6: "VARCHAR",
    7: "TIMESTAMP",
    12: "TIMESTAMP",
    10: "DATE",
    11: "TIME",
    _YEAR: "DATE",
    _JSON: "VARCHAR",
}
_TRANSIENT = {1040, 1053, 1205, 1213, 1290, 1317, 1927, 1969, 3024, 4031}
"""Too many connections, a shutdown, locks, a read-only server, and statements that were ended or timed out."""
_SYSTEM = ("information_schema", "mysql", "performance_schema", "sys")


class MySql(Session):
    def connect(self, host: str, port: int | None) -> Any:
        import pymysql
        from pymysql.constants import CLIENT

        zone = self.options.get("connectiontimezone") or self.options.get("servertimezone", "LOCAL")
        self.zone = None if zone == "LOCAL" else datetime.timezone.utc if zone == "UTC" else zoneinfo.ZoneInfo(zone)
        variables, creates = self.options.get("sessionvariables"), self.flag("createDatabaseIfNotExist")
        connection = pymysql.connect(
            host=host,
            port=port or 3306,
            user=self.options.get("user"),
            password=self.options.get("password", "").encode(),
            database=None if creates else self.path or None,
            init_command=variables and f"SET {variables}",
            autocommit=True,
            connect_timeout=self.connect_timeout or 31536000,
            read_timeout=self.connect_timeout or None,
            # With no decoders, a value comes as the text that the server sent.
            conv=dict(pymysql.converters.encoders),
            cursorclass=pymysql.cursors.SSCursor,
            client_flag=CLIENT.FOUND_ROWS | (CLIENT.MULTI_STATEMENTS if self.flag("allowMultiQueries") else 0),
            local_infile=self.flag("allowLoadLocalInfile"),
            **self._tls(),
        )
        if creates:
            connection.query(f"CREATE DATABASE IF NOT EXISTS `{self.path.replace('`', '``')}`")
            connection.select_db(self.path)
        return connection

    def _tls(self) -> dict[str, Any]:
        mode = "verify_ca" if self.flag("verifyServerCertificate") else "required" if self.flag("requireSSL") else ""
        mode = self.options.get("sslmode", mode if self.flag("useSSL", True) else "disabled").lower().replace("-", "_")
        if mode in ("", "preferred", "disable", "disabled"):
            return {"ssl_disabled": mode.startswith("disable")}
        context = ssl.create_default_context(cafile=self.options.get("serversslcert"))
        context.check_hostname = mode not in ("required", "trust", "verify_ca")
        context.verify_mode = ssl.CERT_NONE if mode in ("required", "trust") else ssl.CERT_REQUIRED
        return {"ssl": context}

    @contextlib.contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        self.connection._read_timeout = self.connection._write_timeout = seconds or None
        yield

    def explain(self, error: Exception) -> Answer:
        match error.args:
            case (int(code), str(message)) if not isinstance(error, OSError):
                transient = code in _TRANSIENT or not self.connection.open
                state = getattr(error, "sqlstate", None)
                return {
                    "message": message or "the connection is closed",
                    "code": code,
                    "state": state,
                    "transient": transient,
                }
        return super().explain(error)

    def statement(self, pieces: list[str]) -> str:
        return "%s".join(piece.replace("%", "%%") for piece in pieces)

    def execute_many(self, pieces: list[str], rows: list[Row]) -> None:
        """PyMySQL joins an INSERT's rows into one statement, which fails if a parameter is outside their list."""
        if all(piece.strip() == "," for piece in pieces[1:-1]):
            super().execute_many(pieces, rows)
        else:
            for row in rows:
                self.run(pieces, self.decode(row))

    def begin(self, isolation: str | None) -> None:
        if isolation:
            self.cursor.execute(f"SET TRANSACTION ISOLATION LEVEL {isolation}")
        self.connection.autocommit(False)

    def end(self, commit: bool) -> None:
        self.connection.commit() if commit else self.connection.rollback()
        self.connection.autocommit(True)

    def next_result(self) -> bool:
        return bool(self.cursor.nextset())

    def key(self) -> str | None:
        return str(self.cursor.lastrowid) if self.cursor.lastrowid else None

    def describe(self) -> list[Row]:
        fields = self.cursor._result.fields
        kinds = [self._kind(field) for field in fields]
        readers = (self._reader(field, kind) for field, kind in zip(fields, kinds, strict=True))
        self._readers = [(at, reader) for at, reader in enumerate(readers) if reader]
        return [
            (it.name, kind, it.length - (it.scale > 0) - (not it.flags & _UNSIGNED), it.scale, it.org_table or None)
            for it, kind in zip(fields, kinds, strict=True)
        ]

    def _kind(self, field: Any) -> str:
        kind = _TYPES.get(field.type_code, "BINARY" if field.charsetnr == _BINARY_CHARSET else "VARCHAR")
        if field.type_code == _BIT:
            return "BIT" if field.length == 1 else "BINARY"
        if field.flags & _UNSIGNED:
            return "BIGINT" if field.type_code == 3 else "DECIMAL" if kind == "BIGINT" else kind
        return "BIT" if kind == "TINYINT" and field.length == 1 and self.flag("tinyInt1isBit", True) else kind

    def _reader(self, field: Any, kind: str) -> Callable[[Any], str | None] | None:
        """What it takes to make a value the text that the engine reads."""
        if kind == "BINARY":
            return bytes.hex
        if kind == "BIT":
            return lambda value: "0" if value in ("0", b"\0") else "1"
        if field.type_code == _YEAR:
            return lambda year: f"{year}-01-01"
        return self._moment if kind in ("DATE", "TIMESTAMP") else None

    def _moment(self, value: str) -> str | None:
        if value.startswith("0000-00-00"):
            behaviour = self.options.get("zerodatetimebehavior", "").lower().replace("_", "")
            return {"converttonull": None, "round": "0001-01-01" + value[10:]}.get(behaviour, value)
        if self.zone and " " in value:
            return value + datetime.datetime.fromisoformat(value[:19]).replace(tzinfo=self.zone).isoformat()[19:]
        return value

    def texts(self, rows: list[Row]) -> list[Row]:
        changed = [list(row) for row in rows]
        for at, reader in self._readers:
            for row in changed:
                row[at] = None if row[at] is None else reader(row[at])
        return list(changed)

    def columns(self, catalog: str | None, schema: str | None, table: str) -> list[Row]:
        found = self.select(
            "SELECT column_name, CONVERT(column_type USING utf8mb4), character_maximum_length, is_nullable, "
            "column_default IS NOT NULL OR extra <> '', column_key FROM information_schema.columns "
            "WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ? ORDER BY ordinal_position",
            catalog or schema,
            table,
        )
        bit = {"tinyint(1)": "BIT"} if self.flag("tinyInt1isBit", True) else {}
        return [
            (name, bit.get(kind, kind), size and int(size), nullable == "YES", default == "1", key == "PRI")
            for name, kind, size, nullable, default, key in found
        ]

    def tables(self) -> list[Row]:
        found = self.select("SELECT table_schema, table_name, table_type, table_comment FROM information_schema.tables")
        return [
            (
                database,
                None,
                name,
                ("SYSTEM " if database in _SYSTEM else "") + ("VIEW" if "VIEW" in kind else "TABLE"),
                comment,
            )
            for database, name, kind, comment in found
        ]
