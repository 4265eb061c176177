"""What NiFi 1's processors share that have their own connection."""

from collections.abc import Iterator, Mapping
from typing import Any

from headrace._shipped.api import Dynamic, Failure, Problem, Processor, Property
from headrace._shipped.elasticsearch._cluster import REQUIRES, Cluster, Options, Path, Refusal
from headrace._shipped.elasticsearch.client_service import credentials
from headrace._shipped.kinds import Charset, PerFlow, Period, Port
from headrace._shipped.plain import proxy_url


class Http(Processor):
    package = "org.apache.nifi.processors.elasticsearch"
    bundle = "nifi-elasticsearch-nar"
    requires = REQUIRES
    relationships = {"success": "It is done.", "failure": "It cannot be done.", "retry": "The server is in trouble."}

    url = PerFlow("elasticsearch-http-url", "A node's URL.", required=True)
    stores = Property(
        "SSL Context Service", "Whom to trust, and the client's certificate.", service="SSLContextProvider"
    )
    charset = Charset("Character Set", "That of the content.", expressions="attributes")
    user = PerFlow("Username", "The user.")
    password = PerFlow("Password", "The user's password.", sensitive=True)
    connect_timeout = Period(
        "elasticsearch-http-connect-timeout",
        "How long connecting may take.",
        default="5 secs",
        expressions="environment",
    )
    read_timeout = Period(
        "elasticsearch-http-response-timeout",
        "How long it may be silent.",
        default="15 secs",
        expressions="environment",
    )
    proxies = Property("proxy-configuration-service", "An HTTP proxy.", service="ProxyConfigurationService")
    proxy_host = PerFlow("elasticsearch-http-proxy-host", "An HTTP proxy, in the place of the service.")
    proxy_port = Port("elasticsearch-http-proxy-port", "Its port.", expressions="environment")
    proxy_user = PerFlow("proxy-username", "Its user.")
    proxy_password = PerFlow("proxy-password", "That user's password.", sensitive=True)
    others = Dynamic("A parameter of the URL.", expressions="environment")

    def check(self) -> Iterator[Problem]:
        if bool(self.proxy_host.value) != bool(self.proxy_port.value):
            yield Problem("invalid", "a proxy needs a host and a port", "set both or neither")

    def start(self) -> None:
        proxy, user, password = self.proxy(self.proxies), self.text(self.user), self.text(self.password)
        if not self.proxies.value:
            proxy = proxy_url(*map(self.text, (self.proxy_host, self.proxy_port, self.proxy_user, self.proxy_password)))
        timeouts = self.seconds(self.connect_timeout) or None, self.seconds(self.read_timeout) or None
        self.cluster = Cluster([str(self.text(self.url)).strip()], *timeouts, self.tls(self.stores), proxy)
        self._headers = {"Authorization": credentials("Basic", user, password)} if user and password else {}

    def stop(self) -> None:
        self.cluster.close()

    def parameters(self, own: Mapping[str, str | None]) -> dict[str, str]:
        given = {**own, **{name: self.text(value) for name, value in self.others.items()}}
        return {name: text for name, text in given.items() if text}

    def call(self, method: str, path: Path, parameters: Mapping[str, str | None], body: Any = None) -> Any:
        return self.cluster.call(method, path, Options(self.parameters(parameters), self._headers), body)


def failure(error: Refusal, unanswered: str) -> Failure:
    way = unanswered if error.status is None else "retry" if error.status >= 500 else "failure"
    return Failure(error, None, way, penalize=True)
