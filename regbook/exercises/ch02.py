"""Trials of the functions that Chapter 2's exercises ask for."""

from collections.abc import Callable, Iterator

import numpy as np

import regbook as rb
from regbook.exercises.trials import Trial


def _difference_moments(moments: Callable) -> Iterator[Trial]:
    for ages in (2, 3, 5):
        heights = np.random.default_rng(ages).normal(100, 5, (20, ages)).cumsum(axis=1)
        growth = np.diff(heights, axis=1)
        mean, cov = moments(heights.mean(axis=0), np.cov(heights, rowvar=False))
        yield Trial(f"the mean differences, for k = {ages}", mean, growth.mean(axis=0))
        yield Trial(f"their covariance matrix, for k = {ages}", cov, np.cov(growth, rowvar=False))


def _true_rho_squared(rho_squared: Callable) -> Iterator[Trial]:
    for p, noise in ((8, 8), (3, 1), (2, 9)):
        # The squared correlation of Y with its mean, from their covariance matrix.
        weights = np.array([[1] * p + [0], [1] * p + [np.sqrt(noise)]])
        cov = weights @ weights.T
        slips = {"The noise is given by its variance.": p / (p + noise**2)}
        wanted = f"ρ² for p = {p} and a noise variance of {noise}"
        yield Trial(wanted, rho_squared(p, noise), cov[0, 1] ** 2 / np.prod(np.diag(cov)), slips)


def _mape(mape: Callable) -> Iterator[Trial]:
    for formula, name in (("mpg ~ wt", "mtcars"), ("re78 ~ age + race", "lalonde")):
        fit = rb.lm(formula, rb.load(name))
        x, y = fit.design.x.to_numpy(), fit.design.y.to_numpy()
        errors = y - x @ np.linalg.lstsq(x, y)[0]
        slips = {
            "Average the errors' sizes, not their squares.": np.mean(errors**2),
            "That is the root of the mean square. Use absolute values.": errors.std(),
            "Take absolute values first: residuals average to zero.": 0,
            "Divide by the number of rows.": abs(errors).sum(),
        }
        yield Trial(f"the mean absolute error of {formula}", mape(fit), abs(errors).mean(), slips)


TRIALS = {"2.3": _difference_moments, "2.4": _true_rho_squared, "2.6": _mape}
