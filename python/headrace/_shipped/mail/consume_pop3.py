import base64
import contextlib
import poplib
from collections.abc import Iterable, Iterator

from headrace._shipped.api import Failure, Output, Problem
from headrace._shipped.mail._javamail import xoauth2
from headrace._shipped.mail._mailbox import Mailbox

# Real mail has far longer lines than poplib's 2048 bytes.
poplib._MAXLINE = 1 << 26  # type: ignore[attr-defined]


def _close(server: poplib.POP3) -> None:
    with contextlib.suppress(OSError):
        server.close()


class ConsumePOP3(Mailbox):
    """Takes the messages of a POP3 mailbox, and deletes them only after the commit.

    Messages that stay on the server are taken once each, where NiFi takes the first ones again and again. The server
    must have the `UIDL` command. For TLS, add the property `mail.pop3.ssl.enable` or `mail.pop3.starttls.required`.
    """

    keeps = "The identifiers of the messages that were taken and are still on the server."

    @property
    def protocol(self) -> str:
        return "pop3"

    def check(self) -> Iterable[Problem]:
        yield from super().check()
        if (self.text(self.folder) or "").upper() != "INBOX":
            yield Problem("invalid", "POP3 has no folder but INBOX", "set it to INBOX, or use ConsumeIMAP", "Folder")

    def poll(self) -> list[Output]:
        outputs: dict[str, Output] = {}
        taken = self.in_flight.keys()
        with self._session() as (server, numbers):
            waiting = [uid for uid in numbers if uid not in taken and uid not in self.state]
            uids = waiting[: self.number(self.fetch_size)]
            for uid in uids:
                outputs[uid] = Output(b"\r\n".join([*server.retr(numbers[uid])[1], b""]), came_from=self.uri)
        self.has_more = len(waiting) > len(uids)
        if self.flag(self.deletes):
            return self.in_flight.hold(outputs, lambda: self._delete(uids))
        self.state = {uid: "taken" for uid in [*self.state, *uids] if uid in numbers}
        return list(outputs.values())

    def _delete(self, uids: list[str]) -> None:
        with self._session() as (server, numbers):
            for uid in numbers.keys() & uids:
                server.dele(numbers[uid])

    @contextlib.contextmanager
    def _session(self) -> Iterator[tuple[poplib.POP3, dict[str, int]]]:
        """A session sees the mailbox as it was at the start, and deletes at its end, so none is kept open."""
        try:
            with self.lock, contextlib.ExitStack() as closing:
                server = self._connect()
                closing.callback(_close, server)
                self._log_in(server)
                yield server, {uid.decode(): int(number) for number, uid in map(bytes.split, server.uidl()[1])}
                server.quit()
        except (OSError, poplib.error_proto) as error:
            raise Failure(f"{self.uri}: {error}") from None

    def _connect(self) -> poplib.POP3:
        if self.starts_with_tls:
            return poplib.POP3_SSL(*self.address, timeout=self.patience, context=self.context)
        return poplib.POP3(*self.address, timeout=self.patience)

    def _log_in(self, server: poplib.POP3) -> None:
        is_offered = self.settings.is_on("starttls.enable") and "STLS" in server.capa()
        if not self.starts_with_tls and self.settings.upgrades(is_offered):
            server.stls(self.context)
        user = self.text(self.user) or ""
        if token := self.token(self.tokens):
            for line in ("AUTH XOAUTH2", base64.b64encode(xoauth2(user, token).encode()).decode()):
                if server._shortcmd(line).startswith(b"+ ") and line != "AUTH XOAUTH2":  # type: ignore[attr-defined]
                    raise poplib.error_proto("the token was refused")
        else:
            server.user(user)
            server.pass_(self.text(self.password) or "")
