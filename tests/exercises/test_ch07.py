import numpy as np
import pytest

import regbook as rb
from regbook.exercises.marking import mark


def by_the_package(fit, singles, diffs, method, alpha):
    which = {name: {name: 1} for name in singles} | {f"{a}-{b}": {a: 1, b: -1} for a, b in diffs}
    return rb.simultaneous_intervals(fit, which, method=method, alpha=alpha)[["lower", "upper"]]


def without_covariances(fit, singles, diffs, method, alpha):
    middles = [fit.params[i] for i in singles] + [fit.params[i] - fit.params[j] for i, j in diffs]
    errors = [fit.bse[i] for i in singles] + [np.hypot(fit.bse[i], fit.bse[j]) for i, j in diffs]
    radii = rb.joint_multiplier(len(errors), method, alpha=alpha) * np.array(errors)
    return np.column_stack([middles - radii, middles + radii])


def test_intervals_from_t_and_f_are_accepted():
    assert mark("7.4", by_the_package).status == "right"


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("7.4", without_covariances, "needs the covariance"),
        ("7.4", lambda *given: by_the_package(*given[:3], "individual", given[4]), "one at a time"),
        ("7.4", lambda *given: by_the_package(*given[:4], 0.05), "alpha that is passed"),
        ("7.5", lambda fit, rows: fit.fittedvalues.mean(), "given rows only"),
        ("7.5", lambda fit, rows: fit.fittedvalues.iloc[rows.index].mean(), "not by position"),
        ("7.5", lambda fit, rows: fit.fittedvalues[rows.index].mean(), "KeyError"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words
