"""Orders each layer so that few links cross."""

from bisect import bisect_right, insort
from statistics import fmean

from headrace._layout.layers import Layers, Slot, Stop

_SWEEPS = 12
_MOST_SLOTS_TO_SWEEP_OFTEN = 2000


def reduce_crossings(layers: Layers) -> None:
    for layer in layers:
        _number(layer)
    fewest, best = _crossings(layers), [layer.copy() for layer in layers]
    for sweep in range(_SWEEPS if sum(map(len, layers)) <= _MOST_SLOTS_TO_SWEEP_OFTEN else 2):
        if not fewest:
            break
        downwards = sweep % 2 == 0
        for layer in layers if downwards else reversed(layers):
            _sort(layer, downwards)
        for layer in layers + layers[::-1]:
            _swap_neighbours(layer, on_a_tie=sweep % 4 >= 2)
        if (crossings := _crossings(layers)) < fewest:
            fewest, best = crossings, [layer.copy() for layer in layers]
    layers[:] = best
    for layer in layers:
        _number(layer)


def _number(layer: list[Slot]) -> None:
    for index, slot in enumerate(layer):
        slot.index = index


def _place(stop: Stop) -> float:
    return stop.slot.index + stop.offset / (stop.slot.width + 1)


def _far_ends(slot: Slot, above: bool) -> list[float]:
    return [_place(tie.upper) for tie in slot.ties_up] if above else [_place(tie.lower) for tie in slot.ties_down]


def _sort(layer: list[Slot], by_above: bool) -> None:
    """Each slot goes to the mean of its neighbours. One that has none keeps its place."""
    means = {slot: fmean(ends) for slot in layer if (ends := _far_ends(slot, by_above))}
    in_order = iter(sorted(means, key=means.__getitem__))
    layer[:] = [next(in_order) if slot in means else slot for slot in layer]
    _number(layer)


def _swap_neighbours(layer: list[Slot], on_a_tie: bool) -> None:
    ends = {slot: (_far_ends(slot, True), _far_ends(slot, False)) for slot in layer}

    def crossings(left: Slot, right: Slot) -> int:
        return sum(a > b for side in (0, 1) for a in ends[left][side] for b in ends[right][side])

    for index in [*range(len(layer) - 1), *reversed(range(len(layer) - 2))]:
        left, right = layer[index : index + 2]
        if (now := crossings(left, right)) and crossings(right, left) < now + on_a_tie:
            layer[index : index + 2] = right, left
    _number(layer)


def _crossings(layers: Layers) -> int:
    total = 0
    for layer in layers:
        passed: list[float] = []
        for _, lower in sorted((_place(tie.upper), _place(tie.lower)) for slot in layer for tie in slot.ties_down):
            total += len(passed) - bisect_right(passed, lower)
            insort(passed, lower)
    return total
