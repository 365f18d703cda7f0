import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import regbook as rb


@pytest.fixture(scope="module")
def fit():
    return rb.lm("mpg ~ wt + hp + qsec", rb.load("mtcars"))


def test_bonferroni_agrees_with_r(fit, r_answers):
    table = rb.simultaneous_intervals(fit)
    assert_allclose(table[["lower", "upper"]], r_answers("effects")["bonferroni"])


def test_scheffe_counts_independent_combinations(fit, r_answers):
    which = {"wt": {"wt": 1}, "qsec": {"qsec": 1}, "gap": {"wt": 1, "qsec": -1}}
    table = rb.simultaneous_intervals(fit, which, method="scheffe")
    multipliers = (table["upper"] - table["estimate"]) / table["std. error"]
    assert_allclose(multipliers, r_answers("effects")["scheffe"])


def test_one_interval_is_the_usual_one(fit):
    for method in ("individual", "bonferroni", "sidak", "scheffe"):
        table = rb.simultaneous_intervals(fit, "wt", method=method, alpha=0.1)
        assert_allclose(table.loc["wt", ["lower", "upper"]], fit.conf_int(0.1).loc["wt"])


@given(st.integers(2, 500), st.floats(0.001, 0.2))
def test_sidak_is_exact_for_independent_estimates_and_the_others_are_wider(count, alpha):
    methods = ("sidak", "bonferroni", "scheffe")
    sidak, bonferroni, scheffe = (rb.joint_multiplier(count, m, alpha=alpha) for m in methods)
    assert (1 - 2 * stats.norm.sf(sidak)) ** count == pytest.approx(1 - alpha)
    assert sidak < bonferroni < scheffe


def test_another_covariance_is_used(fit):
    cov = rb.robust_cov(fit)
    assert_allclose(rb.simultaneous_intervals(fit, cov=cov)["std. error"] ** 2, np.diag(cov)[1:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"which": ["weight"]}, "no coefficient 'weight'"),
        ({"which": []}, "at least one"),
        ({"which": {"wt": 1, "hp": -1}}, "under a label"),
        ({"method": "tukey"}, "method must be one of"),
        ({"alpha": 95}, "between 0 and 1"),
    ],
)
def test_bad_options_are_explained(fit, options, message):
    with pytest.raises(ValueError, match=message):
        rb.simultaneous_intervals(fit, **options)
