"""A run that is under way, as HTML."""

from headrace import _core
from headrace._display.outline import outline
from headrace._display.page import muted, panel, shortened, table
from headrace._display.text import duration

_MOST_ROWS = 12


def progress_html(definition: _core.Definition, tallies: list[tuple[int, int, float]], seconds: float) -> str:
    nodes = [node for group in outline(definition).walk() for node in group.nodes]
    rows = [(node.name, *tally) for node, tally in zip(nodes, tallies, strict=True) if node.kind == "processor"]
    busiest = sorted(rows, key=lambda row: -row[3])[:_MOST_ROWS]
    cells = [
        (shortened(name), f"{taken:,}", f"{sent:,}", shortened(duration(busy)) if busy else "")
        for name, taken, sent, busy in rows
        if (name, taken, sent, busy) in busiest
    ]
    heading = f"<b>{shortened(definition.name)}</b> {muted(f'running for {duration(seconds)}')}"
    return panel(heading + table(cells, ["Processor", "In", "Out", "Time"], numbers_from=1))
