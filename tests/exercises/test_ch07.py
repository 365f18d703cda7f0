import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regbook as rb
from regbook.exercises.marking import mark


def by_the_package(fit, singles, diffs, method, alpha):
    return rb.simultaneous_intervals(fit, singles, method=method, alpha=alpha)[["lower", "upper"]]


def by_t_and_f(fit, singles, diffs, method, alpha):
    weights = [{name: 1} for name in singles] + [{a: 1, b: -1} for a, b in diffs]
    rank = np.linalg.matrix_rank(pd.DataFrame(weights).fillna(0))
    multiplier = {
        "individual": stats.t.isf(alpha / 2, fit.df_resid),
        "bonferroni": stats.t.isf(alpha / 2 / len(weights), fit.df_resid),
        "scheffe": np.sqrt(rank * stats.f.isf(alpha, rank, fit.df_resid)),
    }[method]
    return [rb.linear_combination(fit, each, multiplier=multiplier).iloc[2:] for each in weights]


def without_covariances(fit, singles, diffs, method, alpha):
    middles = [fit.params[i] for i in singles] + [fit.params[i] - fit.params[j] for i, j in diffs]
    errors = [fit.bse[i] for i in singles] + [np.hypot(fit.bse[i], fit.bse[j]) for i, j in diffs]
    radii = rb.joint_multiplier(len(errors), method, alpha=alpha) * np.array(errors)
    return np.column_stack([middles - radii, middles + radii])


def test_intervals_from_t_and_f_are_accepted():
    assert mark("7.4", by_t_and_f).status == "right"


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("7.4", without_covariances, "needs the covariance"),
        ("7.4", lambda *given: by_t_and_f(*given[:3], "individual", given[4]), "one at a time"),
        ("7.4", lambda *given: by_t_and_f(*given[:4], 0.05), "alpha that is passed"),
        ("7.4", by_the_package, "uses simultaneous_intervals"),
        ("7.5", lambda fit, rows: fit.predict(rows).mean(), "uses predict"),
        ("7.5", lambda fit, rows: fit.library.predict(rows).mean(), "uses predict"),
        ("7.5", lambda fit, rows: fit.fittedvalues.mean(), "given rows only"),
        ("7.5", lambda fit, rows: fit.fittedvalues.iloc[rows.index].mean(), "not by position"),
        ("7.5", lambda fit, rows: fit.fittedvalues[rows.index].mean(), "KeyError"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words


def test_a_students_own_function_may_bear_a_barred_name():
    def predict(fit, rows):
        return fit.fittedvalues.reindex(rows.index).mean()

    assert mark("7.5", predict).status == "right"
