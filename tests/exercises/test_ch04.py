from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import regbook as rb
from regbook.exercises.marking import mark


def classifier(model, decide):
    def fit(data, response):
        fitted = model(f"{response} ~ .", data)
        return SimpleNamespace(predict=lambda new: decide(fitted.predict(new)))

    return fit


@pytest.mark.parametrize(
    ("model", "decide", "advice"),
    [
        (rb.lm, lambda means: means, "into a 0 or a 1"),
        (rb.lm, round, "-1 or 2"),
        (rb.lm, lambda means: means > 0, "Cut at 0.5"),
        (rb.glm, lambda means: means > 0.5, "a guess at Diab"),
    ],
)
def test_a_plausible_mistake_is_named(model, decide, advice):
    verdict = mark("4.3a", classifier(model, decide))
    assert verdict.status == "wrong"
    assert advice in verdict.words


def test_true_and_false_count_as_guesses():
    assert mark("4.3a", classifier(rb.lm, lambda means: means > 0.5)).status == "right"


@pytest.mark.parametrize(
    ("terms", "advice"),
    [
        (lambda line, y: y * line - np.exp(line), "factorials"),
        (lambda line, y: stats.poisson.logpmf(y, line), "exponential"),
        (lambda line, y: -stats.poisson.logpmf(y, np.exp(line)), "sign"),
    ],
)
def test_a_slip_in_the_poisson_likelihood_is_named(terms, advice):
    verdict = mark("4.7", lambda b, x, y: terms(b[0] + b[1] * x, y).sum())
    assert verdict.status == "wrong"
    assert advice in verdict.words


@pytest.mark.parametrize(
    ("variance", "advice"),
    [
        (lambda q, a, b: q * a + (1 - q) * b, "between the groups"),
        (lambda q, a, b: q * (1 - q) * (a - b) ** 2, "within the groups"),
        (lambda q, a, b: q**2 * a + (1 - q) ** 2 * b, "weighted sum"),
        (lambda q, a, b: q * (a + a**2) + (1 - q) * (b + b**2), "mean square"),
    ],
)
def test_a_slip_in_the_mixtures_variance_is_named(variance, advice):
    verdict = mark("M4.4", lambda q, a, b: (q * a + (1 - q) * b, variance(q, a, b)))
    assert verdict.status == "wrong"
    assert advice in verdict.words
