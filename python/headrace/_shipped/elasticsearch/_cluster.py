"""Requests to a cluster's REST interface."""

import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from urllib.parse import quote, unquote, urlencode, urlsplit

from headrace._shipped.api import Failure
from headrace._shipped.plain import compact
from headrace._shipped.tls import Tls

REQUIRES = ("urllib3==2.*",)
Path = Sequence[str | None]


class Refusal(Exception):
    """The status is `None` if there was no answer."""

    def __init__(self, message: str, status: int | None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Options:
    parameters: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Cluster:
    """The nodes take turns. One that cannot be reached, or is unavailable, is passed over."""

    nodes: Sequence[str]
    connect_timeout: float | None
    read_timeout: float | None
    tls: Tls | None
    proxy: str | None
    compresses: bool = False
    is_strict: bool = False
    charset: str = "utf-8"

    def __post_init__(self) -> None:
        import urllib3

        timeout = urllib3.Timeout(connect=self.connect_timeout, read=self.read_timeout)
        options = {"maxsize": 16, "timeout": timeout, "retries": False, "ssl_context": self.tls and self.tls.context()}
        if self.proxy:
            user = urlsplit(self.proxy).netloc.rpartition("@")[0]
            login = urllib3.make_headers(proxy_basic_auth=unquote(user) or None)
            self._pool = urllib3.ProxyManager(self.proxy, proxy_headers=login, **options)
        else:
            self._pool = urllib3.PoolManager(**options)
        self._turns = count()

    def close(self) -> None:
        self._pool.clear()

    def url(self, path: Path, parameters: Mapping[str, str] | None = None, node: int = 0) -> str:
        """Empty segments are left out."""
        if {".", ".."} & {*path}:
            raise Failure(f"{path} is not a path in Elasticsearch")
        url = "/".join([self.nodes[node].rstrip("/"), *(quote(part, safe=",*") for part in path if part)])
        return f"{url}?{urlencode(parameters, quote_via=quote)}" if parameters else url

    def call(self, method: str, path: Path, options: Options, body: Any = None) -> Any:
        """The body is text, or what JSON can hold."""
        from urllib3.exceptions import HTTPError

        headers = {"Content-Type": "application/json", **options.headers}
        data = None if body is None else (body if isinstance(body, str) else compact(body)).encode()
        if self.compresses and data:
            data, headers = gzip.compress(data, 1), headers | {"Content-Encoding": "gzip", "Accept-Encoding": "gzip"}
        first = next(self._turns)
        for turn in range(first, first + len(self.nodes)):
            url = self.url(path, options.parameters, turn % len(self.nodes))
            try:
                reply = self._pool.request(method, url, body=data, headers=headers)
            except HTTPError as error:
                refusal = Refusal(f"Elasticsearch did not answer: {error}", None)
                continue
            text = reply.data.decode(self.charset, "replace")
            if self.is_strict and "Warning" in reply.headers:
                raise Refusal(f"Elasticsearch warned: {reply.headers['Warning']}", reply.status)
            if reply.status < 300:
                return json.loads(text)
            refusal = Refusal(f"Elasticsearch answered {reply.status} {reply.reason}: {text[:2000]}", reply.status)
            if reply.status not in (502, 503, 504):
                break
        raise refusal


def as_json(text: str | None) -> Any:
    try:
        return json.loads((text or "").removeprefix("\ufeff"))
    except ValueError as error:
        raise Failure(f"it is not JSON: {error}") from None


def as_object(text: str | None) -> dict[str, Any]:
    if isinstance(value := as_json(text), dict):
        return value
    raise Failure("it is not a JSON object")
