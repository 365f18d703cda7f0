"""Which of an explorer's positions to record, when there are too many."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import count as count_from
from math import ceil, floor, log10, prod
from typing import Any

import ipywidgets as widgets
import numpy as np

from regbook.explore.engine.controls import Control, as_shown, positions, require_reachable

_SHORT = 12
_OFTEN_ASKED_FOR = (0, 0.1, 0.25, 0.5, 1, 5, 10)


def thinned(
    controls: Mapping[str, Control], most: int, named: Collection[float]
) -> dict[str, list]:
    """Choose values for each control, with about `most` combinations in all.

    A menu keeps all its choices. A slider keeps its ends, its present value and any `named` number
    within its reach. Between those it prefers round numbers.
    """
    counts = {name: len(positions(control)) for name, control in controls.items()}
    sliders = [name for name, control in controls.items() if not is_menu(control)]
    # A short slider, such as the steps of a search, is the last to lose any.
    worth = {name: 3 if counts[name] <= _SHORT else 1 for name in sliders}
    while True:
        kept = {name: _spread(control, counts[name], named) for name, control in controls.items()}
        longest = max(
            (n for n in sliders if counts[n] > 2), key=lambda n: counts[n] / worth[n], default=None
        )
        if prod(map(len, kept.values())) <= most or longest is None:
            return kept
        counts[longest] = min(int(0.9 * counts[longest]), most)


def is_menu(control: Control) -> bool:
    """Tell a menu from a slider."""
    return isinstance(control, widgets.Dropdown)


def _spread(control: Control, count: int, named: Collection[float]) -> list[Any]:
    every, is_listed = positions(control), hasattr(control, "options")
    is_count = isinstance(control, widgets.IntSlider)
    steps = np.linspace(0, 1, count)
    if is_count and count < len(every):  # From 1 to 2 matters more than from 101 to 102.
        places = np.arange(count) + (len(every) - count) * steps**3
    else:
        places = (len(every) - 1) * steps
    wanted = [every[place] for place in places.round().astype(int)]
    is_logarithmic = isinstance(control, widgets.FloatLogSlider)
    if not is_listed and (count < len(every) or is_logarithmic):
        trios = zip(wanted, wanted[1:], wanted[2:], strict=False)
        wanted[1:-1] = [_roundest((a + b) / 2, b, (b + c) / 2) for a, b, c in trios]
    usual = [number for number in _OFTEN_ASKED_FOR if count > 3 and number in every]
    for number in [*named, *usual]:
        with suppress(ValueError):
            value = int(number) if is_count and number == int(number) else number
            require_reachable("", control, value)
            wanted.append(value)
    if is_listed:
        return [value for value in every if value in wanted or value == control.value]
    if is_count:
        return sorted({*map(round, wanted), control.value})
    values = [*(as_shown(control, float(value)) for value in wanted), control.value]
    return sorted({as_shown(control, value): value for value in values}.values())


def _roundest(low: float, near: float, high: float) -> float:
    """Return the multiple of the largest of ... 10, 5, 1, 0.5 ... that lies in a range."""
    if low == high:
        return near
    powers = count_from(ceil(log10(max(abs(low), abs(high)))), -1)
    units = (10.0**power / part for power in powers for part in (1, 2))
    unit = next(unit for unit in units if ceil(low / unit) <= floor(high / unit))
    return unit * min(max(round(near / unit), ceil(low / unit)), floor(high / unit))
