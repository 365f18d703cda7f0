import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import regbook as rb

FORMULA = "mpg ~ wt + (1 | cyl)"


@pytest.fixture(scope="module")
def cars():
    return rb.load("mtcars")[["mpg", "wt", "hp", "cyl", "vs"]]


@pytest.mark.parametrize("name", ["insteval", "mtcars"])
def test_agrees_with_lmer(name, r_answers):
    data = rb.load(name).head(6000)
    for r in r_answers("effects")[name]:
        fit = rb.mixed(r["formula"], data, reml=r["reml"])
        assert_allclose(fit.params, r["params"], rtol=1e-6)
        assert_allclose(fit.bse, r["bse"], rtol=1e-6)
        assert_allclose(fit.variances["variance"], r["variances"], rtol=1e-5, atol=1e-10)
        assert_allclose(fit.random_effects.head(5), r["effects"], rtol=1e-5, atol=1e-9)
        assert_allclose(fit.fittedvalues.head(5), r["fitted"], rtol=1e-6)
        assert fit.llf == pytest.approx(r["llf"], abs=1e-6)


@given(st.integers(0, 999), st.sampled_from([0, 0.5, 30]))
def test_balanced_groups_give_the_analysis_of_variance(seed, spread):
    rng = np.random.default_rng(seed)
    y = rng.normal(size=(8, 5)) + spread * rng.normal(size=(8, 1))
    within, between = y.var(axis=1, ddof=1).mean(), y.mean(axis=1).var(ddof=1)
    expected = [between - within / 5, within] if between > within / 5 else [0, y.var(ddof=1)]
    fit = rb.mixed("y ~ (1 | g)", {"y": y.ravel(), "g": np.repeat(np.arange(8), 5)})
    assert_allclose(fit.variances["variance"], expected, rtol=1e-7)


@given(st.integers(-8, 8), st.integers(-8, 8), st.integers(0, 99))
def test_units_order_and_names_change_nothing(cars, x_power, y_power, seed):
    other = cars.assign(wt=cars.wt * 10.0**x_power, mpg=cars.mpg * 10.0**y_power)
    other = other.sample(frac=1, random_state=seed).rename(columns={"cyl": "a | <b>"})
    fit = rb.mixed("mpg ~ wt + (1 | `a | <b>`)", other)
    assert_allclose(fit.tvalues, rb.mixed(FORMULA, cars).tvalues, rtol=1e-8)
    assert "<b>`" not in fit._repr_html_()


def test_statsmodels_finds_the_same_fit(cars):
    fit = rb.mixed(FORMULA, cars)
    assert_allclose(fit.library.fe_params, fit.params, rtol=1e-4)
    assert fit.library.llf == pytest.approx(fit.llf)


def test_few_groups_bring_a_caution(cars):
    assert "too narrow" in repr(rb.mixed(FORMULA, cars))
    assert "too narrow" not in repr(rb.mixed("mpg ~ (1 | hp)", cars))


def test_a_dot_leaves_out_the_groups(cars):
    fit = rb.mixed("mpg ~ . + (1|car_id) - vs", cars.rename(columns={"cyl": "car_id"}))
    assert list(fit.params.index) == ["Intercept", "wt", "hp"]


def test_a_bar_inside_a_call_means_or(cars):
    assert len(rb.mixed("mpg ~ I((wt > 3 | hp > 200)) + (1 | cyl)", cars).params) == 2


def test_a_redundant_column_is_nan(cars):
    fit = rb.mixed("mpg ~ wt + I(2 * wt) + (1 | cyl)", cars)
    assert_allclose(fit.params, [*rb.mixed(FORMULA, cars).params, np.nan])


def test_missing_values_are_dropped_and_counted(cars):
    holed = cars.astype(float).set_axis([7] * 32)
    holed.iloc[0, 1] = holed.iloc[1, 3] = np.nan
    fit = rb.mixed(FORMULA, holed)
    assert "30 rows (2 more left out" in repr(fit)
    assert_allclose(fit.params, rb.mixed(FORMULA, cars.iloc[2:]).params)
    assert_allclose(fit.predict(holed), [np.nan, np.nan, *fit.fittedvalues])


