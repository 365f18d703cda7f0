"""Ridge, the elastic net, and what every path of penalised fits has in common."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import scale

import regbook as rb
from regbook.models.shrinkage import elastic_net as elastic

CARS = rb.load("mtcars").drop(columns="model")
CASES = {
    "tall": ("temp ~ month + FFMC + DMC + RH + wind", rb.load("forest_fires")),
    "wide": ("mpg ~ .^2", CARS),
    "classes": ("treat ~ age + educ + race + married + re74", rb.load("lalonde")),
}
FAMILY = {"tall": "gaussian", "wide": "gaussian", "classes": "binomial"}
every_path = pytest.mark.parametrize("model", [rb.ridge_trace, rb.lasso_path, rb.elastic_net])


@pytest.mark.parametrize("case", ["tall", "wide"])
def test_ridge_agrees_with_mass(r_answers, case):
    trace = rb.ridge_trace(*CASES[case], [0.001, 0.1, 10])
    ours = np.column_stack([trace.intercepts, trace.params])
    assert_allclose(ours, r_answers("shrinkage")["ridge"][case], rtol=1e-7)


def test_ridge_is_the_books_equation():
    x = CARS.drop(columns="mpg")
    a, trace = (x - x.mean()) / x.std(), rb.ridge_trace("mpg ~ .", CARS)
    for penalty, slopes in trace.standardised.iterrows():
        inverse = np.linalg.inv(a.T @ a / 32 + penalty * np.eye(10))
        assert_allclose(slopes, inverse @ (a.T @ CARS.mpg) / 32)
        assert trace.df[penalty] == pytest.approx(1 + np.trace(inverse @ (a.T @ a)) / 32)


def test_the_stated_conversions_to_scikit_learn_hold():
    z = scale(CARS.drop(columns="mpg"))
    pairs = {
        rb.ridge_trace: Ridge(0.7 * 32**2 / 31),
        rb.lasso_path: Lasso(0.7 / 32**0.5, tol=1e-10),
    }
    for model, theirs in pairs.items():
        ours = model("mpg ~ .", CARS).at(0.7).fittedvalues
        assert_allclose(ours, theirs.fit(z, CARS.mpg).predict(z), rtol=1e-6)


def test_ridge_at_zero_is_least_squares_even_when_nearly_collinear():
    formula, data = "mpg ~ x + I(x^2) + I(x^3)", CARS.assign(x=CARS.wt + 100)
    assert_allclose(rb.ridge_trace(formula, data).at(0).params, rb.lm(formula, data).params, 1e-6)


@pytest.mark.parametrize("formula", ["mpg ~ wt + I(2 * wt)", "mpg ~ .^2"])
def test_ridge_refuses_zero_when_collinear(formula):
    with pytest.raises(ValueError, match="above 0"):
        rb.ridge_trace(formula, CARS, [0, 1])


@pytest.mark.parametrize("formula", ["mpg ~ .", "mpg ~ .^2"])
def test_leave_one_out_equals_refitting(formula):
    trace = rb.ridge_trace(formula, CARS, [0.2])
    a = (trace.design.predictors / trace.spreads).to_numpy()
    misses = []
    for row in range(32):
        x, y = np.delete(a, row, axis=0), np.delete(CARS.mpg, row)
        z = x - x.mean(axis=0)
        b = np.linalg.solve(z.T @ z + 32 * 0.2 * np.eye(z.shape[1]), z.T @ y)
        misses.append(CARS.mpg[row] - y.mean() - (a[row] - x.mean(axis=0)) @ b)
    assert trace.leave_one_out().errors[0.2] == pytest.approx(np.mean(np.square(misses)))


@pytest.mark.parametrize(
    "name",
    ["tall_1", "tall_0.3", "tall_0", "wide_1", "wide_0.3", "classes_1", "classes_0.3", "classes_0"],
)
def test_elastic_net_agrees_with_glmnet(r_answers, name):
    (case, ratio), r = name.split("_"), r_answers("shrinkage")["net"][name]
    net = rb.elastic_net(*CASES[case], l1_ratio=float(ratio), family=FAMILY[case])
    assert_allclose(net.lambdas.iloc[[1, 14, 39]], r["lambda"])
    ours = np.column_stack([net.intercepts, net.params])[[1, 14, 39]]
    assert_allclose(ours, r["coef"], rtol=1e-4, atol=1e-9)


@pytest.mark.parametrize("case", ["tall", "classes"])
def test_cross_validation_agrees_with_glmnet(r_answers, case):
    r = r_answers("shrinkage")["validate"][case]
    net = rb.elastic_net(*CASES[case], r["lambda"], l1_ratio=0.5, family=FAMILY[case])
    choice = net.cross_validate(folds=5, seed=SimpleNamespace(sample=np.arange))
    assert_allclose(choice.errors[::-1], r["errors"], rtol=1e-6)
    assert_allclose(choice.se[::-1], r["se"], rtol=1e-5)
    assert (choice.best, choice.within_one_se) == (r["best"], r["within_one_se"])
    assert choice.fit.penalty == r["best"]


def test_logit_tends_to_glm_and_predicts_probabilities():
    fit = rb.elastic_net(*CASES["classes"], [1e-9], family="binomial").at(1e-9)
    assert_allclose(fit.fittedvalues, rb.glm(*CASES["classes"]).fittedvalues, atol=1e-6)


def test_failure_to_converge_is_an_error(monkeypatch):
    monkeypatch.setattr(elastic, "_MOST_ROUNDS", 1)
    with pytest.raises(ValueError, match="did not converge"):
        rb.elastic_net(*CASES["classes"], [0.001], family="binomial")


@pytest.mark.parametrize("ratio", [1, 0.5, 0])
def test_elastic_net_is_optimal_on_nearly_collinear_predictors(ratio):
    fit = rb.elastic_net("mpg ~ (wt + hp + disp + qsec + cyl)^3", CARS, 1e-4, l1_ratio=ratio).at(
        1e-4
    )
    x = fit.design.predictors
    b = fit.params[1:] * x.std(ddof=0)
    pull = fit.resid @ x / x.std(ddof=0) / 32 - 1e-4 * (1 - ratio) * b / CARS.mpg.std(ddof=0)
    assert_allclose(pull[b != 0], 1e-4 * ratio * np.sign(b[b != 0]), atol=1e-9)
    assert abs(pull).max() <= 1e-4 * ratio + 1e-9


def test_a_class_of_one_row_cannot_be_cross_validated():
    with pytest.raises(ValueError, match="one class"):
        rb.elastic_net("carb == 8 ~ wt", CARS, [0.1], family="binomial").cross_validate()


@every_path
@given(st.integers(0, 10**6), st.integers(-9, 9), st.integers(-9, 9))
def test_units_and_order_change_no_prediction(model, seed, x_power, y_power):
    other = CARS.assign(wt=CARS.wt * 10.0**x_power, mpg=CARS.mpg * 10.0**y_power)
    moved = model("mpg ~ wt + qsec + hp", other.sample(frac=1, random_state=seed))
    expected = model("mpg ~ hp + wt + qsec", CARS).predict(CARS)
    assert_allclose(moved.predict(other) / 10.0**y_power, expected, rtol=1e-5)


@every_path
def test_missing_rows_are_counted_and_keep_their_place(model):
    data = CARS.assign(hp=CARS.hp.mask(CARS.index == 1))
    path = model("mpg ~ hp + wt", data)
    assert "1 more left out" in repr(path)
    predicted = path.predict(data.head(3))
    assert predicted.isna().all(axis=1).tolist() == [False, True, False]
    assert_allclose(predicted.iloc[:, 1], path.at(path.lambdas.iloc[1]).predict(data.head(3)), 1e-6)


@every_path
def test_constant_column_gets_zero_and_is_named(model):
    path = model("mpg ~ wt + `<b>`", CARS.assign(**{"<b>": 0.1}))
    assert (path.params["<b>"] == 0).all()
    assert_allclose(path.params["wt"], model("mpg ~ wt", CARS).params["wt"], atol=1e-9)
    assert "slope of zero: &lt;b&gt;" in path._repr_html_()


@every_path
@pytest.mark.parametrize("formula", ["mpg ~ wt - 1", "mpg ~ 1"])
def test_needs_an_intercept_and_a_predictor(model, formula):
    with pytest.raises(ValueError, match="needs an intercept"):
        model(formula, CARS)


@pytest.mark.parametrize("model", [rb.ridge_trace, rb.elastic_net])
@pytest.mark.parametrize("lambdas", [[], [-1], [np.nan], [np.inf], "big", [[1, 2]], True])
def test_bad_penalties_are_refused(model, lambdas):
    with pytest.raises(ValueError, match="lambdas must be"):
        model("mpg ~ wt", CARS, lambdas)


@every_path
@pytest.mark.parametrize(("name", "unit"), [("wt", 1e200), ("wt", 1e-200), ("mpg", 1e200)])
def test_absurd_units_are_named(model, name, unit):
    with pytest.raises(ValueError, match=f"'{name}' is too large or too small"):
        model("mpg ~ hp + wt", CARS.assign(**{name: CARS[name] * unit}))


def test_a_huge_request_is_refused_at_once():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 2001))).add_prefix("x")
    with pytest.raises(ValueError, match="GB"):
        rb.ridge_trace("x0 ~ .", data, np.ones(10**6))


@pytest.mark.parametrize("l1_ratio", [1, 0.5])
def test_a_logit_of_a_rare_class_meets_the_conditions_for_a_minimum(l1_ratio):
    """A word that all but marks a rare class makes a full step overshoot."""
    rows = np.arange(100)
    data = pd.DataFrame({"y": rows < 3, "word": 1.0 * (rows < 4)})
    fit = rb.elastic_net("y ~ word", data, [0.05], l1_ratio=l1_ratio, family="binomial").at(0.05)
    slope = fit.params["word"] * data.word.std(ddof=0)
    pull = np.mean(fit.resid * scale(data.word))
    assert_allclose(
        [fit.resid.mean(), pull], [0, 0.05 * (l1_ratio + (1 - l1_ratio) * slope)], atol=1e-7
    )


@given(
    st.integers(0, 10**6), st.sampled_from([1, 0.5, 0]), st.sampled_from(["gaussian", "binomial"])
)
def test_elastic_net_is_optimal_despite_ties_and_collinearity(seed, ratio, family):
    random = np.random.default_rng(seed)
    n, p = random.integers(8, 30), random.integers(2, 9)
    base = random.integers(0, 2, (n, p)).astype(float)
    base[:2] = [[0], [1]]
    near = base + 10.0 ** random.integers(-6, 0) * random.normal(size=(n, p))
    x = pd.DataFrame(np.hstack([base, near, base[:, :1]])).add_prefix("x")
    y = np.r_[0, 1, random.integers(0, 2, n - 2)]
    net = rb.elastic_net("y ~ .", x.assign(y=y), [0.1, 0.01, 0.001], l1_ratio=ratio, family=family)
    # Descent stops within 1e-12 of the least objective, and so within 1e-6 of a level slope.
    spread, slack = (y.std(), 1e-10) if family == "gaussian" else (1, 1e-6)
    for penalty, fitted in net.predict(x).items():
        b = (net.params.loc[penalty] * x.std(ddof=0)).to_numpy()
        pull = (y - fitted.to_numpy()) @ scale(x) / n - penalty * (1 - ratio) * b / spread
        assert_allclose(pull[b != 0], penalty * ratio * np.sign(b[b != 0]), atol=slack)
        assert abs(pull).max() <= penalty * ratio + slack


@pytest.mark.parametrize("ratio", [1, 0.5, 0])
def test_a_tiny_penalty_on_nearly_equal_columns_meets_the_conditions_for_a_minimum(ratio):
    random, penalty = np.random.default_rng(0), 1e-8
    x = random.normal(size=(25, 1)) + 1e-6 * random.normal(size=(25, 40))
    x, y = scale(x), scale(x[:, 0] + random.normal(size=25))
    data = pd.DataFrame(x).add_prefix("x").assign(y=y)
    b = rb.elastic_net("y ~ .", data, [penalty], l1_ratio=ratio).params.to_numpy()[0]
    pull = (y - x @ b) @ x / 25 / penalty - (1 - ratio) * b
    assert_allclose(pull[b != 0], ratio * np.sign(b[b != 0]), atol=0.05)
    assert abs(pull).max() <= ratio + 0.05
