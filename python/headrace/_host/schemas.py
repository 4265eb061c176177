"""The `schema` that a `RecordTransform` is given, with the getters of NiFi's Java classes."""

from __future__ import annotations

import json
from functools import cached_property
from typing import Any

from headrace._host.java import ArrayList, HashSet, Optional


class FieldType(str):
    """A constant of NiFi's `RecordFieldType`, such as `INT`."""

    def name(self) -> str:
        return str(self)

    toString = name


class DataType:
    def __init__(self, description: list[Any], met: list[Schema]) -> None:
        self._name, self._text, detail = description
        if self._name == "RECORD":
            detail = met[detail] if isinstance(detail, int) else Schema(detail, met)
        elif self._name in ("ARRAY", "MAP"):
            detail = DataType(detail, met)
        elif self._name == "CHOICE":
            detail = [DataType(option, met) for option in detail]
        self._detail: Any = detail

    def getFieldType(self) -> FieldType:
        return FieldType(self._name)

    def getFormat(self) -> str | None:
        return self._text.partition(":")[2] if self._name in ("DATE", "TIME", "TIMESTAMP") else None

    def getChildSchema(self) -> Any:
        return self._as("RECORD")

    def getElementType(self) -> Any:
        return self._as("ARRAY")

    def getValueType(self) -> Any:
        return self._as("MAP")

    def getPossibleSubTypes(self) -> ArrayList:
        return ArrayList(self._as("CHOICE"))

    def getEnums(self) -> ArrayList:
        return ArrayList(self._as("ENUM"))

    def getPrecision(self) -> int:
        return int(self._as("DECIMAL")[0])

    def getScale(self) -> int:
        return int(self._as("DECIMAL")[1])

    def toString(self) -> str:
        return str(self._text)

    __repr__ = toString

    def _as(self, name: str) -> Any:
        if self._name != name:
            raise AttributeError(f"the type is {self._name}, and only {name} has this method")
        return self._detail


class Field:
    def __init__(self, description: list[Any], met: list[Schema]) -> None:
        self._name, data_type, self._nullable, self._default, self._aliases = description
        self._type = DataType(data_type, met)

    def getFieldName(self) -> str:
        return str(self._name)

    def getDataType(self) -> DataType:
        return self._type

    def isNullable(self) -> bool:
        return bool(self._nullable)

    def getDefaultValue(self) -> Any:
        return self._default

    def getAliases(self) -> HashSet:
        return HashSet(self._aliases)

    def __repr__(self) -> str:
        return f"Field({self._name!r}, {self._type})"


class Schema:
    _text: str | None = None

    def __init__(self, description: list[Any], met: list[Schema]) -> None:
        """`met` has the schemas that the description refers to by number."""
        met.append(self)
        self._name, self._namespace, fields = description
        self._fields = [Field(field, met) for field in fields]

    @staticmethod
    def parse(line: bytes) -> Schema:
        description = json.loads(line)
        schema = Schema(description["root"], [])
        schema._text = description["text"]
        return schema

    def getFields(self) -> ArrayList:
        return ArrayList(self._fields)

    def getFieldNames(self) -> ArrayList:
        return ArrayList(map(Field.getFieldName, self._fields))

    def getDataTypes(self) -> ArrayList:
        return ArrayList(map(Field.getDataType, self._fields))

    def getFieldCount(self) -> int:
        return len(self._fields)

    def getField(self, key: str | int) -> Any:
        """By name or alias, an `Optional`; by position, the field itself."""
        return self._fields[key] if isinstance(key, int) else Optional(self._by_name.get(key))

    def getDataType(self, name: str) -> Optional:
        field = self._by_name.get(name)
        return Optional(field and field.getDataType())

    def getSchemaText(self) -> Optional:
        """The Avro text, unless the schema was inferred."""
        return Optional(self._text)

    def getSchemaFormat(self) -> Optional:
        return Optional(self._text and "avro")

    def getSchemaName(self) -> Optional:
        return Optional(self._name)

    def getSchemaNamespace(self) -> Optional:
        return Optional(self._namespace)

    @cached_property
    def _by_name(self) -> dict[str, Field]:
        return {name: field for field in self._fields for name in (*field.getAliases(), field.getFieldName())}
