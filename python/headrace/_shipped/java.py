"""Java's regular expressions and date patterns, which the engine has for its Expression Language."""

import functools
import uuid

from headrace._core import Bindings, PropertyValue


def matches(pattern: str | None, text: str) -> bool:
    """Whether the whole text matches. With no pattern, any does."""
    return pattern is None or _evaluate("${text:matches(${pattern})}", text=text, pattern=pattern) == "true"


def finds(pattern: str, text: str) -> bool:
    return _evaluate("${text:find(${pattern})}", text=text, pattern=pattern) == "true"


def split(pattern: str, text: str) -> list[str]:
    """The parts between the matches, empty ones too."""
    mark = uuid.uuid4().hex
    return _evaluate("${text:replaceAll(${pattern}, ${mark})}", text=text, pattern=pattern, mark=mark).split(mark)


def format_time(pattern: str, milliseconds: int) -> str:
    """In the local zone."""
    return _evaluate("${text:format(${pattern})}", text=str(milliseconds), pattern=pattern)


def parse_time(pattern: str, text: str) -> int:
    """In milliseconds since 1970."""
    return int(_evaluate("${text:toDate(${pattern}):toNumber()}", text=text, pattern=pattern))


def _evaluate(expression: str, **attributes: str) -> str:
    return _compiled(expression).evaluateAttributeExpressions(attributes).getValue() or ""


@functools.cache
def _compiled(expression: str) -> PropertyValue:
    return Bindings({}, {}).compile(expression, True, None)
