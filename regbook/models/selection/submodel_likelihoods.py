"""Scoring the neighbours of a logistic, Poisson or multinomial fit, without fitting them afresh.

Newton's method spends its time on the information matrix. Here the current model's matrix starts
every neighbour's search, and BFGS updates correct it, so a step costs two products with the data.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from regbook.formula import Design
from regbook.formula.limits import require_memory
from regbook.models.base.least_squares import independent, triangle
from regbook.models.classification import logits
from regbook.models.regression.families import Family
from regbook.models.regression.generalized import GeneralizedFit
from regbook.models.regression.reweighting import Likelihood
from regbook.models.selection.submodels import Score, Submodels, Terms

_FLAT = 1e-8
_LEAST_GAIN = 1e-10
_MOST_TRIALS = 60


class Place(NamedTuple):
    """Coefficients of the orthonormal columns, their deviance, and the log-likelihood's slope."""

    params: np.ndarray
    deviance: float
    slope: np.ndarray


class LikelihoodSubmodels(Submodels):
    """Works on orthonormal columns Q, where X = QR, so that the units do not matter.

    A model is then a subspace of Q's coefficients. A subclass gives `_at` and `_information`.
    """

    def __init__(self, fit: Any, design: Design) -> None:
        super().__init__(fit, design)
        self._require_room(copies=5)
        self._equations = fit.params.size // len(fit.params)
        size = self._equations * min(design.x.shape)
        require_memory(48 * size**2, f"A search among {size:,} coefficients", "Offer fewer terms.")
        self._q, self._r = np.linalg.qr(design.x.to_numpy())
        own = self.score_of(fit)
        self._constant = own.misfit - own.deviance
        self._maxima: dict[Terms, tuple[np.ndarray, Score]] = {}

    def scores(self, current: Terms, others: Sequence[Terms]) -> list[Score]:
        """Score the current model, and then others that have one term more or fewer."""
        params, score = self._maxima.get(current) or self._afresh(current)
        information = self._information(params)
        self._maxima = {terms: self._from_nearby(terms, params, information) for terms in others}
        return [score, *(score for _, score in self._maxima.values())]

    def _from_nearby(
        self, terms: Terms, params: np.ndarray, information: np.ndarray
    ) -> tuple[np.ndarray, Score]:
        r = self._r[:, self._columns(terms)]
        r = r[:, independent(triangle(r), r.shape[1])[0]]
        space = np.kron(np.eye(self._equations), np.linalg.qr(r)[0])
        curvatures, directions = np.linalg.eigh(space.T @ information @ space)
        if curvatures[0] <= _FLAT * max(curvatures[-1], 1):  # Near separation it is no guide.
            return self._afresh(terms)
        inverse = directions / curvatures @ directions.T
        # The start is the best point of the subspace, if the deviance were quadratic.
        top = self._climb(space, inverse @ (params @ information @ space), inverse)
        if top is None:
            return self._afresh(terms)
        return top.params, Score(space.shape[1], top.deviance, top.deviance + self._constant)

    def _climb(self, space: np.ndarray, start: np.ndarray, inverse: np.ndarray) -> Place | None:
        """Find the maximum in a subspace by BFGS, or give up, as it may near separation."""
        place, share = self._at(space @ start), 1.0
        if place is None:
            return None
        for _ in range(_MOST_TRIALS):
            slope = place.slope @ space
            step = inverse @ slope
            if abs(step @ slope) < _LEAST_GAIN:
                return place
            trial = self._at(place.params + space @ (share * step))
            if trial is None or trial.deviance > place.deviance * (1 + 1e-13):
                share /= 4
                continue
            inverse = _bfgs(inverse, share * step, slope - trial.slope @ space)
            place, share = trial, 1.0
        return None

    def _afresh(self, terms: Terms) -> tuple[np.ndarray, Score]:
        fit = self.refit(terms)
        params = self._r[:, self._columns(terms)] @ fit.params.fillna(0).to_numpy()
        return params.ravel("F"), self.score_of(fit)

    def _at(self, params: np.ndarray) -> Place | None:
        raise NotImplementedError

    def _information(self, params: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def _bfgs(inverse: np.ndarray, step: np.ndarray, fall: np.ndarray) -> np.ndarray:
    """Correct an inverse information matrix, given the fall in the slope along a step."""
    bend, guess = step @ fall, inverse @ fall
    if bend <= 0:
        return inverse
    half = np.outer(step / bend, (1 + fall @ guess / bend) * step / 2 - guess)
    return inverse + half + half.T


class GeneralizedSubmodels(LikelihoodSubmodels):
    """For the binomial and Poisson families, whose AIC is the deviance plus a constant."""

    def __init__(self, fit: GeneralizedFit, design: Design) -> None:
        super().__init__(fit, design)
        ones = np.ones(len(design))
        weights = ones if design.weights is None else design.weights
        self._likelihood = Likelihood(
            Family(fit.family, fit.link),
            self._q,
            design.y.to_numpy(),
            weights,
            design.offset * ones,
        )

    def _at(self, params: np.ndarray) -> Place | None:
        point = self._likelihood.at(params)
        if point is None:
            return None
        return Place(params, point.deviances.sum(), (point.root * point.pearson) @ self._q)

    def _information(self, params: np.ndarray) -> np.ndarray:
        point: Any = self._likelihood.at(params)
        weighted = self._q * point.root[:, None]
        return weighted.T @ weighted


class MultinomialSubmodels(LikelihoodSubmodels):
    """For the multinomial logit, whose coefficients are laid end to end, class by class."""

    def __init__(self, fit: Any, design: Design) -> None:
        super().__init__(fit, design)
        self._chosen = (fit.codes == np.arange(len(fit.classes))[:, None]).astype(float)

    def _probabilities(self, params: np.ndarray) -> tuple[np.ndarray, float]:
        return logits.likelihood_at(params.reshape(self._equations, -1) @ self._q.T, self._chosen)

    def _at(self, params: np.ndarray) -> Place:
        probabilities, llf = self._probabilities(params)
        return Place(params, -2 * llf, ((self._chosen[1:] - probabilities) @ self._q).ravel())

    def _information(self, params: np.ndarray) -> np.ndarray:
        return logits.information_at(self._q.T, self._probabilities(params)[0])
