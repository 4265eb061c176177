"""The Output Strategies that put a message's key, headers or position into its records."""

import functools
import json
from dataclasses import dataclass
from typing import Any

from headrace._shipped.kafka._labels import Labels
from headrace._shipped.records import Reader, Record

_POSITION = {
    "topic": "string",
    "partition": "int",
    "offset": "long",
    "timestamp": {"type": "long", "logicalType": "timestamp-millis"},
}
_HEADERS = {"type": "map", "values": "string"}
_KEY_TYPES = {"string": '"string"', "byte-array": '"bytes"'}
_NO_FIELDS = '{"type": "record", "name": "nifiRecord", "fields": []}'


@dataclass(frozen=True)
class Envelope:
    strategy: str
    key_format: str
    key_reader: Reader | None
    labels: Labels
    is_former: bool
    """NiFi 1 orders the fields differently, takes no key for an empty one, and wraps a message that has no record."""

    def wrap(self, message: Any, records: list[Record]) -> list[Record]:
        if self.strategy == "INJECT_OFFSET":
            return [self._record(record, None, {"kafkaOffset": message.offset()}) for record in records]
        key, key_type = self._key(message)
        position = {"topic": message.topic(), "partition": message.partition(), "offset": message.offset()}
        position["timestamp"] = message.timestamp()[1]
        parts = {"headers": self.labels.headers(message)} | ({"key": key} if key_type else {})
        if self.strategy == "INJECT_METADATA":
            return [self._record(record, key_type, {"kafkaMetadata": position | parts}) for record in records]
        values: list[Any] = records or ([None] if self.is_former else [])
        return [self._record(value, key_type, parts | {"metadata": position, "value": value}) for value in values]

    def _key(self, message: Any) -> tuple[Any, str | None]:
        key = message.key() or b"" if self.is_former else message.key()
        if self.key_format == "string":
            return key.decode(errors="replace") if self.is_former else self.labels.key(key), _KEY_TYPES["string"]
        if self.key_reader is None:
            return key, _KEY_TYPES["byte-array"]
        if key is None:
            return None, None
        record = next(self.key_reader.read(key, self.labels.message(message)), None) if key else None
        return record, record.schema if record else _NO_FIELDS

    def _record(self, value: Record | None, key_type: str | None, fields: dict[str, Any]) -> Record:
        schema = _schema(self.strategy, self.is_former, value.schema if value else _NO_FIELDS, key_type)
        return Record(value.to_dict() | fields if value and self.strategy != "USE_WRAPPER" else fields, schema)


@functools.lru_cache(maxsize=256)
def _schema(strategy: str, is_former: bool, value_type: str, key_type: str | None) -> str:
    value = json.loads(value_type)
    # Inferred schemas all have one name, which Avro takes only once.
    key = {"key": json.loads(key_type.replace('"org.apache.nifi', '"key'))} if key_type else {}
    if strategy == "USE_WRAPPER":
        metadata, headers = {"metadata": _record_type("metadata", _POSITION)}, {"headers": _HEADERS}
        parts = (
            key | {"value": value} | headers | metadata if is_former else metadata | headers | key | {"value": value}
        )
        return json.dumps(_record_type("wrapper", parts))
    added: dict[str, Any] = {"kafkaOffset": "long"}
    if strategy == "INJECT_METADATA":
        added = {"kafkaMetadata": _record_type("kafkaMetadata", _POSITION | key | {"headers": _HEADERS})}
    return json.dumps(value | {"fields": value["fields"] + _record_type("", added)["fields"]})


def _record_type(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "record", "name": name, "fields": [{"name": k, "type": ["null", v]} for k, v in fields.items()]}
