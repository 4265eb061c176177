"""A run that is under way, as HTML."""

from headrace import _core
from headrace._display.outline import outline
from headrace._display.page import muted, panel, shortened, table
from headrace._display.text import duration

_MOST_ROWS = 12


def progress_html(definition: _core.Definition, tallies: list[tuple[int, int, float]], seconds: float) -> str:
    nodes = [node for group in outline(definition).walk() for node in group.nodes]
    rows = [
        (node.name, taken or sent, busy)
        for node, (taken, sent, busy) in zip(nodes, tallies, strict=True)
        if node.kind == "processor"
    ]
    busiest = sorted(range(len(rows)), key=lambda index: -rows[index][2])[:_MOST_ROWS]
    shown = (rows[index] for index in sorted(busiest))
    cells = [(shortened(name), f"{done:,}", shortened(duration(busy)) if busy else "") for name, done, busy in shown]
    heading = f"<b>{shortened(definition.name)}</b> {muted(f'running for {duration(seconds)}')}"
    return panel(heading + table(cells, ["Processor", "FlowFiles", "Time"], numbers_from=1))
