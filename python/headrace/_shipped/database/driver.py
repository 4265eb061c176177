"""The worker's end of `src/services/database/bridge.rs`."""

import contextlib
import json
from typing import Any

from headrace._shipped.api import FlowFile, Service
from headrace._shipped.database._clickhouse import ClickHouse
from headrace._shipped.database._mysql import MySql
from headrace._shipped.database._others import DuckDb, Oracle, SqlServer, Trino
from headrace._shipped.database._session import Session

_KINDS: dict[str, type[Session]] = {
    "mysql": MySql,
    "sqlserver": SqlServer,
    "oracle": Oracle,
    "duckdb": DuckDb,
    "clickhouse": ClickHouse,
    "trino": Trino,
}


class DatabaseDriver(Service):
    """Holds the connections of one pool, each under an identifier."""

    package = "headrace.internal"
    provides = ()

    def start(self) -> None:
        self._sessions: dict[str, Session] = {}

    def stop(self) -> None:
        for identifier in list(self._sessions):
            self._close(identifier)

    def call(self, identifier: str, method: str, timeout: float, arguments: FlowFile) -> bytes | dict[str, Any]:
        """The answer as JSON, or else what went wrong."""
        session = self._sessions.get(identifier)
        try:
            if method == "open":
                [settings] = json.loads(arguments.content)
                self._sessions[identifier] = _KINDS[settings.pop("scheme")](**settings)
                return json.dumps(self._sessions[identifier].fails_whole).encode()
            elif method == "close":
                self._close(identifier)
            elif session is None:
                raise ConnectionError("the connection ended with its worker")
            else:
                with session.limited(timeout):
                    return json.dumps(getattr(session, method)(*json.loads(arguments.content))).encode()
        except Exception as error:
            facts = session.explain(error) if session else {"transient": True}
            return {"message": str(error) or type(error).__name__} | facts
        return b"null"

    def _close(self, identifier: str) -> None:
        with contextlib.suppress(Exception):
            self._sessions.pop(identifier).connection.close()
