"""Choosing how far to prune a tree, by cross-validation."""

from typing import Any

import numpy as np
import pandas as pd

from regbook.formula import Design, design
from regbook.formula.gaps import rows_note
from regbook.formula.groups_and_instruments import with_dot_leaving
from regbook.models.assessment.folds import Folds, deal, each_fold
from regbook.models.base.one_standard_error import near_the_least, standard_error
from regbook.models.base.summary import Summarised, Summary
from regbook.models.trees.cart import PrunedTree, fit_tree, survives
from regbook.models.trees.growth import as_lines, visits

__all__ = ["choose_cp"]


def choose_cp(
    formula: str,
    data: pd.DataFrame,
    *,
    min_cp: float = 0.001,
    folds: Any = 10,
    seed: Any = 0,
    groups: Any = None,
    min_split: int = 20,
    min_leaf: int | None = None,
    max_depth: int = 30,
) -> "ChoiceOfCp":
    """Cross-validate every tree that pruning can give: rpart's `printcp` (Section 10.4).

    The error is the mean squared error, or for classes the share misclassified; rpart divides it
    by the root's. Each fold's tree is grown once, at `min_cp`, and serves every cp. `folds`,
    `seed` and `groups` are as in `cross_validate`, and the limits on growth as in `tree`.

    >>> choose_cp("Species ~ .", rb.load("iris")).fit.n_leaves
    3
    """
    formula = with_dot_leaving(formula, [groups]) if isinstance(groups, str) else formula
    rows = design(formula, data, response="either")
    largest = fit_tree(rows, min_cp, min_split=min_split, min_leaf=min_leaf, max_depth=max_depth)
    return ChoiceOfCp(largest, deal(rows, folds, seed, groups))


class ChoiceOfCp(Summarised):
    """`errors` by the number of leaves; the `best` cp, of several the largest; and its `fit`.

    `se` holds the standard errors of the cross-validated errors. `within_one_se` is the cp of the
    smallest tree within one of the least, which is `fit_within_one_se`.

    A range of cp gives each tree. The one listed is its geometric middle, as in rpart's `plotcp`.
    """

    def __init__(self, largest: PrunedTree, folds: Folds) -> None:
        self.largest, rows = largest, largest.design
        self._training = [_Losses(largest, rows)]
        self._held_out = each_fold(
            rows, folds, lambda train, held: _Losses(largest.refit(train), held)
        )
        least = largest.cp_table["cp"]
        cps = np.sqrt(least * least.shift(fill_value=1))
        self.errors = pd.DataFrame({"cp": cps} | self.errors_at(cps))
        self.best = float(cps[self.errors["cross-validated error"].idxmin()])
        self.fit = largest.prune(max(self.best, largest.cp))
        mean, mean_square = _mean_loss(self._held_out, cps)
        self.se = pd.Series(standard_error(mean, mean_square, len(rows)), cps.index, name="s.e.")
        near = near_the_least(self.errors["cross-validated error"], self.se)
        self.within_one_se = float(cps[near].max())
        self.fit_within_one_se = largest.prune(max(self.within_one_se, largest.cp))

    def errors_at(self, cp: Any) -> dict[str, Any]:
        """The training and cross-validated errors at any cp from `min_cp` up, or at an array."""
        parts = {"training error": self._training, "cross-validated error": self._held_out}
        return {name: _mean_loss(losses, cp)[0].tolist() for name, losses in parts.items()}

    def summary(self) -> Summary:
        """List the trees, and name the best."""
        fit = self.fit
        notes = [
            rows_note(fit),
            f"The cross-validated {fit.design.error_name} is least at cp = {self.best:.3g} "
            f"(leaves: {fit.n_leaves:,}).",
        ]
        return Summary(f"Choice of cp: {fit.formula}", self.errors, notes)


class _Losses:
    """A tree's total loss on some rows, at any cp: the root's, less what each kept split saves."""

    def __init__(self, fit: PrunedTree, rows: Design) -> None:
        y, loss = rows.numbers, {}
        for number, reached in visits(fit.structure, as_lines(rows)):
            value = fit.structure[number].value
            misses = y[reached] - value if fit.classes is None else y[reached] != value.argmax()
            loss[number] = np.array([np.sum(misses**2), np.sum(misses**4)], float)
        self._root, self.rows = loss[1], len(rows)
        self._critical = np.array(list(fit.critical_cp.values()))
        self._savings = np.array(
            [loss[k] - loss[2 * k] - loss[2 * k + 1] for k in fit.critical_cp]
        ).reshape(-1, 2)

    def at(self, cp: Any) -> np.ndarray:
        """The sum of the rows' losses, and of their squares."""
        return (self._root - survives(self._critical, np.asarray(cp)[..., None]) @ self._savings).T


def _mean_loss(parts: list[_Losses], cp: Any) -> np.ndarray:
    return np.sum([part.at(cp) for part in parts], axis=0) / sum(part.rows for part in parts)
