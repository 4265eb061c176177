"""SQL Server, Oracle, DuckDB and Trino, each through its maker's driver."""

import contextlib
import math
import threading
from collections.abc import Iterator
from typing import Any

from headrace._shipped.database._session import Answer, Row, Session, Transactionless

_DUCKDB_TYPES = {
    **dict.fromkeys(("utinyint", "usmallint"), "INTEGER"),
    **dict.fromkeys(("ubigint", "uhugeint"), "HUGEINT"),
    **dict.fromkeys(("timestamp_s", "timestamp_ms", "timestamp_ns"), "TIMESTAMP"),
    **dict.fromkeys(("bit", "time with time zone"), "VARCHAR"),
    "uinteger": "BIGINT",
    "float": "REAL",
}
"""Those whose names the engine does not know, or would mistake."""


class SqlServer(Session):
    fails_whole = True
    current_catalog, current_schema = "DB_NAME()", "SCHEMA_NAME()"
    column_default = (
        "COALESCE(column_default, CASE COLUMNPROPERTY("
        "OBJECT_ID(QUOTENAME(table_schema) + '.' + QUOTENAME(table_name)), column_name, "
        "'IsIdentity') WHEN 1 THEN 'identity' END)"
    )

    def connect(self, host: str, port: int | None) -> Any:
        import mssql_python

        option = self.options.get
        host, number = option("servername", host), option("portnumber") or option("port") or port
        server = f"{host}\\{instance}" if (instance := option("instancename")) else host
        parts = {
            "Server": f"{server},{number}" if number else server,
            "Database": option("databasename") or option("database"),
            "UID": option("user"),
            "PWD": option("password"),
            "Encrypt": "strict" if option("encrypt") == "strict" else "yes" if self.flag("encrypt", True) else "no",
            "TrustServerCertificate": "yes" if self.flag("trustServerCertificate") else "no",
        }
        braced = (f"{name}={{{value.replace('}', '}}')}}}" for name, value in parts.items() if value)
        return mssql_python.connect(";".join(braced), autocommit=True, timeout=math.ceil(self.connect_timeout))

    @contextlib.contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        # A cursor keeps the time-out that its connection had when it was made.
        if self.connection.timeout != math.ceil(seconds):
            self.connection.timeout = math.ceil(seconds)
            self.cursor = self.new_cursor()
        yield

    def next_result(self) -> bool:
        return bool(self.cursor.nextset())

    def describe(self) -> list[Row]:
        """The driver tells integers apart only by their digits, of which an `int` has 10."""
        return [
            (name, "INTEGER" if kind == "BIGINT" and digits <= 10 else kind, digits, *rest)
            for name, kind, digits, *rest in super().describe()
        ]

    def select(self, sql: str, *parameters: object) -> list[Row]:
        """Its views have upper-case names, which matters where the collation is case-sensitive."""
        return super().select(sql.upper(), *parameters)


class Oracle(Session):
    probe = "SELECT 1 FROM dual"

    def connect(self, host: str, port: int | None) -> Any:
        import oracledb

        oracledb.defaults.fetch_lobs, oracledb.defaults.fetch_decimals = False, True
        match self.path.split(":"):
            case [name, number, sid] if number.isdigit():
                place: dict[str, Any] = {"host": name, "port": int(number), "sid": sid}
            case _:
                place = {"dsn": self.path}
        user, password = self.options.get("user"), self.options.get("password")
        connection = oracledb.connect(user=user, password=password, tcp_connect_timeout=self.connect_timeout, **place)
        connection.autocommit = True
        return connection

    @contextlib.contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        self.connection.call_timeout = round(seconds * 1000)
        yield

    def explain(self, error: Exception) -> Answer:
        details = error.args[0] if error.args else None
        is_deadlock_or_late = getattr(details, "full_code", "") in ("ORA-00060", "DPY-4024")
        return {
            "code": getattr(details, "code", 0),
            "transient": is_deadlock_or_late or not self.connection.is_healthy(),
        }

    def statement(self, pieces: list[str]) -> str:
        return pieces[0] + "".join(f":{number} {piece}" for number, piece in enumerate(pieces[1:], 1))

    def describe(self) -> list[Row]:
        def kind(column: Any) -> str:
            name: str = column.type_code.name.removeprefix("DB_TYPE_")
            return "TIMESTAMP" if name.startswith(("DATE", "TIMESTAMP")) else name.replace("LONG_RAW", "RAW")

        return [(it.name, kind(it), it.precision, it.scale, None) for it in self.cursor.description]

    def columns(self, catalog: str | None, schema: str | None, table: str) -> list[Row]:
        found = self.select(
            "SELECT column_name, data_type, char_length, nullable, default_length, "
            "(SELECT COUNT(*) FROM all_constraints k JOIN all_cons_columns u "
            "ON u.owner = k.owner AND u.constraint_name = k.constraint_name WHERE k.constraint_type = 'P' "
            "AND k.owner = c.owner AND k.table_name = c.table_name AND u.column_name = c.column_name) "
            "FROM all_tab_columns c WHERE owner = NVL(?, SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')) AND table_name = ? "
            "ORDER BY column_id",
            schema,
            table,
        )
        return [
            (name, "TIMESTAMP" if kind == "DATE" else kind, int(size) or None, nullable == "Y", bool(default), key > 0)
            for name, kind, size, nullable, default, key in found
        ]

    def tables(self) -> list[Row]:
        return self.select("SELECT NULL, owner, table_name, table_type, comments FROM all_tab_comments")


