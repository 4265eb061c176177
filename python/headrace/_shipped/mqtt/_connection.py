"""One connection to an MQTT broker, and the properties that describe it."""

import contextlib
import socket
import threading
import uuid
from collections.abc import Callable, Iterable
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import SplitResult, urlsplit

from headrace._shipped.api import Problem, Property, validators
from headrace._shipped.component import Component
from headrace._shipped.kinds import Count, PerFlow, Period, Switch

QOS = ("0", "1", "2")
_PORTS = {"tcp": 1883, "ssl": 8883, "ws": 80, "wss": 443}
_WILL: dict[str, list[str]] = {"Last Will Message": []}


class Connection:
    """A Paho client on a thread of its own. Once lost it stays lost."""

    def __init__(self, client: Any, timeout: float) -> None:
        self.client, self._timeout, self.lost = client, timeout, threading.Event()
        self._answers: SimpleQueue[Any] = SimpleQueue()
        client.connect_timeout = timeout
        client.on_connect = lambda client, data, flags, reason, properties: self._answers.put(reason)
        client.on_subscribe = lambda client, data, number, reasons, properties: self._answers.put(reasons[0])
        client.on_publish = lambda client, data, number, reason, properties: self._answers.put(reason)
        client.on_disconnect = self._lose

    def expect(self, what: str) -> None:
        """Waits for the answer to the oldest request."""
        try:
            reason = self._answers.get(timeout=self._timeout)
        except Empty:
            raise TimeoutError(f"the broker did not answer to {what}") from None
        if reason is None:
            self._answers.put(None)
            raise ConnectionError("the connection to the broker is lost")
        if reason.is_failure:
            raise ConnectionError(f"the broker refused {what}: {reason}")

    def close(self) -> None:
        self.client.disconnect()
        if self.client.socket() and not self.lost.wait(1):
            with (
                contextlib.suppress(OSError, AttributeError),
                socket.socket(fileno=socket.dup(self.client.socket().fileno())) as raw,
            ):
                raw.shutdown(socket.SHUT_RDWR)
        self.client.loop_stop()

    def _lose(self, *_: object) -> None:
        self.lost.set()
        self._answers.put(None)


