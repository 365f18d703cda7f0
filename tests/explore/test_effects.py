import pytest
from scipy import stats

import regbook as rb


def test_the_omitted_predictor_flips_the_slope(sweep):
    for values in sweep(rb.explore.omitted_predictor(beta1=-1, beta2=3)):
        assert values["slope, X₂ left out"] == pytest.approx(-1 + 3 * values["rho"])
        assert values["slope, X₂ held fixed"] == -1


def test_independent_intervals_follow_the_closed_form(sweep):
    explorer = rb.explore.joint_coverage(k=20)
    sweep(explorer)
    assert explorer.values["chance that all are right"] == pytest.approx(0.95**20, abs=0.008)
    explorer.set(method="bonferroni")
    expected = (1 - 0.05 / 20) ** 20
    assert explorer.values["chance that all are right"] == pytest.approx(expected, abs=0.004)


def test_a_fit_lends_its_correlations(sweep):
    fit = rb.lm("mpg ~ wt + I(wt^2)", rb.load("mtcars"))
    explorer = rb.explore.joint_coverage(fit, k=2)
    sweep(explorer)
    estimates = stats.multivariate_normal(cov=fit.cov_params().iloc[1:, 1:], seed=0)
    radius = 1.96 * fit.bse.to_numpy()[1:]
    expected = estimates.cdf(radius, lower_limit=-radius)
    assert explorer.values["chance that all are right"] == pytest.approx(expected, abs=0.004)


def test_one_coefficient_is_too_few():
    with pytest.raises(ValueError, match="from 2 to 50"):
        rb.explore.joint_coverage(rb.lm("mpg ~ wt", rb.load("mtcars")))
