"""What ConsumeIMAP and ConsumePOP3 share."""

import threading
from collections.abc import Iterable

from headrace._shipped.api import Dynamic, Problem, Processor
from headrace._shipped.kinds import Count, PerFlow, Period, Port, Switch
from headrace._shipped.mail import _javamail
from headrace._shipped.pickup import InFlight

_KNOWN = (*_javamail.COMMON, "socketFactory.class", "socketFactory.fallback", "socketFactory.port")
_TUNING = (
    "partialfetch",
    "fetchsize",
    "peek",
    "auth",
    "auth.plain.disable",
    "auth.ntlm.disable",
    "auth.gssapi.disable",
)


class Mailbox(Processor):
    package = "org.apache.nifi.processors.email"
    bundle = "nifi-email-nar"
    is_source = True
    relationships = {"success": "Each message, as the server has it."}

    host = PerFlow("Host Name", "The server.", required=True, formerly=["host"])
    port = Port("Port", "Its port.", required=True, expressions="environment", formerly=["port"])
    authorization = _javamail.AUTHORIZATION
    tokens = _javamail.TOKENS
    user = PerFlow("User Name", "Who logs in.", required=True, formerly=["user"])
    password = PerFlow(
        "Password",
        "The user's password.",
        required=True,
        sensitive=True,
        depends_on={"Authorization Mode": [_javamail.BY_PASSWORD]},
        formerly=["password"],
    )
    folder = PerFlow("Folder", "The folder to read.", default="INBOX", formerly=["folder"])
    fetch_size = Count(
        "Fetch Size",
        "The most messages to take at once.",
        default="10",
        expressions="environment",
        formerly=["fetch.size"],
    )
    deletes = Switch(
        "Delete Messages",
        "Whether a message is deleted once it is safe.",
        default="false",
        formerly=["delete.messages"],
    )
    timeout = Period(
        "Connection Timeout",
        "How long to wait for the server.",
        default="30 sec",
        expressions="environment",
        formerly=["connection.timeout"],
    )
    extra = Dynamic(
        f"A JavaMail setting: `mail.`, the protocol, a dot and one of {', '.join(f'`{name}`' for name in _KNOWN)}. "
        f"These have no effect: {', '.join(f'`{name}`' for name in _TUNING)}."
    )

    @property
    def protocol(self) -> str:
        raise NotImplementedError

    def check(self) -> Iterable[Problem]:
        return _javamail.refusals(self.extra, self.protocol, _KNOWN + _TUNING)

    def start(self) -> None:
        self.in_flight, self.lock = InFlight(self.logger), threading.Lock()
        self.settings = settings = _javamail.Settings(
            {key: self.text(each) for key, each in self.extra.items()}, self.protocol
        )
        self.address = self.text(self.host) or "", self.number(self.port) or 0
        self.patience = settings.timeout(self.seconds(self.timeout) or 30)
        self.context = settings.context(self.address[0])
        has_tls_factory = "SSL" in settings.values.get("socketFactory.class", "")
        self.starts_with_tls = self.protocol == "imaps" or settings.is_on("ssl.enable") or has_tls_factory
        self.uri = f"{self.protocol}://{self.address[0]}:{self.address[1]}/{self.text(self.folder)}"
