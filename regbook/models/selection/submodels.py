"""The AIC of many models that share one design."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from regbook.common.progress import progress
from regbook.formula import Design
from regbook.formula.limits import require_memory
from regbook.formula.parse import term_label
from regbook.models.base.dropping import Dropping, added
from regbook.models.base.least_squares import Working, qr_factor
from regbook.models.regression.linear import LinearFit

Terms = frozenset[int]  # A model: the positions of its terms in the design's formula.


class Score(NamedTuple):
    """A model's number of coefficients, its RSS or deviance, and its AIC before their cost.

    Differences in `comparable` measure the effect of a move.
    """

    size: int
    deviance: float
    misfit: float
    comparable: float


class Submodels:
    """Scores some of a design's terms by fitting them in the manner of `fit`."""

    measure = "deviance"

    def __init__(self, fit: Any, design: Design) -> None:
        self.fit, self.design = fit, design
        self.labels = [term_label(term) for term in design.formula.terms]
        widths = [len(columns) for columns in design.term_columns.values()]
        self._owners = np.repeat(np.arange(-1, len(widths)), [design.formula.intercept, *widths])
        self._known: dict[Terms, Score] = {}

    def with_terms(self, terms: Terms) -> Design:
        """Return a model's design."""
        return self.design.with_terms(self.labels[term] for term in terms)

    def has_room(self, terms: Terms) -> bool:
        """Whether a model has fewer columns than there are rows."""
        rows = len(self.design)
        return len(self._owners) < rows or bool(self._columns(terms).sum() < rows)

    def scores(self, current: Terms, others: Sequence[Terms]) -> list[Score]:
        """Score the current model, and then others that have one term more or fewer."""
        for terms in progress((current, *others), label="Models"):
            if terms not in self._known:
                self._known[terms] = self._score(self.with_terms(terms))
        return [self._known[terms] for terms in (current, *others)]

    def _score(self, design: Design) -> Score:
        fit = self.fit.trial_refit(design)
        return Score(fit.n_parameters, fit.deviance, fit.aic - 2 * fit.n_parameters, fit.misfit)

    def _columns(self, terms: Terms) -> np.ndarray:
        """Mark a model's columns of the design matrix. The intercept's owner, -1, is always in."""
        used = np.zeros(len(self.labels) + 1, bool)
        used[[*terms, -1]] = True
        return used[self._owners]


class LeastSquaresSubmodels(Submodels):
    """Scores linear models by their residual sum of squares."""

    measure = "rss"

    def __init__(self, fit: LinearFit, design: Design) -> None:
        super().__init__(fit, design)
        weights = 1 if design.weights is None else design.weights
        # Below this RSS a fit is exact, so that rounding errors decide nothing.
        self._floor = 1e-26 * float(np.sum(weights * design.y.to_numpy() ** 2)) + 1e-300

    def _score(self, design: Design) -> Score:
        fit = self.fit.refit(design)
        return self._from_rss(int(fit.kept.sum()), fit.ssr)

    def _from_rss(self, size: int, rss: float) -> Score:
        n = len(self.design)
        return Score(size, rss, n * np.log(max(rss, self._floor) / n), rss)


class SharedColumnSubmodels(LeastSquaresSubmodels):
    """For a design that `codes_alike`. It reads the rows once; then one small QR scores a step."""

    def __init__(self, fit: LinearFit, design: Design) -> None:
        super().__init__(fit, design)
        what = f"A search among {len(self._owners):,} columns of {len(design):,} rows"
        require_memory(32 * len(design) * len(self._owners), what, design.coding.cure)
        y = design.y.to_numpy() - design.offset
        x, y = Working(design.x.to_numpy(), y, design.weights).weighted()
        both = qr_factor(x, y) if len(y) > x.shape[1] else np.column_stack([x, y])
        self._x, self._y = both[:, :-1], both[:, -1]
        self._lengths = np.linalg.norm(self._x, axis=0)

    def scores(self, current: Terms, others: Sequence[Terms]) -> list[Score]:
        """Score the current model, and then others that have one term more or fewer."""
        inside = self._columns(current)
        fit = Dropping(self._x[:, inside], self._y)
        if any(terms > current for terms in others):
            basis = np.linalg.qr(self._x[:, inside][:, fit.kept])[0]
            left_x, left_y = (part - basis @ (basis.T @ part) for part in (self._x, self._y))

        results = [(fit.size, fit.rss)]
        for terms in others:
            (term,) = terms ^ current
            own = self._owners == term
            if term in current:
                results.append(fit.without(own[inside]))
            else:
                gained, rss = added(left_x[:, own], left_y, self._lengths[own])
                results.append((fit.size + gained, rss))
        return [self._from_rss(*result) for result in results]


def codes_alike(design: Design) -> bool:
    """Whether each term has the same columns in every model that a search can reach.

    A factor gains a dummy if the term without it, or the intercept, is missing.
    """
    present = {frozenset(term) for term in design.formula.terms}
    if design.formula.intercept:
        present.add(frozenset())
    factors = design.coding.levels.keys()
    return all(term - {variable} in present for term in present for variable in term & factors)
