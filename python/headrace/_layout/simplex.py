"""Network simplex, after Gansner, Koutsofios, North and Vo, "A Technique for Drawing Directed Graphs" (1993)."""

import heapq
from graphlib import TopologicalSorter
from typing import NamedTuple

# Every step leaves a valid answer, so a huge graph gets a less tidy one and not a long wait.
_WORK_LIMIT = 3_000_000


class Constraint(NamedTuple):
    """`high` is at least `low + distance`, and each unit between them costs `weight`."""

    low: int
    high: int
    distance: int
    weight: int


def solve(count: int, constraints: list[Constraint], *, centred: bool = False) -> list[int]:
    """The cheapest values of `count` variables, which the constraints connect without a cycle.

    With `centred`, what can move at no cost stands in the middle of its range.
    """
    tree = _Tree(count, constraints)
    for _ in range(_WORK_LIMIT // (count + len(constraints))):
        gain, child = min(tree.cut_values(), default=(0, 0))
        if gain >= 0:
            break
        tree.exchange(child)
    if centred:
        for gain, child in tree.cut_values():
            if gain == 0 and (limit := tree.limit(child)):
                tree.loosen(child, limit[0] // 2)
    return tree.values


class _Tree:
    """A spanning tree of constraints that have no slack."""

    def __init__(self, count: int, constraints: list[Constraint]) -> None:
        self.values = [0] * count
        self._touching: list[list[Constraint]] = [[] for _ in range(count)]
        self._branches: list[list[Constraint]] = [[] for _ in range(count)]
        self._slopes = [0] * count
        for each in constraints:
            self._touching[each.low].append(each)
            self._touching[each.high].append(each)
            self._slopes[each.low] -= each.weight
            self._slopes[each.high] += each.weight
        lower = {it: [each.low for each in self._touching[it] if each.high == it] for it in range(count)}
        for it in TopologicalSorter(lower).static_order():
            floors = (self.values[each.low] + each.distance for each in self._touching[it] if each.high == it)
            self.values[it] = max(floors, default=0)
        self._grow()
        self._survey()

    def cut_values(self) -> list[tuple[int, int]]:
        """For each variable but the root, what a unit of slack in the constraint that holds it would cost."""
        slopes = self._subtree_slopes
        return [(slopes[it] if stem.high == it else -slopes[it], it) for it, stem in self._stems.items()]

    def limit(self, child: int) -> tuple[int, Constraint] | None:
        """How far the subtree of `child` can move away from its parent, and the constraint that stops it."""
        inside, rises = set(self._subtree(child)), self._stems[child].high == child
        ahead = (each for it in inside for each in self._touching[it] if each[rises] not in inside)
        return min(((self._slack(each), each) for each in ahead), default=None)

    def loosen(self, child: int, by: int) -> None:
        step = by if self._stems[child].high == child else -by
        for it in self._subtree(child):
            self.values[it] += step

    def exchange(self, child: int) -> None:
        limit, stem = self.limit(child), self._stems[child]
        assert limit, "no weight is negative, so the cost has a floor"
        self.loosen(child, limit[0])
        self._branches[stem.low].remove(stem)
        self._branches[stem.high].remove(stem)
        self._join(limit[1])
        self._survey()

    def _slack(self, constraint: Constraint) -> int:
        return self.values[constraint.high] - self.values[constraint.low] - constraint.distance

    def _join(self, constraint: Constraint) -> None:
        self._branches[constraint.low].append(constraint)
        self._branches[constraint.high].append(constraint)

    def _subtree(self, child: int) -> list[int]:
        start = self._order.index(child)
        return self._order[start : start + self._sizes[child]]

    def _grow(self) -> None:
        """Slides the tree to its nearest neighbour until it has them all. Its members' values leave out `shift`."""
        above: list[tuple[int, Constraint]] = []
        below: list[tuple[int, Constraint]] = []
        members, shift, newest = {0}, 0, 0
        while len(members) < len(self.values):
            for each in self._touching[newest]:
                heapq.heappush(above if each.low == newest else below, (self._slack(each), each))
            for heap in (above, below):
                while heap and members.issuperset(heap[0][1][:2]):
                    heapq.heappop(heap)
            if above and (not below or above[0][0] - shift <= below[0][0] + shift):
                shift, nearest = above[0]
                newest = nearest.high
            else:
                shift, nearest = -below[0][0], below[0][1]
                newest = nearest.low
            members.add(newest)
            self.values[newest] -= shift
            self._join(nearest)

    def _survey(self) -> None:
        self._order: list[int] = []
        self._stems: dict[int, Constraint] = {}
        waiting, parents = [0], [0] * len(self.values)
        while waiting:
            self._order.append(it := waiting.pop())
            for branch in self._branches[it]:
                if (child := branch.low + branch.high - it) != parents[it]:
                    self._stems[child], parents[child] = branch, it
                    waiting.append(child)
        self._sizes, self._subtree_slopes = [1] * len(self.values), self._slopes.copy()
        for it in reversed(self._order[1:]):
            self._sizes[parents[it]] += self._sizes[it]
            self._subtree_slopes[parents[it]] += self._subtree_slopes[it]
