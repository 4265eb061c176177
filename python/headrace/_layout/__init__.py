"""Lays out a directed graph from top to bottom, in layers, with right-angled links.

A link leaves the bottom of a box and enters the top of one. It and its label have a place of their own in every layer
that they cross, which is why nothing overlaps.
"""

from headrace._layout.layers import layered
from headrace._layout.ordering import reduce_crossings
from headrace._layout.placing import place_across, place_down
from headrace._layout.shapes import Box, Link, Point, Spacing, move

__all__ = ["Box", "Link", "Point", "Spacing", "lay_out", "move"]


def lay_out(boxes: list[Box], links: list[Link], spacing: Spacing) -> Point:
    """Moves the boxes and labels, gives each link its points, and returns the size of it all."""
    parts = [(_lay_out_part(*part, spacing), *part) for part in _connected_parts(boxes, links)]
    # Nothing may stand over or under a pinned box, so then all parts share one row.
    row_width = float("inf") if any(box.pin for box in boxes) else spacing.row_width
    x = y = width = height = 0.0
    for (part_width, part_height), part_boxes, part_links in parts:
        if x and x + part_width > max(row_width, width):
            x, y = 0.0, height + spacing.between_parts
        move(part_boxes, part_links, x, y)
        width, height = max(width, x + part_width), max(height, y + part_height)
        x += part_width + spacing.between_parts
    return width, height


def _lay_out_part(boxes: list[Box], links: list[Link], spacing: Spacing) -> Point:
    layers, paths = layered(boxes, links)
    reduce_crossings(layers)
    return place_across(layers, spacing), place_down(layers, paths, spacing)


def _connected_parts(boxes: list[Box], links: list[Link]) -> list[tuple[list[Box], list[Link]]]:
    """The largest comes first."""
    neighbours: dict[Box, list[Box]] = {box: [] for box in boxes}
    for link in links:
        neighbours[link.source].append(link.target)
        neighbours[link.target].append(link.source)
    first_of: dict[Box, Box] = {}
    parts: dict[Box, tuple[list[Box], list[Link]]] = {}
    for box in boxes:
        waiting = [box]
        while waiting:
            if (reached := waiting.pop()) not in first_of:
                first_of[reached] = box
                waiting += neighbours[reached]
        parts.setdefault(first_of[box], ([], []))[0].append(box)
    for link in links:
        parts[first_of[link.source]][1].append(link)
    return sorted(parts.values(), key=lambda part: -sum(box.height for box in part[0]))
