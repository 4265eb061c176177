"""Documents as text, in the forms of MongoDB's Java driver."""

import base64
import datetime
import json
import re
from typing import Any

from headrace._shipped import java
from headrace._shipped.api import Failure
from headrace._shipped.plain import milliseconds

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_SHELL = re.compile(
    rf"""(?P<string>{_STRING})
    | (?:new\s+)?(?P<maker>[A-Z]\w+)\(\s*(?P<argument>{_STRING}|[-\d.]*)\s*\)
    | (?P<key>[$A-Za-z_][$\w]*)(?=\s*:)
    | /(?P<pattern>(?:[^/\\]|\\.)+)/(?P<flags>[imsx]*)
    | ,(?=\s*[]}}])""",
    re.VERBOSE,
)
_MAKERS = {
    "ObjectId": "$oid",
    "ISODate": "$date",
    "Date": "$date",
    "NumberInt": "$numberInt",
    "NumberLong": "$numberLong",
    "NumberDecimal": "$numberDecimal",
    "UUID": "$uuid",
}


def parse(text: str | None, kind: type = dict) -> Any:
    """Extended JSON, or the shell's: bare keys, single quotes, `/patterns/` and the likes of `ObjectId("...")`."""
    from bson import json_util
    from bson.errors import BSONError

    text = (text or "").removeprefix("\ufeff")
    try:
        try:
            value = json_util.loads(text, strict=False)
        except json.JSONDecodeError:
            value = json_util.loads(_SHELL.sub(_as_json, text), strict=False)
    except (ValueError, TypeError, BSONError) as error:
        raise Failure(f"it is not JSON that MongoDB takes: {error}") from None
    if not isinstance(value, kind):
        raise Failure(f"it is not a JSON {'object' if kind is dict else 'array'}")
    return value


def _as_json(token: re.Match[str]) -> str:
    if token["string"]:
        return _double_quoted(token["string"])
    if token["key"]:
        return f'"{token["key"]}"'
    if token["pattern"]:
        return json.dumps({"$regularExpression": {"pattern": token["pattern"], "options": token["flags"]}})
    if not token["maker"]:
        return ""
    name, argument = _MAKERS.get(token["maker"]), token["argument"]
    text = argument.strip("'\"")
    if name is None:
        raise ValueError(f"{token['maker']}() is not implemented")
    if name != "$date":
        return json.dumps({name: text})
    if text == argument:
        return json.dumps({name: int(text) if text else milliseconds(datetime.datetime.now())})
    return json.dumps({name: milliseconds(datetime.datetime.fromisoformat(text.replace("Z", "+00:00")))})


def _double_quoted(string: str) -> str:
    swaps = {"\\'": "'", '"': '\\"'}
    return '"' + re.sub(r'\\.|"', lambda found: swaps.get(found[0], found[0]), string[1:-1]) + '"'


def extended(value: Any, indent: int | None = None) -> str:
    from bson import json_util

    return str(json_util.dumps(value, ensure_ascii=False, indent=indent))


def plain(value: Any, date_format: str | None = None, *, ids_as_text: bool = True) -> Any:
    """With only JSON's types. Without a format, a date is its milliseconds."""
    from bson import Decimal128, ObjectId

    def convert(value: Any) -> Any:
        match value:
            case dict():
                return {name: convert(inner) for name, inner in value.items()}
            case list():
                return [convert(item) for item in value]
            case None | str() | int() | float():
                return value
            case datetime.datetime():
                return java.format_time(date_format, milliseconds(value)) if date_format else milliseconds(value)
            case bytes():
                return {"type": getattr(value, "subtype", 0), "data": base64.b64encode(value).decode()}
            case Decimal128():
                return float(value.to_decimal())
            case ObjectId() if ids_as_text:
                return str(value)
            case ObjectId():
                made = milliseconds(value.generation_time)
                return {"timestamp": made // 1000, "date": made}
        return json.loads(extended(value))

    return convert(value)
