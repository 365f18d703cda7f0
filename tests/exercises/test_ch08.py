import numpy as np
import pytest

import regbook as rb
from regbook.exercises.marking import mark


def slope_with_an_intercept(fit):
    slow = rb.cross_validate(rb.lm, str(fit.formula), fit.design.data, folds=fit.nobs)
    return np.polyfit(slow.predicted, slow.observed, 1)[0]


def table(factor):
    def tabulate(path):
        adjusted = 1 - (1 - path.rsquared) * factor(path.nobs, path.df)
        return np.c_[path.df, path.rss, path.cp, adjusted]

    return tabulate


def descent(threshold, divisor):
    def slopes(z, y, penalty, share):
        b = np.zeros(z.shape[1])
        for j in list(range(len(b))) * 200:
            alone = b[j] + z[:, j] @ (y - z @ b) / len(y)
            limit = threshold(penalty, share)
            b[j] = (alone - np.clip(alone, -limit, limit)) / divisor(penalty * (1 - share))
        return b

    return slopes


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        (
            "8.2",
            lambda fit: fit.design.y @ fit.fittedvalues / sum(fit.fittedvalues**2),
            "leaves it",
        ),
        ("8.2", slope_with_an_intercept, "no intercept"),
        ("8.3", table(lambda n, df: 1), "R² itself"),
        ("8.3", table(lambda n, df: (n - 1) / (n - df - 1)), "already counts"),
        ("8.3", table(lambda n, df: n / (n - df)), "n - 1"),
        ("8.3", lambda path: path.rsquared, "4 columns"),
        ("8.7", descent(np.multiply, lambda squares: 1), "after the threshold"),
        ("8.7", descent(lambda penalty, _: penalty, lambda squares: 1 + squares), "Only the share"),
        ("8.7", descent(np.multiply, lambda squares: 1 + 2 * squares), "half cancels"),
        ("M8.5", lambda x, y, penalty: x @ y / (x @ x), "least squares"),
        ("M8.5", lambda x, y, penalty: x @ y / (x @ x) / (1 + penalty), "need not add up"),
        ("M8.5", lambda x, y, penalty: x @ y / (x @ x + len(y) * penalty), "multiplied by n"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words
