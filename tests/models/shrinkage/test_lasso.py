import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import regbook as rb
from regbook.models.shrinkage.lars import knots

CARS = rb.load("mtcars").drop(columns="model")


@pytest.mark.parametrize(
    ("case", "data", "scale"),
    [("scaled", CARS, True), ("unscaled", CARS, False), ("wide", CARS.iloc[::4], True)],
)
def test_agrees_with_lars(r_answers, case, data, scale):
    r, path = r_answers("lars")[case], rb.lasso_path("mpg ~ .", data, scale=scale)
    assert_allclose(path.params, r["beta"], atol=1e-8)
    assert_allclose(path.lambdas, [*r["lambda"], 0], atol=1e-8)
    assert_allclose(path.rss, r["rss"], atol=1e-7)
    assert list(path.df) == r["df"]
    assert list(path.moves) == ["+-"[j < 0] + CARS.columns[abs(j)] for j in r["moves"]]
    assert path.entry_order == list(dict.fromkeys(CARS.columns[np.abs(r["moves"])]))


@pytest.mark.parametrize(("case", "scale"), [("scaled", True), ("unscaled", False)])
def test_cp_agrees_with_lars(r_answers, case, scale):
    r, path = r_answers("lars")[case], rb.lasso_path("mpg ~ .", CARS, scale=scale)
    assert_allclose(path.cp, r["cp"], atol=1e-8)
    assert path.best_step == np.argmin(r["cp"])


@settings(max_examples=300)
@given(st.integers(0, 10**6))
def test_is_optimal_everywhere_despite_ties_and_collinearity(seed):
    random = np.random.default_rng(seed)
    n, p = random.integers(3, 14, 2)
    x, y = random.integers(0, 2, (n, p)), random.integers(0, 3, n)
    x, y = x - x.mean(axis=0), y - y.mean()
    bends, slopes = map(np.array, zip(*knots(x, y), strict=True))
    assert bends[-1] == 0
    for penalty, b in zip(
        (bends[1:] + bends[:-1]) / 2, (slopes[1:] + slopes[:-1]) / 2, strict=True
    ):
        pull, kept = x.T @ (y - x @ b), abs(b) > 1e-9
        assert abs(pull).max() <= penalty + 1e-9
        assert_allclose(pull[kept], penalty * np.sign(b[kept]), atol=1e-9)


def test_ends_at_least_squares():
    formula = "mpg ~ factor(cyl) + hp * wt"
    assert_allclose(rb.lasso_path(formula, CARS).at(0).params, rb.lm(formula, CARS).params)


def test_penalty_is_root_n_times_the_elastic_nets():
    ours = rb.lasso_path("mpg ~ .", CARS).at(0.3 * np.sqrt(32))
    assert_allclose(ours.params, rb.elastic_net("mpg ~ .", CARS).at(0.3).params, atol=1e-6)


def test_cross_validation_keeps_that_scale_in_each_fold():
    lambdas = np.array([0.1, 0.5, 2])
    ours = rb.lasso_path("mpg ~ .", CARS).cross_validate(lambdas=lambdas * np.sqrt(32))
    assert_allclose(ours.errors, rb.elastic_net("mpg ~ .", CARS, lambdas).cross_validate().errors)


def test_max_steps_cuts_the_same_path_short():
    whole, short = rb.lasso_path("mpg ~ .", CARS), rb.lasso_path("mpg ~ .", CARS, max_steps=3)
    assert_allclose(short.params, whole.params.iloc[:4])
    assert_allclose(short.cp, whole.cp.iloc[:4])
    assert_allclose(short.at(0.1).params, whole.at(0.1).params)
    assert "Stopped early" in repr(short)


def test_more_predictors_than_rows():
    path = rb.lasso_path("mpg ~ .^2", CARS)
    assert path.df.max() == 32
    assert path.rsquared.iloc[-1] == pytest.approx(1)
    assert "Cp" not in repr(path)
    with pytest.raises(ValueError, match="cross_validate"):
        _ = path.best_step


def test_constant_response_has_only_step_zero():
    path = rb.lasso_path("mpg ~ hp + wt", CARS.assign(mpg=0.1))
    assert path.params.to_numpy().tolist() == [[0, 0]]
    assert path.entry_order == []
    assert path.cross_validate().errors.max() == pytest.approx(0)
    assert "LASSO" in repr(path)


def test_unscaled_columns_of_wildly_different_sizes_are_refused():
    data = pd.DataFrame({"y": CARS.mpg, "huge": CARS.hp * 1e9, "small": CARS.wt})
    with pytest.raises(ValueError, match=r"'huge'.*'small'"):
        rb.lasso_path("y ~ .", data, scale=False)
