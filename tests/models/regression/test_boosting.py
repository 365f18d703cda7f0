import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import regbook as rb


def test_follows_the_outline():
    cars = rb.load("mtcars")
    x, weights, steps, errors = sm.add_constant(cars[["wt", "hp"]]), 1, [], []
    for _ in range(5):
        step = sm.WLS(cars.mpg, x, weights).fit()
        weights = step.resid.abs()
        steps.append(step.params)
        errors.append(weights.sum())
    fit = rb.boost("mpg ~ wt + hp", cars, rounds=4)
    assert_allclose(fit.steps, steps)
    assert_allclose(fit.params, np.average(steps, axis=0, weights=1 / np.array(errors)))
    assert_allclose(fit.predict(cars), x.to_numpy() @ fit.params)


def test_rows_fitted_exactly_and_redundant_columns():
    cars = rb.load("mtcars")  # Two values of carb have one car each.
    fit = rb.boost("mpg ~ wt + factor(carb) + I(2 * wt)", cars)
    assert fit.params.isna().tolist() == [False] * 7 + [True]
    assert_allclose(fit.resid[cars.carb > 4], 0, atol=1e-6)


def test_a_perfect_fit_stays_perfect():
    assert_allclose(rb.boost("y ~ x", {"x": [1, 2, 4], "y": [0, 0, 0]}).params, 0)


def test_rounds_is_a_count():
    with pytest.raises(ValueError, match="rounds must be"):
        rb.boost("mpg ~ wt", rb.load("mtcars"), rounds=-1)
