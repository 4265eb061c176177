"""How far a long run has come, shown under the notebook's cell that started it."""

import sys
import time
from typing import Any

from headrace import _core

_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_UPDATES = 0.25


class Progress:
    """Outside a notebook it does nothing."""

    def __init__(self, run: _core.Run, definition: _core.Definition) -> None:
        self._run, self._definition = run, definition
        self._began = time.monotonic()
        shell = sys.modules["IPython"].get_ipython() if "ipykernel" in sys.modules else None
        self._due = self._began + _QUIET_SECONDS if hasattr(shell, "kernel") else float("inf")
        self._handle: Any = None

    def update(self) -> None:
        if (now := time.monotonic()) < self._due:
            return
        from headrace._display.progress import progress_html

        self._due = now + _SECONDS_BETWEEN_UPDATES
        shown = {"text/html": progress_html(self._definition, self._run.progress(), now - self._began)}
        if self._handle:
            self._handle.update(shown, raw=True)
        else:
            self._handle = sys.modules["IPython.display"].DisplayHandle()
            self._handle.display(shown, raw=True)

    def clear(self) -> None:
        if self._handle:
            self._handle.update({"text/plain": ""}, raw=True)
