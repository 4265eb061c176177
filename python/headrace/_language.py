"""NiFi's small languages, tried on their own."""

import json
from collections.abc import Mapping
from typing import Any

from headrace import _core
from headrace._values import Setting, parameter_texts


def evaluate(
    expression: str, attributes: Mapping[str, str] | None = None, *, parameters: Mapping[str, Setting] | None = None
) -> str:
    """Evaluate a property's value as NiFi's Expression Language. Null gives the empty string.

    >>> evaluate("${name:toUpper()}-#{Region}", {"name": "ada"}, parameters={"Region": "eu"})
    'ADA-eu'
    """
    return _core.evaluate(expression, attributes or {}, parameter_texts(parameters))


def record_path(
    path: str, record: Mapping[str, object], *, schema: str | Mapping[str, object] | None = None
) -> list[Any]:
    """The values that a RecordPath selects from a record, in order.

    `schema` is an Avro schema, as text or parsed. Without one, the schema is inferred, and every `dict` is a record.

    >>> record_path("/items[*][./count > 1]/sku", {"items": [{"sku": "a", "count": 1}, {"sku": "b", "count": 2}]})
    ['b']
    """
    return _core.record_path(path, record, schema if schema is None or isinstance(schema, str) else json.dumps(schema))
