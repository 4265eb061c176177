"""The properties that say how to reach AWS, and the clients that come of them."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from headrace._shipped.api import Property, validators
from headrace._shipped.aws._client import Credentials, connect, key_file, key_pair
from headrace._shipped.aws.credentials import AWSCredentialsProviderControllerService
from headrace._shipped.clouds import Cloud, Proxied
from headrace._shipped.component import Subject
from headrace._shipped.plain import proxy_url

_MOST_CLIENTS = 64


class Refusal(NamedTuple):
    """What a server said against a request."""

    status: int | None
    code: str | None
    message: str | None
    request: str | None
    headers: Mapping[str, str]


def refusal(error: BaseException) -> Refusal | None:
    from botocore.exceptions import ClientError

    if not isinstance(error, ClientError):
        return None
    said, about = error.response.get("Error", {}), error.response.get("ResponseMetadata", {})
    status, headers = about.get("HTTPStatusCode"), about.get("HTTPHeaders", {})
    return Refusal(status, said.get("Code"), said.get("Message"), about.get("RequestId"), headers)


class Aws(Proxied, Cloud):
    bundle = "nifi-aws-nar"
    requires = ["botocore>=1.36,<2"]
    relationships: ClassVar[Mapping[str, str]] = {"success": "It is done.", "failure": "It could not be done."}
    api: ClassVar[str]
    """The service's name in botocore."""

    region = Property(
        "Region", "Such as `eu-west-1`, or `use-custom-region`.", default="us-west-2", formerly=["aws-region"]
    )
    custom_region = Property(
        "Custom Region",
        "The region's name.",
        required=True,
        expressions="attributes",
        depends_on={"Region": ["use-custom-region"]},
    )
    provider = Property(
        "AWS Credentials Provider Service",
        "Who signs the requests. Without it, the keys of NiFi 1 below do, or else nobody.",
        service="AwsCredentialsProviderService",
        formerly=["AWS Credentials Provider service"],
    )
    timeout = Property(
        "Communications Timeout",
        "The longest wait to connect, and for each read.",
        default="30 secs",
        validator=validators.TIME_PERIOD_VALIDATOR,
    )
    endpoint = Property(
        "Endpoint Override URL",
        "A URL in the place of the region's.",
        expressions="environment",
        validator=validators.URL_VALIDATOR,
    )
    tls_service = Property("SSL Context Service", "Certificates to trust and to show.", service="SSLContextProvider")
    access_key = Property("Access Key", "NiFi 1's key name.", sensitive=True, expressions="environment")
    secret_key = Property("Secret Key", "NiFi 1's key secret.", sensitive=True, expressions="environment")
    credentials_file = Property(
        "Credentials File",
        "NiFi 1's properties file with `accessKey` and `secretKey`.",
    )
    proxy_host = Property("Proxy Host", "NiFi 1's HTTP proxy.", expressions="environment")
    proxy_port = Property("Proxy Host Port", "Its port.", expressions="environment")
    proxy_user = Property("proxy-user-name", "Its user.", expressions="environment")
    proxy_password = Property("proxy-user-password", "That user's password.", sensitive=True, expressions="environment")

    def start(self) -> None:
        self._clients: dict[str | None, Any] = {}
        self._connecting = threading.Lock()

    def stop(self) -> None:
        for client in self._clients.values():
            client.close()

    def region_name(self, subject: Subject = None) -> str | None:
        region = self.text(self.region)
        return self.text(self.custom_region, subject) if region == "use-custom-region" else region

    def client(self, subject: Subject = None) -> Any:
        if not (region := self.region_name(subject)):
            raise ValueError("the region is empty")
        with self._connecting:
            if region not in self._clients:
                if len(self._clients) == _MOST_CLIENTS:
                    self._clients.popitem()
                self._clients[region] = self.connect(self.api, region, self.text(self.endpoint))
            return self._clients[region]

    def connect(self, api: str, region: str | None, endpoint: str | None) -> Any:
        own_proxy = map(self.text, (self.proxy_host, self.proxy_port, self.proxy_user, self.proxy_password))
        return connect(
            api,
            self._credentials(),
            region=region,
            endpoint=(endpoint or "").strip() or None,
            timeout=self.read_timeout(),
            tls=self.tls(self.tls_service),
            proxy=self.proxy(self.proxy_service) or proxy_url(*own_proxy),
            **self.client_options(),
        )

    def read_timeout(self) -> float | None:
        return self.seconds(self.timeout) or None

    def client_options(self) -> dict[str, Any]:
        return {}

    def client_errors(self) -> tuple[type[Exception], ...]:
        from botocore.exceptions import BotoCoreError, ClientError

        return BotoCoreError, ClientError, LookupError

    def _credentials(self) -> Credentials:
        if provider := self.service(self.provider, AWSCredentialsProviderControllerService):
            return provider.credentials()
        access_key, secret_key = self.text(self.access_key), self.text(self.secret_key)
        if access_key and secret_key:
            return key_pair(access_key, secret_key)
        return key_file(path) if (path := self.text(self.credentials_file)) else None