def test_a_new_group_is_refused_unless_groups_are_ignored(cars):
    fit, new = rb.mixed(FORMULA, cars), {"wt": 3, "cyl": 12}
    with pytest.raises(ValueError, match=r"level 12.*by_group=False"):
        fit.predict(new)
    assert fit.predict(new, by_group=False).item() == pytest.approx(fit.params @ [1, 3])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mpg ~ wt", "has 0"),
        ("mpg ~ wt | cyl", "has 0"),
        ("mpg ~ (1 | cyl) + (wt | cyl)", "same groups"),
        ("mpg ~ (wt | hp)", "too few rows for 2 effects"),
        ("mpg ~ (wt + I(2 * wt) | cyl)", "follows from"),
        ("mpg ~ wt:factor(cyl) + (0 + wt | cyl)", "own slope for 'wt'"),
        ("mpg ~ (0 | cyl)", "nothing to fit"),
        ("mpg ~ (1 | cyl + vs)", "columns after the bar"),
        ("mpg ~ (1 | log(cyl))", "columns after the bar"),
        ("mpg ~ (1 | )", "columns after the bar"),
        ("mpg ~ (. | cyl)", "columns after the bar"),
        ("mpg ~ wt * (1 | cyl)", "its own brackets"),
        ("mpg ~ wt + (1 | cyl", "its own brackets"),
        ("mpg ~ wt + (1 | Cyl)", "It has 'cyl'"),
        ("mpg ~ factor(cyl) + (1 | cyl)", "its own mean"),
        ("mpg ~ wt + (1 | row)", "has one row"),
        ("I(cyl / 7) ~ wt + (1 | cyl)", "does not vary"),
        ("I(0 * mpg) ~ wt + (1 | cyl)", "does not vary"),
        ("I(2 * wt) ~ wt + (1 | cyl)", "does not vary"),
    ],
)
def test_what_cannot_be_fitted_is_explained(cars, formula, message):
    with pytest.raises(ValueError, match=message):
        rb.mixed(formula, cars.assign(row=range(32)))


def test_a_group_in_two_spellings_is_refused():
    data = pd.DataFrame({"y": [1, 2, 3, 5, 8, 9], "g": ["a", "a", "A ", "b", "b", "b"]})
    with pytest.raises(ValueError, match="spell them alike"):
        rb.mixed("y ~ (1 | g)", data)


@pytest.mark.parametrize("case", range(9))
def test_slopes_nesting_and_crossing_agree_with_lmer(case, r_answers):
    r = r_answers("analysis")["mixed"][case]
    data = rb.load("insteval").head(r["rows"])
    fit = rb.mixed(r["formula"], data, reml=r["reml"])
    assert (fit.llf, fit.aic) == pytest.approx((r["llf"], r["aic"]), abs=1e-6)
    assert_allclose([fit.params, fit.bse], [r["params"], r["bse"]], rtol=1e-4)
    assert_allclose(np.sort(fit.variances["variance"]), r["variances"], rtol=1e-4, atol=1e-8)
    assert_allclose(fit.correlations, r["correlations"], atol=1e-4)
    assert_allclose(fit.predict(data.head()), r["fitted"], rtol=1e-5)
    assert_allclose(rb.anova(fit).statistic, r["terms"], rtol=1e-3)


def test_two_mixed_models_are_tested_by_maximum_likelihood(r_answers):
    data = rb.load("insteval").head(3000)
    small = rb.mixed("y ~ service + (1 | dept)", data)
    large = rb.mixed("y ~ service + lectage + (service | dept)", data)
    r = r_answers("analysis")["mixed_test"][0]
    assert_allclose(rb.anova(small, large).iloc[-1], [r["Df"], r["Chisq"], r["Pr(>Chisq)"]], 1e-5)
    with pytest.raises(ValueError, match="not nested"):
        rb.anova(rb.mixed("y ~ service + (1 | d)", data), large)


@pytest.mark.parametrize("term", ["(service | dept)", "(service || dept)", "(1 | dept/service)"])
def test_effects_add_up_and_statsmodels_agrees(term):
    data = rb.load("insteval").head(3000)
    fit = rb.mixed(f"y ~ service + {term}", data)
    new = {"service": 1, "dept": 2}
    effects = fit.random_effects
    own = effects.loc[[("dept", 2), ("service:dept", "1:2")]] if "/" in term else effects.loc[[2]]
    shift = fit.predict(new) - fit.predict(new, by_group=False)
    assert shift.item() == pytest.approx(own.sum(axis=None))
    assert fit.library.llf == pytest.approx(fit.llf)
    assert rb.cross_validate(rb.mixed, fit.formula, data, folds=2).unscored == 0


