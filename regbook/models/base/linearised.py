"""Fits that are a weighted least squares at their optimum, which the diagnostics build on."""

from typing import NamedTuple

import numpy as np

from regbook.formula import Rows
from regbook.models.base.coefficients import CoefficientFit


class Working(NamedTuple):
    """The slopes of a fit's predictions, its residuals on the same scale, and any weights."""

    x: np.ndarray
    residuals: np.ndarray
    weights: np.ndarray | None

    def weighted(self) -> tuple[np.ndarray, np.ndarray]:
        """Return `x` and the residuals, each row multiplied by the root of its weight."""
        if self.weights is None:
            return self.x, self.residuals
        root = np.sqrt(self.weights)
        return self.x * root[:, None], self.residuals * root


class LinearisedFit(CoefficientFit):
    """A fit from `lm`, `glm` or `nls`. `scale` is the variance of a residual of weight 1."""

    scale: float
    df_resid: int

    def _working(self) -> Working:
        raise NotImplementedError


class LinearPredictorFit(LinearisedFit):
    """A fit from `lm` or `glm`, in which the mean is a function of x'β."""

    def _deviance_residuals(self) -> np.ndarray:
        return self._working().weighted()[1]

    def _steepness(self, rows: Rows) -> np.ndarray:
        """The rate at which each row's mean changes with its linear predictor."""
        return np.ones(len(rows))
