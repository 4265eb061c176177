"""What PutEmail and EmailRecordSink share: the envelope, and the talk with the SMTP server."""

import contextlib
import smtplib
import socket
import ssl
from collections.abc import Iterable
from email import errors, policy, utils
from email.message import EmailMessage

from headrace._core import PropertyValue
from headrace._shipped.api import Failure, Problem
from headrace._shipped.component import Component, Subject
from headrace._shipped.kinds import Flag, PerFile, Port
from headrace._shipped.mail._javamail import Settings, xoauth2

_TIMEOUT = 30
_POLICY = policy.SMTP.clone(cte_type="7bit")


class Sender(Component):
    host = PerFile("SMTP Hostname", "The server.", required=True, formerly=["smtp-hostname"])
    port = Port("SMTP Port", "Its port.", default="25", expressions="attributes", formerly=["smtp-port"])
    logs_in = Flag("SMTP Auth", "Whether to log in.", default="true", expressions="attributes", formerly=["smtp-auth"])
    user = PerFile("SMTP Username", "Who logs in.", formerly=["smtp-username"])
    password = PerFile("SMTP Password", "The user's password.", sensitive=True, formerly=["smtp-password"])
    mailer = PerFile("SMTP X-Mailer Header", "The `X-Mailer` header.", default="NiFi", formerly=["smtp-xmailer-header"])
    sender = PerFile("From", "The sender's address.", required=True, formerly=["from"])
    to = PerFile("To", "Addresses, with commas between them.", formerly=["to"])
    cc = PerFile("CC", "Addresses that get a copy.", formerly=["cc"])
    bcc = PerFile("BCC", "Addresses that get a copy, unseen by the others.", formerly=["bcc"])
    subject = PerFile("Subject", "The subject.", default="Message from NiFi", formerly=["subject"])

    def check(self) -> Iterable[Problem]:
        if not (self.to.isSet() or self.cc.isSet() or self.bcc.isSet()):
            yield Problem("invalid", "there is no recipient", "set To, CC or BCC", "To")

    def compose(self, file: Subject, **more_addresses: PropertyValue) -> EmailMessage:
        """The headers. `Bcc` is among them until the message is sent."""
        message = EmailMessage(_POLICY)
        for name, value in {
            "From": self.sender,
            "To": self.to,
            "Cc": self.cc,
            "Bcc": self.bcc,
            **more_addresses,
        }.items():
            if text := (self.text(value, file) or "").strip():
                _set_addresses(message, name, text)
        if "From" not in message:
            raise Failure("From is empty")
        message["Subject"] = one_line(self.text(self.subject, file))
        message["X-Mailer"] = one_line(self.text(self.mailer, file))
        message["Date"] = utils.formatdate(localtime=True)
        message["Message-ID"] = utils.make_msgid(domain=socket.gethostname())
        return message

    def deliver(
        self, message: EmailMessage, file: Subject, settings: Settings, tries_tls: bool, token: str | None = None
    ) -> str:
        """Sends to all the recipients or to none, and gives the first."""
        recipients = [
            each.addr_spec for name in ("To", "Cc", "Bcc") if name in message for each in message[name].addresses
        ]
        if not recipients:
            raise Failure("there is no recipient")
        del message["Bcc"]
        host, port = self.text(self.host, file) or "", self.number(self.port, file) or 25
        try:
            server = _connect(host, port, settings, tries_tls)
        except OSError as error:
            raise ConnectionError(f"{host}:{port}: {error}") from None
        with contextlib.closing(server):
            server.ehlo_or_helo_if_needed()
            if not isinstance(server, smtplib.SMTP_SSL) and settings.upgrades(server.has_extn("starttls")):
                server.starttls(context=settings.context(host))
                server.ehlo()
            if self.flag(self.logs_in, file):
                _log_in(server, self.text(self.user, file), self.text(self.password, file), token)
            _expect(server.mail(settings.values.get("from") or message["From"].addresses[0].addr_spec))
            for recipient in recipients:
                _expect(server.rcpt(recipient))
            _expect(server.data(message.as_bytes()))
            with contextlib.suppress(OSError):
                server.quit()
        return str(recipients[0])


def one_line(text: str | None) -> str:
    return " ".join((text or "").splitlines())


def _set_addresses(message: EmailMessage, name: str, text: str) -> None:
    try:
        message[name] = one_line(text)
        is_sound = not any(isinstance(each, errors.InvalidHeaderDefect) for each in message[name].defects)
    except (ValueError, IndexError, errors.HeaderParseError):
        is_sound = False
    if not is_sound:
        raise Failure(f"{name} is not a list of addresses: {text!r}")


def _connect(host: str, port: int, settings: Settings, tries_tls: bool) -> smtplib.SMTP:
    name, timeout = settings.values.get("localhost") or socket.gethostname(), settings.timeout(_TIMEOUT)
    if tries_tls or settings.is_on("ssl.enable"):
        try:
            return smtplib.SMTP_SSL(host, port, name, timeout=timeout, context=settings.context(host))
        except ssl.SSLError as error:
            # This is how a greeting in plain text reads. Any other fault of TLS must not lead to plain text.
            if settings.is_on("ssl.enable") or error.reason not in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
                raise
    return smtplib.SMTP(host, port, name, timeout)


def _log_in(server: smtplib.SMTP, user: str | None, password: str | None, token: str | None) -> None:
    if not user or not (password or token):
        raise Failure("SMTP Auth is true, but there is no user name or no password")
    if token:
        server.auth("XOAUTH2", lambda challenge=None: "" if challenge else xoauth2(user, token))
    elif password and server.has_extn("auth"):
        server.login(user, password)


def _expect(reply: tuple[int, bytes]) -> None:
    if reply[0] not in (250, 251):
        raise smtplib.SMTPResponseException(*reply)
