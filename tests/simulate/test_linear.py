import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import regbook as rb
from regbook.simulate._batches import batches
from regbook.simulate._linear import samples


def test_r_squared_is_that_of_a_loop_over_statsmodels():
    x, noise = next(samples(12, 3, 20, seed=1))
    fits = [sm.OLS(a[1:].sum(0) + 3**0.5 * e, a.T).fit() for a, e in zip(x, noise, strict=True)]
    expected = [(fit.rsquared, fit.rsquared_adj) for fit in fits]
    assert_allclose(rb.simulate.r_squared(12, 3, 20, seed=1), expected)


def test_coverage_is_that_of_a_loop_over_statsmodels():
    x, noise = next(samples(15, 2, 300, seed=1))
    covered = []
    for a, e in zip(x, noise, strict=True):
        mean = a[1:].sum(0)
        fit = sm.OLS(mean + abs(mean) ** 1.5 * e, a.T).fit()
        covered.append([abs(fit.params[1] - 1) < 1.96 * se[1] for se in (fit.bse, fit.HC3_se)])
    found = rb.simulate.coverage([0, 1.5], n=15, p=2, reps=300, seed=1)
    assert_allclose(found.loc[1.5], np.mean(covered, axis=0))


def test_batches_are_bounded_and_add_up():
    sizes = list(batches(100_001, 600, "test"))
    assert sum(sizes) == 100_001
    assert max(sizes) * 600 < 1e6


@pytest.mark.parametrize("options", [{"n": 6}, {"reps": 0}, {"q": -1}, {"n": 10**9}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(ValueError, match=r"must be|GB"):
        rb.simulate.coverage(**{"q": 1} | options)