class Mqtt(Component):
    package = "org.apache.nifi.processors.mqtt"
    bundle = "nifi-mqtt-nar"
    # `_paho` overrides private methods, so a new minor release needs a test first.
    requires = ["paho-mqtt>=2.1,<2.3"]

    brokers = PerFlow(
        "Broker URI",
        "Such as `tcp://host:1883`, or with `ssl`, `ws` or `wss`. A list, with commas, is tried in turn.",
        required=True,
        validator=validators.URI_LIST_VALIDATOR,
    )
    version = Property(
        "MQTT Specification Version",
        "`3` is 3.1, `4` is 3.1.1, and `0` tries both.",
        default="0",
        choices=["0", "5", "4", "3"],
    )
    user = PerFlow("Username", "Who logs in.")
    password = Property("Password", "The user's password.", sensitive=True)
    ssl_service = Property("SSL Context Service", "Whom to trust, and as whom to appear.", service="SSLContextProvider")
    is_clean = Switch(
        "Session State",
        "Whether each connection starts a clean session. If not, the broker keeps messages meanwhile.",
        default="true",
        formerly=["Session state"],
    )
    expiry = Period(
        "Session Expiry Interval",
        "For how long it does.",
        default="24 hrs",
        depends_on={"MQTT Specification Version": ["5"], "Session State": ["false"]},
    )
    client_id = PerFlow("Client ID", "The session's name. By default it is new at every start.")
    timeout = Count(
        "Connection Timeout",
        "Seconds to wait for a connection, and for each answer.",
        default="30",
        formerly=["Connection Timeout (seconds)"],
    )
    keep_alive = Count(
        "Keep Alive",
        "The most seconds between two signs of life.",
        default="60",
        formerly=["Keep Alive Interval (seconds)"],
    )
    will = Property("Last Will Message", "What the broker publishes if the connection breaks.")
    will_topic = Property("Last Will Topic", "Its topic.", required=True, depends_on=_WILL)
    will_stays = Switch("Last Will Retain", "Whether it is retained.", default="false", depends_on=_WILL)
    will_qos = Property("Last Will QoS Level", "Its quality of service.", default="0", choices=QOS, depends_on=_WILL)
    record_reader = Property(
        "Record Reader", "If set, messages are records.", service="RecordReaderFactory", formerly=["record-reader"]
    )
    record_writer = Property(
        "Record Writer", "Writes those.", service="RecordSetWriterFactory", formerly=["record-writer"]
    )
    demarcator = PerFlow(
        "Message Demarcator",
        "If set, a FlowFile is several messages with this between them.",
        formerly=["message-demarcator"],
    )

    def check(self) -> Iterable[Problem]:
        if any(each.scheme not in _PORTS for each in self._addresses()):
            yield Problem("invalid", "the scheme is not known", "use tcp, ssl, ws or wss", "Broker URI")
        if self.record_reader.isSet() != self.record_writer.isSet():
            yield Problem("invalid", "it goes together with Record Reader", "set both or neither", "Record Writer")
        if self.record_reader.isSet() and self.demarcator.isSet():
            yield Problem("invalid", "it does not go with Record Reader", "remove one", "Message Demarcator")

    def start(self) -> None:
        self._name = self.text(self.client_id) or str(uuid.uuid4())
        self._connection: Connection | None = None
        self._stored: dict[int, tuple[str, bytes]] = {}
        self.lock = threading.Lock()

    def stop(self) -> None:
        self.disconnect()

    def disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def connection(self, on_message: Callable[..., None] | None = None) -> Connection:
        if self._connection and not self._connection.lost.is_set():
            return self._connection
        version = self.number(self.version)
        for address in self._addresses():
            for protocol in [version] if version else [4, 3]:
                self.disconnect()
                try:
                    return self._connect(address, protocol, on_message)
                except OSError as error:
                    problem = f"{address.hostname}:{address.port or _PORTS[address.scheme]}: {error}"
                    if "protocol version" not in problem:
                        break
        self.disconnect()
        raise ConnectionError(problem)

    def greet(self, connection: Connection) -> None:
        """What a new connection does first."""

    def _addresses(self) -> list[SplitResult]:
        return [urlsplit(each.strip()) for each in (self.text(self.brokers) or "").split(",")]

    def _connect(self, address: SplitResult, protocol: Any, on_message: Callable[..., None] | None) -> Connection:
        from paho.mqtt import enums, packettypes, properties

        from headrace._shipped.mqtt._paho import Client

        is_clean, is_web = self.flag(self.is_clean), address.scheme.startswith("ws")
        client = Client(
            enums.CallbackAPIVersion.VERSION2,
            self._name,
            None if protocol == 5 else is_clean,
            protocol=enums.MQTTProtocolVersion(protocol),
            transport="websockets" if is_web else "tcp",
            reconnect_on_failure=False,
            manual_ack=True,
        )
        client.on_message, client.stored = on_message, self._stored
        if is_web:
            client.ws_set_options(address.path or "/mqtt")
        if address.scheme in ("ssl", "wss"):
            client.tls_set_context(tls.context() if (tls := self.tls(self.ssl_service)) else None)
        if user := self.text(self.user):
            client.username_pw_set(user, self.text(self.password))
        if will := self.text(self.will):
            client.will_set(
                self.text(self.will_topic) or "", will, self.number(self.will_qos) or 0, self.flag(self.will_stays)
            )
        options: dict[str, Any] = {}
        if protocol == 5:
            options = {"clean_start": is_clean, "properties": properties.Properties(packettypes.PacketTypes.CONNECT)}
            options["properties"].SessionExpiryInterval = int(self.seconds(self.expiry) or 0)
        self._connection = connection = Connection(client, self.number(self.timeout) or 30)
        client.connect(
            address.hostname or "",
            address.port or _PORTS[address.scheme],
            self.number(self.keep_alive) or 60,
            **options,
        )
        client.loop_start()
        connection.expect("the connection")
        self.greet(connection)
        return connection
