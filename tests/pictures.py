"""Reads the geometry and the words back from an SVG that Headrace drew."""

import re
from itertools import combinations, pairwise
from typing import NamedTuple
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


class Shape(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    classes: tuple = ()
    words: tuple = ()

    def overlaps(self, other):
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def holds(self, other):
        return (
            self.left <= other.left
            and other.right <= self.right
            and self.top <= other.top
            and other.bottom <= self.bottom
        )


class Picture:
    def __init__(self, text):
        self.root = ElementTree.fromstring(text)
        self.nodes, self.labels, self.wires, self.tips = [], [], [], []
        self._read(self.root.find(f"{SVG}g"), 0, 0)

    def node(self, name):
        [node] = [node for node in self.nodes if node.words[:1] == (name,)]
        return node

    def assert_tidy(self):
        """Nothing overlaps, no wire crosses a node, and every wire leads from the bottom of one to the top of one."""
        assert not [(a, b) for a, b in combinations(self.nodes + self.labels, 2) if a.overlaps(b)]
        for wire, tip in zip(self.wires, self.tips, strict=True):
            assert wire[0] in [((node.left + node.right) / 2, node.bottom) for node in self.nodes]
            assert (tip[0], tip[1] + 0.5) in [((node.left + node.right) / 2, node.top) for node in self.nodes]
            stretches = [stretch(a, b) for a, b in pairwise(wire)]
            assert not [node for node in self.nodes if any(node.overlaps(it) for it in stretches)]
            assert sum(any(label.overlaps(it) for it in stretches) for label in self.labels) <= 1

    def _read(self, group, x, y):
        dx, dy = map(float, re.findall(r"[\d.]+", group.get("transform")))
        x, y = x + dx, y + dy
        frame = rectangle(group, x, y)
        for child in group:
            classes = child.get("class", "").split()
            if child.get("transform"):
                self._read(child, x, y)
            elif "node" in classes or "label" in classes:
                (self.nodes if "node" in classes else self.labels).append(shape := rectangle(child, x, y))
                assert frame.holds(shape)
            elif child.tag == f"{SVG}path":
                pairs = re.findall(r"(-?[\d.]+) (-?[\d.]+)", child.get("d"))
                points = [(x + float(across), y + float(down)) for across, down in pairs]
                self.wires.append(points) if "wire" in classes else self.tips.append(points[0])


def rectangle(group, x, y):
    left, top, width, height = (float(group.find(f"{SVG}rect").get(key, 0)) for key in ["x", "y", "width", "height"])
    words = tuple(text.text for text in group.findall(f"{SVG}text"))
    return Shape(x + left, y + top, x + left + width, y + top + height, tuple(group.get("class", "").split()), words)


def stretch(a, b):
    return Shape(min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1]))
