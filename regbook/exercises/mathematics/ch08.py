"""Trials of the formula that Chapter 8's Math problems ask for."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn.linear_model import Ridge

from regbook.exercises.trials import Trial


def _orthogonal_slope(orthogonal_slope: Callable) -> Iterator[Trial]:
    rng = np.random.default_rng(0)
    raw = rng.normal(size=(12, 3))
    x = np.linalg.qr(raw - raw.mean(axis=0)).Q * [2.0, 0.7, 5.0]
    y = 4 + x @ [3.0, -6.0, 1.0] + rng.normal(size=12)

    def slopes(penalty: float) -> np.ndarray:
        return Ridge(penalty, fit_intercept=False).fit(x, y).coef_

    for j, penalty in enumerate((3.0, 0.4, 10.0)):
        slips = {
            "That is least squares. Where does λ come in?": slopes(0)[j],
            "The column's squares need not add up to 1, or to n.": slopes(0)[j] / (1 + penalty),
            "In this form of ridge, λ is not multiplied by n.": slopes(len(y) * penalty)[j],
        }
        got = orthogonal_slope(x[:, j].copy(), y.copy(), penalty)
        yield Trial(f"one column's slope at λ = {penalty:g}", got, slopes(penalty)[j], slips)


TRIALS = {"M8.5": _orthogonal_slope}
