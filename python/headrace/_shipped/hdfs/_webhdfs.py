"""A client of WebHDFS. Every fault is an `OSError`."""

import contextlib
import getpass
import json
import os
import posixpath
import re
import stat
from collections import deque
from collections.abc import Container, Iterable, Iterator
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from headrace._shipped.hdfs._configuration import Configuration
from headrace._shipped.pickup import PIECE

Status = dict[str, Any]
_DONE = (200, 201)
"""A redirect, such as a gateway's to its login page, has done nothing."""


class _Standby(ConnectionError):
    """This NameNode does not serve now. Another may."""


_ERRORS = {
    "FileNotFoundException": FileNotFoundError,
    "AccessControlException": PermissionError,
    "StandbyException": _Standby,
}


class WebHdfs:
    def __init__(self, configuration: Configuration) -> None:
        import urllib3

        self.configuration, self._nodes = configuration, deque(configuration.name_nodes())
        self._user = os.environ.get("HADOOP_USER_NAME") or getpass.getuser()
        connect, read = (
            configuration.seconds(f"dfs.webhdfs.socket.{each}-timeout", 60) for each in ("connect", "read")
        )
        self._pool = urllib3.PoolManager(timeout=urllib3.Timeout(connect=connect, read=read), retries=False)

    def close(self) -> None:
        self._pool.clear()

    def url(self, path: str) -> str:
        return f"{self.configuration.uri.scheme}://{self.configuration.uri.netloc}{self.absolute(path)}"

    def absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(f"/user/{self._user}", path))

    def status(self, path: str) -> Status | None:
        with contextlib.suppress(FileNotFoundError):
            return dict(self.call("GET", path, "GETFILESTATUS")["FileStatus"])
        return None

    def children(self, folder: str) -> list[tuple[str, Status]]:
        """Each after its path. A file is its own only child."""
        found = self.call("GET", folder, "LISTSTATUS")["FileStatuses"]["FileStatus"]
        return [(posixpath.join(folder, each["pathSuffix"]).rstrip("/"), each) for each in found]

    def files(self, folder: str, recursive: bool) -> Iterator[tuple[str, Status]]:
        for path, status in self.children(folder):
            if status["type"] != "DIRECTORY":
                yield path, status
            elif recursive:
                with contextlib.suppress(FileNotFoundError):
                    yield from self.files(path, recursive)

    def read(self, path: str) -> Iterator[bytes]:
        location = self._data_node("GET", path, "OPEN", {})
        with _reaching(), contextlib.closing(self._request("GET", location, preload_content=False)) as reply:
            yield from reply.stream(PIECE)

    def write(self, path: str, content: Iterable[bytes], appends: bool = False, **options: object) -> None:
        method, operation = ("POST", "APPEND") if appends else ("PUT", "CREATE")
        location = self._data_node(method, path, operation, {} if appends else {"overwrite": "true", **options})
        self._request(method, location, body=content, headers={"Content-Type": "application/octet-stream"})

    def rename(self, path: str, to: str, replaces: bool) -> None:
        # With options a rename is atomic, and gives a reason when it fails.
        self.call(
            "PUT", path, "RENAME", destination=self.absolute(to), renameoptions="OVERWRITE" if replaces else "NONE"
        )

    def delete(self, path: str, recursive: bool = False) -> None:
        self.call("DELETE", path, "DELETE", recursive=str(recursive).lower())

    def call(self, method: str, path: str, operation: str, **options: object) -> Any:
        return json.loads(self._ask(method, path, operation, options).data or "null")

    def _data_node(self, method: str, path: str, operation: str, options: dict[str, object]) -> str:
        """The URL for the bytes."""
        return str(self._ask(method, path, operation, options, (307,)).headers["Location"])

    def _ask(
        self, method: str, path: str, operation: str, options: dict[str, object], expected: Container[int] = _DONE
    ) -> Any:
        given = {name: value for name, value in options.items() if value is not None}
        query = urlencode({"op": operation, "user.name": self._user, **given}, quote_via=quote)
        target = f"/webhdfs/v1{quote(self.absolute(path))}?{query}"
        for node in list(self._nodes)[:-1]:
            with contextlib.suppress(ConnectionError):
                return self._request(method, node + target, expected)
            self._nodes.rotate(-1)
        return self._request(method, self._nodes[0] + target, expected)

    def _request(self, method: str, url: str, expected: Container[int] = _DONE, **options: Any) -> Any:
        with _reaching():
            reply = self._pool.request(method, url, redirect=False, **options)
            if reply.status in expected:
                return reply
            try:
                remote = json.loads(reply.data)["RemoteException"]
            except (ValueError, KeyError):
                hint = "; is that its web port, and not the one for RPC?" if reply.status == 404 else ""
                raise OSError(f"WebHDFS at {urlsplit(url).netloc} answered with status {reply.status}{hint}") from None
        raise _ERRORS.get(remote["exception"], OSError)(str(remote["message"]).partition("\n")[0])


@contextlib.contextmanager
def _reaching() -> Iterator[None]:
    from urllib3.exceptions import HTTPError

    try:
        yield
    except HTTPError as error:
        raise ConnectionError(f"WebHDFS cannot be reached: {error}") from None


def permissions(status: Status) -> str:
    return stat.filemode(int(status["permission"], 8) & 0o777)[1:]


def plain_path(text: str | None) -> str:
    """Without a scheme, an authority and spare slashes."""
    if not text:
        raise FileNotFoundError("the path is empty")
    return posixpath.normpath(re.sub("/+", "/", re.sub(r"^[A-Za-z][\w+.-]*:(?://[^/]*|(?=/))", "/", text)))
