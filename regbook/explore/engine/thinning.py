"""Which of an explorer's positions to record, when there are too many."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from math import prod
from typing import Any

import ipywidgets as widgets
import numpy as np

from regbook.explore.engine.controls import Control, positions, require_reachable, written

_SHORT = 12


def thinned(
    controls: Mapping[str, Control], most: int, named: Collection[float]
) -> dict[str, list]:
    """Choose values for each control, with about `most` combinations in all.

    A menu keeps all its choices. A slider keeps its ends, its present value and any `named` number
    within its reach.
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
    for number in named:
        with suppress(ValueError):
            value = int(number) if is_count and number == int(number) else number
            require_reachable("", control, value)
            wanted.append(value)
    wanted.append(control.value)
    if is_listed:
        return [value for value in every if value in wanted]
    if is_count:
        return sorted(set(wanted))
    return sorted({written(float(value)): float(value) for value in wanted}.values())
