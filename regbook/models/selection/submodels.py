"""The AIC of many models that share one design, at far less than the cost of fitting each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg

from regbook.formula import Design
from regbook.formula.limits import require_memory
from regbook.formula.parse import term_label
from regbook.models.base.least_squares import COLLINEAR, independent, triangle
from regbook.models.regression.linear import LinearFit

Terms = frozenset[int]  # A model: the positions of its terms in the design's formula.


class Score(NamedTuple):
    """A model's number of coefficients, its RSS or deviance, and its AIC before their cost."""

    size: int
    deviance: float
    misfit: float


class Submodels:
    """Scores some of a design's terms by fitting them in the manner of `fit`.

    This is the definition. The subclasses reach the same numbers sooner.
    """

    def __init__(self, fit: Any, design: Design) -> None:
        self.fit, self.design = fit, design
        self.labels = [term_label(term) for term in design.formula.terms]
        widths = [len(columns) for columns in design.term_columns.values()]
        self._owners = np.repeat(np.arange(-1, len(widths)), [design.formula.intercept, *widths])

    def refit(self, terms: Terms) -> Any:
        """Fit a model in full."""
        design = self.design.with_terms(self.labels[term] for term in terms)
        return LinearFit(design) if isinstance(self.fit, LinearFit) else self.fit.refit(design)

    def has_room(self, terms: Terms) -> bool:
        """Whether a model has fewer columns than there are rows."""
        rows = len(self.design)
        return len(self._owners) < rows or bool(self._columns(terms).sum() < rows)

    def scores(self, current: Terms, others: Sequence[Terms]) -> list[Score]:
        """Score the current model, and then others that have one term more or fewer."""
        return [self.score_of(self.refit(terms)) for terms in (current, *others)]

    def score_of(self, fit: Any) -> Score:
        """Read a fit's score."""
        size = int(fit.params.notna().to_numpy().sum())
        if isinstance(fit, LinearFit):
            return self._least_squares_score(size, fit.ssr, self._rounding())
        return Score(size, fit.deviance, fit.aic - 2 * size)

    def _columns(self, terms: Terms) -> np.ndarray:
        """Mark a model's columns of the design matrix. The intercept's owner, -1, is always in."""
        used = np.zeros(len(self.labels) + 1, bool)
        used[[*terms, -1]] = True
        return used[self._owners]

    def _require_room(self, copies: int) -> None:
        rows, width = len(self.design), len(self._owners)
        what = f"A search among {width:,} columns of {rows:,} rows"
        require_memory(8 * copies * rows * width, what, self.design.coding.cure)

    def _rounding(self) -> float:
        """The RSS below which a fit is exact, so that rounding errors decide nothing."""
        weights = 1 if self.design.weights is None else self.design.weights
        return 1e-26 * float(np.sum(weights * self.design.y.to_numpy() ** 2)) + 1e-300

    def _least_squares_score(self, size: int, rss: float, floor: float) -> Score:
        n = len(self.design)
        return Score(size, rss, n * np.log(max(rss, floor) / n))


class LinearSubmodels(Submodels):
    """Least squares reads the rows once. After that, one small QR scores a whole step."""

    def __init__(self, fit: LinearFit, design: Design) -> None:
        super().__init__(fit, design)
        self._require_room(copies=4)
        x, y = design.x.to_numpy(), design.y.to_numpy() - design.offset
        if design.weights is not None:
            x, y = x * np.sqrt(design.weights)[:, None], y * np.sqrt(design.weights)
        both = triangle(x, y) if len(y) > x.shape[1] else np.column_stack([x, y])
        self._x, self._y, self._floor = both[:, :-1], both[:, -1], self._rounding()
        self._lengths = np.linalg.norm(self._x, axis=0)

    def scores(self, current: Terms, others: Sequence[Terms]) -> list[Score]:
        """Score the current model, and then others that have one term more or fewer."""
        inside = self._columns(current)
        kept, r = self._solved(inside)
        size, rss = len(r) - 1, r[-1, -1] ** 2
        # With V = (X'X)⁻¹ = root root', dropping the coefficients b adds b'V⁻¹b to the RSS.
        root = linalg.solve_triangular(r[:-1, :-1], np.eye(size), check_finite=False)
        if any(terms > current for terms in others):
            basis = np.linalg.qr(self._x[:, inside][:, kept])[0]
            left_x, left_y = (part - basis @ (basis.T @ part) for part in (self._x, self._y))

        results = [(size, rss)]
        for terms in others:
            (term,) = terms ^ current
            own = self._owners == term
            if term not in current:
                gained, left = _unexplained(left_x[:, own], left_y, self._lengths[own])
                results.append((size + gained, left))
            elif kept.all():
                rows = root[own[inside]]
                results.append((size - len(rows), rss + _squares_along(rows, r[:-1, -1])))
            else:  # A redundant column may step in for one that leaves.
                smaller = self._solved(inside & ~own)[1]
                results.append((len(smaller) - 1, smaller[-1, -1] ** 2))
        return [self._least_squares_score(*result, self._floor) for result in results]

    def _solved(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return independent(triangle(self._x[:, columns], self._y), int(columns.sum()))


def _squares_along(rows: np.ndarray, vector: np.ndarray) -> float:
    """Return the squared length of a vector's projection on the span of some rows."""
    basis = rows / np.linalg.norm(rows) if len(rows) == 1 else np.linalg.qr(rows.T)[0].T
    along = basis @ vector
    return along @ along


def _unexplained(x: np.ndarray, y: np.ndarray, lengths: np.ndarray) -> tuple[int, float]:
    """Regress residuals on residual columns, whose first `lengths` tell which are redundant.

    Return the number of coefficients and the RSS.
    """
    size = 0
    for column, length in enumerate(lengths):
        left = np.linalg.norm(x[:, column])
        if left > COLLINEAR * length:
            unit, size = x[:, column] / left, size + 1
            x, y = x - np.outer(unit, unit @ x), y - unit * (unit @ y)
    return size, y @ y


def codes_alike(design: Design) -> bool:
    """Whether each term has the same columns in every model that a search can reach.

    A factor gains a dummy if the term without it, or the intercept, is missing.
    """
    present = {frozenset(term) for term in design.formula.terms}
    if design.formula.intercept:
        present.add(frozenset())
    factors = design.coding.levels.keys()
    return all(term - {variable} in present for term in present for variable in term & factors)
