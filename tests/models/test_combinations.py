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
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(ValueError, match=message):
        rb.linear_combination(FIT, weights)


def test_another_fits_covariance_is_refused():
    with pytest.raises(ValueError, match="this fit's coefficients"):
        rb.linear_combination(FIT, {"hp": 1}, cov=rb.lm("mpg ~ wt", CARS).cov_params())
