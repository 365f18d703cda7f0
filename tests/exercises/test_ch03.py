import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import norm

import regbook as rb
from regbook.exercises.marking import mark


def spread(change=lambda *axes: axes, **options):
    def draw(ax, formula, data, k):
        fits = (rb.knn(formula, data, k, smoother=s, **options) for s in ("mean", "variance"))
        ax.scatter(*change(*(fit.fittedvalues for fit in fits)))

    return draw


def mean_of_variances(ddof):
    return lambda groups, x, q: np.mean([y.var(ddof=ddof) for y in groups] / x**q)


def lmq_by_simplex(report):
    def lmq(y, x):
        def surprise(b):
            return -norm.logpdf(y.T, b[0] + b[1] * x, abs(b[2]) * x ** (b[3] / 2)).sum()

        b0, b1, sd, q = minimize(surprise, [1, 1, 1, 1], method="Nelder-Mead").x
        return b0, b1, report(abs(sd)), q

    return lmq


def ratio_variance_without_the_minus(beta, cov, t):
    below, above = beta.reshape(2, 2) @ [1, t]
    gradient = np.kron([above / below**2, 1 / below], [1, t])
    return gradient @ cov @ gradient


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("3.2", lambda ratio: norm.cdf(1.96 * ratio), "either side"),
        ("3.2", lambda ratio: 2 * norm.cdf(1.96 / ratio) - 1, "narrower"),
        ("3.2", lambda ratio: 2 * norm.cdf(-1.96 * ratio), "a miss"),
        ("3.3b", spread(lambda mean, variance: (variance, mean)), "horizontal"),
        ("3.3b", spread(lambda mean, variance: (mean, variance**0.5)), "standard deviations"),
        ("3.3b", spread(scale=False), "y ~ u + v"),
        ("M3.4", mean_of_variances(ddof=0), "one less"),
        ("M3.5", lmq_by_simplex(lambda sd: sd), "not σ."),
        ("M3.6", ratio_variance_without_the_minus, "signs"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words


def test_any_unbiased_estimator_of_the_variance_is_right():
    assert mark("M3.4", mean_of_variances(ddof=1)).status == "right"


def test_a_search_for_all_four_parameters_is_right():
    assert mark("M3.5", lmq_by_simplex(np.square)).status == "right"


def test_the_exact_normal_quantile_is_as_good_as_1_96():
    assert mark("3.2", lambda ratio: 2 * norm.cdf(norm.ppf(0.975) * ratio) - 1).status == "right"
