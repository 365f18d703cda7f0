"""Classification and regression trees, grown and pruned by rpart's rules."""

import math
from bisect import bisect
from dataclasses import replace
from functools import cached_property, partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regbook.formula import Design, design
from regbook.models.trees.growth import Grower, Node, Nodes
from regbook.models.trees.splits import TIE, Split, best_cuts, best_subset, first_best
from regbook.models.trees.tallies import Tallies
from regbook.models.trees.tree_fit import TreeFit

__all__ = ["tree"]


def tree(
    formula: str,
    data: pd.DataFrame,
    *,
    cp: float = 0.01,
    min_split: int = 20,
    min_leaf: int | None = None,
    max_depth: int = 30,
) -> "PrunedTree":
    """Fit a classification or regression tree: R's `rpart` (Sections 10.1 to 10.4).

    Each split is the one that most lowers the sum of squares, or for classes the Gini impurity;
    in a tie, the earlier predictor and the lower cut. A node needs `min_split` rows to be split,
    and a leaf `min_leaf` (rpart's `minbucket`; by default a third of `min_split`). The tree is
    then pruned to minimise

        risk of the leaves + cp × risk of the root × number of splits,

    where risk is the sum of squares, or the number of rows misclassified. It takes rpart's
    shortcuts, which now and then miss the exact minimum, so that R and this give the same tree.

    A response of text, true/false or `factor(y)` makes a classifier; a tied leaf predicts the
    earliest class. A factor, ordered or not, is split into two sets of levels. A level that none
    of a node's rows had goes with the larger set. Unlike rpart, this has no surrogate splits: rows
    with a missing predictor are left out and counted.

    >>> tree("Species ~ .", rb.load("iris")).nodes["rule"].tolist()[1:3]
    ['Petal.Length < 2.45', 'Petal.Length ≥ 2.45']
    """
    rows = design(formula, data, response="either")
    return fit_tree(rows, cp, min_split=min_split, min_leaf=min_leaf, max_depth=max_depth)


def fit_tree(rows: Design, cp: float, **limits: Any) -> "PrunedTree":
    """Grow and prune the tree for a design. The `limits` are as in `tree`."""
    grown = _Cart(rows, cp, **limits).grow()
    return PrunedTree(rows, grown, _critical_cp(grown, cp), cp, limits)


class PrunedTree(TreeFit):
    """A tree pruned at `cp`. `critical_cp` gives, for each inner node, the cp that cuts it off."""

    def __init__(
        self,
        design: Design,
        grown: Nodes,
        critical: dict[int, float],
        cp: float,
        limits: dict[str, Any],
    ) -> None:
        self.cp, self._limits = float(cp), limits
        self.critical_cp = {k: v for k, v in critical.items() if survives(v, cp)}
        kept = {
            number: node if number in self.critical_cp else replace(node, split=None)
            for number, node in grown.items()
            if number == 1 or number // 2 in self.critical_cp
        }
        super().__init__(design, kept, partial(fit_tree, cp=cp, **limits))
        self.title = f"{'Regression' if self.classes is None else 'Classification'} tree"

    def prune(self, cp: float) -> "PrunedTree":
        """Cut the tree back to a larger `cp`, without growing it again: rpart's `prune`."""
        cp = _checked_cp(cp, self.cp)
        return PrunedTree(self.design, self.structure, self.critical_cp, cp, self._limits)

    @cached_property
    def cp_table(self) -> pd.DataFrame:
        """Every tree that pruning can give, by its number of leaves: rpart's `printcp`.

        `cp` is the least that gives the tree, and `relative risk` is its risk over the root's.
        """
        nodes = self.structure
        falls = [_fall(nodes, number) / nodes[1].risk for number in self.critical_cp]
        critical = np.array(list(self.critical_cp.values()))
        order = np.argsort(-critical)
        cps = np.append(critical[order], self.cp)
        risks = 1 - np.append(0, np.cumsum(np.array(falls)[order]))
        leaves = pd.RangeIndex(1, len(cps) + 1, name="leaves")
        table = pd.DataFrame({"cp": cps, "relative risk": risks}, leaves)
        return table[np.append(True, survives(cps[:-1], cps[1:]))]

    def split_strengths(self) -> dict[int, float]:
        return self.critical_cp

    def _notes(self) -> list[str]:
        return [f"Pruned at cp = {self.cp:g}"]


def survives(critical: np.ndarray | float, cp: np.ndarray | float) -> np.ndarray:
    """Say whether a split outlives pruning at `cp`. One that only just pays its way does not."""
    return np.greater(critical, cp * (1 + TIE) + 1e-15)


