import codecs
import ctypes
import datetime
import io
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from headrace._host.functions import read_content
from headrace._shipped.api import FlowFile, Output, Property, validators
from headrace._shipped.cassandra._session import MAX_WAIT, SessionUser, uri
from headrace._shipped.kinds import Charset, PerFile, PerFlow
from headrace._shipped.plain import compact

_AVRO = {"boolean": "boolean", "int": "int", "bigint": "long", "counter": "long", "time": "long", "blob": "bytes"}
_AVRO |= {"float": "float", "double": "double"}
_NUMBER = validators.INTEGER_VALIDATOR

Columns = Sequence[tuple[str, Any]]


class QueryCassandra(SessionUser):
    """Runs a CQL query, and puts out the rows as Avro or JSON. NiFi 2 has dropped it.

    All FlowFiles are passed on together at the end, and each has the input's attributes. A type that NiFi cannot write
    as Avro is a string, and the Avro record is not named for the table.
    In JSON a blob is hexadecimal, and the rows are not split by page.
    """

    input_is_optional = True
    writes = {"executecql.row.count": "How many rows it has.", "fragment.*": "Its place, if the rows are split."}

    query = PerFile("CQL select query", "The query.", required=True)
    max_wait = MAX_WAIT
    page_size = PerFlow("Fetch size", "The rows of a page. With 0, 5,000.", default="0", validator=_NUMBER)
    most_rows = PerFlow("Max Rows Per Flow File", "With 0 there is no limit.", default="0", validator=_NUMBER)
    batch_size = PerFlow(
        "qdbt-output-batch-size", "If not 0, `fragment.count` is not set.", default="0", validator=_NUMBER
    )
    form = Property("Output Format", "That of the output.", default="Avro", choices=("Avro", "JSON"))
    charset = Charset("Character Set", "That of JSON.", expressions="attributes")
    pattern = Property("timestamp-format-pattern", "Has no effect, as in NiFi 1.28.", default="yyyy-MM-dd HH:mm:ssZ")

    def poll(self) -> Iterator[Output]:
        return self.process(None)

    def process(self, file: FlowFile | None) -> Iterator[Output]:
        from cassandra.query import SimpleStatement

        statement = SimpleStatement(self.text(self.query, file), fetch_size=self.number(self.page_size) or 5000)
        most = max(self.number(self.most_rows) or 0, 0)
        with self.connected() as connection:
            timeout = self.seconds(self.max_wait, file) or connection.timeouts()[1]
            result = connection.session.execute(statement, timeout=timeout)
            columns = list(zip(result.column_names or (), result.column_types or (), strict=True))
            # The result would start its page again each time that it is iterated.
            rows = (row for row in result)
            parts = [self._part(columns, chain([row], islice(rows, most - 1 if most else None)), file) for row in rows]
            source = uri(connection)
        parts = parts or [self._part(columns, [], file)]
        common = {"mime.type": "application/json" if self.form.value == "JSON" else "application/avro-binary"}
        if most:
            common["fragment.identifier"] = str(uuid.uuid4())
            common |= {} if self.number(self.batch_size) else {"fragment.count": str(len(parts))}
        for index, (content, count) in enumerate(parts):
            own = {"executecql.row.count": str(count)} | ({"fragment.index": str(index)} if most else {})
            yield Output(content, common | own, came_from=source)

    def _part(self, columns: Columns, rows: Iterable[Sequence[Any]], file: FlowFile | None) -> tuple[Any, int]:
        count, is_json = 0, self.form.value == "JSON"

        def named() -> Iterator[dict[str, Any]]:
            nonlocal count
            for row in rows:
                count += 1
                yield {name: _value(it, kind, is_json) for (name, kind), it in zip(columns, row, strict=True)}

        pieces = _json(named(), str(self.text(self.charset, file))) if is_json else _avro(columns, named())
        return read_content(pieces, None), count


def _json(rows: Iterable[Mapping[str, Any]], charset: str) -> Iterator[bytes]:
    texts = chain(['{"results":['], ("," * bool(number) + compact(row) for number, row in enumerate(rows)), ["]}"])
    return codecs.iterencode(texts, charset, "replace")


def _avro(columns: Columns, rows: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    from fastavro.write import Writer

    fields = [{"name": name, "type": _schema(kind)} for name, kind in columns]
    schema = {"type": "record", "name": "NiFi_Cassandra_Query_Record", "namespace": "any.data", "fields": fields}
    buffer = io.BytesIO()
    writer = Writer(buffer, schema)
    for row in rows:
        writer.write(row)
        if buffer.tell():
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    writer.flush()
    yield buffer.getvalue()


def _schema(kind: Any) -> list[Any]:
    if kind.typename == "map":
        return ["null", {"type": "map", "values": _schema(kind.subtypes[1])}]
    if kind.typename in ("list", "set"):
        return ["null", {"type": "array", "items": _schema(kind.subtypes[0])}]
    return ["null", _AVRO.get(kind.typename, "string")]


def _value(value: Any, kind: Any, is_json: bool) -> Any:
    match None if value is None else kind.typename:
        case None | "int" | "bigint" | "counter" | "double":
            return value
        case "map":
            keys, items = kind.subtypes
            return {str(_value(key, keys, True)): _value(item, items, is_json) for key, item in value.items()}
        case "list" | "set":
            return [_value(item, kind.subtypes[0], is_json) for item in value]
        case "float":
            return _shortest(value) if is_json else value
        case "boolean":
            return compact(value) if is_json else value
        case "blob":
            return f"0x{value.hex()}" if is_json else value
        case "time":
            return value.nanosecond_time
    return f"{value:%Y-%m-%d %H:%M:%S}+0000" if isinstance(value, datetime.datetime) else str(value)


def _shortest(single: float) -> float:
    """The double with the fewest digits that is the same in 32 bits."""
    rounded = (float(f"{single:.{digits}g}") for digits in range(1, 10))
    return next((it for it in rounded if ctypes.c_float(it).value == single), single)
