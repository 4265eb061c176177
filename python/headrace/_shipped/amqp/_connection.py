"""One connection to an AMQP 0-9-1 broker, and the properties that describe it."""

import concurrent.futures
import contextlib
import logging
import threading
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from headrace._shipped.api import Problem, Property, validators
from headrace._shipped.component import Component
from headrace._shipped.kinds import OWN_TIMEOUT, PerFlow, Port, Switch

_Result = TypeVar("_Result")

FIELDS = {
    "amqp$appId": "app_id",
    "amqp$contentEncoding": "content_encoding",
    "amqp$contentType": "content_type",
    "amqp$deliveryMode": "delivery_mode",
    "amqp$priority": "priority",
    "amqp$correlationId": "correlation_id",
    "amqp$replyTo": "reply_to",
    "amqp$expiration": "expiration",
    "amqp$messageId": "message_id",
    "amqp$timestamp": "timestamp",
    "amqp$type": "type",
    "amqp$userId": "user_id",
    "amqp$clusterId": "cluster_id",
}
"""For each attribute, the property of a message."""


class Connection:
    """Pika's, on a thread of its own, which answers heartbeats and lets a caller give up. Once lost it stays lost."""

    def __init__(self, parameters: list[Any], timeout: float) -> None:
        self._timeout, self.is_lost = timeout, False
        self._pika: Any = None
        self._awaited: concurrent.futures.Future[Any] = concurrent.futures.Future()
        self._cause, self._lock = "it was closed", threading.Lock()
        self._thread = threading.Thread(target=self._serve, args=[parameters], daemon=True)
        self._thread.start()
        self._channel = self._wait(timeout * (len(parameters) + 1))

    def call(self, action: Callable[[Any], _Result]) -> _Result:
        """Does something with the channel. Trouble with the connection is a `ConnectionError`."""
        from pika.exceptions import AMQPError

        with self._lock:
            self._awaited = concurrent.futures.Future()
            with contextlib.suppress(AMQPError):
                self._pika.add_callback_threadsafe(partial(self._do, action, self._awaited))
            self.ensure_open()
            result: _Result = self._wait(self._timeout)
            return result

    def ensure_open(self) -> None:
        if self.is_lost:
            raise ConnectionError(f"the connection to the broker is lost: {self._cause}")

    def close(self) -> None:
        self.is_lost = True
        with contextlib.suppress(Exception):
            self._pika.add_callback_threadsafe(lambda: None)
        self._thread.join(1)

    def _wait(self, timeout: float) -> Any:
        try:
            return self._awaited.result(timeout)
        except concurrent.futures.TimeoutError:
            self.is_lost = True
            raise ConnectionError("the broker does not answer") from None

    def _do(self, action: Callable[[Any], object], awaited: "concurrent.futures.Future[Any]") -> None:
        from pika.exceptions import AMQPConnectionError

        try:
            awaited.set_result(action(self._channel))
        except AMQPConnectionError:
            raise
        except Exception as error:
            self.is_lost |= not self._channel.is_open
            awaited.set_exception(error)

    def _serve(self, parameters: list[Any]) -> None:
        import pika

        try:
            with pika.BlockingConnection(parameters) as self._pika:
                channel = self._pika.channel()
                self._awaited.set_result(channel)
                while not self.is_lost and channel.is_open:
                    self._pika.process_data_events(None)
        except Exception as error:
            self._cause = repr(error)
        self.is_lost = True
        with contextlib.suppress(concurrent.futures.InvalidStateError):
            self._awaited.set_exception(ConnectionError(f"there is no connection to the broker: {self._cause}"))


class Amqp(Component):
    package = "org.apache.nifi.amqp.processors"
    bundle = "nifi-amqp-nar"
    requires = ["pika==1.*"]
    ignores = ["ssl-client-auth"]

    brokers = PerFlow(
        "Brokers",
        "Such as `one:5672,two:5672`, in the place of Host Name and Port. They are tried in turn.",
        validator=validators.HOSTNAME_PORT_LIST_VALIDATOR,
    )
    host = PerFlow("Host Name", "The broker.", default="localhost")
    port = Port("Port", "Its port.", default="5672", expressions="environment")
    virtual_host = PerFlow("Virtual Host", "If not `/`.")
    user = PerFlow("Username", "Who logs in.", formerly=["User Name"])
    password = Property("Password", "The user's password.", sensitive=True)
    version = Property("AMQP Version", "The protocol.", default="0.9.1", choices=["0.9.1"])
    ssl_service = Property(
        "SSL Context Service",
        "If set, TLS is used. The broker's certificate must name it.",
        service="SSLContextProvider",
        formerly=["ssl-context-service"],
    )
    by_certificate = Switch(
        "Client Certificate Authentication Enabled",
        "Whether the certificate is the login.",
        default="false",
        formerly=["cert-authentication"],
    )
    timeout = OWN_TIMEOUT

    def check(self) -> Iterable[Problem]:
        if self.flag(self.by_certificate):
            if not self.ssl_service.isSet():
                yield Problem("invalid", "a login by certificate needs it", "set it", "SSL Context Service")
        elif not (self.user.isSet() and self.password.isSet()):
            yield Problem("environment", "there is no user name or no password", "set both", "Password")

    def start(self) -> None:
        self._connection: Connection | None = None
        self.lock = threading.RLock()

    def stop(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def prepare(self, channel: Any) -> None:
        """What a new channel does first."""
        raise NotImplementedError

    def connection(self) -> Connection:
        from pika.exceptions import AMQPError

        with self.lock:
            if not self._connection or self._connection.is_lost:
                self.stop()
                connection = Connection(self._parameters(), self.seconds(self.timeout) or 30)
                try:
                    connection.call(self.prepare)
                except AMQPError as error:
                    connection.close()
                    raise ConnectionError(f"the broker refused: {error!r}") from None
                self._connection = connection
            return self._connection

    def _parameters(self) -> list[Any]:
        import pika

        # It would log a traceback of each error that it also raises.
        logging.getLogger("pika").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "BlockingConnection is deprecated")
        tls, timeout = self.tls(self.ssl_service), self.seconds(self.timeout) or 30
        login: Any = pika.PlainCredentials(self.text(self.user) or "", self.text(self.password) or "")
        addresses = (self.text(self.brokers) or f"{self.text(self.host)}:{self.text(self.port)}").split(",")
        return [
            pika.ConnectionParameters(
                host.strip(),
                int(port),
                self.text(self.virtual_host) or "/",
                pika.credentials.ExternalCredentials() if self.flag(self.by_certificate) else login,
                ssl_options=pika.SSLOptions(tls.context(), host.strip()) if tls else None,
                socket_timeout=timeout,
                stack_timeout=timeout,
                blocked_connection_timeout=timeout,
            )
            for host, _, port in (each.rpartition(":") for each in addresses)
        ]
