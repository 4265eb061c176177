"""Puts boxes in the odd layers, and the labels of links in the even ones between them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from headrace._layout.shapes import Box, Link
from headrace._layout.simplex import Constraint, solve

# How much it matters that a link runs straight on from a place.
_LOOSE, _FIRM, _RIGID = 2, 3, 12
_MAIN_LINK = 8


@dataclass(eq=False)
class Slot:
    """A place in a layer: of a box, of a label, or of a link that passes."""

    layer: int
    box: Box | None = None
    is_label: bool = False
    ties_up: list["Tie"] = field(default_factory=list)
    ties_down: list["Tie"] = field(default_factory=list)
    index: int = 0
    x: float = 0

    @property
    def width(self) -> float:
        return self.box.width if self.box else 0


class Stop(NamedTuple):
    slot: Slot
    offset: float = 0

    @property
    def x(self) -> float:
        return self.slot.x + round(self.offset)


class Tie(NamedTuple):
    upper: Stop
    lower: Stop
    weight: int


Layers: TypeAlias = list[list[Slot]]
Paths: TypeAlias = dict[Link, list[Stop]]


def layered(boxes: list[Box], links: list[Link]) -> tuple[Layers, Paths]:
    """The layers of a connected graph in a first order, and the stops of each link from its source to its target."""
    links = sorted(links, key=lambda link: link.aside)
    slots = {box: Slot(2 * rank + 1, box) for box, rank in _ranks(boxes, links).items()}
    weaver = _Weaver(slots, links)
    by_depth = sorted(links, key=lambda link: (link.aside, slots[link.source].layer))
    paths = {link: weaver.path(link) for link in by_depth}

    layers: Layers = [[] for _ in range(max(slot.layer for slot in slots.values()) + 2)]
    waiting, seen = [*sorted(slots.values(), key=lambda slot: slot.layer), *weaver.turns][::-1], set()
    while waiting:
        if (slot := waiting.pop()) not in seen:
            seen.add(slot)
            layers[slot.layer].append(slot)
            waiting += [tie.lower.slot for tie in reversed(slot.ties_down)]
    return layers, paths


class _Weaver:
    def __init__(self, slots: dict[Box, Slot], links: list[Link]) -> None:
        self.turns: list[Slot] = []
        """Where links that lead upwards come down again."""
        self._slots = slots
        self._trunks: dict[tuple[Stop, bool, int], Stop] = {}
        main = [link for link in links if not link.aside and slots[link.source].layer < slots[link.target].layer]
        self._leaving = Counter((link.source, link.source_offset) for link in main)
        self._arriving = Counter((link.target, link.target_offset) for link in main)

    def path(self, link: Link) -> list[Stop]:
        start, end = (
            Stop(self._slots[link.source], link.source_offset),
            Stop(self._slots[link.target], link.target_offset),
        )
        return self._down(link, start, end) if start.slot.layer < end.slot.layer else self._up(link, start, end)

    def _down(self, link: Link, start: Stop, end: Stop) -> list[Stop]:
        """After their labels, links to the same place run as one line."""
        leaving, arriving = self._leaving[link.source, start.offset], self._arriving[link.target, end.offset]
        scale = 1 if link.aside and (leaving or arriving or end.slot.ties_up) else _MAIN_LINK
        stops = [start, Stop(Slot(start.slot.layer + 1, link.label, is_label=True))]
        stays_with_source = not link.aside and leaving < arriving
        _tie(*stops, weight=scale * (_FIRM if stays_with_source else _LOOSE))
        joined = False
        for layer in range(start.slot.layer + 2, end.slot.layer):
            is_new = (key := (end, link.aside, layer)) not in self._trunks
            stop = self._trunks.setdefault(key, Stop(Slot(layer)))
            if not joined:
                _tie(stops[-1], stop, weight=scale * _RIGID if is_new else 1)
            joined = not is_new
            stops.append(stop)
        if not joined:
            if link.aside and len(stops) > 2:
                weight = _RIGID
            elif link.aside and end.slot.ties_up:
                weight = 1
            else:
                weight = scale * (_LOOSE if stays_with_source else _FIRM)
            _tie(stops[-1], end, weight=weight)
        return [*stops, end]

    def _up(self, link: Link, start: Stop, end: Stop) -> list[Stop]:
        """It turns under its source, climbs beside both boxes, and turns again over its target."""
        climb = [Stop(Slot(start.slot.layer, link.label, is_label=True))]
        climb += [Stop(Slot(layer)) for layer in range(start.slot.layer - 1, end.slot.layer - 1, -1)]
        for lower, upper in pairwise(climb):
            _tie(upper, lower, weight=_RIGID * _MAIN_LINK)
        under, over = Stop(Slot(start.slot.layer + 1)), Stop(Slot(end.slot.layer - 1))
        for upper, lower in [(start, under), (climb[0], under), (over, end), (over, climb[-1])]:
            _tie(upper, lower, weight=1)
        self.turns.append(over.slot)
        return [start, *climb, end]


def _tie(upper: Stop, lower: Stop, *, weight: int) -> None:
    tie = Tie(upper, lower, weight)
    upper.slot.ties_down.append(tie)
    lower.slot.ties_up.append(tie)


def _ranks(boxes: list[Box], links: list[Link]) -> dict[Box, int]:
    """Rows in which the links are as short as can be, and all but those that close a cycle lead down."""
    number = {box: index for index, box in enumerate(_downstream_order(boxes, links))}
    ends = [(*sorted([number[link.source], number[link.target]]), link.aside) for link in links]
    values = solve(len(boxes), [Constraint(a, b, 1, 1 if aside else _MAIN_LINK) for a, b, aside in ends if a != b])
    free = [values[number[box]] for box in boxes if not box.pin] or [0]
    pinned = {"top": min(free) - 1, "bottom": max(free) + any(not box.pin for box in boxes)}
    ranks = {box: pinned[box.pin] if box.pin else values[number[box]] for box in boxes}
    top = min(ranks.values())
    return {box: rank - top for box, rank in ranks.items()}


def _downstream_order(boxes: list[Box], links: list[Link]) -> list[Box]:
    """The reverse of the order in which a depth-first search from the sources leaves the boxes."""
    targets = defaultdict(list)
    for link in links:
        targets[link.source].append(link.target)
    fed = {link.target for link in links if link.source is not link.target}
    left, seen = [], set()
    waiting = [(box, False) for box in sorted(boxes, key=lambda box: box in fed)[::-1]]
    while waiting:
        box, is_done = waiting.pop()
        if is_done:
            left.append(box)
        elif box not in seen:
            seen.add(box)
            waiting += [(box, True), *((target, False) for target in reversed(targets[box]))]
    return left[::-1]
