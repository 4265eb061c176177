"""JDBC's connections, statements and results, over the engine's `DBCPService`."""

import decimal
from collections.abc import Callable
from typing import Any

Call = Callable[..., Any]

_BOOLEAN, _INTEGER, _BIGINT, _DOUBLE, _NUMERIC, _VARCHAR, _BINARY, _OTHER = 16, 4, -5, 8, 2, 12, -2, 1111
_PARAMETER_TYPES = {bool: _BOOLEAN, int: _BIGINT, float: _DOUBLE, decimal.Decimal: _NUMERIC, str: _VARCHAR}
# As over Py4J, which makes Python values of these, and leaves the rest to be printed.
_READERS: dict[int, Callable[[str], Any]] = {
    **dict.fromkeys((-7, _BOOLEAN), lambda text: text == "true"),
    **dict.fromkeys((-6, 5, _INTEGER, _BIGINT), int),
    **dict.fromkeys((7, _DOUBLE), float),
    **dict.fromkeys((_NUMERIC, 3), decimal.Decimal),
    _BINARY: lambda text: bytes.fromhex(text[2:]),
}


class _Closing:
    _closed = False

    def close(self) -> None:
        self._closed = True

    def isClosed(self) -> bool:
        return self._closed

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Printed(str):
    """A date, a time or another of Java's objects, as it prints."""

    def toString(self) -> str:
        return str(self)


class ResultSetMetaData:
    def __init__(self, columns: list[Any]) -> None:
        self._columns = dict(enumerate(columns, 1))

    def getColumnCount(self) -> int:
        return len(self._columns)

    def getColumnLabel(self, column: int) -> str:
        return str(self._columns[column][0])

    getColumnName = getColumnLabel

    def getColumnType(self, column: int) -> int:
        return int(self._columns[column][1])

    def getPrecision(self, column: int) -> int:
        return int(self._columns[column][2])

    def getScale(self, column: int) -> int:
        return int(self._columns[column][3])


class ResultSet(_Closing):
    """A column is its label, or its number from 1."""

    def __init__(self, columns: list[Any], rows: list[list[str | None]]) -> None:
        self._columns, self._rows, self._was_null = columns, iter(rows), False
        self._row: list[str | None] | None = None

    def next(self) -> bool:
        self._row = next(self._rows, None)
        return self._row is not None

    def getMetaData(self) -> ResultSetMetaData:
        return ResultSetMetaData(self._columns)

    def findColumn(self, column: int | str) -> int:
        for number, (label, *_) in enumerate(self._columns, 1):
            if label.lower() == column.lower() if isinstance(column, str) else column == number:
                return number
        raise LookupError(f"the result has no column {column!r}")

    def getString(self, column: int | str) -> str | None:
        if self._row is None:
            raise LookupError("the result is not on a row: call next() first")
        text = self._row[self.findColumn(column) - 1]
        self._was_null = text is None
        return text

    def getObject(self, column: int | str) -> Any:
        text, kind = self.getString(column), self._columns[self.findColumn(column) - 1][1]
        return None if text is None else _READERS.get(kind, str if kind in (1, -1, _VARCHAR) else Printed)(text)

    getBytes = getDate = getTime = getTimestamp = getObject

    def getBigDecimal(self, column: int | str) -> decimal.Decimal | None:
        text = self.getString(column)
        return None if text is None else decimal.Decimal(text)

    def getLong(self, column: int | str) -> int:
        return int(self.getBigDecimal(column) or 0)

    getInt = getShort = getLong

    def getDouble(self, column: int | str) -> float:
        return float(self.getString(column) or 0)

    getFloat = getDouble

    def getBoolean(self, column: int | str) -> bool:
        return (self.getString(column) or "").lower() in ("true", "t", "1")

    def wasNull(self) -> bool:
        return self._was_null


