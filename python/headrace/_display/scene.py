"""A flow's outline with its words chosen, measured and placed."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil
from typing import Literal, NamedTuple

from headrace._display import text
from headrace._display.outline import Edge, Group, Node, means_failure
from headrace._layout import Box, Link, Spacing, lay_out, move
from headrace._report import Report

SPACING = Spacing(across=28, down=12, between_lines=9, between_parts=40, row_width=1000)
PADDING = 12
"""Between a card's edge and its words."""
MARGIN = 20
"""Between a frame and what it holds."""
_CARD_ROOM = (132, 204)
_MOST_ENDINGS = 3


class Font(NamedTuple):
    size: int
    leading: int
    bold: bool = False


NAME, PORT, NOTE = Font(13, 17, bold=True), Font(12, 16, bold=True), Font(11, 15)


class Line(NamedTuple):
    text: str
    font: Font
    tone: Literal["ink", "muted", "bad"]

    @property
    def width(self) -> float:
        return text.width(self.text, self.font.size, bold=self.font.bold)


@dataclass
class Card:
    node: Node
    lines: list[Line]
    box: Box
    state: Literal["", "idle", "troubled", "failed"] = ""
    time_share: float = 0
    """Of the slowest processor's time."""


@dataclass
class Wire:
    edge: Edge
    lines: list[Line]
    link: Link
    idle: bool


@dataclass
class Frame:
    """A group. The coordinates of what it holds start at its own corner."""

    title: list[Line]
    cards: list[Card]
    frames: list["Frame"]
    wires: list[Wire] = field(default_factory=list)
    box: Box = field(default_factory=lambda: Box(0, 0))
    title_x: float = MARGIN


class Figures:
    """What a run did, by node."""

    def __init__(self, report: Report, failed_id: str | None) -> None:
        self.nodes = report.nodes
        self.longest = max((node.seconds for node in self.nodes), default=0)
        self.carried: Counter[tuple[int | None, int | None]] = Counter()
        for connection in report.connections:
            self.carried[connection.source, connection.destination] += connection.carried
        # Copies of a group share identifiers, and the run got no further than the copy that failed.
        suspects = [number for number, node in enumerate(self.nodes) if node.id == failed_id]
        self.failed = max(suspects, key=lambda number: (self.arrived(number) > 0, number), default=None)

    def arrived(self, number: int) -> int:
        return self.nodes[number].taken or sum(count for (_, end), count in self.carried.items() if end == number)


def stage(group: Group, figures: Figures | None, *, is_top: bool = True) -> Frame:
    cards = {node: _card(node, group, figures, is_top) for node in group.nodes}
    processors = [card.box for card in cards.values() if card.node.type]
    for box in processors:
        box.width = max(box.width for box in processors)
    frame = Frame(
        _lines(group.name, NAME, "ink" if is_top else "muted", 480 if is_top else 220, 2),
        list(cards.values()),
        [stage(child, figures, is_top=False) for child in group.groups],
    )
    # A link reaches a port of an inner group by the frame around it.
    ends = {node: (card.box, card.box) for node, card in cards.items()}
    ends |= {card.node: (inner.box, card.box) for inner in frame.frames for card in inner.cards}

    def offset(node: Node) -> float:
        outer, box = ends[node]
        return 0 if outer is box else box.centre[0] - outer.width / 2

    for edge in group.edges:
        carried = figures.carried[edge.source.number, edge.target.number] if figures else None
        lines = _label(edge, carried)
        label = _around(lines, 7, 2) if lines else None
        offsets = offset(edge.source), offset(edge.target)
        link = Link(ends[edge.source][0], ends[edge.target][0], label, edge.is_failure, *offsets)
        frame.wires.append(Wire(edge, lines, link, idle=carried == 0))
    _arrange(frame)
    for wire in frame.wires:
        (source_frame, source), (target_frame, target) = ends[wire.edge.source], ends[wire.edge.target]
        points = wire.link.points
        if source_frame is not source:
            points[0] = (points[0][0], source_frame.y + source.y + source.height)
        if target_frame is not target:
            points[-1] = (points[-1][0], target_frame.y + target.y)
    return frame