class _Cart(Grower):
    def __init__(self, design: Design, cp: float, **limits: Any) -> None:
        super().__init__(design, **limits)
        self.charge = _checked_cp(cp, 0) * self.leaf(np.arange(len(design))).risk
        self.ceilings = {0: math.inf}
        self.factors = np.flatnonzero(self.is_factor).tolist()
        may_tally = self.classes and not self.factors
        self.tallies = Tallies.if_few(self.x, self.y, self.classes) if may_tally else None
        if self.tallies:
            self.numeric = self.x[:0]  # Nothing needs sorting.

    def may_pay(self, number: int, node: Node) -> bool:
        """Stop where `_appraise` is sure to: each split on the way down uses up one charge."""
        self.ceilings[number] = min(node.risk, self.ceilings[number // 2] - self.charge)
        return self.ceilings[number] > self.charge

    def choose(self, node: Node, rows: np.ndarray, order: np.ndarray) -> Split | None:
        if self.tallies:
            best = self.tallies.best_cut(rows, node.value, self.min_leaf)
            return best and self._lower_mean_first(_midway(*best), rows)
        target, gains, subsets = self.target(node, rows), np.zeros(len(self.x)), {}
        gains[~self.is_factor], below = best_cuts(self.numeric, order, target, self.min_leaf)
        for j in self.factors:
            gains[j], subsets[j] = best_subset(j, self.codes(j, rows), target, self.min_leaf)
        column = int(first_best(gains))
        if gains[column] <= TIE:
            return None
        if column in subsets:
            return self._lower_mean_first(subsets[column], rows)
        line = column - bisect(self.factors, column)
        low, high = self.numeric[line, order[line, below[line] - 1 : below[line] + 1]].tolist()
        return self._lower_mean_first(_midway(column, low, high), rows)

    def _lower_mean_first(self, split: Split, rows: np.ndarray) -> Split:
        """Put first the child with the lower mean response or class code, as rpart does."""
        y = self.y.take(rows)
        first = y.compress(split.goes_first(self.x[split.column].take(rows)))
        if first.sum() / len(first) < y.sum() / len(y):
            return split
        if not split.first:
            return replace(split, flipped=True)
        takes_rest = not split.first_takes_rest
        return replace(split, first=split.second, second=split.first, first_takes_rest=takes_rest)


def _midway(column: int, low: float, high: float) -> Split:
    return Split(column, max((low + high) / 2, math.nextafter(low, high)))


def _fall(nodes: Nodes, number: int) -> float:
    """The fall in risk from one split."""
    return nodes[number].risk - nodes[2 * number].risk - nodes[2 * number + 1].risk


class _Branch(NamedTuple):
    """What is kept below a node: the risk of its leaves, its splits, and their mean gain."""

    risk: float
    splits: int = 0
    worth: float = 0.0


def _critical_cp(nodes: Nodes, cp: float) -> dict[int, float]:
    """Find the cp at which each split is pruned. No split outlives its parent."""
    worths: dict[int, float] = {}
    _appraise(nodes, 1, nodes[1].risk, cp * nodes[1].risk, worths)
    critical: dict[int, float] = {}
    for number in sorted(worths):
        above = np.inf if number == 1 else critical.get(number // 2, 0)
        critical[number] = min(worths[number] / nodes[1].risk, above)
    return critical


def _appraise(
    nodes: Nodes, number: int, ceiling: float, charge: float, worths: dict[int, float]
) -> _Branch:
    """Record in `worths` the mean gain of the splits in each branch that pays its `charge`.

    A weak split may be paid for by strong ones below it, so a child's branch is counted in unless
    it would lower the mean. `ceiling` is rpart's estimate of the most that the node can be worth.
    """
    risk, children = nodes[number].risk, (2 * number, 2 * number + 1)
    if not nodes[number].split or min(risk, ceiling) <= charge:
        return _Branch(risk)
    first = _appraise(nodes, children[0], min(risk, ceiling) - charge, charge, worths)
    hope = max((risk - first.risk) / (first.splits + 1), risk - nodes[children[0]].risk)
    second = _appraise(nodes, children[1], min(hope, ceiling) - charge, charge, worths)
    parts = [first, second]
    branch = _joined(risk, first, second)
    for side in (0, 1) if first.worth <= second.worth else (1, 0):
        if parts[side].worth < branch.worth:
            parts[side] = _Branch(nodes[children[side]].risk)
            branch = _joined(risk, *parts)
    if branch.worth <= charge:
        return _Branch(risk)
    worths[number] = branch.worth
    return branch


def _joined(risk: float, first: _Branch, second: _Branch) -> _Branch:
    """The branch made by splitting a node of this risk into two others."""
    left, splits = first.risk + second.risk, first.splits + second.splits + 1
    return _Branch(left, splits, (risk - left) / splits)


def _checked_cp(cp: float, least: float) -> float:
    if isinstance(cp, bool) or not isinstance(cp, Real) or not least <= cp <= 1:
        cure = " For a larger tree, call rb.tree() again." if least else ""
        raise ValueError(f"cp must be a number from {least:g} to 1; got {cp!r}.{cure}")
    return cp
