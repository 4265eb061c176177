"""Lists, times, JSON and URLs, in the forms that many types need."""

import datetime
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import quote

_Item = TypeVar("_Item")
_EPOCH = datetime.datetime.fromtimestamp(0, datetime.timezone.utc)


def batches(items: Iterable[_Item], size: int | None) -> Iterator[list[_Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def names(text: str | None) -> list[str]:
    """The items of a list with commas."""
    return [name.strip() for name in (text or "").split(",") if name.strip()]


def milliseconds(value: datetime.date | datetime.time) -> int:
    """Since 1970. What has no zone is local."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(_EPOCH.date(), value)
    elif not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time())
    return (value.astimezone() - _EPOCH) // datetime.timedelta(milliseconds=1)


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def pretty(value: Any, margin: str = "\n") -> str:
    """Laid out as Jackson does."""
    if isinstance(value, dict) and value:
        inner = margin + "  "
        return "{" + ",".join(f"{inner}{compact(k)} : {pretty(v, inner)}" for k, v in value.items()) + margin + "}"
    if isinstance(value, list) and value:
        return f"[ {', '.join(pretty(item, margin) for item in value)} ]"
    return "{ }" if value == {} else "[ ]" if value == [] else compact(value)


def proxy_url(host: str | None, port: str | None, user: str | None = None, password: str | None = None) -> str | None:
    """Of the proxy that NiFi 1 let a component name itself."""
    login = f"{quote(user, safe='')}:{quote(password or '', safe='')}@" if user else ""
    return f"http://{login}{host}:{port}" if host and port else None
