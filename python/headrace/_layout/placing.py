"""Gives ordered layers their coordinates."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil

from headrace._layout.layers import Layers, Paths, Slot, Stop
from headrace._layout.shapes import Spacing
from headrace._layout.simplex import Constraint, solve


def place_across(layers: Layers, spacing: Spacing) -> float:
    """Keeps neighbours apart and links as straight as can be. Returns the width."""
    slots = [slot for layer in layers for slot in layer]
    number = {slot: index for index, slot in enumerate(slots)}
    constraints = [
        Constraint(number[left], number[right], _distance(left, right, spacing), 0)
        for layer in layers
        for left, right in pairwise(layer)
    ]
    # A variable that stays left of both ends of a tie, as near as it can, costs as much as they are apart.
    ties = [tie for slot in slots for tie in slot.ties_down]
    for helper, tie in enumerate(ties, len(slots)):
        constraints += [Constraint(helper, number[end.slot], -round(end.offset), tie.weight) for end in tie[:2]]
    values = solve(len(slots) + len(ties), constraints, centred=True)
    left_edge = min(values[number[slot]] - ceil(slot.width / 2) for slot in slots)
    for slot in slots:
        slot.x = values[number[slot]] - left_edge
        if slot.box:
            slot.box.x = slot.x - slot.width / 2
    return max(slot.x + slot.width / 2 for slot in slots)


def _distance(left: Slot, right: Slot, spacing: Spacing) -> int:
    are_boxes = all(slot.box and not slot.is_label for slot in (left, right))
    return ceil((left.width + right.width) / 2 + (spacing.across if are_boxes else spacing.across * 0.6))


@dataclass(eq=False)
class _Rail:
    """The level line between two layers that links with a common end share, and where legs leave it."""

    legs_up: set[float] = field(default_factory=set)
    legs_down: set[float] = field(default_factory=set)
    y: float = 0

    @property
    def span(self) -> tuple[float, float]:
        return min(self.legs_up | self.legs_down), max(self.legs_up | self.legs_down)


def place_down(layers: Layers, paths: Paths, spacing: Spacing) -> float:
    """Stacks the layers with room for the links between them, and gives the links their points. Returns the height."""
    gaps: list[dict[Stop, _Rail]] = [defaultdict(_Rail) for _ in layers]
    rails = {link: _rails_along(stops, gaps) for link, stops in paths.items()}
    y = 0.0
    for index, (layer, gap) in enumerate(zip(layers, gaps, strict=True)):
        boxes = [(slot.box, slot.is_label) for slot in layer if slot.box]
        height = max((box.height for box, _ in boxes), default=0)
        for box, is_label in boxes:
            box.y = y + (height - box.height) // 2 * is_label
        y += height
        levels = _levels([rail for rail in gap.values() if rail.span[0] < rail.span[1]], spacing)
        for rail, level in levels.items():
            rail.y = y + spacing.down + level * spacing.between_lines
        if levels:
            y = max(rail.y for rail in levels) + spacing.down
        elif 0 < index < len(layers) - 2:
            y += spacing.down
        if gap and index % 2 == 0:
            y += spacing.down // 2  # for the arrowheads
    for link, stops in paths.items():
        hops = zip(pairwise(stops), rails[link], strict=True)
        label_y = link.label.centre[1] if link.label else 0
        corners = [(stop.x, rail.y if rail else label_y) for (a, b), rail in hops if a.x != b.x for stop in (a, b)]
        link.points = [(stops[0].x, link.source.y + link.source.height), *corners, (stops[-1].x, link.target.y)]
    return y


def _rails_along(stops: list[Stop], gaps: list[dict[Stop, _Rail]]) -> list[_Rail | None]:
    rails: list[_Rail | None] = []
    for a, b in pairwise(stops):
        if _joins_sideways(a, b):
            rails.append(None)
            continue
        # A gap has the number of the layer over it. Links part under a layer of boxes, and meet over one.
        turns_down = a.slot.layer == b.slot.layer and b is stops[-1]
        gap = min(a.slot.layer, b.slot.layer) - turns_down
        rail = gaps[gap][a if gap % 2 else b]
        for stop in (a, b):
            (rail.legs_up if stop.slot.layer == gap else rail.legs_down).add(stop.x)
        rails.append(rail)
    return rails


def _joins_sideways(label: Stop, onward: Stop) -> bool:
    """Whether a line to the same place passes right beside the label, so that the link needs no rail to reach it."""
    if not (label.slot.is_label and label.slot.box and label.slot.layer % 2 == 0):
        return False
    lines = (tie.upper for tie in onward.slot.ties_up if tie.lower == onward and tie.upper.slot.ties_up)
    return any(not it.slot.box and abs(it.slot.index - label.slot.index) == 1 and it.x == onward.x for it in lines)


def _levels(rails: list[_Rail], spacing: Spacing) -> dict[_Rail, int]:
    """Puts rails that overlap one under another, in an order in which few legs cross a rail."""
    spans, near = {rail: rail.span for rail in rails}, spacing.between_lines

    def cost(upper: _Rail, lower: _Rail) -> int:
        crossing = sum(spans[lower][0] <= x <= spans[lower][1] for x in upper.legs_down)
        crossing += sum(spans[upper][0] <= x <= spans[upper][1] for x in lower.legs_up)
        # Two legs on one line would read as one link.
        return crossing + 100 * sum(abs(a - b) < near / 2 for a in upper.legs_down for b in lower.legs_up)

    def overlap(a: _Rail, b: _Rail) -> bool:
        return a is not b and spans[a][0] - near < spans[b][1] and spans[b][0] - near < spans[a][1]

    regrets = {a: {b: max(0, cost(a, b) - cost(b, a)) for b in rails if overlap(a, b)} for a in rails}
    waiting = {rail: sum(regrets[rail].values()) for rail in rails}
    levels: dict[_Rail, int] = {}
    while waiting:
        rail = min(waiting, key=waiting.__getitem__)
        del waiting[rail]
        levels[rail] = max((levels[other] + 1 for other in regrets[rail] if other in levels), default=0)
        for other in regrets[rail].keys() & waiting.keys():
            waiting[other] -= regrets[other][rail]
    return levels
