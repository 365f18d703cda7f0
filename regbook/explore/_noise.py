"""Columns of pure noise, and whether the LASSO and a tree are taken in by them."""

from collections.abc import Iterable
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from regbook.common.arguments import require_whole
from regbook.common.text import literal
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import choice, stepped
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula import Design, design
from regbook.formula.gaps import dropped_note
from regbook.formula.limits import require_memory
from regbook.formula.row_order import by_label
from regbook.models.shrinkage.lasso import LassoPath
from regbook.models.trees.cart import fit_tree
from regbook.plot._style import BLUE, RED, label_axes

__all__ = ["noise"]

_COUNTS = (0, 3, 10, 30, 100, 300, 1500)
_CPS = (0.01, 0.003, 0.001, 0.0003, 0.0001)
_UNITS = {"as given": False, "standardised": True}
_ENTRIES, _SPLITS, _NAMES, _CELLS = 10, 30, 12, 2_000_000


@styled
def noise(
    formula: str, data: pd.DataFrame, *, max_noise: int | None = None, seed: int = 0
) -> Explorer:
    """Add standard normal columns, and see what the LASSO and a tree pick up (Section 12.2.2).

    The left panel shows the first ten predictors to enter the LASSO, and the right a tree's splits,
    those that best survive pruning first. A factor enters as its dummies. `max_noise` is 1,500 by
    default, or fewer on a long table.
    """
    rows = design(formula, data)
    real = list(rows.predictors.columns)
    if not real:
        raise ValueError(f"Name at least one predictor to set against the noise; got {formula!r}.")
    most = max(min(_COUNTS[-1], _CELLS // len(rows)), 1) if max_noise is None else max_noise
    require_memory(64 * len(rows) * require_whole("max_noise", most), "This noise", "Add less.")
    counts = [count for count in _COUNTS if count < most] + [most]
    padded = _with_noise(rows.take(by_label(rows.index)), most, require_whole("seed", seed, 0))

    @cache
    def with_noise(count: int) -> Design:
        return padded.with_terms(f"x{j}" for j in range(len(real) + count))

    @cache
    def entries(count: int, units: str) -> np.ndarray:
        path = LassoPath(with_noise(count), _UNITS[units], 4 * _ENTRIES)
        return _numbers(path.entry_order[:_ENTRIES])

    @cache
    def tree_splits(count: int, cp: float) -> np.ndarray:
        tree = fit_tree(with_noise(count), cp)
        nodes = sorted(tree.critical_cp, key=tree.critical_cp.__getitem__, reverse=True)
        return _numbers(tree.splits.predictor[nodes])

    figure, (left, right) = panels(2, sharey=True, width_ratios=(2, 3))
    lasso = _Picks(left, real, _ENTRIES, "order of entry", "The LASSO")
    tree = _Picks(right, real, _SPLITS, "splits, the most valuable first", "The tree")

    def update(noise: int, units: str, cp: float) -> Values:
        entered, splits = entries(noise, units), tree_splits(noise, cp)
        lasso.show(entered)
        tree.show(splits[:_SPLITS])
        return {
            "LASSO: real": int(np.sum(entered < len(real))),
            "LASSO: noise": int(np.sum(entered >= len(real))),
            "tree: real splits": int(np.sum(splits < len(real))),
            "tree: noise splits": int(np.sum(splits >= len(real))),
        }

    explorer = Explorer(
        figure,
        update,
        note=dropped_note(rows),
        noise=stepped("noise columns", counts, most),
        units=choice("LASSO's columns", _UNITS, "as given"),
        cp=stepped("tree's cp", sorted(_CPS), _CPS[0]),
    )
    explorer.prepare_ahead(entries, product(counts, _UNITS))
    return explorer.prepare_ahead(tree_splits, product(counts, _CPS))


def _with_noise(rows: Design, count: int, seed: int) -> Design:
    """Return a design in x0, x1, ...: the real predictors, and then the noise."""
    draws = np.random.default_rng(seed).standard_normal((len(rows), count))
    table = pd.DataFrame(np.hstack([rows.predictors, draws])).add_prefix("x")
    return design("y ~ " + " + ".join(table.columns), table.assign(y=rows.y.to_numpy()))


def _numbers(names: Iterable[str]) -> np.ndarray:
    return np.array([int(name[1:]) for name in names], int)


class _Picks:
    """A dot for each pick, on the line of its predictor. All the noise shares the last line."""

    def __init__(self, ax: Axes, real: list[str], width: int, x: str, title: str) -> None:
        names = real if len(real) <= _NAMES else [*real[: _NAMES - 1], "other predictors"]
        self._real, self._lines = len(real), len(names)
        ax.set_yticks(range(len(names) + 1), [*(literal(n[:24]) for n in names), "any noise"])
        ax.set(xlim=(0.3, width + 0.7), ylim=(len(names) + 0.5, -0.5))
        ax.set_xticks([1, *range(5, width + 1, 5)])
        ax.grid(axis="y", alpha=0.4)
        label_axes(ax, x, "", title)
        (self._true,) = ax.plot([], [], "o", color=BLUE, markersize=8, animated=True)
        (self._false,) = ax.plot([], [], "X", color=RED, markersize=8, animated=True)

    def show(self, columns: np.ndarray) -> None:
        places, is_real = np.arange(1, len(columns) + 1), columns < self._real
        self._true.set_data(places[is_real], columns[is_real].clip(max=self._lines - 1))
        self._false.set_data(places[~is_real], np.full_like(places[~is_real], self._lines))
