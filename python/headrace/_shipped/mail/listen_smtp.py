import asyncio
import re
import socket
import ssl
import threading
from collections.abc import Iterable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any

from headrace._shipped.api import Output, Problem, Processor, Property
from headrace._shipped.kinds import Count, Period, Port, Size

_LATER = "451 4.3.0 The message was not stored, try again later"
_SHORT_NAMES = {
    "commonName": "CN",
    "organizationalUnitName": "OU",
    "organizationName": "O",
    "localityName": "L",
    "stateOrProvinceName": "ST",
    "countryName": "C",
    "domainComponent": "DC",
}


class ListenSMTP(Processor):
    """Receives e-mail on a port, for any recipient and without a login. NiFi has it only in 1.x.

    The sender is told that a message is accepted only after the commit. No `Received` header is added.
    """

    package = "org.apache.nifi.processors.email"
    bundle = "nifi-email-nar"
    requires = ["aiosmtpd==1.*"]
    is_source = True
    relationships = {"success": "Each message."}
    writes = {
        "smtp.helo": "The name that the client gave.",
        "smtp.src": "Its address and port.",
        "smtp.from": "The envelope's sender.",
        "smtp.recipient.*": "The envelope's recipients, numbered from 0.",
        "smtp.certificate.0.serial": "The serial number of the client's certificate.",
        "smtp.certificate.0.subjectName": "Its subject.",
        "mime.type": "`message/rfc822`.",
    }

    port = Port("SMTP_PORT", "The port, on every interface.", required=True)
    most_clients = Count("SMTP_MAXIMUM_CONNECTIONS", "Further clients are told to come back later.", default="1")
    timeout = Period("SMTP_TIMEOUT", "How long a client may be silent.", default="60 seconds")
    most_bytes = Size("SMTP_MAXIMUM_MSG_SIZE", "A larger message is refused.", default="20 MB")
    ssl_service = Property("SSL_CONTEXT_SERVICE", "If set, STARTTLS is offered.", service="SSLContextProvider")
    client_auth = Property(
        "CLIENT_AUTH", "Whether clients must use TLS, with a certificate.", choices=["NONE", "REQUIRED"]
    )
    hostname = Property("SMTP_HOSTNAME", "The name in the greeting.")

    def check(self) -> Iterable[Problem]:
        if self.ssl_service.isSet() != self.client_auth.isSet():
            yield Problem("invalid", "it goes together with SSL_CONTEXT_SERVICE", "set both or neither", "CLIENT_AUTH")

    def start(self) -> None:
        self._arrived: SimpleQueue[Output] = SimpleQueue()
        self._clients: set[Any] = set()
        self._name = self.text(self.hostname) or socket.gethostname()
        self._context = self._tls_context()
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(
            self._loop.create_server(self._protocol, port=self.number(self.port) or 0)
        )
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        async def close() -> None:
            self._server.close()
            # Lets the replies to what was just committed go out.
            await asyncio.sleep(0.05)
            for client in list(self._clients):
                client.abort()
            await asyncio.sleep(0.01)
            self._loop.stop()

        asyncio.run_coroutine_threadsafe(close(), self._loop)
        self._thread.join()
        self._loop.close()

    def poll(self) -> list[Output]:
        try:
            first = self._arrived.get(timeout=self.longest_wait)
        except Empty:
            return []
        return [first, *(self._arrived.get() for _ in range(self._arrived.qsize()))]

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        attributes = {
            "smtp.helo": session.host_name,
            "smtp.src": f"{session.peer[0]}:{session.peer[1]}",
            "smtp.from": envelope.mail_from,
            "mime.type": "message/rfc822",
            **{f"smtp.recipient.{number}": each for number, each in enumerate(envelope.rcpt_tos)},
        }
        if certificate := (session.ssl or {}).get("peercert"):
            names = [
                f"{_SHORT_NAMES.get(key, key)}={_quoted(value)}"
                for part in certificate["subject"]
                for key, value in part
            ]
            attributes["smtp.certificate.0.serial"] = str(int(certificate["serialNumber"], 16))
            attributes["smtp.certificate.0.subjectName"] = ", ".join(reversed(names))
        reply: Future[str] = Future()
        reply.set_running_or_notify_cancel()
        self._arrived.put(
            Output(
                envelope.original_content,
                attributes,
                on_commit=lambda: reply.set_result("250 Ok"),
                on_rollback=lambda: reply.set_result(_LATER),
                came_from=f"smtp://{self._name}:{self.number(self.port)}/",
            )
        )
        return await asyncio.wrap_future(reply)

    def _protocol(self) -> asyncio.Protocol:
        from aiosmtpd.smtp import SMTP

        self._clients = clients = {client for client in self._clients if not client.is_closing()}
        # A message outlives a client that gave up, so those count too.
        if max(len(clients), self._arrived.qsize()) >= (self.number(self.most_clients) or 1):
            return _Busy()
        listener = self

        class Counted(SMTP):  # type: ignore[misc]
            line_length_limit = 1 << 20

            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                if self.transport is None:
                    listener._clients.add(transport)
                super().connection_made(transport)

        return Counted(
            self,
            hostname=self._name,
            ident="Headrace",
            data_size_limit=self.size(self.most_bytes) or 0,
            timeout=self.seconds(self.timeout) or 60,
            tls_context=self._context,
            require_starttls=self.text(self.client_auth) == "REQUIRED",
            loop=self._loop,
        )

    def _tls_context(self) -> ssl.SSLContext | None:
        if not (tls := self.tls(self.ssl_service)):
            return None
        if not tls.identity_file:
            raise Problem("invalid", "the service has no key", "give it a keystore", "SSL_CONTEXT_SERVICE")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tls.identity_file)
        if self.text(self.client_auth) == "REQUIRED":
            context.verify_mode = ssl.CERT_REQUIRED
            if tls.trusted_file:
                context.load_verify_locations(tls.trusted_file)
        return context


def _quoted(value: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"' if re.search(r'[,+="<>#;\\]', value) else value


class _Busy(asyncio.Protocol):
    def connection_made(self, transport: Any) -> None:
        transport.write(b"421 4.3.2 Too many connections, try again later\r\n")
        transport.close()
