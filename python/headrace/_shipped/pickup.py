"""For types that take things from a place where they stay until they are removed: mailboxes and remote folders."""

import dataclasses
import tempfile
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import Generic, TypeVar

from headrace._host.logger import Logger
from headrace._shipped.api import Failure, Output, Processor

PIECE = 1 << 18

_File = TypeVar("_File")


class InFlight:
    """What was put out and is not yet committed, and so must not be taken again."""

    def __init__(self, logger: Logger) -> None:
        self._logger = logger
        self._keys: set[Hashable] = set()

    def keys(self) -> frozenset[Hashable]:
        """To be asked before the server is: a commit may come between the two."""
        return frozenset(self._keys)

    def hold(self, outputs: dict[str, Output], finish: Callable[[], object]) -> list[Output]:
        """The outputs of one call. `finish` is called once they are safe; if it fails, they are taken again."""

        def release() -> None:
            self._keys.difference_update(outputs)

        def commit() -> None:
            try:
                finish()
            except Exception as error:
                self._logger.warn(f"what was taken could not be marked or removed, and may come again: {error}")
            finally:
                release()

        self._keys.update(outputs)
        return [dataclasses.replace(each, on_commit=commit, on_rollback=release) for each in outputs.values()]


class Collector(Processor, Generic[_File]):
    """The base of the Get processors: lists a folder, takes its files in batches, and removes them after the commit."""

    is_source = True
    relationships = {"success": "Each file."}

    def pace(self) -> tuple[int, float]:
        """The most files in a batch, and the seconds between two listings."""
        raise NotImplementedError

    def candidates(self) -> Iterable[tuple[str, _File]]:
        """The files to take, each after its path."""
        raise NotImplementedError

    def take(self, path: str, file: _File) -> Output:
        raise NotImplementedError

    def finish(self, paths: list[str]) -> None:
        raise NotImplementedError

    def start(self) -> None:
        super().start()
        self._in_flight = InFlight(self.logger)
        self._backlog: deque[tuple[str, _File]] = deque()
        self._next_listing = 0.0

    def poll(self) -> list[Output]:
        most, interval = self.pace()
        outputs: dict[str, Output] = {}
        try:
            if not self._backlog and time.monotonic() >= self._next_listing:
                taken = self._in_flight.keys()
                self._backlog.extend([each for each in self.candidates() if each[0] not in taken])
                self._next_listing = time.monotonic() + interval
            while self._backlog and len(outputs) < most:
                path, file = self._backlog.popleft()
                try:
                    outputs[path] = self.take(path, file)
                except FileNotFoundError:
                    continue
                except (PermissionError, Failure) as error:
                    self.logger.error(f"{path} cannot be read, and stays: {error}")
        except OSError as error:
            if not outputs:
                raise Failure(error) from None
            self.logger.error(f"the rest of the batch must wait: {error}")
        self.has_more = bool(self._backlog)
        return self._in_flight.hold(outputs, partial(self.finish, list(outputs)))


def pieces(read: Callable[[int], bytes]) -> Iterator[bytes]:
    return iter(partial(read, PIECE), b"")


def spooled(content: Iterable[bytes]) -> Iterator[bytes]:
    """The content once it has arrived whole, so that a broken transfer raises here and not in the engine."""

    def spooling() -> Iterator[bytes]:
        with tempfile.SpooledTemporaryFile(PIECE) as spool:
            for piece in content:
                spool.write(piece)
            spool.seek(0)
            yield b""
            yield from pieces(spool.read)

    whole = spooling()
    next(whole)
    return whole


def file_name(name: str | None) -> str:
    """The name, if it stays within the folder that it is joined to."""
    # FTP, and servers on Windows, take a backslash for a slash.
    path = PurePosixPath((name or "").replace("\\", "/"))
    if not name or not path.parts or path.is_absolute() or ".." in path.parts:
        raise Failure(f"the filename {name!r} leads out of the directory", penalize=True)
    return name
