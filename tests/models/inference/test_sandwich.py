import pytest
from numpy.testing import assert_allclose

import regbook as rb

CARS = rb.load("mtcars")


def test_agrees_with_r_on_linear_fits(r_answers):
    r = r_answers("generalized")["lm"]
    weighted = rb.lm("mpg ~ wt + hp", CARS, weights="gear")
    assert_allclose(rb.robust_cov(rb.lm("mpg ~ wt + hp", CARS)), r["HC3"])
    assert_allclose(rb.robust_cov(weighted), r["weighted_HC3"])
    assert_allclose(rb.robust_cov(weighted, "HC0"), r["weighted_HC0"])


def test_units_and_a_redundant_column_change_nothing_else(r_answers):
    cov = rb.robust_cov(rb.lm("mpg ~ wt + I(2 * wt) + hp", CARS.assign(hp=CARS.hp * 1e12)))
    assert cov["I(2 * wt)"].isna().all()
    assert_allclose(cov.loc["wt", "wt"], r_answers("generalized")["lm"]["HC3"][1][1])


def test_refusals():
    with pytest.raises(ValueError, match="leverage 1"):
        rb.robust_cov(rb.lm("mpg ~ factor(carb)", CARS))
    with pytest.raises(ValueError, match="kind"):
        rb.robust_cov(rb.lm("mpg ~ wt", CARS), "HC9")
    with pytest.raises(TypeError, match="KnnFit"):
        rb.robust_cov(rb.knn("mpg ~ wt", CARS))
