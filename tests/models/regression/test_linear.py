import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import regbook as rb
from regbook.models.base.least_squares import qr_factor

CARS = rb.load("mtcars")


@pytest.mark.parametrize("weights", [None, "qsec"])
@pytest.mark.parametrize(
    "formula", ["mpg ~ wt * factor(cyl)", "mpg ~ 0 + wt", "mpg ~ wt + I(2 * wt) + hp + offset(am)"]
)
def test_the_single_pass_for_many_rows_gives_the_same_fit(formula, weights, monkeypatch):
    usual = rb.lm(formula, CARS, weights=weights)
    monkeypatch.setattr("regbook.models.regression.linear._MANY_CELLS", 0)
    single = rb.lm(formula, CARS, weights=weights)
    for name in ("params", "bse", "rsquared", "llf", "fittedvalues"):
        assert_allclose(getattr(single, name), getattr(usual, name), rtol=1e-10)


@pytest.mark.parametrize("weights", [None, "qsec"])
def test_library_is_statsmodels_own_fit(weights):
    ours = rb.lm("mpg ~ wt + hp", CARS, weights=weights).library
    x = sm.add_constant(CARS[["wt", "hp"]])
    theirs = sm.WLS(CARS.mpg, x, CARS[weights] if weights else 1).fit()
    for name in ("params", "bse", "HC3_se", "fvalue", "rsquared"):
        assert_allclose(getattr(ours, name), getattr(theirs, name))


def test_the_qr_factor_keeps_the_cross_products_across_blocks():
    x = np.random.default_rng(0).normal(size=(100_000, 3))
    r = qr_factor(x[:, :2], x[:, 2])
    assert_allclose(r.T @ r, x.T @ x)


@given(
    st.lists(
        st.sampled_from(["wt", "hp", "wt + hp", "0 * wt", "1 + 0 * wt"]), min_size=1, max_size=6
    )
)
def test_a_column_is_redundant_when_it_adds_no_rank(columns):
    fit = rb.lm("mpg ~ " + "+".join(f"I({c} + 0 * {n})" for n, c in enumerate(columns)), CARS)
    x = fit.design.x.to_numpy()
    ranks = [np.linalg.matrix_rank(x[:, : j + 1]) for j in range(x.shape[1])]
    assert fit.params.notna().tolist() == (np.diff([0, *ranks]) == 1).tolist()
    assert_allclose(fit.fittedvalues, x @ np.linalg.lstsq(x, CARS.mpg)[0])


def test_a_row_that_breaks_a_redundancy_cannot_be_predicted():
    fit = rb.lm("mpg ~ wt + am", CARS.query("am == 1"))
    assert fit.predict({"wt": 2, "am": 1}).notna().all()
    with pytest.raises(ValueError, match="'am' was constant"):
        fit.predict({"wt": 2, "am": 0})


def test_more_coefficients_than_rows_are_refused():
    with pytest.raises(ValueError, match=r"11 coefficients.*only 8"):
        rb.lm("mpg ~ . - model", CARS.head(8))


def test_a_constant_response_has_no_r_squared():
    assert np.isnan(rb.lm("mpg ~ wt", CARS.assign(mpg=0.1)).rsquared)


def test_weights_follow_their_labels():
    by_name = rb.lm("mpg ~ wt", CARS, weights="hp")
    assert_allclose(rb.lm("mpg ~ wt", CARS, weights=CARS.hp[::-1]).params, by_name.params)


@pytest.mark.parametrize("weights", [[1, 2], -CARS.hp, CARS.am, CARS.hp[:5], CARS.model])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match=r"[Ww]eight"):
        rb.lm("mpg ~ wt", CARS, weights=weights)


def test_names_stay_text_in_the_summary():
    data = pd.DataFrame({"y": CARS.mpg, "<script>": CARS.wt})
    shown = rb.lm("y ~ `<script>`", data)._repr_html_()
    assert "<script>" not in shown
    assert shown.count("&lt;script&gt;") == 2


@pytest.mark.parametrize("model", [rb.lm, rb.glm])
def test_editing_a_result_does_not_change_the_fit(model):
    cars = rb.load("mtcars")
    fit, untouched = model("am ~ wt", cars), model("am ~ wt", cars)
    guesses, percents = fit.fittedvalues, fit.params
    guesses[guesses > 0.5] = 1
    percents *= 100
    assert_allclose(fit.resid, untouched.resid)
    assert_allclose(fit.predict(cars), untouched.predict(cars))


@pytest.mark.parametrize("labels", [range(32), [0, 1] * 16])
def test_weights_may_come_from_a_fit_that_left_rows_out(labels):
    cars = rb.load("mtcars").assign(wt=lambda d: d.wt.mask(d.hp == 110)).set_axis(labels)
    weights, whole = 1 / rb.lm("mpg ~ wt", cars).fittedvalues, cars.dropna()
    slope, intercept = np.polyfit(whole.wt, whole.mpg, 1, w=np.sqrt(weights.to_numpy()))
    assert_allclose(rb.lm("mpg ~ wt", cars, weights=weights).params, [intercept, slope])
    with pytest.raises(ValueError, match="the data's labels"):
        rb.lm("mpg ~ hp", cars, weights=weights)


def test_an_exact_fit_has_rs_infinite_aic():
    assert rb.lm("y ~ x", {"y": [0.1, 0.7], "x": [0.3, 1.1]}).aic == -np.inf
    assert rb.lm("y ~ x", {"y": [0, 0, 0], "x": [1, 2, 4]}).aic == -np.inf
