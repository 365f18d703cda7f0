import pytest
from numpy.testing import assert_allclose

import regbook as rb

CARS = rb.load("mtcars")
FIT = rb.lm("mpg ~ wt + I(2 * wt) + hp", CARS)


def test_a_combination_is_a_coefficient_of_a_shifted_model():
    shifted = rb.lm("mpg ~ I(wt - 3) + I(hp - 100)", CARS)
    expected = [shifted.params.iloc[0], shifted.bse.iloc[0], *shifted.conf_int(0.1).iloc[0]]
    assert_allclose(rb.linear_combination(FIT, [1, 3, 0, 100], alpha=0.1), expected)


def test_another_covariance_and_multiplier_are_used():
    found = rb.linear_combination(FIT, {"hp": 1}, cov=4 * FIT.cov_params(), multiplier=3)
    assert_allclose(found.upper - found.estimate, 6 * FIT.bse["hp"])


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"HP": 1}, "no coefficient 'HP'"),
        ([1, 2], "one number for each"),
        ([0, 0, 1, 0], "redundant"),
        ({"hp": None}, "finite number"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(ValueError, match=message):
        rb.linear_combination(FIT, weights)


@pytest.mark.parametrize(
    "cov",
    [
        *(rb.lm(f, CARS).cov_params() for f in ("mpg ~ wt", "mpg ~ wt + hp + disp")),
        4,
        "HC3",
        FIT.bse,
    ],
)
def test_anything_but_this_fits_covariance_is_refused(cov):
    with pytest.raises(ValueError, match="this fit's coefficients"):
        rb.linear_combination(FIT, {"hp": 1}, cov=cov)


@pytest.mark.parametrize("model", [rb.knn, rb.multinomial, rb.lasso_path, rb.tree])
def test_a_fit_without_a_covariance_is_refused(model):
    with pytest.raises(TypeError, match="standard errors"):
        rb.linear_combination(model("am ~ hp", CARS), {"hp": 1})


def test_separation_elsewhere_leaves_a_coefficient_its_error():
    fit = rb.glm("am ~ hp + I(carb == 8)", CARS, allow_separation=True)
    without = rb.glm("am ~ hp", CARS[CARS.carb < 8])
    assert_allclose(*(rb.linear_combination(f, {"hp": 1}) for f in (fit, without)), rtol=1e-5)


@pytest.mark.parametrize(
    "interval",
    [
        FIT.conf_int,
        lambda alpha: rb.linear_combination(FIT, {"hp": 1}, alpha=alpha),
        lambda alpha: rb.simultaneous_intervals(FIT, alpha=alpha),
        rb.average_prediction(FIT, CARS).conf_int,
    ],
)
def test_a_level_in_place_of_alpha_is_refused(interval):
    with pytest.raises(ValueError, match=r"level of 95%, give alpha=0\.05"):
        interval(0.95)
