"""The properties that say how to reach Google Cloud, and the requests that come of them."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import quote

from headrace._shipped.api import Property
from headrace._shipped.clouds import Cloud, Patient, Proxied, proxies
from headrace._shipped.gcp.credentials import GCPCredentialsControllerService
from headrace._shipped.plain import proxy_url

if TYPE_CHECKING:
    from requests import Response

_TRANSIENT = (408, 429, 500, 502, 503, 504)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2


class Refused(Exception):
    def __init__(self, response: Response) -> None:
        self.status = response.status_code
        super().__init__(f"the server answered {self.status}: {' '.join(response.text[:1000].split())}")


def segment(name: str | None) -> str:
    """A name as one step of a URL's path."""
    if not name or name in (".", ".."):
        raise ValueError(f"{name!r} is not a name")
    return quote(name, safe="")


class Google(Patient, Proxied, Cloud):
    bundle = "nifi-gcp-nar"
    requires = ["google-auth>=2.29,<3", "requests==2.*"]
    relationships: ClassVar[Mapping[str, str]] = {"success": "It is done.", "failure": "It could not be done."}

    provider = Property(
        "GCP Credentials Provider Service", "Who calls.", required=True, service="GCPCredentialsService"
    )
    project = Property("Project ID", "The project.", expressions="environment", formerly=["gcp-project-id"])
    proxy_host = Property("gcp-proxy-host", "NiFi 1's HTTP proxy.", expressions="environment")
    proxy_port = Property("gcp-proxy-port", "Its port.", expressions="environment")
    proxy_user = Property("gcp-proxy-user-name", "Its user.", expressions="environment")
    proxy_password = Property(
        "gcp-proxy-user-password", "That user's password.", sensitive=True, expressions="environment"
    )

    def start(self) -> None:
        from requests import Session

        self._session = Session()

    def stop(self) -> None:
        self._session.close()

    def attempts(self) -> int:
        return 1

    def call(self, method: str, url: str, headers: Mapping[str, str] | None = None, **options: Any) -> Response:
        """Raises `Refused` for an error's status. What may pass is tried again, with any stream from its start."""
        from requests import ConnectionError, Timeout

        for attempt in range(1, self.attempts()):
            try:
                return self._send(method, url, headers or {}, options)
            except (ConnectionError, Timeout, Refused) as error:
                if isinstance(error, Refused) and error.status not in _TRANSIENT:
                    raise
            time.sleep(min(_FIRST_PAUSE * attempt**2, _LONGEST_PAUSE))
        return self._send(method, url, headers or {}, options)

    def client_errors(self) -> tuple[type[Exception], ...]:
        from google.auth.exceptions import GoogleAuthError
        from urllib3.exceptions import HTTPError

        return Refused, GoogleAuthError, HTTPError

    def _send(self, method: str, url: str, headers: Mapping[str, str], options: Mapping[str, Any]) -> Response:
        provider = self.service(self.provider, GCPCredentialsControllerService)
        assert provider
        if stream := options.get("data"):
            stream.seek(0)
        own_proxy = map(self.text, (self.proxy_host, self.proxy_port, self.proxy_user, self.proxy_password))
        response = self._session.request(
            method,
            url,
            headers={**provider.authorization(), **headers},
            timeout=self.patience(),
            proxies=proxies(self.proxy(self.proxy_service) or proxy_url(*own_proxy)),
            **options,
        )
        if response.status_code >= 300:
            raise Refused(response)
        return response
