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
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words
