"""Calls to Slack."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

from headrace._shipped.api import Failure, Property, validators
from headrace._shipped.component import Component
from headrace._shipped.kinds import OWN_TIMEOUT
from headrace._shipped.tls import Tls

REQUIRES = ["urllib3==2.*"]
API = "https://slack.com/api/"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
ENDPOINT = Property(
    "Methods Endpoint Url Prefix",
    f"Where the Web API is, if not at `{API}`.",
    expressions="environment",
    validator=validators.URL_VALIDATOR,
)


class Refused(Failure):
    """Slack could not be reached, or said no."""


class RateLimited(Refused):
    pass


class Api:
    """The Web API at a prefix. After a 429 it refuses every call itself, for as long as Slack asked."""

    def __init__(
        self, prefix: str | None = None, token: str | None = None, tls: Tls | None = None, *, timeout: float | None
    ) -> None:
        import urllib3

        self.prefix = (prefix or API).rstrip("/") + "/"
        self.authorization = {"Authorization": f"Bearer {token}"}
        self._pool = urllib3.PoolManager(
            timeout=timeout or 30, retries=False, ssl_context=tls.context() if tls else None
        )
        self._resumes = 0.0

    @property
    def pause(self) -> float:
        return max(0, self._resumes - time.monotonic())

    def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> bytes:
        """No message shows the URL, which is a webhook's secret."""
        from urllib3.exceptions import HTTPError

        if self.pause:
            raise RateLimited("Slack's rate limit still holds", penalize=True)
        try:
            reply = self._pool.request("POST", url, body=body, headers=headers)
        except (HTTPError, ValueError) as error:
            raise Refused(f"Slack could not be reached: {type(error).__name__}", penalize=True) from None
        if reply.status == 429:
            wait = reply.headers.get("Retry-After", "")
            self._resumes = time.monotonic() + (int(wait) if wait.isdigit() else 10)
            raise RateLimited("Slack's rate limit is reached", penalize=True)
        if not 200 <= reply.status < 300:
            raise Refused(f"Slack answered with status {reply.status}", penalize=True)
        return bytes(reply.data)

    def ask(self, url: str, body: bytes, headers: Mapping[str, str]) -> dict[str, Any]:
        try:
            answer: dict[str, Any] = dict(json.loads(self.post(url, body, {**headers, **self.authorization})))
        except (ValueError, TypeError):
            raise Refused("the answer is not Slack's JSON", penalize=True) from None
        if not answer.get("ok"):
            scope = f", it needs the scope {answer['needed']}" if "needed" in answer else ""
            raise Refused(f"Slack answered {answer.get('error')}{scope}", penalize=True)
        return answer

    def call(self, method: str, **arguments: object) -> dict[str, Any]:
        given = {name: value for name, value in arguments.items() if value is not None}
        return self.ask(self.prefix + method, urlencode(given).encode(), FORM)

    def items(self, method: str, field: str, **arguments: object) -> Iterator[dict[str, Any]]:
        """Those of every page. A page may be short or empty; only the lack of a cursor ends them."""
        cursor = None
        while True:
            page = self.call(method, cursor=cursor, **arguments)
            yield from page.get(field, [])
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return

    def channels(self) -> dict[str, str]:
        """The identifiers of the public channels, by name."""
        return {each["name"]: each["id"] for each in self.items("conversations.list", "channels", limit=1000)}

    def close(self) -> None:
        self._pool.clear()


class Slack(Component):
    package = "org.apache.nifi.processors.slack"
    bundle = "nifi-slack-nar"
    requires = REQUIRES

    timeout = OWN_TIMEOUT

    api: Api

    def stop(self) -> None:
        self.api.close()


class Bot(Slack):
    access_token = Property("Access Token", "The OAuth token of a bot or a user.", required=True, sensitive=True)
    endpoint = ENDPOINT

    def start(self) -> None:
        self.api = Api(self.text(self.endpoint), self.text(self.access_token), timeout=self.seconds(self.timeout))


def camel_case(value: Any) -> Any:
    if isinstance(value, dict):
        return {re.sub("_(.)", lambda found: found[1].upper(), key): camel_case(each) for key, each in value.items()}
    return [camel_case(each) for each in value] if isinstance(value, list) else value
