"""Positions on NiFi's canvas for a flow that was built in code."""

from typing import Any

from headrace._layout import Box, Link, Spacing, lay_out

# As NiFi draws them. A connection's label has a row for its relationships and one for its queue.
_SIZES = {"inputPorts": (240, 48), "processors": (352, 128), "outputPorts": (240, 48)}
_LABEL = (240, 48)
_SPACING = Spacing(across=64, down=24, between_lines=16, between_parts=128, row_width=2400)


def arrange(group: dict[str, Any]) -> None:
    """Sets the position of every port and processor, and the bends of every connection."""
    entries = [(entry, Box(*size)) for key, size in _SIZES.items() for entry in group[key]]
    boxes = {entry["identifier"]: box for entry, box in entries}
    labels = [Box(*_LABEL) for _ in group["connections"]]
    links = [
        Link(
            boxes[it["source"]["id"]], boxes[it["destination"]["id"]], label, it["selectedRelationships"] == ["failure"]
        )
        for it, label in zip(group["connections"], labels, strict=True)
    ]
    lay_out(list(boxes.values()), links, _SPACING)
    for entry, box in entries:
        entry["position"] = {"x": float(box.x), "y": float(box.y)}
    for connection, link, label in zip(group["connections"], links, labels, strict=True):
        # NiFi puts the label on a bend, so the stretch that carries it gets one.
        x, y = label.centre
        stretches = enumerate(zip(link.points[::2], link.points[1::2], strict=True))
        index = 2 * next(n for n, (a, b) in stretches if a[0] == x and min(a[1], b[1]) <= y <= max(a[1], b[1]))
        bends = link.points[1:-1]
        if (x, y) not in bends:
            bends.insert(index, (x, y))
        connection |= {"bends": [{"x": float(x), "y": float(y)} for x, y in bends], "labelIndex": index}
