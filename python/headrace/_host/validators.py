"""NiFi's standard validators, under their Java names. No explanation repeats the value, which may be a secret."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from headrace._core import PropertyValue
from headrace._host.problems import Kind

_INT = 2**31
_LONG = 2**63


class Validator(NamedTuple):
    """A test of a property's value."""

    expected: str
    accepts: Callable[[str], object] = lambda text: True
    parses: Callable[[PropertyValue], object] = lambda value: True
    """A test that needs the engine's own parsers. It may refuse by raising `ValueError`."""
    trusts_expressions: bool = True
    kind: Kind = "invalid"

    def passes(self, value: PropertyValue) -> bool:
        try:
            return bool(self.accepts(value.getValue() or "") and self.parses(value))
        except ValueError:
            return False


def _is_whole(text: str, least: int, most: int) -> bool:
    return bool(re.fullmatch(r"[+-]?\d+", text)) and least <= int(text) <= most


def createLongValidator(minimum: int, maximum: int, inclusive: bool = True) -> Validator:
    least, most = (minimum, maximum) if inclusive else (minimum + 1, maximum - 1)
    return Validator(f"a whole number from {least} to {most}", lambda text: _is_whole(text, least, most))


def createRegexValidator(least: int, most: int, evaluates: bool) -> Validator:
    def parses(value: PropertyValue) -> bool:
        return least <= (value.evaluateAttributeExpressions() if evaluates else value)._regex_groups() <= most

    groups = "" if (least, most) == (0, _INT - 1) else f" with {least} to {most} groups"
    return Validator(f"a Java regular expression{groups}", parses=parses, trusts_expressions=False)


def createDirectoryExistsValidator(evaluates: bool, creates: bool) -> Validator:
    def accepts(path: str) -> bool:
        if creates and not os.path.lexists(path):
            try:
                os.makedirs(path)
            except OSError:
                return False
        return os.path.isdir(path)

    return Validator("a folder that exists", accepts, kind="environment")


def createListValidator(trims: bool, skips_empty: bool, element: Validator) -> Validator:
    def parses(value: PropertyValue) -> bool:
        items = [item.strip() if trims else item for item in _split(value.getValue() or "", ",")]
        return bool(items) and all(element.passes(PropertyValue(item)) for item in items if item or not skips_empty)

    return Validator(f"a list with commas, each item {element.expected}", parses=parses)


def _split(text: str, separator: str) -> list[str]:
    """Splits as Java does, dropping the empty parts at the end."""
    kept = text.rstrip(separator)
    return kept.split(separator) if kept or not text else []


def _is_address_list(text: str) -> bool:
    addresses = [_split(address, ":") for address in _split(text, ",")]
    return all(len(parts) == 2 and _is_whole(parts[1].strip(), 1, 65535) for parts in addresses)


def _is_uri(text: str) -> bool:
    letter = r"(?:[^\x00-\x20\x7f-\xa0\s\"#%<>\\^`{|}]|%[0-9A-Fa-f]{2})"
    start = r"(?:[A-Za-z][A-Za-z0-9+.-]*:(?!//$|$|#)|(?![^/?#]*:))"
    return bool(re.fullmatch(rf"{start}{letter}*(?:#{letter}*)?", text))


def _is_url(text: str) -> bool:
    # NiFi escapes what follows the host, so only the scheme and the host can be wrong.
    address = r"(?:[^/?#@]*@)?(?:[a-z0-9][a-z0-9.-]*|\[[0-9a-f:.]+\])(?::\d+)?(?:[/?#]|$)"
    return bool(re.match(rf"(?i)(?:https?|ftp|file)://{address}|file:/", text))


VALID: Validator = Validator("anything")
NON_EMPTY_VALIDATOR: Validator = Validator("some text", bool)
NON_EMPTY_EL_VALIDATOR: Validator = NON_EMPTY_VALIDATOR
NON_BLANK_VALIDATOR: Validator = Validator("more than white space", str.strip)
ATTRIBUTE_KEY_VALIDATOR: Validator = NON_BLANK_VALIDATOR
ATTRIBUTE_EXPRESSION_LANGUAGE_VALIDATOR: Validator = VALID
ATTRIBUTE_KEY_PROPERTY_NAME_VALIDATOR: Validator = ATTRIBUTE_EXPRESSION_LANGUAGE_VALIDATOR
SINGLE_CHAR_VALIDATOR: Validator = Validator("one character", lambda text: len(text) == 1, trusts_expressions=False)
BOOLEAN_VALIDATOR: Validator = Validator("true or false", lambda text: text.lower() in ("true", "false"))
INTEGER_VALIDATOR: Validator = createLongValidator(-_INT, _INT - 1)
POSITIVE_INTEGER_VALIDATOR: Validator = createLongValidator(1, _INT - 1)
NON_NEGATIVE_INTEGER_VALIDATOR: Validator = createLongValidator(0, _INT - 1)
LONG_VALIDATOR: Validator = createLongValidator(-_LONG, _LONG - 1)
POSITIVE_LONG_VALIDATOR: Validator = createLongValidator(1, _LONG - 1)
PORT_VALIDATOR: Validator = createLongValidator(0, 65535)
# Java's NumberFormat reads a number at the start and ignores the rest.
NUMBER_VALIDATOR: Validator = Validator("a number", lambda text: re.match(r"NaN|-?(?:∞|,*\.?\d)", text))
HOSTNAME_PORT_LIST_VALIDATOR: Validator = Validator("a list such as one:80,two:443", _is_address_list)
URI_VALIDATOR: Validator = Validator("a URI", _is_uri)
URI_LIST_VALIDATOR: Validator = createListValidator(True, True, URI_VALIDATOR)
URL_VALIDATOR: Validator = Validator("a URL such as https://example.org/", _is_url)
REGULAR_EXPRESSION_VALIDATOR: Validator = createRegexValidator(0, _INT - 1, False)
REGULAR_EXPRESSION_WITH_EL_VALIDATOR: Validator = createRegexValidator(0, _INT - 1, True)
TIME_PERIOD_VALIDATOR: Validator = Validator(
    "a time period such as 30 sec", parses=lambda value: value._nanoseconds() is not None
)
DATA_SIZE_VALIDATOR: Validator = Validator("a data size such as 10 MB", parses=lambda value: value._bytes() is not None)
FILE_EXISTS_VALIDATOR: Validator = Validator("a file that exists", os.path.exists, kind="environment")
