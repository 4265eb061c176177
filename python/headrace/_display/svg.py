"""A flow as SVG."""

from collections.abc import Iterator
from math import dist

from headrace._display import theme
from headrace._display.outline import Group
from headrace._display.scene import PADDING, Card, Figures, Frame, Line, Wire, stage
from headrace._display.text import escape
from headrace._layout import Box, Point

_CORNER = 8
_ARROW = 7
_SMALLEST_SCALE = 0.7
_SHAPES = """
&{font-family:Arial,Helvetica,"Liberation Sans",sans-serif}
& .wire{fill:none;stroke-width:1.4}
& .wire.idle{stroke-dasharray:3 3}
& .idle>rect{stroke-dasharray:4 3}
& .failed>rect{stroke-width:2}
"""
_COLOURS = """
& .frame{fill:$paper;stroke:$rule}& .frame.odd{fill:$frame}
& .node>rect{fill:$card;stroke:$wire}
& .input>rect{fill:$accent_wash;stroke:$accent}& .output>rect{fill:$good_wash;stroke:$good}
& .failure>rect,& .failed>rect{fill:$bad_wash;stroke:$bad}& .troubled>rect{stroke:$bad}
& .node.idle>rect{fill:$frame;stroke:$wire}
& .label>rect{fill:$paper;stroke:$rule}& .label.bad>rect{fill:$bad_wash;stroke:none}
& .wire{stroke:$wire}& .wire.bad{stroke:$bad}& .wire.idle{stroke:$rule}
& .mark{fill:$wire}& .mark.bad{fill:$bad}& .mark.idle{fill:$rule}& .time{stroke:$accent}
& text{fill:$ink}& text.muted,& .idle text{fill:$muted}& text.bad{fill:$bad}
"""


def svg(group: Group, figures: Figures | None = None, *, in_page: bool = False) -> str:
    """A file's text or, `in_page`, a piece of HTML that shrinks a little to fit and then scrolls."""
    frame = stage(group, figures)
    width, height = frame.box.width + 1, frame.box.height + 1
    fit = f' style="max-width:100%;min-width:{width * _SMALLEST_SCALE:.0f}px;height:auto"' if in_page else ""
    picture = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="headrace-flow" role="img" aria-label="{escape(group.name)}"'
        f' width="{width:g}" height="{height:g}" viewBox="-0.5 -0.5 {width:g} {height:g}"{fit}>',
        theme.style(".headrace-flow", _SHAPES, _COLOURS, in_page=in_page),
        *_frame(frame, 0),
        "</svg>\n",
    ]
    text = "\n".join(picture)
    return f'<div class="{theme.NO_MATHS}" style="overflow-x:auto">{text}</div>' if in_page else text


def _frame(frame: Frame, depth: int) -> Iterator[str]:
    box = frame.box
    yield f'<g transform="translate({box.x:g} {box.y:g})">'
    yield f'<rect class="frame{" odd" * (depth % 2 == 0)}" width="{box.width:g}" height="{box.height:g}" rx="12"/>'
    yield _words(frame.title, frame.title_x, PADDING, centred=False)
    for inner in frame.frames:
        yield from _frame(inner, depth + 1)
    # Where wires share a stretch, the last one shows.
    wires = sorted(frame.wires, key=lambda wire: (not wire.idle, not wire.edge.is_failure))
    yield from map(_wire, wires)
    yield from (_label(wire, wire.link.label) for wire in wires if wire.link.label)
    yield from map(_card, frame.cards)
    yield "</g>"


def _card(card: Card) -> str:
    node, box = card.node, card.box
    x, y = box.centre
    parts = [
        f"<title>{escape(f'{node.name} ({node.type or node.kind})'.strip())}</title>",
        _rectangle(box, 7 if node.type else min(box.height / 2, 16)),
        _centred_words(card.lines, box),
    ]
    if node.kind == "funnel":
        parts.append(f'<path class="mark" d="M{x - 6:g} {y - 4:g}h12l-4.5 5v6l-3 -2v-4z"/>')
    if (length := card.time_share * (box.width - 2 * PADDING)) >= 1:
        start = f"{box.x + PADDING:g} {box.y + box.height - 5:g}"
        parts.append(f'<path class="time" stroke-width="3" stroke-linecap="round" d="M{start}h{length:.0f}"/>')
    classes = f"node {'failure' if node.is_for_failures else node.kind} {card.state}"
    return f'<g class="{classes.strip()}">{"".join(parts)}</g>'


def _tone(wire: Wire) -> str:
    return " idle" if wire.idle else " bad" if wire.edge.is_failure else ""


def _wire(wire: Wire) -> str:
    *points, (x, y) = wire.link.points
    line = f'<path class="wire{_tone(wire)}" d="{_rounded([*points, (x, y - _ARROW)])}"/>'
    return f'{line}<path class="mark{_tone(wire)}" d="M{x:g} {y - 0.5:g}l-4 -{_ARROW}h8z"/>'


def _label(wire: Wire, box: Box) -> str:
    title = f"<title>{escape(', '.join(wire.edge.relationships))}</title>"
    return f'<g class="label{_tone(wire)}">{title}{_rectangle(box, 9)}{_centred_words(wire.lines, box)}</g>'


def _rounded(points: list[Point]) -> str:
    def towards(corner: Point, other: Point, by: float) -> str:
        share = by / dist(corner, other)
        return " ".join(f"{a + (b - a) * share:g}" for a, b in zip(corner, other, strict=True))

    path = "M{:g} {:g}".format(*points[0])
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        radius = min(_CORNER, dist(before, corner) / 2, dist(corner, after) / 2)
        path += f"L{towards(corner, before, radius)}Q{corner[0]:g} {corner[1]:g} {towards(corner, after, radius)}"
    return path + "L{:g} {:g}".format(*points[-1])


def _rectangle(box: Box, radius: float) -> str:
    return f'<rect x="{box.x:g}" y="{box.y:g}" width="{box.width:g}" height="{box.height:g}" rx="{radius:g}"/>'


def _centred_words(lines: list[Line], box: Box) -> str:
    x, y = box.centre
    return _words(lines, x, y - sum(line.font.leading for line in lines) / 2, centred=True)


def _words(lines: list[Line], x: float, top: float, *, centred: bool) -> str:
    elements = []
    for words, font, tone in lines:
        baseline = top + font.leading / 2 + font.size * 0.35
        extras = ' font-weight="bold"' * font.bold + ' text-anchor="middle"' * centred
        place = f'x="{x:g}" y="{baseline:.1f}"'
        elements.append(f'<text class="{tone}" {place} font-size="{font.size}"{extras}>{escape(words)}</text>')
        top += font.leading
    return "".join(elements)
