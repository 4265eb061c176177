"""SFTP, through Paramiko."""

import contextlib
import logging
import os
import stat
import threading
from collections.abc import Hashable, Iterable, Iterator
from typing import IO, Any

from headrace._shipped.api import Problem, Property, validators
from headrace._shipped.component import Subject
from headrace._shipped.kinds import PerFile, PerFlow, Port, Switch
from headrace._shipped.pickup import pieces
from headrace._shipped.transfer._remote import Client, File, Remote

_BLOCK, _BLOCKS_AHEAD = 32768, 128
_ALLOWED = "Those to offer, with commas between them. Names that Paramiko lacks are left out."


class Sftp(Remote):
    def __init__(self, ssh: Any, timeout: float | None) -> None:
        self._ssh, self.files = ssh, ssh.open_sftp()
        self.files.get_channel().settimeout(timeout)
        try:
            self.home = self.files.normalize(".")
        except (FileNotFoundError, PermissionError):
            self.home = ""

    def children(self, folder: str) -> list[File]:
        return [_file(each.filename, each) for each in self.files.listdir_attr(folder)]

    def find(self, path: str) -> File | None:
        with contextlib.suppress(FileNotFoundError):
            return _file(path.rpartition("/")[2], self.files.stat(path))
        return None

    def follow(self, path: str, link: File) -> File | None:
        return self.find(path)

    def read(self, path: str) -> Iterator[bytes]:
        with self.files.open(path, "rb") as file:
            # Paramiko's own prefetch would hold the whole file in memory.
            starts = range(0, (size := file.stat().st_size or 0), _BLOCK)
            for first in range(0, len(starts), _BLOCKS_AHEAD):
                yield from file.readv([(at, min(_BLOCK, size - at)) for at in starts[first : first + _BLOCKS_AHEAD]])
            yield from pieces(file.read)

    def write(self, path: str, content: IO[bytes]) -> None:
        with self.files.open(path, "wb") as file:
            # Paramiko drops the answers to pipelined writes, unless the last write waits for them all.
            file.set_pipelined(True)
            last = b""
            for piece in pieces(content.read):
                file.write(last + piece[:-1])
                last = piece[-1:]
            file.set_pipelined(False)
            file.write(last)

    def rename(self, path: str, to: str) -> None:
        self.files.rename(path, to)

    def remove(self, path: str) -> None:
        self.files.remove(path)

    def make_folder(self, path: str) -> None:
        self.files.mkdir(path)

    def is_folder(self, path: str) -> bool:
        with contextlib.suppress(PermissionError):
            return self.find(path) is not None
        return False

    def set_mode(self, path: str, mode: int) -> None:
        self.files.chmod(path, mode)

    def set_time(self, path: str, seconds: int) -> None:
        self.files.utime(path, (seconds, seconds))

    def close(self) -> None:
        self._ssh.close()


def _file(name: str, found: Any) -> File:
    mode = found.st_mode or 0
    kind: Any = "directory" if stat.S_ISDIR(mode) else "link" if stat.S_ISLNK(mode) else "file"
    permissions = stat.filemode(mode & 0o777)[1:]
    return File(name, kind, found.st_size or 0, found.st_mtime or 0, permissions, str(found.st_uid), str(found.st_gid))


def _opens(key_path: str, passphrase: str | None) -> bool:
    import paramiko

    for kind in (paramiko.RSAKey, paramiko.ECDSAKey, paramiko.Ed25519Key):
        with contextlib.suppress(paramiko.SSHException):
            kind.from_private_key_file(os.path.expanduser(key_path), passphrase)
            return True
    return False


