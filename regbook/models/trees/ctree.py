"""The tree that splits, and stops, by significance tests."""

import math
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from regbook.common.arguments import require_share
from regbook.formula import Design, design
from regbook.models.trees.growth import Grower, Node
from regbook.models.trees.splits import TIE, Split, Target, best_cuts, best_subset
from regbook.models.trees.tree_fit import TreeFit

__all__ = ["ctree"]

_PREDICTORS_TRIED = 2
_LEAST_SHARE = 0.01
_VANISHING = 1.5e-154  # As in partykit, p-values below this tie, and the larger statistic wins.


def ctree(
    formula: str,
    data: pd.DataFrame,
    *,
    alpha: float = 0.05,
    min_split: int = 20,
    min_leaf: int | None = None,
    max_depth: int = 60,
) -> TreeFit:
    """Fit a conditional inference tree: partykit's `ctree` (Sections 10.3.1 and 10.6).

    At each node every predictor is tested for association with the response, by referring
    (n - 1) R² to chi-square. The node is split if the least p-value, adjusted to 1 - (1 - p)ᵐ for
    the m predictors that vary there, is below `alpha`. That predictor is cut where the two sides
    differ most by the same test; if it has no cut that leaves `min_leaf` rows and 1% of the node
    on each side, the runner-up is tried. Nothing is pruned. A cut lies at an observed value.

    Nodes are numbered as in `tree`, which also explains the other options and factors.

    >>> ctree("Species ~ .", rb.load("iris")).splits["cut"].tolist()
    [1.9, 1.7, 4.8]
    """
    rows = design(formula, data, response="either")
    return _grow(require_share("alpha", alpha), (min_split, min_leaf, max_depth), rows)


def _grow(alpha: float, limits: tuple, rows: Design) -> TreeFit:
    grower = _Tester(rows, *limits)
    grower.alpha = alpha
    fit = TreeFit(rows, grower.grow(), partial(_grow, alpha, limits))
    fit.title = f"Test-based tree at alpha = {alpha:g}"
    return fit


class _Tester(Grower):
    standardise = True
    alpha: float

    def choose(self, node: Node, rows: np.ndarray, order: np.ndarray) -> Split | None:
        target = self.target(node, rows)
        least = max(self.min_leaf, math.ceil(_LEAST_SHARE * node.size))
        for column in self._significant(rows, target)[:_PREDICTORS_TRIED].tolist():
            if self.is_factor[column]:
                gain, split = best_subset(
                    column, self.codes(column, rows), target, least, try_all=True
                )
            else:
                ranked = order[np.count_nonzero(~self.is_factor[:column])]
                values = self.x[column]
                (gain,), (below,) = best_cuts(values[None], ranked[None], target, least)
                split = Split(column, float(values[ranked[below - 1]]), inclusive=True)
            if gain > TIE:
                return split
        return None

    def _significant(self, rows: np.ndarray, target: Target) -> np.ndarray:
        """The predictors that pass the test, the most significant first."""
        explained, df = self._associations(rows, target)
        tested = np.flatnonzero(df)
        statistic, df = (len(rows) - 1) * explained[tested], df[tested] * target.dimension
        p = special.chdtrc(df, statistic)
        # Single precision keeps rounding error from breaking a tie.
        keys = np.array([-statistic, np.log(np.maximum(p, _VANISHING))], np.float32)
        ranking = np.lexsort(keys)
        passes = 1 - (1 - p[ranking]) ** len(tested) < self.alpha
        return tested[ranking[passes]]

    def _associations(self, rows: np.ndarray, target: Target) -> tuple[np.ndarray, np.ndarray]:
        """Each predictor's R² with the response, and its degrees of freedom: 0 if constant."""
        explained, df = np.zeros(len(self.x)), np.zeros(len(self.x), int)
        centred = self.numeric[:, rows] - self.numeric[:, rows[:1]]
        centred -= centred.mean(axis=1, keepdims=True)
        squares = np.vecdot(centred, centred)
        explained[~self.is_factor] = target.cross_squares(centred) / np.where(squares, squares, 1)
        df[~self.is_factor] = squares > 0
        for j in np.flatnonzero(self.is_factor).tolist():
            codes = self.codes(j, rows)
            counts = np.bincount(codes)
            explained[j] = np.sum(target.level_sums(codes) ** 2 / np.maximum(counts, 1)[:, None])
            df[j] = np.count_nonzero(counts) - 1
        return explained, df
