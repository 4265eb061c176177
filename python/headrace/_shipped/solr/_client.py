"""How the processors reach a core or a collection."""

import json
import logging
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote, urlencode, urlsplit

from headrace._core import PropertyValue
from headrace._shipped.api import Failure, Problem, Processor, Property
from headrace._shipped.component import Subject
from headrace._shipped.kinds import PerFile, PerFlow, Period

Parameters = list[tuple[str, str]]


class Number(float):
    """It keeps the text that Java gave it."""

    def __init__(self, text: str) -> None:
        self.text = text


class Client(Processor):
    package = "org.apache.nifi.processors.solr"
    bundle = "nifi-solr-nar"
    requires = ("kazoo==2.*", "urllib3==2.*")
    # Each task has one connection, and ZooKeeper is left as soon as it has named the nodes.
    ignores = ("Solr Maximum Connections", "Solr Maximum Connections Per Host", "ZooKeeper Client Timeout")

    kind = Property("Solr Type", "SolrCloud, or one server.", default="Standard", choices=("Cloud", "Standard"))
    location = PerFlow(
        "Solr Location",
        "The URL of a core, or for SolrCloud the ZooKeeper servers, such as `one:2181,two:2181/solr`.",
        required=True,
    )
    collection = PerFile("Collection", "The collection.", required=True, depends_on={"Solr Type": ["Cloud"]})
    user = PerFlow("Username", "The user, for basic authentication.")
    password = PerFlow("Password", "The user's password.", sensitive=True)
    stores = Property(
        "SSL Context Service", "Whom to trust, and the client's certificate.", service="SSLContextProvider"
    )
    read_timeout = Period("Solr Socket Timeout", "How long Solr may be silent.", default="10 seconds")
    connect_timeout = Period("Solr Connection Timeout", "How long it may take to connect.", default="10 seconds")
    zookeeper_timeout = Period("ZooKeeper Connection Timeout", "How long ZooKeeper may take.", default="10 seconds")
    keytab = Property("kerberos-credentials-service", "For Kerberos.", unsupported=True)
    kerberos_user = Property("kerberos-user-service", "For Kerberos.", unsupported=True)
    principal = Property("kerberos-principal", "For Kerberos.", unsupported=True)
    kerberos_password = Property("kerberos-password", "For Kerberos.", sensitive=True, unsupported=True)

    @property
    def is_cloud(self) -> bool:
        return self.text(self.kind) == "Cloud"

    def check(self) -> Iterator[Problem]:
        if self.stores.value and str(self.text(self.location)).startswith("http:"):
            yield Problem("invalid", "there is an SSL Context Service, and the URL is not https", "use https")

    def start(self) -> None:
        import urllib3

        user, password, tls = self.text(self.user), self.text(self.password), self.tls(self.stores)
        self._headers = urllib3.make_headers(basic_auth=f"{user}:{password or ''}") if user else {}
        timeout = urllib3.Timeout(connect=self.seconds(self.connect_timeout), read=self.seconds(self.read_timeout))
        self._pool = urllib3.PoolManager(maxsize=16, timeout=timeout, retries=False, ssl_context=tls and tls.context())
        self._nodes: Sequence[str] = ()

    def stop(self) -> None:
        self._pool.clear()

    def uri(self, subject: Subject) -> str:
        return f"solr://{self.text(self.location)}" + (f":{self.text(self.collection, subject)}" * self.is_cloud)

    def call(
        self,
        path: str,
        parameters: Parameters,
        subject: Subject = None,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        """Raises `ConnectionError` if Solr does not answer, and `Failure` if it refuses."""
        from urllib3.exceptions import HTTPError

        segments = [str(self.text(self.collection, subject))] * self.is_cloud + path.strip("/").split("/")
        if {"", ".", ".."} & {*segments}:
            raise Failure(f"{'/'.join(segments)!r} is not a path in Solr")
        query = urlencode([("wt", "json"), ("json.nl", "flat"), *parameters])
        url = f"{self._base()}/{'/'.join(quote(segment, safe=',') for segment in segments)}?{query}"
        try:
            method = "GET" if body is None else "POST"
            reply = self._pool.request(method, url, body=body, headers={**self._headers, **(headers or {})})
        except HTTPError as error:
            self._nodes = ()
            raise ConnectionError(f"Solr did not answer: {error}") from None
        try:
            answer = json.loads(reply.data, parse_float=Number)
        except ValueError:
            # Solr leaves a path that it does not know to its web server, which answers a POST with 405.
            why = "it has no such core or collection" if reply.status in (404, 405) else "the answer is not JSON"
            raise Failure(f"Solr answered {reply.status} {reply.reason} at {urlsplit(url).path}: {why}") from None
        if reply.status != 200:
            raise Failure(f"Solr answered {reply.status}: {answer.get('error', {}).get('msg', reply.reason)}")
        return answer

    def parameters(self, named: Mapping[str, PropertyValue], subject: Subject) -> Parameters:
        """`fq.1` and `fq.2` are two values of `fq`."""
        given = [(name, self.text(value, subject) or "") for name, value in sorted(named.items())]
        return [(re.sub(r"(?<=.)\.\d+$", "", name), text) for name, text in given if text.strip()]

    def _base(self) -> str:
        if not self.is_cloud:
            return str(self.text(self.location)).rstrip("/")
        nodes = self._nodes = self._nodes or self._live_nodes()
        return random.choice(nodes)

    def _live_nodes(self) -> list[str]:
        """Any node passes a request on to the ones that have the collection."""
        from kazoo.client import KazooClient
        from kazoo.exceptions import KazooException
        from kazoo.handlers.threading import KazooTimeoutError

        timeout = self.seconds(self.zookeeper_timeout)
        zookeeper = KazooClient(
            self.text(self.location), timeout=timeout, logger=logging.Logger("kazoo", logging.ERROR)
        )
        try:
            zookeeper.start(timeout)
            names = zookeeper.get_children("/live_nodes")
            cluster = zookeeper.exists("/clusterprops.json") and zookeeper.get("/clusterprops.json")[0]
        except (KazooException, KazooTimeoutError) as error:
            where = f"ZooKeeper at {self.text(self.location)}"
            raise ConnectionError(f"{where} did not name Solr's nodes: {error!r}") from None
        finally:
            zookeeper.stop()
            zookeeper.close()
        if not names:
            raise ConnectionError("no node of Solr is alive")
        scheme = "https" if self.stores.value else json.loads(cluster or "{}").get("urlScheme", "http")
        # A node is named `host:port_context`.
        return [f"{scheme}://{unquote(re.sub(r'(:[0-9]+)_', lambda port: port[1] + '/', name))}" for name in names]
