import numpy as np
import pytest

from regbook.exercises.marking import mark


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("2.3", lambda mean, cov: (np.diff(mean), np.diff(cov)[1:]), "covariance matrix"),
        ("2.4", lambda p, noise: 0.5, "p = 3"),
        ("2.4", lambda p, noise: p / (p + noise**2), "its variance"),
        ("2.6", lambda fit: (fit.resid**2).mean(), "not their squares"),
        ("2.6", lambda fit: abs(fit.resid.mean()), "absolute values first"),
        ("M2.8", lambda x: x @ np.linalg.pinv(x), "fitted values"),
        ("M2.8", lambda x: 1 - x @ np.linalg.pinv(x), "identity matrix"),
        ("M2.11", lambda rho, delta: 2 * (1 - rho) / delta**2, "opposite event"),
        ("M2.11", lambda rho, delta: 1 - 2 * (1 - rho) / delta, "square the distance"),
        ("M2.11", lambda rho, delta: 1 - (1 - rho) / delta**2, "two covariances"),
        ("M2.12", lambda products, mean: products - mean @ mean.T, "column times a row"),
        ("M2.12", lambda products, mean: products - mean**2, "means i and j"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words