class SftpClient(Client):
    protocol = "sftp"
    requires = ["paramiko==5.*"]

    port = Port("Port", "Its port.", default="22", expressions="attributes")
    key = PerFile(
        "Private Key Path",
        "An RSA, ECDSA or Ed25519 key, in PEM or OpenSSH's format.",
        validator=validators.FILE_EXISTS_VALIDATOR,
    )
    passphrase = PerFile("Private Key Passphrase", "The key's passphrase.", sensitive=True)
    is_strict = Switch(
        "Strict Host Key Checking", "Whether the server must be in `~/.ssh/known_hosts`.", default="false"
    )
    known_hosts = Property(
        "Host Key File", "If set, the server must be in this file.", validator=validators.FILE_EXISTS_VALIDATOR
    )
    keeps_alive = Switch(
        "Send Keep Alive On Timeout", "Whether an idle connection sends signs of life.", default="true"
    )
    compresses = Switch("Use Compression", "Whether zlib is offered.", default="false")
    negotiation = Property(
        "Algorithm Negotiation", "With `DEFAULT` the four lists below do not count.", choices=["DEFAULT", "CUSTOM"]
    )
    ciphers = PerFlow("Ciphers Allowed", _ALLOWED)
    key_types = PerFlow("Key Algorithms Allowed", _ALLOWED)
    exchanges = PerFlow("Key Exchange Algorithms Allowed", _ALLOWED)
    digests = PerFlow("Message Authentication Codes Allowed", _ALLOWED)

    def check(self) -> Iterable[Problem]:
        if not (self.password.isSet() or self.key.isSet()):
            yield Problem("environment", "there is no password and no key", "set it, or Private Key Path", "Password")

    def faults(self) -> tuple[type[Exception], ...]:
        import paramiko

        return paramiko.SSHException, paramiko.SFTPError, paramiko.UnknownKeyType, TypeError

    def identity(self, file: Subject) -> Hashable:
        return super().identity(file), self.text(self.key, file), self.text(self.passphrase, file)

    def connect(self, file: Subject) -> Sftp:
        import paramiko

        # It would log a traceback of each error that it also raises.
        logging.getLogger("paramiko").setLevel(logging.CRITICAL)
        ssh = paramiko.SSHClient()
        if self.known_hosts.isSet() or self.flag(self.is_strict):
            ssh.load_system_host_keys(self.text(self.known_hosts))
        else:
            ssh.set_missing_host_key_policy(paramiko.AutoAddPolicy)
        key_path, passphrase = self.text(self.key, file), self.text(self.passphrase, file)
        connecting, waiting = self.seconds(self.connection_timeout) or None, self.seconds(self.data_timeout) or None
        # The start of the SFTP subsystem has no time-out of its own.
        watchdog = threading.Timer((connecting or 3600) + (waiting or 3600), ssh.close)
        watchdog.start()
        try:
            ssh.connect(
                self.text(self.host, file) or "",
                self.number(self.port, file) or 22,
                self.text(self.user, file),
                self.text(self.password, file),
                key_filename=os.path.expanduser(key_path) if key_path else None,
                passphrase=passphrase,
                timeout=connecting,
                banner_timeout=connecting,
                allow_agent=False,
                look_for_keys=False,
                compress=self.flag(self.compresses),
                transport_factory=self._transport,
            )
            return Sftp(ssh, waiting)
        except BaseException as error:
            ssh.close()
            # Paramiko tries the file as each kind of key, and reports only what was wrong with the last.
            if isinstance(error, paramiko.SSHException) and key_path and not _opens(key_path, passphrase):
                raise ValueError(f"{error}; {key_path} is no private key, or needs another passphrase") from None
            raise
        finally:
            watchdog.cancel()

    def _transport(self, *arguments: Any, **options: Any) -> Any:
        import paramiko

        transport = paramiko.Transport(*arguments, **options)
        transport.set_keepalive(5 * self.flag(self.keeps_alive))
        offer = transport.get_security_options()
        lists = {"ciphers": self.ciphers, "key_types": self.key_types, "kex": self.exchanges, "digests": self.digests}
        for kind, value in lists.items():
            if self.text(self.negotiation) != "DEFAULT" and (text := self.text(value)):
                names = [name for name in map(str.strip, text.split(",")) if name in getattr(offer, kind)]
                if not names:
                    raise ValueError(f"Paramiko has none of the algorithms {text}")
                setattr(offer, kind, names)
        return transport
