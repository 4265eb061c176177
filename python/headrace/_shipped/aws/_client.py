"""Makes botocore's clients."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from headrace._shipped.clouds import proxies

if TYPE_CHECKING:
    from headrace._shipped.tls import Tls

Credentials = Callable[[], Any] | None
"""Gives botocore's credentials. With `None`, requests are not signed."""


def connect(
    api: str,
    credentials: Credentials,
    *,
    region: str | None,
    endpoint: str | None,
    timeout: float | None,
    tls: Tls | None,
    proxy: str | None,
    **options: Any,
) -> Any:
    """A client that tries each request once, as NiFi's do: it is the flow that retries."""
    from botocore import UNSIGNED
    from botocore.config import Config
    from botocore.session import Session

    session = Session()
    if credentials:
        session.register_component("credential_provider", SimpleNamespace(load_credentials=credentials))
    else:
        options["signature_version"] = UNSIGNED
    config = Config(
        connect_timeout=timeout,
        read_timeout=timeout,
        retries={"total_max_attempts": 1},
        proxies=proxies(proxy) or None,
        client_cert=tls and tls.identity_file,
        **options,
    )
    return session.create_client(api, region, endpoint_url=endpoint, verify=tls and tls.trusted_file, config=config)


def key_pair(access_key: str, secret_key: str) -> Credentials:
    from botocore import credentials

    return lambda: credentials.Credentials(access_key, secret_key)


def key_file(path: str) -> Credentials:
    """From a Java properties file."""
    text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    found = dict(re.findall(r"(?m)^[ \t]*(accessKey|secretKey)[ \t]*[=: \t][ \t]*(\S+)", text))
    if len(found) < 2:
        raise ValueError(f"{path} must be UTF-8, with the lines accessKey=... and secretKey=...")
    return key_pair(*(re.sub(r"\\(.)", r"\1", found[name]) for name in ("accessKey", "secretKey")))
