"""The JavaMail settings that a flow may add as properties of its own."""

import ssl
from collections.abc import Collection, Iterable, Iterator, Mapping

from headrace._shipped.api import Problem, Property

BY_PASSWORD, BY_TOKEN = "password-based-authorization-mode", "oauth-based-authorization-mode"

AUTHORIZATION = Property(
    "Authorization Mode",
    "Whether to log in with a password, or with an OAuth2 token (XOAUTH2).",
    default=BY_PASSWORD,
    choices=[BY_PASSWORD, BY_TOKEN],
    formerly=["authorization-mode"],
)
TOKENS = Property(
    "OAuth2 Access Token Provider",
    "Where the token comes from.",
    required=True,
    service="OAuth2AccessTokenProvider",
    depends_on={"Authorization Mode": [BY_TOKEN]},
    formerly=["oauth2-access-token-provider"],
)

COMMON = (
    "ssl.enable",
    "ssl.trust",
    "ssl.checkserveridentity",
    "ssl.protocols",
    "starttls.enable",
    "starttls.required",
    "connectiontimeout",
    "timeout",
    "writetimeout",
)


def refusals(keys: Iterable[str], protocol: str, known: Collection[str]) -> Iterator[Problem]:
    """JavaMail itself ignores the settings of other protocols."""
    for key in keys:
        if key.startswith(f"mail.{protocol}.") and key.split(".", 2)[2] not in known:
            yield Problem("unsupported", "this JavaMail setting is not implemented", "remove it", key)


class Settings:
    def __init__(self, values: Mapping[str, str | None], protocol: str) -> None:
        prefix = f"mail.{protocol}."
        self.values = {
            key.removeprefix(prefix): text for key, text in values.items() if key.startswith(prefix) and text
        }

    def is_on(self, name: str, default: bool = False) -> bool:
        return self.values.get(name, str(default)).lower() == "true"

    def timeout(self, default: float) -> float:
        given = [int(text) / 1000 for name, text in self.values.items() if name.endswith("timeout")]
        return max((seconds for seconds in given if seconds > 0), default=default)

    def upgrades(self, is_offered: bool) -> bool:
        """Whether to ask for STARTTLS."""
        return self.is_on("starttls.required") or (is_offered and self.is_on("starttls.enable"))

    def context(self, host: str) -> ssl.SSLContext:
        context = ssl.create_default_context()
        is_trusted = bool({"*", host} & set(self.values.get("ssl.trust", "").split()))
        context.check_hostname = not is_trusted and self.is_on("ssl.checkserveridentity", default=True)
        if is_trusted:
            context.verify_mode = ssl.CERT_NONE
        if self.values.get("ssl.protocols") == "TLSv1.3":
            context.minimum_version = ssl.TLSVersion.TLSv1_3
        return context


def xoauth2(user: str, token: str) -> str:
    return f"user={user}\1auth=Bearer {token}\1\1"
