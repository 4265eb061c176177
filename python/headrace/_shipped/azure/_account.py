"""A storage account, and the services that name one."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from headrace._shipped.api import Dynamic, FlowFile, Problem, Property, Service
from headrace._shipped.clouds import PATIENCE, Proxied, proxies
from headrace._shipped.component import Component


@dataclass(frozen=True)
class Account:
    """It has one of a key, a SAS token and an identity."""

    name: str
    suffix: str
    key: str | None = field(default=None, repr=False)
    sas: str | None = field(default=None, repr=False)
    identity: Any = None

    def __post_init__(self) -> None:
        # It may come from an attribute, and goes into the name of the host that is shown the credentials.
        if not re.fullmatch("[A-Za-z0-9-]+", self.name):
            raise ValueError("the storage account's name must be letters and digits")
        if not (self.key or self.sas or self.identity):
            raise ValueError("the account's key or SAS token is empty")
        try:
            base64.b64decode(self.key or "")
        except ValueError:
            raise ValueError("the account's key is not Base64, and may have been cut short") from None

    @property
    def url(self) -> str:
        return f"https://{self.name}.{self.suffix}"

    def credential(self) -> Any:
        from azure.core.credentials import AzureNamedKeyCredential

        if self.key:
            return AzureNamedKeyCredential(self.name, self.key)
        # Only a token that is given as text also goes with the source of a rename.
        return self.sas or self.identity


class Accounts(Service):
    package, bundle = "org.apache.nifi.services.azure.storage", "nifi-azure-nar"

    def account(self, file: FlowFile | None) -> Account:
        raise NotImplementedError


def _secret(key: str, description: str, former: str, **more: Any) -> Property:
    return Property(key, description, sensitive=True, formerly=[former], **more)


def suffix_property(default: str) -> Property:
    return Property(
        "Endpoint Suffix",
        "What follows the account's name in the name of the host.",
        default=default,
        expressions="environment",
        formerly=["storage-endpoint-suffix"],
    )


class Credentials(Proxied, Accounts):
    suffix: ClassVar[Property]
    name = _secret(
        "Storage Account Name", "The account.", "storage-account-name", required=True, expressions="attributes"
    )
    kind = Property(
        "Credentials Type",
        "Which of the following count. Without it, those that are set do.",
        choices=["ACCOUNT_KEY", "SAS_TOKEN", "MANAGED_IDENTITY", "SERVICE_PRINCIPAL", "IDENTITY_FEDERATION"],
        unsupported=["IDENTITY_FEDERATION"],
        formerly=["credentials-type"],
    )
    key = _secret("Account Key", "The account's key.", "storage-account-key", expressions="attributes")
    sas = _secret("SAS Token", "A shared access signature.", "storage-sas-token", expressions="attributes")
    identity = _secret("Managed Identity Client ID", "If not the system's own.", "managed-identity-client-id")
    tenant = _secret("Service Principal Tenant ID", "The application's tenant.", "service-principal-tenant-id")
    client = _secret("Service Principal Client ID", "Its identifier.", "service-principal-client-id")
    secret = _secret("Service Principal Client Secret", "Its secret.", "service-principal-client-secret")
    federation = Property("Identity Federation Token Provider", "For `IDENTITY_FEDERATION`.", unsupported=True)
    managed = Property("storage-use-managed-identity", "In NiFi 1, `true` chooses `MANAGED_IDENTITY`.")

    def check(self) -> Iterator[Problem]:
        needed = {
            "ACCOUNT_KEY": {"Account Key": self.key},
            "SAS_TOKEN": {"SAS Token": self.sas},
            "SERVICE_PRINCIPAL": {
                "Service Principal Tenant ID": self.tenant,
                "Service Principal Client ID": self.client,
                "Service Principal Client Secret": self.secret,
            },
        }
        for key, value in needed.get(self._kind(), {}).items():
            if not value.isSet():
                yield Problem("environment", f"{self._kind()} needs it", "set it", key)

    def account(self, file: FlowFile | None) -> Account:
        name, suffix = self.text(self.name, file) or "", self.text(self.suffix) or ""
        if self._kind() == "ACCOUNT_KEY":
            return Account(name, suffix, key=self.text(self.key, file))
        if self._kind() == "SAS_TOKEN":
            return Account(name, suffix, sas=self.text(self.sas, file))
        return Account(name, suffix, identity=self._identity)

    def _kind(self) -> str:
        chosen = {
            "ACCOUNT_KEY": self.key.isSet(),
            "SAS_TOKEN": self.sas.isSet(),
            "SERVICE_PRINCIPAL": self.tenant.isSet(),
            "MANAGED_IDENTITY": self.flag(self.managed),
        }
        return self.kind.value or next(filter(chosen.get, chosen), "SAS_TOKEN")

    @cached_property
    def _identity(self) -> Any:
        from azure.identity import ClientSecretCredential, ManagedIdentityCredential

        options: dict[str, Any] = {"proxies": proxies(self.proxy(self.proxy_service)), "read_timeout": PATIENCE}
        if self._kind() == "MANAGED_IDENTITY":
            return ManagedIdentityCredential(client_id=self.identity.value, **options)
        tenant, client, secret = (each.value or "" for each in (self.tenant, self.client, self.secret))
        return ClientSecretCredential(
            tenant, client, secret, disable_instance_discovery=True, connection_timeout=PATIENCE, **options
        )


class Choosing(Accounts):
    """A subclass declares `choices`, with the interface that it provides."""

    attribute: ClassVar[str]
    choices: ClassVar[Dynamic]

    def account(self, file: FlowFile | None) -> Account:
        name = file.attributes.get(self.attribute, "") if file else ""
        if name not in self.choices or not (service := self.service(self.choices[name], Accounts)):
            raise ValueError(f"the attribute {self.attribute} is {name!r}, which names no credentials")
        return service.account(file)


class OldCredentials(Component):
    """Those of NiFi 1's first Blob types, which a processor may have itself."""

    name = Property("storage-account-name", "The account.", sensitive=True, expressions="attributes")
    key = Property("storage-account-key", "The account's key.", sensitive=True, expressions="attributes")
    sas = Property("storage-sas-token", "Or a shared access signature.", sensitive=True, expressions="attributes")
    suffix = Property("storage-endpoint-suffix", "The domain, if not `core.windows.net`.", expressions="attributes")

    def own_problems(self) -> Iterator[Problem]:
        if not self.name.isSet():
            yield Problem("environment", "it has no value", "set it", "storage-account-name")
        if self.key.isSet() == self.sas.isSet():
            yield Problem("environment", "it takes either a key or a SAS token", "set one", "storage-account-key")

    def own_account(self, file: FlowFile | None) -> Account:
        suffix = f"blob.{self.text(self.suffix, file) or 'core.windows.net'}"
        return Account(self.text(self.name, file) or "", suffix, self.text(self.key, file), self.text(self.sas, file))
