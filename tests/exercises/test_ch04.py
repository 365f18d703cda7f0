from types import SimpleNamespace

import pytest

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
