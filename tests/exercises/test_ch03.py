import pytest
from scipy.stats import norm

import regbook as rb
from regbook.exercises.marking import mark


def spread(change=lambda *axes: axes, **options):
    def draw(ax, formula, data, k):
        fits = (rb.knn(formula, data, k, smoother=s, **options) for s in ("mean", "variance"))
        ax.scatter(*change(*(fit.fittedvalues for fit in fits)))

    return draw


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("3.2", lambda ratio: norm.cdf(1.96 * ratio), "either side"),
        ("3.2", lambda ratio: 2 * norm.cdf(1.96 / ratio) - 1, "narrower"),
        ("3.2", lambda ratio: 2 * norm.cdf(-1.96 * ratio), "a miss"),
        ("3.3b", spread(lambda mean, variance: (variance, mean)), "horizontal"),
        ("3.3b", spread(lambda mean, variance: (mean, variance**0.5)), "standard deviations"),
        ("3.3b", spread(scale=False), "y ~ u + v"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words


def test_the_exact_normal_quantile_is_as_good_as_1_96():
    assert mark("3.2", lambda ratio: 2 * norm.cdf(norm.ppf(0.975) * ratio) - 1).status == "right"
