from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from headrace._shipped.api import BOOLEAN, Problem, Property, Service, validators
from headrace._shipped.aws._client import Credentials, connect, key_file, key_pair
from headrace._shipped.clouds import given
from headrace._shipped.plain import proxy_url

_ROLE: dict[str, list[str]] = {"Assume Role ARN": []}
_STS_TIMEOUT = 30


class AWSCredentialsProviderControllerService(Service):
    """Says who signs requests to AWS: a pair of keys, a file, a profile or nobody, and any role that they assume.

    With none of these it takes the SDK's default chain: the environment, `~/.aws`, and then the container's or the
    instance's role. Tested against SeaweedFS, and against moto for roles.
    """

    package = "org.apache.nifi.processors.aws.credentials.provider.service"
    bundle = "nifi-aws-nar"
    provides = ["AwsCredentialsProviderService", "AWSCredentialsProviderService"]
    ignores = [
        "assume-role-sts-signer-override",
        "Assume Role STS Signer Override",
        "custom-signer-class-name",
        "Custom Signer Class Name",
        "custom-signer-module-location",
        "Custom Signer Module Location",
    ]

    use_default = Property(
        "Use Default Credentials",
        "Whether to take the default chain.",
        default="false",
        choices=BOOLEAN,
        formerly=["default-credentials"],
    )
    access_key = Property(
        "Access Key ID", "The key's name.", sensitive=True, expressions="environment", formerly=["Access Key"]
    )
    secret_key = Property(
        "Secret Access Key", "The key's secret.", sensitive=True, expressions="environment", formerly=["Secret Key"]
    )
    file = Property(
        "Credentials File",
        "A properties file with `accessKey` and `secretKey`.",
        validator=validators.FILE_EXISTS_VALIDATOR,
    )
    profile = Property("Profile Name", "A profile in `~/.aws`.", expressions="environment", formerly=["profile-name"])
    anonymous = Property(
        "Use Anonymous Credentials",
        "Whether to leave requests unsigned.",
        default="false",
        choices=BOOLEAN,
        formerly=["anonymous-credentials"],
    )
    role = Property("Assume Role ARN", "A role to assume. Its credentials are renewed before they expire.")
    session_name = Property("Assume Role Session Name", "Names the session.", required=True, depends_on=_ROLE)
    session_time = Property(
        "Assume Role Session Time",
        "How many seconds a session lasts.",
        default="3600",
        validator=validators.createLongValidator(900, 3600),
        depends_on=_ROLE,
        formerly=["Session Time"],
    )
    external_id = Property(
        "Assume Role External ID", "If the role asks for one.", depends_on=_ROLE, formerly=["assume-role-external-id"]
    )
    sts_tls = Property(
        "Assume Role SSL Context Service",
        "Certificates for STS.",
        service="SSLContextProvider",
        depends_on=_ROLE,
        formerly=["assume-role-ssl-context-service"],
    )
    sts_proxy = Property(
        "Assume Role Proxy Configuration Service",
        "An HTTP proxy for STS.",
        service="ProxyConfigurationService",
        depends_on=_ROLE,
        formerly=["assume-role-proxy-configuration-service", "proxy-configuration-service"],
    )
    sts_region = Property(
        "Assume Role STS Region",
        "The region of STS.",
        default="us-west-2",
        depends_on=_ROLE,
        formerly=["assume-role-sts-region"],
    )
    sts_endpoint = Property(
        "Assume Role STS Endpoint Override",
        "A URL in the place of the region's.",
        depends_on=_ROLE,
        formerly=["assume-role-sts-endpoint"],
    )
    web_identity = Property(
        "OAuth2 Access Token Provider",
        "Gives the token with which the role is assumed, in the place of other credentials.",
        service="OAuth2AccessTokenProvider",
        depends_on=_ROLE,
    )
    proxy_host = Property("assume-role-proxy-host", "NiFi 1's proxy for STS.", depends_on=_ROLE)
    proxy_port = Property("assume-role-proxy-port", "Its port.", depends_on=_ROLE)

    def check(self) -> Iterator[Problem]:
        if self.access_key.isSet() != self.secret_key.isSet():
            lacking = "Secret Access Key" if self.access_key.isSet() else "Access Key ID"
            yield Problem("environment", "only one of the two keys has a value", "set both", lacking)
        ways = {
            "OAuth2 Access Token Provider": self.web_identity.isSet(),
            "Use Default Credentials": self.flag(self.use_default),
            "Access Key ID": self.access_key.isSet(),
            "Credentials File": self.file.isSet(),
            "Profile Name": self.profile.isSet(),
            "Use Anonymous Credentials": self.flag(self.anonymous),
        }
        chosen = [key for key, is_chosen in ways.items() if is_chosen]
        for key in chosen[1:]:
            yield Problem("invalid", f"it cannot be used with {chosen[0]}", "keep one of them", key)

    def credentials(self) -> Credentials:
        from botocore.credentials import DeferredRefreshableCredentials

        if not self.role.isSet():
            return self._own()
        return lambda: DeferredRefreshableCredentials(self._assume_role, "assume-role")

    def _own(self) -> Credentials:
        from botocore.session import Session

        if self.flag(self.anonymous) or self.web_identity.isSet():
            return None
        if self.access_key.isSet():
            return key_pair(self.text(self.access_key) or "", self.text(self.secret_key) or "")
        if path := self.text(self.file):
            return key_file(path)
        from_chain: Credentials = Session(profile=self.text(self.profile)).get_credentials
        return from_chain

    def _assume_role(self) -> dict[str, Any]:
        sts = connect(
            "sts",
            self._own(),
            region=self.text(self.sts_region),
            endpoint=self.text(self.sts_endpoint),
            timeout=_STS_TIMEOUT,
            tls=self.tls(self.sts_tls),
            proxy=self.proxy(self.sts_proxy) or proxy_url(self.text(self.proxy_host), self.text(self.proxy_port)),
        )
        request = {
            "RoleArn": self.text(self.role),
            "RoleSessionName": self.text(self.session_name),
            "DurationSeconds": self.number(self.session_time),
        }
        if token := self.token(self.web_identity):
            reply = sts.assume_role_with_web_identity(**request, WebIdentityToken=token)
        else:
            reply = sts.assume_role(**given(request | {"ExternalId": self.text(self.external_id)}))
        granted = reply["Credentials"]
        return {
            "access_key": granted["AccessKeyId"],
            "secret_key": granted["SecretAccessKey"],
            "token": granted["SessionToken"],
            "expiry_time": granted["Expiration"].isoformat(),
        }
