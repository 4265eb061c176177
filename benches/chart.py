"""Draws the table of ratios in docs/performance.md as docs/performance.svg."""

import math
import re
from pathlib import Path
from xml.sax.saxutils import escape

DOCS = Path(__file__).resolve().parents[1] / "docs"
ROW = re.compile(r"^\|([^|]*)\|[^|]*\| `([a-z-]+)` \| [\d.]+ \| ([\d.]+) \|", re.MULTILINE)
TICKS = [0.5, 1, 2, 5, 10, 20, 50]
WIDTH, LEFT, TOP, LINE = 760, 330, 56, 24


def place(ratio: float) -> int:
    return round(LEFT + (WIDTH - LEFT - 50) * math.log(ratio / TICKS[0], TICKS[-1] / TICKS[0]))


def text(x: int, y: int, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def chart(rows: list[tuple[str, str, str]]) -> str:
    bottom, par = TOP + LINE * len(rows), place(1)
    parts = [text(12, 22, "Headrace's speed, times the peer's, on a logarithmic scale")]
    for tick in TICKS:
        parts.append(f'<path d="M{place(tick)} {TOP - 4}V{bottom}" stroke="{"#57606a" if tick == 1 else "#d8dee4"}"/>')
        parts.append(text(place(tick), TOP - 10, str(tick), "middle"))
    for number, (workload, peer, ratio) in enumerate(rows):
        y, end = TOP + LINE * number, place(float(ratio))
        colour = "#1f6feb" if end >= par else "#bf8700"
        parts.append(f'<rect x="{min(par, end)}" y="{y + 4}" width="{abs(end - par)}" height="16" fill="{colour}"/>')
        labels = [(12, workload.strip().replace("`", "")), (180, peer), (max(par, end) + 6, ratio)]
        parts.extend(text(x, y + 16, words) for x, words in labels)
    size = f'viewBox="0 0 {WIDTH} {bottom + 10}" width="{WIDTH}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="#1f2328">'
    return "\n".join([head, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "performance.svg").write_text(chart(ROW.findall((DOCS / "performance.md").read_text())))
