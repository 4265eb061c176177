"""What SFTP and FTP have in common: a connection to a server's files, and the processor that keeps one."""

import contextlib
import posixpath
import threading
import time
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, ClassVar, Literal

from headrace._shipped.api import Property
from headrace._shipped.component import Component, Subject
from headrace._shipped.kinds import PerFile, Period

TIME_FORMAT = "%Y-%m-%dT%H:%M:%S%z"
_IDLE = 10
"""Seconds after which a connection that was not used is no longer trusted."""


@dataclass(frozen=True)
class File:
    name: str
    kind: Literal["file", "directory", "link"]
    size: int
    modified: int
    """In seconds since 1970."""
    permissions: str
    owner: str
    group: str


class Remote:
    """A connection. A relative path starts at `home`."""

    home: str

    def children(self, folder: str) -> list[File]:
        raise NotImplementedError

    def find(self, path: str) -> File | None:
        raise NotImplementedError

    def follow(self, path: str, link: File) -> File | None:
        """What a link stands for in a listing."""
        raise NotImplementedError

    def read(self, path: str) -> Iterator[bytes]:
        raise NotImplementedError

    def write(self, path: str, content: IO[bytes]) -> None:
        raise NotImplementedError

    def rename(self, path: str, to: str) -> None:
        raise NotImplementedError

    def replace(self, path: str, to: str) -> None:
        try:
            self.rename(path, to)
        except (ConnectionError, TimeoutError):
            raise
        except OSError:
            self.remove(to)
            self.rename(path, to)

    def remove(self, path: str) -> None:
        raise NotImplementedError

    def make_folder(self, path: str) -> None:
        raise NotImplementedError

    def is_folder(self, path: str) -> bool:
        raise NotImplementedError

    def set_mode(self, path: str, mode: int) -> None:
        raise NotImplementedError

    def set_time(self, path: str, seconds: int) -> None:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def absolute(self, path: str | None) -> str:
        return posixpath.normpath(posixpath.join(self.home, (path or "").replace("\\", "/")))

    def make_folders(self, path: str) -> None:
        if path != posixpath.dirname(path) and not self.is_folder(path):
            self.make_folders(posixpath.dirname(path))
            # Someone else may have made it, or it may be hidden from this user. If not, the next step says so.
            with contextlib.suppress(OSError):
                self.make_folder(path)


class Client(Component):
    """It keeps one connection, for as long as the FlowFiles name the same server and user."""

    protocol: ClassVar[str]
    ignores: ClassVar[Sequence[str]] = [
        "Proxy Host",
        "Proxy Port",
        "Http Proxy Username",
        "Http Proxy Password",
        "Distributed Cache Service",
    ]

    host = PerFile("Hostname", "The server.", required=True)
    port = PerFile("Port", "Its port.")
    user = PerFile("Username", "Who logs in.", required=True)
    password = PerFile("Password", "The user's password.", sensitive=True)
    connection_timeout = Period("Connection Timeout", "How long to wait for a connection.", default="30 sec")
    data_timeout = Period("Data Timeout", "How long the server may be silent.", default="30 sec")
    proxy_service = Property(
        "Proxy Configuration Service", "A proxy.", unsupported=True, formerly=["proxy-configuration-service"]
    )
    proxy_type = Property(
        "Proxy Type", "A proxy, in NiFi 1.x.", choices=["DIRECT", "HTTP", "SOCKS"], unsupported=["HTTP", "SOCKS"]
    )

    def connect(self, file: Subject) -> Remote:
        raise NotImplementedError

    def faults(self) -> tuple[type[Exception], ...]:
        """What the library raises, beside `OSError`."""
        raise NotImplementedError

    def identity(self, file: Subject) -> Hashable:
        return tuple(self.text(each, file) for each in (self.host, self.port, self.user, self.password))

    def start(self) -> None:
        super().start()
        self._lock = threading.RLock()
        self._kept: tuple[Hashable, float, Remote] | None = None

    def stop(self) -> None:
        kept, self._kept = self._kept, None
        if kept:
            kept[2].close()

    @contextlib.contextmanager
    def session(self, file: Subject = None) -> Iterator[Remote]:
        """Every fault leaves it as an `OSError`."""
        with self._lock:
            identity = self.identity(file)
            if self._kept and (self._kept[0] != identity or time.monotonic() - self._kept[1] > _IDLE):
                self.stop()
            where = f"{self.protocol}://{self.text(self.host, file)}:{self.text(self.port, file)}"
            faults: tuple[type[Exception], ...] = (OSError, EOFError, ValueError, *self.faults())
            remote = None
            try:
                if not self.text(self.host, file):
                    raise ValueError("Hostname is empty")
                remote = self._kept[2] if self._kept else self.connect(file)
                self._kept = identity, time.monotonic(), remote
                yield remote
                self._kept = identity, time.monotonic(), remote
            except faults as error:
                if remote and isinstance(error, FileNotFoundError | PermissionError):
                    raise
                self.stop()
                raise ConnectionError(f"{where}: {str(error) or type(error).__name__}") from None
