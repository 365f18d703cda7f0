import numpy as np
import pytest
from scipy import stats

import regbook as rb


@pytest.mark.parametrize("size", [0, 0.5, 2])
def test_risk_matches_the_closed_form(size):
    p, variance = 10, 3**2 / 4
    counts = np.arange(200)
    chances = stats.poisson.pmf(counts, p * size**2 / variance / 2)
    exact = variance * (p - (p - 2) ** 2 * np.sum(chances / (p - 2 + 2 * counts)))
    risks = rb.simulate.james_stein([size] * p, n=4, sigma=3)
    assert risks["sample means"] == pytest.approx(p * variance, rel=0.01)
    assert risks["James-Stein"] == pytest.approx(exact, rel=0.02)
    assert risks["positive part"] < risks["James-Stein"]


def test_two_dimensions_gain_nothing():
    assert rb.simulate.james_stein([1, 2], reps=100).nunique() == 1


@pytest.mark.parametrize("options", [{"means": 3}, {"means": [1, np.nan]}, {"sigma": 0}, {"n": 0}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        rb.simulate.james_stein(**{"means": [1, 2, 3]} | options)
