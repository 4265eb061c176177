from __future__ import annotations

from collections.abc import Iterator

from headrace._shipped.api import Dynamic, FlowFile, Problem
from headrace._shipped.azure._account import Account, Accounts, Choosing, Credentials, OldCredentials, suffix_property

_ONE = "The credentials for FlowFiles whose attribute has that value."


class AzureStorageCredentialsControllerService_v12(Credentials):
    """Names an account for Blob Storage, with its key, a SAS token, a service principal or a managed identity.

    Tested against Azurite, and against a mock of Entra ID. A managed identity is azure-identity's, and not tested.
    """

    provides = ["AzureStorageCredentialsService_v12"]
    suffix = suffix_property("blob.core.windows.net")


class ADLSCredentialsControllerService(Credentials):
    """Names an account for Data Lake Storage, with its key, a SAS token, a service principal or a managed identity.

    Tested against mocks of Data Lake Storage and Entra ID. A managed identity is azure-identity's, and not tested.
    """

    provides = ["ADLSCredentialsService"]
    suffix = suffix_property("dfs.core.windows.net")


class AzureStorageCredentialsControllerService(OldCredentials, Accounts):
    """Names an account, with its key or a SAS token, for NiFi 1's first Blob processors."""

    provides = ["AzureStorageCredentialsService"]

    def check(self) -> Iterator[Problem]:
        return self.own_problems()

    def account(self, file: FlowFile | None) -> Account:
        return self.own_account(file)


class AzureStorageCredentialsControllerServiceLookup_v12(Choosing):
    """Chooses credentials for Blob Storage by the attribute `azure.storage.credentials.name`."""

    provides, attribute = ["AzureStorageCredentialsService_v12"], "azure.storage.credentials.name"
    choices = Dynamic(_ONE, service=provides[0])


class ADLSCredentialsControllerServiceLookup(Choosing):
    """Chooses credentials for Data Lake Storage by the attribute `adls.credentials.name`."""

    provides, attribute = ["ADLSCredentialsService"], "adls.credentials.name"
    choices = Dynamic(_ONE, service=provides[0])


class AzureStorageCredentialsControllerServiceLookup(Choosing):
    """Chooses credentials for NiFi 1's first Blob processors by the attribute `azure.storage.credentials.name`."""

    provides, attribute = ["AzureStorageCredentialsService"], "azure.storage.credentials.name"
    choices = Dynamic(_ONE, service=provides[0])
