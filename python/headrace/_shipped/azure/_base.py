"""What the processors for Blob Storage and Data Lake Storage share."""

from __future__ import annotations

import functools
import time
from collections.abc import Mapping
from typing import Any, ClassVar

from headrace._core import PropertyValue, spool
from headrace._shipped.api import FlowFile, Property, validators
from headrace._shipped.azure._account import Account, Accounts
from headrace._shipped.clouds import Cloud, Patient, Proxied, Ranged, proxies
from headrace._shipped.listing import Entry, Listing

BLOCK = 16 << 20
"""How many bytes go up or down in one request."""

_MOST_CLIENTS = 64


def checked(path: str | None, *, nests: bool = True) -> str:
    """A name that a URL cannot turn into another's."""
    steps = (path or "").split("/")
    if not path or not path.strip() or {".", ".."} & set(steps) or (len(steps) > 1 and not nests):
        raise ValueError(f"{path!r} is not a name")
    return path


def error_code(error: Exception) -> str | None:
    code = getattr(error, "error_code", None)
    return getattr(code, "value", code)


class Azure(Patient, Proxied, Cloud):
    package, bundle = "org.apache.nifi.processors.azure.storage", "nifi-azure-nar"
    requires = ["azure-storage-blob>=12.31,<13", "azure-storage-file-datalake>=12.26,<13", "azure-identity==1.*"]
    relationships: ClassVar[Mapping[str, str]] = {"success": "It is done.", "failure": "It could not be done."}

    def start(self) -> None:
        self.client = functools.lru_cache(_MOST_CLIENTS)(self._connect)

    def stop(self) -> None:
        self.client.cache_clear()

    def client_type(self) -> Any:
        raise NotImplementedError

    def account_of(self, credentials: PropertyValue, file: FlowFile | None) -> Account:
        service = self.service(credentials, Accounts)
        assert service
        return service.account(file)

    def client_errors(self) -> tuple[type[Exception], ...]:
        from azure.core.exceptions import AzureError

        return (AzureError,)

    def _connect(self, account: Account) -> Any:
        from azure.storage.blob import LinearRetry

        return self.client_type()(
            account.url,
            account.credential(),
            connection_timeout=self.patience(),
            read_timeout=self.patience(),
            # By default the client would pause for over a minute in all.
            retry_policy=LinearRetry(backoff=0, retry_total=3, random_jitter_range=1),
            proxies=proxies(self.proxy(self.proxy_service)),
            **dict.fromkeys(
                ["max_block_size", "max_single_put_size", "max_single_get_size", "max_chunk_get_size"], BLOCK
            ),
        )


class Downloading(Ranged):
    def download(self, begin: Any, file: FlowFile) -> FlowFile:
        """`begin` is a client's method that takes a range."""
        start, length = self.size(self.range_start, file) or 0, self.size(self.range_length, file)
        return spool(begin(start if start or length else None, length, decompress=False).chunks())


class AzureListing(Listing):
    min_age = Property(
        "Minimum File Age", "A younger one is passed over.", default="0 sec", validator=validators.TIME_PERIOD_VALIDATOR
    )
    max_age = Property("Maximum File Age", "An older one is passed over.", validator=validators.TIME_PERIOD_VALIDATOR)
    min_size = Property(
        "Minimum File Size", "A smaller one is passed over.", default="0 B", validator=validators.DATA_SIZE_VALIDATOR
    )
    max_size = Property("Maximum File Size", "A larger one is passed over.", validator=validators.DATA_SIZE_VALIDATOR)

    def admits(self, entry: Entry) -> bool:
        age, largest = time.time() - entry.timestamp / 1000, self.size(self.max_size)
        if not (self.seconds(self.min_age) or 0) <= age <= (self.seconds(self.max_age) or age):
            return False
        return (self.size(self.min_size) or 0) <= entry.size <= (entry.size if largest is None else largest)

    def record(self, entry: Entry) -> Any:
        return entry.found
