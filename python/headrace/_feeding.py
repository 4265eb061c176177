"""A caller's inputs on their way into a run."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias, Union, cast

from headrace import _core
from headrace._core import FlowFile
from headrace._values import is_frame, require

if TYPE_CHECKING:
    from pandas import DataFrame

Input: TypeAlias = Union[FlowFile, str, bytes, os.PathLike[str], "DataFrame"]
Inputs: TypeAlias = Input | Iterable[Input] | Mapping[str, Input | Iterable[Input]]
ByPort: TypeAlias = list[tuple[str | None, Iterable[Input]]]


def by_port(inputs: Inputs) -> ByPort:
    """Each input port's name, or `None` for the only one, with its inputs."""
    pairs = inputs.items() if isinstance(inputs, Mapping) else [(None, inputs)]
    feeds: ByPort = [(port, _several(items)) for port, items in pairs]
    return [(port, items) for port, items in feeds if not (isinstance(items, Sequence) and len(items) == 0)]


def _several(items: object) -> Iterable[Input]:
    if isinstance(items, FlowFile | str | bytes | bytearray | os.PathLike) or is_frame(items):
        return cast("list[Input]", [items])
    if not hasattr(items, "__getitem__"):
        require(items, Iterable, "inputs are text, bytes, a path, a FlowFile, a DataFrame or an iterable of those")
    return cast("Iterable[Input]", items)


def may_block(feeds: ByPort) -> bool:
    return not all(isinstance(items, list | tuple) for _, items in feeds)


class Pumps:
    """A thread for each iterator, so that one that blocks delays no output."""

    def __init__(self, feed: _core.Feed, sources: list[tuple[int, Iterator[Input]]]) -> None:
        self.error: BaseException | None = None
        """What an iterator raised. That ends the input."""
        self._feed = feed
        self._running = len(sources)
        self._lock = threading.Lock()
        for source in sources:
            threading.Thread(target=self._pump, args=source, name="headrace-input", daemon=True).start()

    def _pump(self, node: int, items: Iterator[Input]) -> None:
        try:
            self._feed.pump(node, items)
        except BaseException as error:
            self.error = error
        with self._lock:
            self._running -= 1
            if not self._running or self.error:
                self._feed.close()
