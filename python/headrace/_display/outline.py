"""What a picture shows of a flow definition."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, TypeAlias

from headrace import _core

Kind: TypeAlias = Literal["processor", "input", "output", "failure", "funnel", "remote"]

_OFTEN_WITH_FAILURE = re.compile("retry|retries|unmatched|invalid|not.found|denied|original", re.IGNORECASE)


def means_failure(relationship: str) -> bool:
    return re.search(r"\b(fail(ed|ures?)?|errors?)\b", relationship.replace("_", " "), re.IGNORECASE) is not None


@dataclass(eq=False)
class Node:
    kind: Kind
    name: str
    type: str = ""
    disabled: bool = False
    number: int | None = None
    """Its place among the nodes of a run's report."""

    @property
    def is_for_failures(self) -> bool:
        return self.kind == "failure" or (self.kind == "output" and means_failure(self.name))


@dataclass(eq=False)
class Edge:
    """All the connections from one node to another."""

    source: Node
    target: Node
    relationships: list[str] = field(default_factory=list)

    @property
    def is_failure(self) -> bool:
        if self.source.is_for_failures or self.target.is_for_failures:
            return True
        telling = [name for name in self.relationships if means_failure(name) or not _OFTEN_WITH_FAILURE.search(name)]
        return bool(telling) and all(map(means_failure, telling))


@dataclass(eq=False)
class Group:
    name: str
    nodes: list[Node]
    groups: list["Group"]
    edges: list[Edge]
    """An end is one of `nodes`, or a port of one of `groups`."""

    def walk(self) -> Iterator["Group"]:
        yield self
        for group in self.groups:
            yield from group.walk()


def outline(definition: _core.Definition) -> Group:
    return _group(definition.outline(), count())


def _group(entry: dict[str, Any], numbers: Iterator[int]) -> Group:
    sources: dict[tuple[str | None, str], Node] = {}
    targets: dict[tuple[str | None, str], Node] = {}

    def offer(ends: dict[tuple[str | None, str], Node], group: str, identifier: str, node: Node) -> None:
        # Copies of a group have ports with the same identifiers, and hand-written files leave the group out.
        ends[group, identifier] = node
        ends.setdefault((None, identifier), node)

    group = Group(entry["name"], [], [], [])
    for it in entry["nodes"]:
        type_name = it["type"].rpartition(".")[2]
        group.nodes.append(node := Node(it["kind"], it["name"] or type_name, type_name, it["disabled"], next(numbers)))
        if node.kind not in ("output", "failure"):
            offer(sources, entry["id"], it["id"], node)
        if node.kind != "input":
            offer(targets, entry["id"], it["id"], node)
    for child in entry["groups"]:
        group.groups.append(_group(child, numbers))
        for it, node in zip(child["nodes"], group.groups[-1].nodes, strict=False):
            if node.kind in ("input", "output", "failure"):
                offer(targets if node.kind == "input" else sources, child["id"], it["id"], node)
    group.nodes += [Node("remote", name, "Remote process group") for name in entry["remotes"]]

    edges: dict[tuple[Node, Node], Edge] = {}
    for connection in entry["connections"]:
        source, target = (
            ends.get((owner, identifier)) or ends.get((None, identifier))
            for ends, (owner, identifier) in [(sources, connection["source"]), (targets, connection["destination"])]
        )
        if source and target:
            names = edges.setdefault((source, target), Edge(source, target)).relationships
            names += [name for name in connection["relationships"] if name and name not in names]
    group.edges = list(edges.values())
    return group
