from __future__ import annotations

import json
import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from headrace._shipped.api import BOOLEAN, Problem, Property, Service, validators
from headrace._shipped.clouds import PATIENCE, Proxied, proxies

_STRATEGY = "Authentication Strategy"
_DEFAULT = "Application Default Credentials"
_FILE = "Service Account Credentials (Json File)"
_TEXT = "Service Account Credentials (Json Value)"
_FEDERATION = "Workload Identity Federation"
_MACHINE = "Compute Engine Credentials"
_FEDERATED = {_STRATEGY: [_FEDERATION]}
_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_TOKEN_TYPE = "urn:ietf:params:oauth:token-type:"


class GCPCredentialsControllerService(Proxied, Service):
    """Gets access tokens for Google Cloud, and renews them before they expire.

    Tested against a mock of Google's token endpoints. Compute Engine's credentials are google-auth's, and not tested.
    """

    package, bundle = "org.apache.nifi.processors.gcp.credentials.service", "nifi-gcp-nar"
    provides = ["GCPCredentialsService"]

    strategy = Property(
        _STRATEGY,
        f"Where the credentials come from. Without it, the other properties tell, and else it is `{_DEFAULT}`.",
        choices=[_DEFAULT, _FILE, _TEXT, _FEDERATION, _MACHINE],
    )
    key_file = Property("Service Account JSON File", "A file with the key.", formerly=["service-account-json-file"])
    key_text = Property(
        "Service Account JSON", "The key.", sensitive=True, expressions="environment", formerly=["service-account-json"]
    )
    delegation = Property(
        "Delegation Strategy",
        "As whom a service account acts.",
        default="Service Account",
        choices=["Service Account", "Delegated Account"],
    )
    user = Property(
        "Delegation User",
        "That user's e-mail address.",
        required=True,
        expressions="environment",
        depends_on={"Delegation Strategy": ["Delegated Account"]},
    )
    audience = Property("Audience", "The identity pool's provider.", required=True, depends_on=_FEDERATED)
    scope = Property("Scope", "The scopes, with spaces or commas.", default=_SCOPE, depends_on=_FEDERATED)
    exchange = Property(
        "STS Token Endpoint",
        "Where tokens are exchanged.",
        default="https://sts.googleapis.com/v1/token",
        validator=validators.URL_VALIDATOR,
        depends_on=_FEDERATED,
    )
    subject = Property(
        "Subject Token Provider",
        "Its access token is what is exchanged.",
        required=True,
        service="OAuth2AccessTokenProvider",
        depends_on=_FEDERATED,
    )
    subject_type = Property(
        "Subject Token Type",
        "What kind of token that is.",
        default=f"{_TOKEN_TYPE}jwt",
        choices=[_TOKEN_TYPE + kind for kind in ("jwt", "id_token", "access_token")],
        unsupported=[f"{_TOKEN_TYPE}id_token"],
        depends_on=_FEDERATED,
    )
    use_default = Property(
        "Use Application Default Credentials",
        "Chooses that strategy in earlier releases.",
        choices=BOOLEAN,
        formerly=["application-default-credentials"],
    )
    use_machine = Property(
        "Use Compute Engine Credentials",
        "Chooses that strategy in earlier releases.",
        choices=BOOLEAN,
        formerly=["compute-engine-credentials"],
    )

    def check(self) -> Iterator[Problem]:
        if (strategy := self._strategy()) in (_FILE, _TEXT):
            try:
                self._key()
            except (OSError, ValueError) as error:
                key = "Service Account JSON File" if strategy == _FILE else "Service Account JSON"
                yield Problem("environment", f"it gives no key: {error}", "set it to a service account's key", key)

    def start(self) -> None:
        self._credentials: Any = None
        self._renewing = threading.Lock()

    def authorization(self) -> dict[str, str]:
        """The headers that say who calls."""
        from google.auth.transport.requests import Request
        from requests import Session

        with self._renewing:
            if not (self._credentials and self._credentials.valid):
                with Session() as session:
                    through = proxies(self.proxy(self.proxy_service))
                    request = partial(Request(session), timeout=PATIENCE, proxies=through)
                    self._credentials = self._credentials or self._load(request)
                    self._credentials.refresh(request)
            headers: dict[str, str] = {}
            self._credentials.apply(headers)
            return headers

    def _strategy(self) -> str:
        chosen = {
            _DEFAULT: self.flag(self.use_default),
            _FILE: self.key_file.isSet(),
            _TEXT: self.key_text.isSet(),
            _MACHINE: self.flag(self.use_machine),
        }
        return self.strategy.value or next(filter(chosen.get, chosen), _DEFAULT)

    def _key(self) -> Any:
        is_file = self._strategy() == _FILE
        if not (given := self.text(self.key_file if is_file else self.key_text)):
            raise ValueError("it is not set")
        key = json.loads(Path(given).read_bytes() if is_file else given)
        if not isinstance(key, dict) or key.get("type") != "service_account":
            raise ValueError('its "type" is not "service_account"')
        return key

    def _load(self, request: Any) -> Any:
        from google import auth
        from google.auth import compute_engine, identity_pool
        from google.oauth2.service_account import Credentials

        if (strategy := self._strategy()) in (_FILE, _TEXT):
            return Credentials.from_service_account_info(self._key(), scopes=[_SCOPE], subject=self.text(self.user))
        if strategy == _FEDERATION:
            return identity_pool.Credentials(
                self.audience.value,
                self.subject_type.value,
                token_url=self.exchange.value,
                subject_token_supplier=SimpleNamespace(get_subject_token=lambda *_: self.token(self.subject)),
                scopes=(self.scope.value or "").replace(",", " ").split(),
            )
        return compute_engine.Credentials() if strategy == _MACHINE else auth.default([_SCOPE], request)[0]
