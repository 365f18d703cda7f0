import pytest
from scipy import stats

import regbook as rb
from regbook.explore._r_squared import draw


def test_polynomial_errors_are_those_of_refits(sweep):
    cars = rb.load("mtcars")
    for shown in sweep(rb.explore.polynomial("mpg ~ wt", cars, max_degree=6)):
        formula = f"mpg ~ poly(wt, {shown['degree']})"
        assert shown["training error"] == pytest.approx(rb.lm(formula, cars).ssr / 32)
        left_out = rb.cross_validate(rb.lm, formula, cars, folds=32)
        assert shown["leave-one-out error"] == pytest.approx(left_out.mse)


@pytest.mark.parametrize("formula", ["mpg ~ wt + hp", "mpg ~ factor(cyl)", "mpg ~ am"])
def test_polynomial_needs_one_varied_predictor(formula):
    with pytest.raises(ValueError, match=r"one numeric predictor|distinct values"):
        rb.explore.polynomial(formula, rb.load("mtcars"))


def test_bivariate_normal_shows_the_conditional_variance(sweep):
    for shown in sweep(rb.explore.bivariate_normal()):
        assert shown["Var(Y | X)"] == pytest.approx(0.0199)


def test_r_squared_draws_match_real_fits():
    fitted = rb.simulate.r_squared(25, 8, reps=5000).rsquared
    assert stats.ks_2samp(draw(25, 8).rsquared, fitted).pvalue > 0.001


def test_r_squared_is_biased_at_every_end(sweep):
    for shown in sweep(rb.explore.r_squared()):
        assert shown["median R²"] > max(0.5, shown["median adjusted R²"])


def test_coverage_shows_the_simulation(sweep):
    table = rb.simulate.coverage([0, 2], reps=200)
    for shown in sweep(rb.explore.coverage(reps=200)):
        assert shown["classical coverage"] == table.classical[shown["q"]]
        assert shown["sandwich coverage"] == table.sandwich[shown["q"]]
