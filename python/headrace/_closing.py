"""Closes what is still open when the interpreter exits, so that processors stop in order and leave nothing behind."""

import atexit
import os
import weakref
from contextlib import ExitStack
from typing import Protocol


class _Closable(Protocol):
    def close(self) -> None: ...


_made_by: "weakref.WeakKeyDictionary[_Closable, int]" = weakref.WeakKeyDictionary()


def close_at_exit(closable: _Closable) -> None:
    _made_by[closable] = os.getpid()


@atexit.register
def _close_all() -> None:
    with ExitStack() as stack:
        for closable, process in list(_made_by.items()):
            # A forked child leaves its parent's workers alone.
            if process == os.getpid():
                stack.callback(closable.close)
