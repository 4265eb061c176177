"""A processor's `self.logger`."""

import sys
import traceback
from typing import Any

from headrace._core import Link
from headrace._host.problems import printable

TRACE, DEBUG, INFO, WARN, ERROR = range(5)


class Logger:
    """Writes to the flow's log, under the processor's name.

    NiFi takes one string and nothing else. This also takes what Python's and Java's loggers do.
    """

    def __init__(self, link: Link) -> None:
        self._link = link
        self._threshold = INFO

    def trace(self, message: object, *args: object, **options: Any) -> None:
        self._log(TRACE, message, args, options)

    def debug(self, message: object, *args: object, **options: Any) -> None:
        self._log(DEBUG, message, args, options)

    def info(self, message: object, *args: object, **options: Any) -> None:
        self._log(INFO, message, args, options)

    def warn(self, message: object, *args: object, **options: Any) -> None:
        self._log(WARN, message, args, options)

    def error(self, message: object, *args: object, **options: Any) -> None:
        self._log(ERROR, message, args, options)

    def exception(self, message: object, *args: object, **options: Any) -> None:
        self._log(ERROR, message, args, {"exc_info": True, **options})

    warning = warn
    critical = error

    def isTraceEnabled(self) -> bool:
        return self._threshold <= TRACE

    def isDebugEnabled(self) -> bool:
        return self._threshold <= DEBUG

    def isInfoEnabled(self) -> bool:
        return self._threshold <= INFO

    def isWarnEnabled(self) -> bool:
        return self._threshold <= WARN

    def isErrorEnabled(self) -> bool:
        return self._threshold <= ERROR

    def _log(self, level: int, message: object, args: tuple[object, ...], options: dict[str, Any]) -> None:
        if level < self._threshold:
            return
        text = _format(str(message), args) if args else str(message)
        if wanted := options.get("exc_info"):
            error = wanted if isinstance(wanted, BaseException) else sys.exc_info()[1]
            text += "\n" + "".join(traceback.format_exception(error)).rstrip() if error else ""
        self._link.log(level, printable(text))


def _format(text: str, args: tuple[object, ...]) -> str:
    """Fills Python's `%s` or Java's `{}`, and appends the arguments that are left."""
    try:
        return text % args
    except (TypeError, ValueError):
        first, *rest = text.split("{}", len(args))
        filled = "".join(f"{argument}{after}" for argument, after in zip(args, rest, strict=False))
        return " ".join([first + filled, *map(str, args[len(rest) :])])
