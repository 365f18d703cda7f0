"""One logit for each pair of classes, and a vote."""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from regbook.common.progress import progress
from regbook.formula import Design, Rows, design
from regbook.models.base.basis import Basis
from regbook.models.base.priors import Priors
from regbook.models.classification.linear_classifier import LinearClassifier, separation_note
from regbook.models.classification.logits import binary_logit

__all__ = ["all_vs_all"]

MAX_PAIRS = 20_000


def all_vs_all(formula: str, data: pd.DataFrame, *, priors: Priors | None = None) -> "AllVsAllFit":
    """Fit a logit to each pair of classes, and let them vote: regtools' `avalogtrn` (Section 5.5).

    Each logit is by maximum likelihood, with no penalty. `predict` takes the class with the most
    `votes`; of several, the earliest. `priors`, the true class shares, moves each intercept
    (Section 5.8.2.2).

    Votes are not probabilities. `predict_proba` makes class i's proportional to
    1 / (1 + Σⱼ odds of j against i), which is exact when the pairs' odds agree with one another.
    Where they do not, the likeliest class may differ from the winner of the vote.

    >>> fit = all_vs_all("Species ~ Petal.Length + Petal.Width", rb.load("iris"))
    >>> fit.votes({"Petal.Length": 4.2, "Petal.Width": 1.3}).iloc[0].to_dict()
    {'setosa': 0, 'versicolor': 2, 'virginica': 1}
    """
    return AllVsAllFit(design(formula, data, response="classes"), priors)


class AllVsAllFit(LinearClassifier):
    """`params[a, b]` gives the log odds of class a against the later class b.

    `separated` marks the pairs with no finite estimate.
    """

    title = "All-vs-all logits"

    def __init__(self, design: Design, priors: Priors | None = None) -> None:
        super().__init__(design, priors)
        count = len(self.classes)
        if comb(count, 2) > MAX_PAIRS:
            raise ValueError(
                f"{count:,} classes would need {comb(count, 2):,} logits; the limit is "
                f"{MAX_PAIRS:,}. Use rb.one_vs_all() or rb.lda()."
            )
        x, shift = design.x.to_numpy(), self._log_reweighting
        members = [np.flatnonzero(self.codes == code) for code in range(count)]
        params, separated = [], []
        for i, j in progress(list(combinations(range(count), 2)), label="Pairs"):
            pair = np.concatenate([members[i], members[j]])
            log_odds, is_separated = binary_logit(Basis(x[pair]), self.codes[pair] == i)
            log_odds[0] += shift[i] - shift[j]
            params.append(log_odds)
            separated.append(is_separated)
        pairs = pd.MultiIndex.from_tuples(combinations(self.classes, 2), names=["for", "against"])
        self.params = pd.DataFrame(np.column_stack(params), design.x.columns, pairs)
        self.separated = pd.Series(separated, pairs, name="separated")

    def votes(self, new: Any = None) -> pd.DataFrame:
        """Count the pairs that each class wins at each new row, or at each fitted row."""
        rows = self._rows(new)
        return self._by_class(self._support(self._within_limits(rows)), rows)

    def _contests(self, rows: Rows) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each class, with its log odds against each later class."""
        x, params = self._x(rows), self.params.fillna(0).to_numpy()
        first, _ = np.triu_indices(len(self.classes), 1)
        for i in range(len(self.classes) - 1):
            yield i, rows.alike(x @ params[:, first == i])

    def _support(self, rows: Rows) -> np.ndarray:
        wins = np.zeros((len(rows), len(self.classes)), int)
        for i, log_odds in self._contests(rows):
            won = log_odds > -1e-9  # A tie goes to the earlier class.
            wins[:, i] += won.sum(axis=1)
            wins[:, i + 1 :] += ~won
        return wins

    def _probabilities(self, rows: Rows) -> np.ndarray:
        against = np.zeros((len(rows), len(self.classes)))  # log(1 + Σ odds against)
        for i, log_odds in self._contests(rows):
            against[:, i] = np.logaddexp(against[:, i], np.logaddexp.reduce(-log_odds, axis=1))
            against[:, i + 1 :] = np.logaddexp(against[:, i + 1 :], log_odds)
        return special.softmax(-against, axis=1)

    def _notes(self) -> list[str]:
        scheme = f"A logit for each pair of the {len(self.classes):,} classes, and a vote."
        return [scheme, *super()._notes(), *separation_note(self.separated)]
