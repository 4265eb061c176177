"""FTP, through the standard library."""

import contextlib
import ftplib
import posixpath
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import IO, Any

from headrace._shipped.api import Property
from headrace._shipped.component import Subject
from headrace._shipped.kinds import Port, Switch, Unused
from headrace._shipped.pickup import pieces
from headrace._shipped.transfer._remote import Client, File, Remote

_UNIX = re.compile(r"([-dl])(\S{9})\S?\s+\d+\s+(\S+)\s+(?:(\S+)\s+)?(\d+)\s+(\w{3})\s+(\d+)\s+([\d:]+) (.+)")
_WINDOWS = re.compile(r"(\d\d-\d\d-\d+)\s+(\d+:\d\d(?:[AP]M)?)\s+(<DIR>|\d+)\s+(.+)")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Ftp(Remote):
    def __init__(self, server: ftplib.FTP, is_text: bool) -> None:
        self.server, self._is_text, self.home = server, is_text, server.pwd()

    def children(self, folder: str) -> list[File]:
        lines: list[str] = []
        with _refusals():
            # An argument of LIST would be read as a pattern.
            self.server.cwd(self.absolute(folder))
            self.server.retrlines("LIST", lines.append)
        files = [file for line in lines if (file := _listed(line))]
        if not files and (unknown := [line for line in lines if line and not line.startswith("total")]):
            raise OSError(f"the listing is neither Unix's nor Windows's: {unknown[0]!r}")
        return [file for file in files if file.name not in (".", "..")]

    def find(self, path: str) -> File | None:
        folder, name = posixpath.split(path)
        with contextlib.suppress(FileNotFoundError, PermissionError):
            return next((each for each in self.children(folder) if each.name == name), None)
        return None

    def follow(self, path: str, link: File) -> File | None:
        return replace(link, kind="directory") if self.is_folder(path) else None

    def read(self, path: str) -> Iterator[bytes]:
        with self._transfer(f"RETR {self.absolute(path)}") as socket, socket.makefile("rb") as stream:
            yield from (line.replace(b"\r\n", b"\n") for line in stream) if self._is_text else pieces(stream.read)

    def write(self, path: str, content: IO[bytes]) -> None:
        with self._transfer(f"STOR {self.absolute(path)}") as socket:
            for piece in (
                (re.sub(rb"\r?\n", b"\r\n", line) for line in content) if self._is_text else pieces(content.read)
            ):
                socket.sendall(piece)

    def rename(self, path: str, to: str) -> None:
        with _refusals():
            self.server.rename(self.absolute(path), self.absolute(to))

    def remove(self, path: str) -> None:
        self._do(f"DELE {self.absolute(path)}")

    def make_folder(self, path: str) -> None:
        self._do(f"MKD {path}")

    def is_folder(self, path: str) -> bool:
        with contextlib.suppress(ftplib.error_perm):
            return bool(self.server.cwd(self.absolute(path)))
        return False

    def set_mode(self, path: str, mode: int) -> None:
        self._do(f"SITE CHMOD {mode:03o} {path}")

    def set_time(self, path: str, seconds: int) -> None:
        self._do(f"MFMT {time.strftime('%Y%m%d%H%M%S', time.gmtime(seconds))} {path}")

    def close(self) -> None:
        self.server.close()

    def _do(self, command: str) -> None:
        with _refusals():
            self.server.voidcmd(command)

    @contextlib.contextmanager
    def _transfer(self, command: str) -> Iterator[Any]:
        with _refusals():
            self.server.voidcmd("TYPE A" if self._is_text else "TYPE I")
            with self.server.transfercmd(command) as socket:
                yield socket
            self.server.voidresp()


@contextlib.contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except ftplib.error_perm as error:
        # FTP has one code for both, so the words decide, as in NiFi.
        is_missing = re.search("no such|not exist|not found", str(error), re.IGNORECASE)
        kind = OSError if not str(error).startswith("550") else FileNotFoundError if is_missing else PermissionError
        raise kind(str(error)) from None


def _listed(line: str) -> File | None:
    """A line of LIST. Its time is taken to be in this machine's zone."""
    if found := _WINDOWS.fullmatch(line):
        day, clock, size, name = found.groups()
        form = f"%m-%d-{'%y' if len(day) == 8 else '%Y'} {'%I:%M%p' if clock.endswith('M') else '%H:%M'}"
        modified = int(datetime.strptime(f"{day} {clock}", form).timestamp())
        return File(
            name,
            "file" if size.isdigit() else "directory",
            int(size) if size.isdigit() else 0,
            modified,
            "-" * 9,
            "",
            "",
        )
    if not (found := _UNIX.fullmatch(line)) or found[6] not in _MONTHS:
        return None
    letter, permissions, owner, group, size, month, day, clock, name = found.groups()
    kind: Any = {"-": "file", "d": "directory", "l": "link"}[letter]
    name = name.partition(" -> ")[0] if kind == "link" else name
    permissions = permissions.translate(str.maketrans("stST", "xx--"))
    return File(
        name, kind, int(size), _moment(_MONTHS.index(month) + 1, int(day), clock), permissions, owner, group or ""
    )


def _moment(month: int, day: int, clock_or_year: str) -> int:
    if ":" not in clock_or_year:
        return int(datetime(int(clock_or_year), month, day).timestamp())
    hour, minute = map(int, clock_or_year.split(":"))
    tomorrow = datetime.now() + timedelta(days=1)
    year = tomorrow.year - ((month, day) > (tomorrow.month, tomorrow.day))
    return int(datetime(year, month, day, hour, minute).timestamp())


class FtpClient(Client):
    protocol = "ftp"

    port = Port("Port", "Its port.", default="21", expressions="attributes")
    mode = Property(
        "Connection Mode",
        "Who opens the connection for data: `Passive` is Headrace.",
        default="Passive",
        choices=["Active", "Passive"],
    )
    form = Property(
        "Transfer Mode", "`ASCII` converts the ends of lines.", default="Binary", choices=["Binary", "ASCII"]
    )
    is_utf8 = Switch(
        "Use UTF-8 Encoding", "Whether names are UTF-8, and not ISO 8859-1.", default="false", formerly=["ftp-use-utf8"]
    )
    buffer_size = Unused("Internal Buffer Size")
    compresses = Switch("Use Compression", "Has no effect, as in NiFi.", default="false")

    def faults(self) -> tuple[type[Exception], ...]:
        return (ftplib.Error,)

    def connect(self, file: Subject) -> Ftp:
        server = ftplib.FTP(
            timeout=self.seconds(self.connection_timeout) or None,
            encoding="utf-8" if self.flag(self.is_utf8) else "latin-1",
        )
        try:
            server.connect(self.text(self.host, file) or "", self.number(self.port, file) or 21)
            server.timeout = self.seconds(self.data_timeout) or None
            if server.sock:
                server.sock.settimeout(server.timeout)
            server.login(self.text(self.user, file) or "", self.text(self.password, file) or "")
            if self.flag(self.is_utf8):
                with contextlib.suppress(ftplib.error_perm):
                    server.sendcmd("OPTS UTF8 ON")
            server.set_pasv(self.text(self.mode) == "Passive")
            return Ftp(server, self.text(self.form) == "ASCII")
        except BaseException:
            server.close()
            raise
