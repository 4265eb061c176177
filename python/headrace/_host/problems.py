"""What goes wrong with a processor, worded for its author."""

import os
import traceback
from types import TracebackType
from typing import Literal

Kind = Literal["invalid", "environment", "unsupported", "data"]

_SITE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_OURS = (os.path.join(_SITE, "headrace", ""), os.path.join(_SITE, "nifiapi", ""), "<frozen importlib")

USER_ERRORS = (Exception, SystemExit)
"""What counts as a failure of the processor. Anything else, such as Ctrl-C, ends the run."""


class Problem(Exception):
    """A reason why the engine's request cannot be met."""

    def __init__(self, kind: Kind, problem: str, fix: str, property: str | None = None) -> None:
        super().__init__(problem)
        self.kind, self.problem, self.fix, self.property = kind, problem, fix, property

    def fields(self) -> dict[str, str | None]:
        return {"kind": self.kind, "problem": printable(self.problem), "fix": self.fix, "property": self.property}


def printable(text: str) -> str:
    """The text without the lone surrogates that undecodable file names leave in it."""
    return text.encode(errors="backslashreplace").decode()


def explain(error: BaseException) -> str:
    """The exception, and a traceback that starts in the processor's own code."""
    frames: TracebackType | None = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(_OURS):
        frames = frames.tb_next
    error.__traceback__ = frames
    report = "".join(traceback.format_exception(error)).rstrip()
    summary = next(line for line in traceback.format_exception_only(error) if line[0] != " ").partition("\n")[0]
    return printable(report if report == summary else f"{summary}\n{report}")
