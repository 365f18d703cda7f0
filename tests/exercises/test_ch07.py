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


def adjusting_for(terms):
    return lambda study: rb.lm(f"pressure ~ {terms}", study).params["exercise"]


def assuming_constant_variance(z, x, y):
    return rb.two_stage("y ~ x | z", pd.DataFrame({"z": z, "x": x, "y": y})).bse["x"]


def by_sample_covariances(z, x, y):
    covariances = np.cov([z, x, y])[0]
    errors = y - covariances[2] / covariances[1] * x
    products = (z - z.mean()) * (errors - errors.mean())
    return stats.sem(products) / covariances[1]


def test_the_ratios_standard_error_may_divide_by_n_less_one():
    assert mark("M7.8", lambda *given: abs(by_sample_covariances(*given))).status == "right"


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
        ("7.9", adjusting_for("exercise"), "affects both"),
        ("7.9", adjusting_for("exercise + age + weight"), "mediator"),
        ("7.9", adjusting_for("exercise + age + premium"), "collider"),
        ("7.9", adjusting_for("."), "Not every predictor"),
        ("M7.7", lambda sizes, x, y: np.polyfit(x, y, 1)[0], "counts for more"),
        ("M7.7", lambda sizes, x, y: (y[1] - y[0]) / (x[1] - x[0]), "all the categories"),
        ("M7.8", assuming_constant_variance, "constant variance"),
        ("M7.8", by_sample_covariances, "can be negative"),
        ("M7.8", lambda *given: by_sample_covariances(*given) ** 2, "square root"),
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