class DuckDb(Session):
    fails_whole = True

    def connect(self, host: str, port: int | None) -> Any:
        import duckdb

        return duckdb.connect(self.path or ":memory:")

    def new_cursor(self) -> Any:
        """Its cursors are further connections."""
        return self.connection

    @contextlib.contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        timer = threading.Timer(seconds or threading.TIMEOUT_MAX, self.connection.interrupt)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def explain(self, error: Exception) -> Answer:
        return {"transient": type(error).__name__ in ("InterruptException", "TransactionException", "IOException")}

    def begin(self, isolation: str | None) -> None:
        self.connection.begin()

    def end(self, commit: bool) -> None:
        self.connection.commit() if commit else self.connection.rollback()

    def describe(self) -> list[Row]:
        def described(name: str, kind: Any) -> Row:
            digits = dict(kind.children) if kind.id == "decimal" else {}
            return name, _DUCKDB_TYPES.get(kind.id, kind.id), digits.get("precision"), digits.get("scale"), None

        return [described(*it[:2]) for it in self.cursor.description]


class Trino(Transactionless):
    def connect(self, host: str, port: int | None) -> Any:
        import trino

        user, password, secure = self.options.get("user"), self.options.get("password"), self.flag("SSL", port == 443)
        catalog, _, schema = self.path.partition("/")
        return trino.dbapi.connect(
            host=host,
            port=port,
            user=user,
            catalog=catalog or None,
            schema=schema or None,
            source=self.options.get("source", "Headrace"),
            http_scheme="https" if secure else "http",
            auth=trino.auth.BasicAuthentication(user, password) if password else None,
            verify=self.options.get("sslverification") != "NONE",
            max_attempts=1,
            legacy_prepared_statements=False,
        )

    @contextlib.contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """The limit is for each request. A server that is at work on a query answers every few seconds."""
        if self.connection.request_timeout != (limit := (self.connect_timeout or None, seconds or None)):
            self.connection.request_timeout = limit
            self.cursor = self.new_cursor()
        yield

    def explain(self, error: Exception) -> Answer:
        is_users = getattr(error, "error_type", None) == "USER_ERROR" or isinstance(error, ValueError)
        return {"code": getattr(error, "error_code", 0), "transient": not is_users}

    def ping(self) -> None:
        """There is no connection to lose."""

    def fetch(self) -> Answer:
        if self.cursor.update_type:
            self.cursor.fetchall()
            return {"changed": max(self.cursor.rowcount, 0)}
        return super().fetch()

    def describe(self) -> list[Row]:
        return [(it.name, it.type_code, it.precision, it.scale, None) for it in self.cursor.description]

    def columns(self, catalog: str | None, schema: str | None, table: str) -> list[Row]:
        prefix = '"' + catalog.replace('"', '""').replace("?", "") + '".' if catalog else ""
        found = self.select(
            f"SELECT column_name, data_type, is_nullable FROM {prefix}information_schema.columns "
            "WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position",
            schema or self.connection.schema,
            table,
        )
        return [(name, kind, None, nullable == "YES", False, False) for name, kind, nullable in found]
