"""A logger with a threshold. NiFi ships it and never uses it: a processor's `self.logger` is another class."""

from enum import Enum
from typing import Any


class LogLevel(Enum):
    TRACE = 1
    DEBUG = 2
    INFO = 3
    WARN = 4
    ERROR = 5


class Logger:
    """Passes the messages at or above `min_level` to another logger."""

    def __init__(self, min_level: LogLevel, java_logger: Any) -> None:
        self.min_level = min_level
        self.java_logger = java_logger

    def trace(self, msg: object, *args: object) -> None:
        self._log(LogLevel.TRACE, msg, args)

    def debug(self, msg: object, *args: object) -> None:
        self._log(LogLevel.DEBUG, msg, args)

    def info(self, msg: object, *args: object) -> None:
        self._log(LogLevel.INFO, msg, args)

    def warn(self, msg: object, *args: object) -> None:
        self._log(LogLevel.WARN, msg, args)

    def error(self, msg: object, *args: object) -> None:
        self._log(LogLevel.ERROR, msg, args)

    def _log(self, level: LogLevel, message: object, args: tuple[object, ...]) -> None:
        if level.value >= self.min_level.value:
            getattr(self.java_logger, level.name.lower())(str(message), *args)
