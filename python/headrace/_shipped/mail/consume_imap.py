import base64
import contextlib
import imaplib
import re
from collections.abc import Iterator
from typing import Any

from headrace._shipped.api import Failure, Output
from headrace._shipped.kinds import Switch
from headrace._shipped.mail._javamail import xoauth2
from headrace._shipped.mail._mailbox import Mailbox

_TAKEN = "spring-integration-mail-adapter"
"""The keyword with which NiFi marks what it took, so that either engine goes on where the other stopped."""


class ConsumeIMAP(Mailbox):
    """Takes the unread, unanswered messages of an IMAP folder, each once.

    A message is marked, and deleted if that is asked for, only after the commit. The mark is the keyword
    `spring-integration-mail-adapter`, or `\\Flagged` on a server that keeps no keywords.
    """

    marks_read = Switch(
        "Mark Messages as Read", "Whether a message is marked as read once it is safe.", default="false"
    )
    use_tls = Switch("Use SSL", "Whether the connection starts with TLS.", default="true")

    _server: imaplib.IMAP4 | None = None

    @property
    def protocol(self) -> str:
        return "imaps" if self.flag(self.use_tls) else "imap"

    def stop(self) -> None:
        server, self._server = self._server, None
        if server:
            with contextlib.suppress(OSError):
                server.shutdown()

    def poll(self) -> list[Output]:
        outputs: dict[str, Output] = {}
        taken = self.in_flight.keys()
        with self._session() as server:
            _ok(server.noop())
            unmarked = f"UNKEYWORD {_TAKEN}" if self._mark == _TAKEN else "UNFLAGGED"
            found = _ok(server.uid("SEARCH", f"UNSEEN UNANSWERED UNDELETED {unmarked}"))[0] or b""
            waiting = [uid for uid in found.decode().split() if uid not in taken]
            uids = waiting[: self.number(self.fetch_size)]
            for uid in uids:
                for part in _ok(server.uid("FETCH", uid, "(BODY.PEEK[])")):
                    if isinstance(part, tuple):
                        outputs[uid] = Output(part[1], came_from=self.uri)
            # imaplib would keep every notice of a long session.
            server.untagged_responses.clear()
        self.has_more = len(waiting) > len(uids)
        validity = self._validity
        return self.in_flight.hold(outputs, lambda: self._finish(",".join(outputs), validity))

    def _finish(self, uids: str, validity: object) -> None:
        with self._session() as server:
            if validity != self._validity:
                raise Failure("the folder was renumbered")
            flags = self._mark + " \\Seen" * self.flag(self.marks_read) + " \\Deleted" * self.flag(self.deletes)
            _ok(server.uid("STORE", uids, "+FLAGS.SILENT", f"({flags})"))
            if self.flag(self.deletes):
                _ok(server.uid("EXPUNGE", uids) if self._expunges_by_uid else server.expunge())

    @contextlib.contextmanager
    def _session(self) -> Iterator[imaplib.IMAP4]:
        with self.lock:
            try:
                yield self._server or self._connect()
            except (OSError, ValueError, imaplib.IMAP4.error) as error:
                self.stop()
                raise Failure(f"{self.uri}: {error}") from None

    def _connect(self) -> imaplib.IMAP4:
        token = self.token(self.tokens)
        server: imaplib.IMAP4
        if self.starts_with_tls:
            self._server = server = imaplib.IMAP4_SSL(*self.address, ssl_context=self.context, timeout=self.patience)
        else:
            self._server = server = imaplib.IMAP4(*self.address, timeout=self.patience)
            if self.settings.upgrades("STARTTLS" in server.capabilities):
                server.starttls(self.context)
        user, password = self.text(self.user) or "", self.text(self.password) or ""
        if token:
            server.authenticate("XOAUTH2", lambda challenge: b"" if challenge else xoauth2(user, token).encode())
        elif "AUTH=PLAIN" in server.capabilities:
            server.authenticate("PLAIN", lambda _: f"\0{user}\0{password}".encode())
        else:
            server.login(_quoted(user), password)
        self._expunges_by_uid = b"UIDPLUS" in _ok(server.capability())[0].split()
        _ok(server.select(_quoted(_modified_utf7(self.text(self.folder) or ""))))
        self._validity = server.response("UIDVALIDITY")[1]
        self._mark = _TAKEN if b"\\*" in (server.response("PERMANENTFLAGS")[1][-1] or b"") else "\\Flagged"
        return server


def _ok(reply: tuple[str, list[Any]]) -> list[Any]:
    if reply[0] != "OK":
        raise imaplib.IMAP4.error(reply[1][0].decode(errors="replace"))
    return reply[1]


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _modified_utf7(name: str) -> str:
    """A folder's name, as RFC 3501 writes it."""

    def encode(run: re.Match[str]) -> str:
        return "&" + base64.b64encode(run[0].encode("utf-16-be"), b"+,").decode().rstrip("=") + "-"

    return re.sub("[^ -~]+", encode, name.replace("&", "&-"))
