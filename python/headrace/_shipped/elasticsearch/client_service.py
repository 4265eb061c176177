import base64
from collections.abc import Iterator
from typing import Any

from headrace._shipped.api import Dynamic, Problem, Property, Service
from headrace._shipped.elasticsearch._cluster import REQUIRES, Cluster, Options, Path
from headrace._shipped.kinds import Charset, Count, PerFlow, Switch
from headrace._shipped.plain import names

_SCHEME = "Authorization Scheme"
_BASIC, _KEY, _JWT = {_SCHEME: ["BASIC"]}, {_SCHEME: ["API_KEY"]}, {_SCHEME: ["JWT"]}


class ElasticSearchClientServiceImpl(Service):
    """A connection to Elasticsearch or OpenSearch. Its processors are tested against OpenSearch 2.

    Sniffing for nodes is refused.
    """

    package = "org.apache.nifi.elasticsearch"
    bundle = "nifi-elasticsearch-client-service-nar"
    provides = ("ElasticSearchClientService",)
    requires = REQUIRES
    ignores = (
        *("el-cs-retry-timeout", "Send Meta Header", "el-cs-send-meta-header", "Node Selector", "el-cs-node-selector"),
        *("Sniff on Failure", "Sniffer Interval", "Sniffer Request Timeout", "Sniffer Failure Delay"),
        *("el-cs-sniff-failure", "el-cs-sniffer-interval", "el-cs-sniffer-request-timeout"),
        "el-cs-sniffer-failure-delay",
    )

    hosts = PerFlow("HTTP Hosts", "The nodes' URLs, with commas.", required=True, formerly=["el-cs-http-hosts"])
    prefix = Property("Path Prefix", "Goes before every path.", formerly=["el-cs-path-prefix"])
    scheme = Property(
        _SCHEME,
        "How to log in.",
        default="BASIC",
        choices=("NONE", "PKI", "BASIC", "API_KEY", "JWT"),
        formerly=["authorization-scheme"],
    )
    user = PerFlow("Username", "The user.", depends_on=_BASIC, formerly=["el-cs-username"])
    password = PerFlow("Password", "The user's.", sensitive=True, depends_on=_BASIC, formerly=["el-cs-password"])
    key_id = Property("API Key ID", "The key's name.", required=True, depends_on=_KEY, formerly=["api-key-id"])
    key = Property("API Key", "The key.", required=True, sensitive=True, depends_on=_KEY, formerly=["api-key"])
    secret = Property(
        "JWT Shared Secret",
        "The realm's.",
        required=True,
        sensitive=True,
        depends_on=_JWT,
        formerly=["jwt-shared-secret"],
    )
    tokens = Property(
        "OAuth2 Access Token Provider",
        "Gives the token.",
        required=True,
        service="OAuth2AccessTokenProvider",
        depends_on=_JWT,
        formerly=["el-cs-oauth2-token-provider"],
    )
    run_as = PerFlow("Run As User", "The user to act for.", formerly=["el-cs-run-as-user"])
    stores = Property(
        "SSL Context Service",
        "Whom to trust, and the client's certificate.",
        service="SSLContextProvider",
        formerly=["el-cs-ssl-context-service"],
    )
    proxies = Property(
        "Proxy Configuration Service",
        "An HTTP proxy.",
        service="ProxyConfigurationService",
        formerly=["proxy-configuration-service"],
    )
    connect_timeout = Count(
        "Connect Timeout", "In milliseconds.", default="5000", formerly=["el-cs-connect-timeout", "Connect timeout"]
    )
    read_timeout = Count("Read Timeout", "In milliseconds.", default="60000", formerly=["el-cs-socket-timeout"])
    charset = Charset("Character Set", "That of the answers.", formerly=["el-cs-charset"])
    nulls = Property(
        "Suppress Null and Empty Values",
        "Whether such fields are left out of documents.",
        default="always-suppress",
        choices=("never-suppress", "always-suppress"),
        formerly=["el-cs-suppress-nulls"],
    )
    compresses = Switch("Enable Compression", "Uses gzip.", default="false", formerly=["el-cs-enable-compression"])
    is_strict = Switch(
        "Strict Deprecation", "A warning is a failure.", default="false", formerly=["el-cs-strict-deprecation"]
    )
    sniffs = Switch(
        "Sniff Cluster Nodes", "Finds nodes.", default="false", unsupported=True, formerly=["el-cs-sniff-cluster-nodes"]
    )
    headers = Dynamic("A header of every request.", expressions="environment")

    def check(self) -> Iterator[Problem]:
        if self.scheme.value == "PKI" and not self.stores.value:
            yield Problem("invalid", "PKI needs an SSL Context Service", "set one", _SCHEME)

    def start(self) -> None:
        prefix = (self.prefix.value or "").strip("/")
        self.cluster = Cluster(
            [f"{'/'.join(host.split('/')[:3])}/{prefix}" for host in names(self.text(self.hosts))],
            (self.number(self.connect_timeout) or 0) / 1000,
            (self.number(self.read_timeout) or 0) / 1000,
            self.tls(self.stores),
            self.proxy(self.proxies),
            self.flag(self.compresses),
            self.flag(self.is_strict),
            str(self.charset.value),
        )
        headers = {name: self.text(value) for name, value in self.headers.items()}
        headers["es-security-runas-user"] = self.text(self.run_as)
        if self.scheme.value == "BASIC" and self.text(self.user) and self.text(self.password):
            headers["Authorization"] = credentials("Basic", self.text(self.user), self.text(self.password))
        elif self.scheme.value == "API_KEY":
            headers["Authorization"] = credentials("ApiKey", self.key_id.value, self.key.value)
        elif self.scheme.value == "JWT":
            headers["ES-Client-Authentication"] = f"sharedsecret {self.secret.value}"
        self._headers = {name: text for name, text in headers.items() if text}

    def stop(self) -> None:
        self.cluster.close()

    def call(self, method: str, path: Path, options: Options, body: Any = None) -> Any:
        bearer = {"Authorization": f"Bearer {self.token(self.tokens)}"} if self.scheme.value == "JWT" else {}
        headers = {**self._headers, **bearer, **options.headers}
        return self.cluster.call(method, path, Options(options.parameters, headers), body)


def credentials(scheme: str, name: str | None, secret: str | None) -> str:
    return f"{scheme} {base64.b64encode(f'{name}:{secret}'.encode()).decode()}"