def test_a_slope_s_units_change_nothing():
    data = rb.load("insteval").head(3000)
    one = rb.mixed("y ~ lectage + (lectage | dept)", data)
    other = rb.mixed(one.formula, data.assign(lectage=1e6 * (data.lectage + 2000))[::-1])
    assert_allclose(other.fittedvalues[::-1], one.fittedvalues, rtol=1e-6)


def test_groups_may_be_declared_levels(cars):
    genes = cars.assign(cyl=cars.cyl.map({4: "AA", 6: "Aa", 8: "aa"}))
    assert_allclose(
        rb.mixed("mpg ~ wt + (1 | factor(cyl))", genes).bse, rb.mixed(FORMULA, cars).bse
    )


@pytest.mark.parametrize("case", range(8))
def test_large_and_singular_fits_agree_with_lmer(case, r_answers):
    r = r_answers("mixed")[case]
    fit = rb.mixed(r["formula"], rb.load(r["data"]).head(r["rows"]), reml=r["reml"])
    assert fit.llf == pytest.approx(r["llf"], abs=1e-6)
    assert_allclose([fit.params, fit.bse], [r["params"], r["bse"]], rtol=1e-5)
    assert_allclose(np.sort(fit.variances["variance"]), r["variances"], rtol=1e-4, atol=1e-9)
    assert_allclose(fit.correlations, r["correlations"], atol=1e-4)
    effects = fit.random_effects
    effects = effects.loc[r["group"]] if effects.index.nlevels > 1 else effects
    assert_allclose(pd.DataFrame(effects).head(3).dropna(axis=1), r["effects"], atol=1e-5)


def test_crossed_groups_too_many_for_statsmodels_have_no_library():
    fit = rb.mixed("y ~ (1 | s) + (1 | d)", rb.load("insteval").head(20_000))
    with pytest.raises(ValueError, match=r"too long.*own methods"):
        _ = fit.library


def test_too_many_crossed_groups_are_refused_before_fitting():
    rng = np.random.default_rng(0)
    a, b = rng.integers(20_000, size=(2, 100_000))
    with pytest.raises(ValueError, match=r"effects of 'a'.* GB.*crossed.*commoner groups"):
        rb.mixed("y ~ (1 | a) + (1 | b)", {"y": rng.normal(size=len(a)), "a": a, "b": b})


def test_as_many_groups_that_meet_only_their_neighbours_are_fitted():
    rng = np.random.default_rng(0)
    a = rng.integers(20_000, size=100_000)
    b = a + rng.integers(3, size=len(a))
    y = rng.normal(0, 2, 20_000)[a] + rng.normal(0, 3, 20_002)[b] + rng.normal(size=len(a))
    fit = rb.mixed("y ~ (1 | a) + (1 | b)", {"y": y, "a": a, "b": b})
    assert fit.variances["std. dev."].tolist() == pytest.approx([2, 3, 1], rel=0.03)


@pytest.mark.parametrize("terms", ["(1 | a/b)", "(1 | a/b) + (1 | c)", "(1 | a/b) + (1 | a:c)"])
def test_as_many_nested_groups_are_fitted(terms):
    rng = np.random.default_rng(0)
    a, b, c = np.indices((15_000, 2, 2)).reshape(3, -1)
    y = rng.normal(size=len(a)) + rng.normal(size=len(a))[a]
    fit = rb.mixed(f"y ~ {terms}", {"y": y, "a": a, "b": b, "c": c})
    assert_allclose(fit.variances["variance"][["a", "residual"]], 1, rtol=0.05)


@pytest.mark.parametrize("terms", ["(1 | a)", "(x | a)", "(1 | a) + (1 | b)"])
def test_groups_may_vary_far_more_than_the_rows_within_them(terms):
    rng = np.random.default_rng(0)
    a, b = np.indices((30, 10)).reshape(2, -1)
    effects, x, noise = rng.normal(size=30), rng.normal(size=300), 1e-5 * rng.normal(size=300)
    fit = rb.mixed(f"y ~ {terms}", {"y": effects[a] + noise, "x": x, "a": a, "b": b})
    assert fit.group_variance == pytest.approx(effects.var(ddof=1), rel=1e-3)
    with pytest.raises(ValueError, match="does not vary"):
        rb.mixed(fit.formula, {"y": effects[a], "x": x, "a": a, "b": b})
