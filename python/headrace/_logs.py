"""Components' messages, handed to `logging` under the logger `headrace`."""

import logging

logger = logging.getLogger("headrace")


def emit(level: int, component: str, message: str, flowfile: str | None, exception: BaseException | None) -> None:
    logger.log(level, "%s: %s", component, message, extra={"component": component, "flowfile": flowfile})