def _arrange(frame: Frame) -> None:
    boxes = [card.box for card in frame.cards] + [inner.box for inner in frame.frames]
    links = [wire.link for wire in frame.wires]
    width, height = lay_out(boxes, links, SPACING)
    title = _around(frame.title, 0, 0)
    # The title stands in the first gap between the lines that come in from above, or in a new one on the left.
    entries = sorted(box.centre[0] for box in boxes if box.pin == "top")
    gaps = pairwise([-PADDING, *entries, max(width, 0 if entries else title.width) + PADDING])
    start = next((left + PADDING for left, right in gaps if right - left >= title.width + 2 * PADDING), None)
    extra = ceil(title.width + PADDING - entries[0]) if start is None else 0
    top = title.height + 2 * PADDING
    move(boxes, links, MARGIN + extra, top)
    frame.title_x = MARGIN + (start or 0)
    frame.box.width = 2 * ceil(max(width + extra, title.width) / 2 + MARGIN)
    frame.box.height = top + height + (MARGIN if boxes else 0)


def _card(node: Node, group: Group, figures: Figures | None, is_top: bool) -> Card:
    if node.kind == "funnel":
        card = Card(node, [], Box(24, 24))
    elif node.type:
        lines = _lines(node.name, NAME, "ink", _CARD_ROOM[1], 3)
        notes = [node.type] * (node.type != node.name) + ["disabled"] * node.disabled
        lines += _lines(" · ".join(notes), NOTE, "muted", _CARD_ROOM[1], 2)
        if figures and node.number is not None:
            lines += _tally(node, node.number, group, figures)
        card = Card(node, lines, _around(lines, PADDING, 10))
        card.box.width = max(card.box.width, _CARD_ROOM[0] + 2 * PADDING)
    else:
        lines = _lines(node.name or node.kind, PORT, "ink", 160, 2)
        if figures and node.number is not None and is_top:
            lines.append(Line(text.counted(figures.arrived(node.number), "FlowFile"), NOTE, "muted"))
        card = Card(node, lines, _around(lines, 16, 6))
        card.box.pin = None if is_top else "top" if node.kind == "input" else "bottom"
    if figures and node.number is not None:
        tally = figures.nodes[node.number]
        if node.number == figures.failed:
            card.state = "failed"
        elif any(count and means_failure(name) for name, count in tally.routed.items()):
            card.state = "troubled"
        elif not figures.arrived(node.number) and not any(tally.routed.values()):
            card.state = "idle"
        card.time_share = tally.seconds / figures.longest if node.type and tally.seconds else 0
    elif node.disabled:
        card.state = "idle"
    return card


def _tally(node: Node, number: int, group: Group, figures: Figures) -> list[Line]:
    tally = figures.nodes[number]
    connected = {name for edge in group.edges if edge.source is node for name in edge.relationships}
    # An input that is let go once it has been replaced is no output.
    routed = {name: count for name, count in tally.routed.items() if name != "original" or name in connected}
    counts = f"{figures.arrived(number):,} in · {sum(routed.values()):,} out"
    lines = [Line(f"{counts} · {text.duration(tally.seconds)}" if tally.seconds else counts, NOTE, "ink")]
    ended = [(name, count) for name, count in routed.items() if count and name not in connected]
    for name, count in sorted(ended, key=lambda it: not means_failure(it[0]))[:_MOST_ENDINGS]:
        lines += _lines(f"{count:,} ended at {name}", NOTE, "bad" if means_failure(name) else "muted", _CARD_ROOM[1], 1)
    if rest := ended[_MOST_ENDINGS:]:
        lines.append(Line(f"and at {len(rest)} more", NOTE, "muted"))
    return [*lines, Line("The run failed here", NOTE, "bad")] if number == figures.failed else lines


def _label(edge: Edge, carried: int | None) -> list[Line]:
    tone: Literal["bad", "muted"] = "bad" if edge.is_failure and carried != 0 else "muted"
    lines = _lines(", ".join(edge.relationships), NOTE, tone, 150, 3)
    if carried and lines:
        lines[-1] = lines[-1]._replace(text=f"{lines[-1].text} · {carried:,}")
    return lines or ([Line(f"{carried:,}", NOTE, tone)] if carried and edge.source.kind != "input" else [])


def _lines(words: str, font: Font, tone: Literal["ink", "muted", "bad"], room: float, most: int) -> list[Line]:
    return [Line(line, font, tone) for line in text.wrap(words, font.size, room, most, bold=font.bold) if line]


def _around(lines: list[Line], across: int, down: int) -> Box:
    width = max((line.width for line in lines), default=0)
    return Box(2 * ceil(width / 2 + across), sum(line.font.leading for line in lines) + 2 * down)
