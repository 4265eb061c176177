"""A flow as the source of a Mermaid or Graphviz diagram."""

import re
from collections.abc import Iterator

from headrace._display.outline import Group, Node
from headrace._display.text import printable

_FAILURE_COLOUR = "#c22e3a"


def mermaid(top: Group) -> str:
    keys = _keys(top)

    def quoted(*lines: str) -> str:
        # Mermaid reads HTML, Markdown and directives inside quotes, but not inside its own character codes.
        coded = (re.sub(r"[^\w ,./-]|\b_|_\b", lambda it: f"#{ord(it[0])};", _one_line(line)) for line in lines)
        return '"' + ("<br>".join(coded) or " ") + '"'

    def members(group: Group, indent: str) -> Iterator[str]:
        for node in group.nodes:
            shape = "({})" if node.type else "(({}))" if node.kind == "funnel" else "([{}])"
            yield indent + keys[node] + shape.format(quoted(*_words(node)))
        for child in group.groups:
            yield f"{indent}subgraph {keys[child]}[{quoted(child.name)}]"
            yield from members(child, indent + "  ")
            yield f"{indent}end"

    lines = ["flowchart TD", *members(top, "  ")]
    for edge in (edge for group in top.walk() for edge in group.edges):
        label = f"|{quoted(', '.join(edge.relationships))}|" if edge.relationships else ""
        lines.append(f"  {keys[edge.source]} {'-.->' if edge.is_failure else '-->'}{label} {keys[edge.target]}")
    return "\n".join(lines) + "\n"


def dot(top: Group) -> str:
    keys = _keys(top)

    def quoted(*lines: str) -> str:
        escaped = (re.sub(r'["\\]', r"\\\g<0>", _one_line(line)).replace("&", "&amp;") for line in lines)
        return '"' + "\\n".join(escaped) + '"'

    def members(group: Group, indent: str) -> Iterator[str]:
        for node in group.nodes:
            shape = "" if node.type else ", shape=point" if node.kind == "funnel" else ", shape=ellipse"
            yield f"{indent}{keys[node]} [label={quoted(*_words(node))}{shape}]"
        for child in group.groups:
            yield f"{indent}subgraph cluster_{keys[child]} {{"
            yield f"{indent}  label={quoted(child.name)}"
            yield from members(child, indent + "  ")
            yield f"{indent}}}"

    lines = [f"digraph {quoted(top.name)} {{", "  node [shape=box, style=rounded]", *members(top, "  ")]
    for edge in (edge for group in top.walk() for edge in group.edges):
        colour = f', color="{_FAILURE_COLOUR}"' if edge.is_failure else ""
        lines.append(
            f"  {keys[edge.source]} -> {keys[edge.target]} [label={quoted(', '.join(edge.relationships))}{colour}]"
        )
    return "\n".join([*lines, "}"]) + "\n"


def _keys(top: Group) -> dict[Node | Group, str]:
    members: list[Node | Group] = [*top.walk(), *(node for group in top.walk() for node in group.nodes)]
    return {member: f"n{number}" for number, member in enumerate(members)}


def _words(node: Node) -> list[str]:
    return [word for word in dict.fromkeys([node.name, node.type]) if word]


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())
