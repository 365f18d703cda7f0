import numpy as np
import pytest

import regbook as rb
from regbook.exercises.marking import mark


def first_two_splits(slope, radius, slippage):
    return "slipped" if slippage >= 16.08 else "hernia" if slope < 28.135 else "normal"


def asks_the_tree(v4, v5, v6):
    fit = rb.tree("V7 ~ V4 + V5 + V6", rb.load("vertebrae"))
    return fit.predict({"V4": [v4], "V5": [v5], "V6": [v6]})


def scored_by(measure):
    def score(fit, new=None, kind="class"):
        rows = fit.design.data if new is None else new
        return measure(rows[fit.design.y.name], fit.predict(rows))

    return score


def share_explained(y, guesses):
    return 1 - ((y - guesses) ** 2).mean() / y.var(ddof=0)


def close_votes(rival=-2, scale=100, first=0):
    def cases(forest, tol):
        shares = np.sort(forest.oob_decision_function_)
        return np.flatnonzero(scale * (shares[:, -1] - shares[:, rival]) < tol) + first

    return cases


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("10.1", first_two_splits, "below the node of 127"),
        ("10.1", asks_the_tree, "does without"),
        ("10.4", scored_by(lambda y, guesses: y.corr(guesses)), "Square the correlation"),
        ("10.4", scored_by(share_explained), "on new rows. 1 - SSE/SST"),
        ("10.5", lambda fit: list(fit.splits.predictor), "each predictor once"),
        ("10.5", lambda fit: list(fit.design.variables), "only the predictors"),
        ("10.6", close_votes(rival=0), "second largest"),
        ("10.6", close_votes(scale=1), "percentage points"),
        ("10.6", close_votes(first=1), "from 0"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words
