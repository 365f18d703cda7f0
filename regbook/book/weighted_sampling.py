"""Turning uniforms into weighted draws, by the methods that R's `sample` picks."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Positions = NDArray[np.intp]

MOST_FOR_INVERSION = 200  # with more items of appreciable weight, R uses Walker's alias method


def draw_with_replacement(shares: Floats, uniforms: Floats) -> Positions:
    """Return a position for each uniform."""
    if np.count_nonzero(len(shares) * shares > 0.1) > MOST_FOR_INVERSION:
        return _draw_by_alias(shares, uniforms)
    order = _heaviest_first(shares)
    return order[np.searchsorted(shares[order].cumsum()[:-1], uniforms)]


def draw_without_replacement(shares: Floats, uniforms: Floats) -> Positions:
    """Return a different position for each uniform."""
    order, mass = _heaviest_first(shares), 1.0
    taken = np.empty(len(uniforms), dtype=np.intp)
    for draw, uniform in enumerate(uniforms):
        place = np.searchsorted(shares[order].cumsum()[:-1], mass * uniform)
        taken[draw] = order[place]
        mass -= shares[order[place]]
        order = np.delete(order, place)
    return taken


def _heaviest_first(shares: Floats) -> Positions:
    """Order the positions by heapsort. It is unstable, and R's draws follow its order of ties."""
    weights, heap = shares.tolist(), list(range(len(shares)))

    def sink(node: int, end: int) -> None:
        while (child := 2 * node + 1) < end:
            if child + 1 < end and weights[heap[child + 1]] < weights[heap[child]]:
                child += 1
            if weights[heap[node]] <= weights[heap[child]]:
                return
            heap[node], heap[child] = heap[child], heap[node]
            node = child

    for node in reversed(range(len(heap) // 2)):
        sink(node, len(heap))
    for end in reversed(range(1, len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sink(0, end)
    return np.array(heap, dtype=np.intp)


def _draw_by_alias(shares: Floats, uniforms: Floats) -> Positions:
    """Give each item an equal slot, and fill what a light item leaves of it with a heavy one."""
    n = len(shares)
    filled, alias = n * shares, np.arange(n)
    light, heavy = np.flatnonzero(filled < 1).tolist(), np.flatnonzero(filled >= 1).tolist()
    for item in light:
        if not heavy:
            break
        alias[item] = donor = heavy[-1]
        filled[donor] += filled[item] - 1
        if filled[donor] < 1:
            light.append(heavy.pop())
    slots = (n * uniforms).astype(np.intp)
    return np.where(n * uniforms < filled[slots] + slots, slots, alias[slots])
