import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.stats import zscore

import regbook as rb
from regbook.exercises.marking import mark


def refits(formula, data, tau):
    fits = (rb.quantile_regression(formula, data.drop(row), tau=tau) for row in data.index)
    return np.array([fit.params for fit in fits])


def changes(formula, data, tau):
    full = rb.quantile_regression(formula, data, tau=tau)
    return full.params.to_numpy() - refits(formula, data, tau)


def among_the_rest(x, k, fold):
    return [KDTree(x[fold != own]).query(row, k)[1] for row, own in zip(x, fold, strict=True)]


def unscaled(x, k, fold):
    found = zip(among_the_rest(x, k, fold), fold, strict=True)
    return [np.flatnonzero(fold != own)[places] for places, own in found]


def weighted(x, c, weights):
    return weights * (x @ np.linalg.solve(x.T * weights @ x, c))


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("6.7", refits, "Subtract each refit"),
        ("6.7", lambda *given: -changes(*given), "sign is reversed"),
        ("6.7", lambda formula, data, tau: changes(formula, data, 0.5), "Pass tau on"),
        ("6.9", lambda y, gamma, method: np.quantile(y, gamma), "method that is asked for"),
        ("6.9", lambda y, gamma, method: np.percentile(y, gamma, method=method), "percentage"),
        ("6.10", unscaled, "Standardise"),
        ("6.10", lambda x, k, fold: among_the_rest(zscore(x), k, fold), "positions in x"),
        ("6.10", lambda x, k, fold: unscaled(zscore(x), k, np.arange(len(x))), "whole fold"),
        ("M6.11", lambda a, b: (1 / (1 + b), a / (1 + b)), "sign of b"),
        ("M6.11", lambda a, b: (b / (b - 1), a / (1 - b)), "axis for x1"),
        ("M6.12", lambda x, c, v: weighted(x, c, np.ones(len(x))), "equal variances"),
        ("M6.12", weighted, "less weight"),
        ("M6.12", lambda x, c, v: weighted(x, c, v**-0.5), "standard deviations"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words
