import hmac
import ipaddress
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult
from nifiapi.properties import ProcessContext, PropertyDescriptor, StandardValidators

KEY = PropertyDescriptor(
    name="Pseudonym Key",
    description="With a key, equal values get equal pseudonyms, so that one person can be followed through the logs.",
    sensitive=True,
    validators=[StandardValidators.NON_EMPTY_VALIDATOR],
)


def email(text: str) -> str | None:
    return text.lower().replace("%40", "@")


def iban(text: str) -> str | None:
    return "".join(text.split())


def ip(text: str) -> str | None:
    try:
        return str(ipaddress.ip_address(text))
    except ValueError:
        return None


def phone(text: str) -> str | None:
    return re.sub(r"\D", "", text)


def card(text: str) -> str | None:
    digits = re.sub(r"\D", "", text)
    luhn = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return digits if luhn % 10 == 0 else None


# What a kind looks like, and a function that gives a match's one spelling, or None if it only looks like one.
KINDS: list[tuple[str, str, Callable[[str], str | None]]] = [
    ("email", r"\w[\w.+'-]{0,63}(?:@|%40)[\w-]+(?:\.[\w-]+)+", email),
    ("iban", r"(?<![A-Z\d])[A-Z]{2}\d{2}(?:[ \xa0]?[A-Z\d]{4}){2,7}(?:[ \xa0]?[A-Z\d]{1,3})?\b", iban),
    ("ip", r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)", ip),
    ("ip", r"(?i)(?<![\da-f:])[\da-f]{1,4}(?::[\da-f]{0,4}){1,6}:[\da-f]{1,4}(?!:?\w)", ip),
    ("phone", r"(?<![\d+])\+\d(?:[ \xa0()-]{0,2}\d){7,14}\b", phone),
    ("card", r"(?<!\d)(?:[2-6]\d{3}(?:[ \xa0-]?\d{4}){3}|3\d{3}[ \xa0-]?\d{6}[ \xa0-]?\d{4,5})\b", card),
]


class MaskPersonalData(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    class ProcessorDetails:
        version = "1.0.0"
        description = "Masks e-mail addresses, IP addresses, phone numbers, card numbers and IBANs in UTF-8 text."

    def __init__(self, **kwargs: Any) -> None:
        pass

    def getPropertyDescriptors(self) -> list[PropertyDescriptor]:
        return [KEY]

    def transform(self, context: ProcessContext, flowfile: Any) -> FlowFileTransformResult:
        content = flowfile.getContentsAsBytes()
        if b"\0" in content:
            raise ValueError("the content is binary, compressed or UTF-16, and nothing in it would be found")
        # A stray byte is common in a log, and is passed on as it is.
        text, counts = mask(content.decode(errors="surrogateescape"), context.getProperty(KEY).getValue())
        attributes = {f"masked.{kind}": str(counts[kind]) for kind, _, _ in KINDS}
        return FlowFileTransformResult("success", attributes, text.encode(errors="surrogateescape"))


def mask(text: str, key: str | None) -> tuple[str, Counter[str]]:
    counts = Counter[str]()
    for kind, pattern, spell in KINDS:
        pieces, end, position = [], 0, 0
        while match := re.compile(pattern).search(text, position):
            if value := spell(match[0]):
                pieces += [text[end : match.start()], pseudonym(kind, value, key)]
                end = position = match.end()
                counts[kind] += 1
            else:
                # A real one may start inside what only looked like one.
                position = match.start() + 1
        text = "".join(pieces) + text[end:]
    return text, counts


def pseudonym(kind: str, value: str, key: str | None) -> str:
    if not key:
        return f"<{kind}>"
    # A hash with no key would not do: anyone can hash every phone number.
    return f"<{kind}_{hmac.digest(key.encode(), value.encode(), 'sha256')[:6].hex()}>"
