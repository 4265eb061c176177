"""Text for people: measured, wrapped and escaped."""

import html
import re
import unicodedata

# Upper bounds, in ems, for Arial and the fonts that share its measures.
_WIDTHS = {
    **dict.fromkeys("abcdeghknopqsuvxyz0123456789#$?_JL", 0.56),
    **dict.fromkeys("ijl'", 0.23),
    **dict.fromkeys("ftI .,:;!|/\\[]·", 0.29),
    **dict.fromkeys('r()-{}"*`', 0.36),
    **dict.fromkeys("ABEFKPSTVXYZ&+=<>~^", 0.67),
    **dict.fromkeys("mM%", 0.89),
    **dict.fromkeys("W@…", 1.02),
}
_BOLD = 1.1
# XML cannot hold most of these, and the rest would reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_WORD = re.compile(r"[A-Z]*[a-z0-9]+[ _./,-]*|[A-Z]+(?![a-z])[ _./,-]*|.")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def escape(text: str) -> str:
    return html.escape(printable(text))


def width(text: str, size: float, *, bold: bool = False) -> float:
    """No narrower than a browser draws it."""
    return size * sum(_ems(character, _BOLD if bold else 1) for character in text)


def _ems(character: str, weight: float) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character] * weight
    if unicodedata.category(character) == "So":
        return 1.3
    return 1.02 if unicodedata.east_asian_width(character) in "WF" or character > "\u052f" else 0.78 * weight


def wrap(text: str, size: float, room: float, most_lines: int, *, bold: bool = False) -> list[str]:
    """Lines of like length, broken at spaces or inside a word that is too long. The rest becomes an ellipsis."""

    def measure(line: str) -> float:
        return width(line.rstrip(), size, bold=bold)

    def fill(limit: float) -> list[str]:
        lines: list[str] = []
        for piece in pieces:
            if lines and measure(lines[-1] + piece) <= limit:
                lines[-1] += piece
            else:
                lines.append(piece)
        return [line.strip() for line in lines]

    pieces = [word + " " for word in text[:1000].split()]
    for split in (_WORD.findall, list):
        pieces = [part for piece in pieces for part in ([piece] if measure(piece) <= room else split(piece))]
    lines = fill(room)
    if len(lines) <= most_lines:
        narrower = (fill(room * share) for share in (0.6, 0.7, 0.8, 0.9, 1))
        return next(even for even in narrower if len(even) == len(lines))
    last = lines[most_lines - 1]
    while measure(last + "…") > room:
        last = last[:-1]
    return [*lines[: most_lines - 1], last + "…"]


def duration(seconds: float) -> str:
    if seconds >= 100:
        return f"{seconds / 60:,.1f} min"
    value, unit = (seconds, "s") if seconds >= 1 else (seconds * 1000, "ms")
    return f"{value:.0f} {unit}" if value >= 10 else f"{value:.1f} {unit}" if value >= 0.1 else "<0.1 ms"


def data_size(size: int) -> str:
    for power, unit in [(30, "GB"), (20, "MB"), (10, "KB")]:
        if size >> power:
            return f"{size / (1 << power):,.1f} {unit}"
    return counted(size, "byte")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