class Statement(_Closing):
    """It is a `PreparedStatement` too."""

    def __init__(self, connection: "Connection", sql: str = "") -> None:
        self._connection, self._sql, self._timeout = connection, sql, 0
        self._parameters: dict[int, tuple[int, str | None]] = {}
        self._batch: list[tuple[str, list[Any]]] = []
        self._last: dict[str, Any] = {"columns": [], "changed": -1}

    def setObject(self, number: int, value: object, kind: int | None = None) -> None:
        if isinstance(value, bytes | bytearray):
            self._parameters[number] = _BINARY, value.hex()
        else:
            text = None if value is None else str(value).lower() if isinstance(value, bool) else str(value)
            self._parameters[number] = kind or _PARAMETER_TYPES.get(type(value), _OTHER), text

    setString = setLong = setDouble = setFloat = setBoolean = setBigDecimal = setBytes = setObject
    setDate = setTime = setTimestamp = setObject

    def setInt(self, number: int, value: int) -> None:
        self.setObject(number, value, _INTEGER)

    def setNull(self, number: int, kind: int) -> None:
        self.setObject(number, None, kind)

    def clearParameters(self) -> None:
        self._parameters.clear()

    def setQueryTimeout(self, seconds: int) -> None:
        self._timeout = seconds

    def setFetchSize(self, rows: int) -> None:
        """A result is always fetched whole."""

    def execute(self, sql: str | None = None) -> bool:
        self._last = self._connection._execute(*self._bound(sql), self._timeout)
        return bool(self._last["columns"])

    def executeQuery(self, sql: str | None = None) -> ResultSet:
        self.execute(sql)
        if (results := self.getResultSet()) is None:
            raise ValueError("the statement gave no result")
        return results

    def executeUpdate(self, sql: str | None = None) -> int:
        self.execute(sql)
        return int(self._last["changed"])

    def getResultSet(self) -> ResultSet | None:
        return ResultSet(self._last["columns"], self._last["rows"]) if self._last["columns"] else None

    def getUpdateCount(self) -> int:
        return -1 if self._last["columns"] else int(self._last["changed"])

    def addBatch(self, sql: str | None = None) -> None:
        self._batch.append(self._bound(sql))

    def executeBatch(self) -> list[int]:
        batch, self._batch = self._batch, []
        return [self._connection._execute(*each, self._timeout)["changed"] for each in batch]

    def _bound(self, sql: str | None) -> tuple[str, list[Any]]:
        if set(self._parameters) != set(numbers := range(1, len(self._parameters) + 1)):
            raise ValueError(f"parameters count from 1 with no gap, and these are set: {sorted(self._parameters)}")
        return sql or self._sql, [self._parameters[number] for number in numbers]


class Connection(_Closing):
    def __init__(self, call: Call, attributes: dict[str, str]) -> None:
        self._call, self._number = call, call("open", attributes)
        self._auto_commit, self._has_begun = True, False

    def createStatement(self) -> Statement:
        return Statement(self)

    def prepareStatement(self, sql: str) -> Statement:
        return Statement(self, sql)

    def getAutoCommit(self) -> bool:
        return self._auto_commit

    def setAutoCommit(self, auto_commit: bool) -> None:
        if auto_commit:
            self.commit()
        self._auto_commit = auto_commit

    def commit(self) -> None:
        self._end("commit")

    def rollback(self) -> None:
        self._end("rollback")

    def close(self) -> None:
        """Rolls back what is not committed, and returns the connection to its pool."""
        if not self._closed:
            super().close()
            self._call("close", self._number)

    def _end(self, how: str) -> None:
        if self._has_begun:
            self._has_begun = False
            self._call(how, self._number)

    def _execute(self, sql: str, parameters: list[Any], timeout: int) -> Any:
        if not self._auto_commit and not self._has_begun:
            self._call("begin", self._number)
            self._has_begun = True
        return self._call("execute", self._number, sql, parameters, timeout)
