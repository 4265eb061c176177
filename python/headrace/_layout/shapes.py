"""What is laid out."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]


class Spacing(NamedTuple):
    across: int
    """Between neighbours in a layer."""
    down: int
    """Between a layer and the next, or the nearest level stretch of a link."""
    between_lines: int
    between_parts: int
    row_width: int
    """Where parts that have no link between them start a new row."""


@dataclass(eq=False)
class Box:
    width: float
    height: float
    pin: Literal["top", "bottom"] | None = None
    """The side from which a line must be able to reach it from outside."""
    x: float = 0
    y: float = 0

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2


@dataclass(eq=False)
class Link:
    source: Box
    target: Box
    label: Box | None = None
    aside: bool = False
    """It gives way, so that the others run straight."""
    source_offset: float = 0
    """How far right of the box's centre it leaves."""
    target_offset: float = 0
    points: list[Point] = field(default_factory=list)
    """Its ends and corners."""


def move(boxes: list[Box], links: list[Link], right: float, down: float) -> None:
    for box in boxes + [link.label for link in links if link.label]:
        box.x, box.y = box.x + right, box.y + down
    for link in links:
        link.points = [(x + right, y + down) for x, y in link.points]
