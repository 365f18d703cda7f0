import numpy as np
import pytest
from scipy.stats import binom

from regbook.exercises.marking import mark


def curve(order=-1, points=50):
    def draw(ax, coefficients, ends):
        t = np.linspace(*ends, points)
        ax.plot(t, np.polyval(coefficients[::order], t))

    return draw


def by_count(tail, below=1):
    return lambda r, t, k, n, cdf: tail(k, n, cdf(t + r) - cdf(t - below * r))


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("1.4", lambda sizes, values: values.mean(), "count for more"),
        ("1.4", lambda sizes, values: sizes @ values, "into shares"),
        ("1.5", lambda data, part: data.loc[data.index.intersection(part.index)], "training rows"),
        ("1.5", lambda data, part: data.index.difference(part.index), "a DataFrame"),
        ("1.5", lambda data, part: data[~data.x.isin(part.x)], "too few"),
        ("1.5", lambda data, part: data.iloc[np.setdiff1d(range(len(data)), part.index)], "order"),
        ("1.6a", curve(order=1), "constant comes first"),
        ("1.6a", curve(points=3), "smooth"),
        ("1.6a", lambda ax, *given: (ax.clear(), curve()(ax, *given)), "over its points"),
        ("M1.7", lambda s: 2 / 3, "Divide the joint density"),
        ("M1.7", lambda s: s, "not its mean"),
        ("M1.9", by_count(binom.pmf), "More than k"),
        ("M1.9", by_count(binom.sf), "Exactly k"),
        ("M1.9", by_count(lambda k, n, q: binom.cdf(k - 1, n, q)), "further away"),
        ("M1.9", by_count(lambda k, n, q: binom.sf(k - 1, n, q), below=0), "both sides"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words
