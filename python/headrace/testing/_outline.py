"""Finds the parts of a flow by the names that a test gives."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from headrace._errors import HeadraceError
from headrace._values import require

__tracebackhide__ = True


@dataclass
class Part:
    """A processor, port, funnel or service."""

    index: int
    id: str
    name: str
    group: str
    role: str
    terminated: list[str]
    label: str = ""
    """A name that no other part has."""

    def is_called(self, name: str) -> bool:
        return name in (self.label, self.id, self.name) or f"/{self.group}{self.name}".endswith(f"/{name}")


@dataclass
class Edge:
    index: int
    id: str
    name: str
    source: Part
    relationships: list[str]
    destination: Part

    def __str__(self) -> str:
        return f"{self.source.label} {' '.join([*self.relationships, '->'])} {self.destination.label}"


class Outline:
    def __init__(self, rows: dict[str, list[dict[str, Any]]]) -> None:
        self.nodes = [Part(index, **row) for index, row in enumerate(rows["nodes"])]
        self.services = [Part(index, **row) for index, row in enumerate(rows["services"])]
        paths = Counter(part.group + part.name for part in self.nodes + self.services)
        for part in self.nodes + self.services:
            path = part.group + part.name
            part.label = path if paths[path] == 1 else f"{path} ({part.id})"
        self.edges = [
            Edge(
                index,
                row["id"],
                row["name"],
                self.nodes[row["source"]],
                [name for name in row["relationships"] if name],
                self.nodes[row["destination"]],
            )
            for index, row in enumerate(rows["connections"])
        ]

    def having(self, role: str) -> list[Part]:
        return [node for node in self.nodes if node.role == role]

    def connected(self, node: Part) -> list[str]:
        """The relationships that a connection takes."""
        return list(dict.fromkeys(name for edge in self.edges if edge.source is node for name in edge.relationships))

    def relationships(self, node: Part) -> list[str]:
        """Those that the flow names. It is all that is known of a type that Headrace lacks."""
        return list(dict.fromkeys(self.connected(node) + node.terminated))

    def is_source(self, node: Part) -> bool:
        return not any(edge.destination is node and edge.source is not node for edge in self.edges)

    def edge(self, source: str, destination: str | None, relationship: str | None) -> Edge:
        """With no destination and no relationship, `source` may also be the connection's own name."""
        found = [edge for edge in self.edges if source and source in (edge.name, edge.id)]
        if not found or destination or relationship:
            found = [
                edge
                for edge in self.edges
                if edge.source.is_called(source)
                and (destination is None or edge.destination.is_called(destination))
                and relationship in (None, *edge.relationships)
            ]
        if len(found) == 1:
            return found[0]
        if found:
            listed = [f"{edge} ({edge.id})" for edge in found]
            raise HeadraceError(f"several connections fit; give both ends, a relationship or an identifier: {listed}")
        if leaving := [str(edge) for edge in self.edges if edge.source.is_called(source)]:
            raise HeadraceError(f"there is no such connection from {source!r}, only {leaving}")
        known = [edge.name for edge in self.edges if edge.name] + [edge.source.label for edge in self.edges]
        raise unknown("connection named, or leading from,", source, known)


def find(name: str, parts: Sequence[Part], kind: str) -> Part:
    require(name, str, f"a {kind} goes by its name")
    found = [part for part in parts if part.label == name] or [part for part in parts if part.is_called(name)]
    if not found:
        raise unknown(kind, name, (part.label for part in parts))
    if len(found) > 1:
        raise HeadraceError(f"{name!r} could be any of {[part.label for part in found]}; give one of those")
    return found[0]


def unknown(kind: str, name: str, known: Iterable[str]) -> HeadraceError:
    names = sorted(set(known))
    close = difflib.get_close_matches(name, names, 1)
    advice = f"did you mean {close[0]!r}?" if close else f"there are {names}" if names else "there are none"
    return HeadraceError(f"there is no {kind} {name!r}; {advice}")
