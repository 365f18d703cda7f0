"""The elastic net, for a numeric response or for two classes."""

from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from regbook.common.arguments import require_choice
from regbook.common.progress import progress
from regbook.common.quiet import quietly
from regbook.common.threads import one_blas_thread
from regbook.formula import Design, design
from regbook.formula.standardising import Standardiser
from regbook.models.shrinkage.descent import PenalisedSquares
from regbook.models.shrinkage.penalty_path import PenaltyPath, require_penalties

__all__ = ["elastic_net"]

_MOST_ROUNDS, _AT_A_TIME = 100, 10


def elastic_net(
    formula: str,
    data: pd.DataFrame,
    lambdas: Any = None,
    *,
    l1_ratio: float = 1.0,
    family: str = "gaussian",
) -> "ElasticNet":
    """Fit a penalised linear model or logit for each λ: R's `glmnet` (Sections 8.4.4 and 8.8).

    With the predictors centred and divided by their standard deviations (divisor n), it minimises

        RSS/(2n) + λ (a ‖b‖₁ + (1 - a) ‖b‖²/(2s))    for `family="gaussian"`,
        -loglik/n + λ (a ‖b‖₁ + (1 - a) ‖b‖²/2)      for `family="binomial"`.

    Here s is the response's standard deviation (divisor n) and a is `l1_ratio`, glmnet's `alpha`:
    1 is the LASSO and 0 is ridge. The default is glmnet's 100 values of λ, falling from the least
    that makes every slope zero; glmnet may stop before the last, and converges less closely.
    `params` has a row for each λ, in the data's units. Predictors may outnumber the rows.

    >>> net = elastic_net("am ~ hp + wt", rb.load("mtcars"), [0.2], family="binomial")
    >>> net.params.iloc[0].round(2).tolist()
    [0.0, -0.68]
    """
    require_choice("family", family, ["gaussian", "binomial"])
    if not isinstance(l1_ratio, Real) or not 0 <= l1_ratio <= 1:
        raise ValueError(f"l1_ratio must be a number from 0 to 1; got {l1_ratio!r}.")
    rows = design(formula, data, response="binary" if family == "binomial" else "number")
    return ElasticNet(rows, lambdas, float(l1_ratio))


class ElasticNet(PenaltyPath):
    """Elastic-net fits, indexed by λ. For two classes, predictions are probabilities."""

    def __init__(self, design: Design, lambdas: Any, l1_ratio: float) -> None:
        name = {0.0: "Ridge", 1.0: "LASSO"}.get(l1_ratio, f"Elastic net (l1_ratio {l1_ratio:g})")
        self.method = name if design.classes is None else f"{name} logit"
        self.l1_ratio = l1_ratio
        super().__init__(design)
        lambdas = self._default() if lambdas is None else require_penalties("lambdas", lambdas)
        self._require_room(5 * self.nobs + 3 * len(lambdas))
        self._store_fits(lambdas, self.coefficients(lambdas))

    def _refit(self, design: Design, penalty: float) -> "ElasticNet":
        return ElasticNet(design, [penalty], self.l1_ratio)

    def _default(self) -> np.ndarray:
        z = Standardiser(self._x, divisor=self.nobs)(self._x)
        strongest = abs((self._y - self._y.mean()) @ z).max() / self.nobs
        top = (strongest or 1) / max(self.l1_ratio, 1e-3)
        return np.geomspace(top, top * (1e-4 if self.nobs >= len(self._names) else 1e-2), 100)

    @one_blas_thread()
    @quietly()
    def _fit_some_rows(self, x: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        if penalties.min() == 0:
            raise ValueError("λ must be above 0. For no penalty, use rb.lm() or rb.glm().")
        if self._is_logit and not np.ptp(y):
            raise ValueError("A fold took every row of one class. That class needs more rows.")
        standardise = Standardiser(x, divisor=len(x))
        spread = 1 if self._is_logit else y.std() or 1
        z, y = standardise(x), y / spread
        improve = partial(_logit, z, y) if self._is_logit else PenalisedSquares(z, y).improve
        fits = np.zeros((len(penalties), 1 + x.shape[1]))
        fit = np.r_[special.logit(y.mean()) if self._is_logit else y.mean(), fits[0, 1:]]
        order, step = np.argsort(-penalties), 1 if self._is_logit else _AT_A_TIME
        for start in progress(range(0, len(order), step), label="Values of λ"):
            # Each fit starts from that of the next larger λ.
            places = order[start : start + step]
            fits[places] = improve(fit, penalties[places] / spread, self.l1_ratio)
            fit = fits[places[-1]]
        return standardise.in_own_units(spread * fits[:, 0], spread * fits[:, 1:])


def _logit(
    z: np.ndarray, y: np.ndarray, fit: np.ndarray, penalties: np.ndarray, l1_ratio: float
) -> np.ndarray:
    """Improve a logit by reweighted least squares, as `glm` does, penalising each round.

    scikit-learn's only solver for this penalty with a free intercept is SAGA, which on the spam
    data is still 0.05 from one fit after four times as long as this takes for all 100.
    """
    (penalty,) = penalties

    def at(b: np.ndarray) -> tuple[np.ndarray, float]:
        linear, slopes = b[0] + z @ b[1:], b[1:]
        size = l1_ratio * abs(slopes).sum() + (1 - l1_ratio) * (slopes @ slopes) / 2
        return linear, np.mean(np.logaddexp(0, linear) - y * linear) + penalty * size

    working: Any = None
    (linear, objective), moved = at(fit), np.inf
    for _ in range(_MOST_ROUNDS):
        chance = special.expit(linear)
        if is_fresh := working is None:
            working = PenalisedSquares(z, y, np.maximum(chance * (1 - chance), 1e-9))
        working.set_response(linear + (y - chance) / working.weights)
        (trial,) = working.improve(fit, penalties, l1_ratio)
        reached = at(trial)
        before, moved = moved, np.average((reached[0] - linear) ** 2, weights=working.weights)
        if moved < (1e-10 if is_fresh else 1e-15):  # With fresh weights, far less remains.
            return trial
        if moved > min(before / 100, 0.01):  # Until then, the old weights serve.
            working = None
        while reached[1] > objective + 1e-12:  # A full step can overshoot, as for a rare class.
            trial = (fit + trial) / 2
            reached = at(trial)
        fit, (linear, objective) = trial, reached
    raise ValueError(
        f"The logit did not converge at λ = {penalty:.3g}. The predictors may separate the "
        "classes; give larger lambdas."
    )
