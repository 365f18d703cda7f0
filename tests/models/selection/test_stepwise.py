import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regbook as rb

CARS = rb.load("mtcars").select_dtypes("number")
LALONDE = rb.load("lalonde")
PAIRS = "re78 ~ (treat + age + educ + race + married + re74)^2"
LOGIT = "treat ~ (age + educ + race + married)^2 + re74 + re75"
BIRTHS = "NPreg ~ Gluc + BP + Thick + Insul + BMI + offset(log(Age))"
WEIGHTED = "mpg ~ wt + hp + qsec + drat + offset(am)"

SEARCHES = {
    "backward": (lambda: rb.lm("mpg ~ .", CARS), {}),
    "forward": (lambda: rb.lm("mpg ~ .", CARS), {"direction": "forward"}),
    "both": (lambda: rb.lm("mpg ~ (wt + hp + qsec + am + drat)^2", CARS), {"direction": "both"}),
    "scope": (
        lambda: rb.lm("mpg ~ disp + drat", CARS),
        {"direction": "both", "scope": "~ (disp + drat + wt + hp)^2"},
    ),
    "keep": (lambda: rb.lm("mpg ~ .", CARS), {"keep": ["cyl", "gear"]}),
    "bic": (lambda: rb.lm(PAIRS, LALONDE), {"k": np.log(len(LALONDE))}),
    "interactions": (lambda: rb.lm(PAIRS, LALONDE), {}),
    "factors": (lambda: rb.lm("log(area + 1) ~ .", rb.load("forest_fires")), {}),
    "weights": (lambda: rb.lm(WEIGHTED, CARS, weights="carb"), {}),
    "redundant": (lambda: rb.lm("mpg ~ wt + hp + I(wt + hp) + drat + qsec", CARS), {}),
    "logit": (lambda: rb.glm(LOGIT, LALONDE), {}),
    "logit_forward": (lambda: rb.glm(LOGIT, LALONDE), {"direction": "forward"}),
    "logit_both": (lambda: rb.glm(LOGIT, LALONDE), {"direction": "both"}),
    "probit": (lambda: rb.glm("treat ~ .", LALONDE, link="probit"), {}),
    "poisson": (lambda: rb.glm(BIRTHS, rb.load("pima"), family="poisson"), {}),
    "gamma": (
        lambda: rb.glm("mpg ~ wt + hp + qsec + drat + disp", CARS, family="gamma", link="log"),
        {},
    ),
    "multinomial": (lambda: rb.multinomial("race ~ .", LALONDE), {}),
}


def unordered(moves):
    return [(move[0], set(move[2:].split(":"))) for move in moves]


def noise(seed, rows=60, columns=4):
    values = np.random.default_rng(seed).normal(size=(rows, columns + 1))
    return pd.DataFrame(values, columns=["y", *(f"x{j}" for j in range(columns))])


@pytest.mark.parametrize("name", SEARCHES)
def test_the_path_is_rs(name, r_answers):
    make, options = SEARCHES[name]
    search, expected = rb.step_aic(make(), **options), r_answers("stepwise")["searches"][name]
    assert expected["moves"]
    assert unordered(search.moves) == unordered(expected["moves"])
    np.testing.assert_allclose(search.path.aic, expected["aic"], rtol=1e-7)
    np.testing.assert_allclose(search.path.iloc[:, 2], expected["deviance"], rtol=1e-7)


@pytest.mark.parametrize("name", ["interactions", "logit", "multinomial"])
def test_the_first_table_is_rs(name, r_answers):
    table = rb.step_aic(SEARCHES[name][0]()).steps[0]
    expected = r_answers("stepwise")["tables"][name]
    assert table.aic.is_monotonic_increasing
    assert len(table) == len(expected["terms"]) + 1
    drops = table.loc[[f"- {term}" for term in expected["terms"]]]
    assert drops.df.tolist() == expected["df"]
    np.testing.assert_allclose(drops.aic, expected["aic"], rtol=1e-7)


def test_a_negative_binomial_search_is_rs_with_theta_counted(r_answers):
    expected = r_answers("stepwise")["negative_binomial"]
    path, table = expected["search"], expected["table"]
    search = rb.step_aic(rb.glm(BIRTHS, rb.load("pima"), family="negative_binomial"))
    assert search.moves == path["moves"]
    np.testing.assert_allclose(search.path.aic - 2, path["aic"], rtol=1e-7)
    np.testing.assert_allclose(search.path.deviance, path["deviance"], rtol=1e-7)
    np.testing.assert_allclose(search.fit.theta, expected["theta"], rtol=1e-6)
    assert search.path.aic.iloc[-1] == pytest.approx(search.fit.aic)

    drops = search.steps[0].loc[[f"- {term}" for term in table["terms"]]]
    np.testing.assert_allclose(drops.aic - 2, table["aic"], rtol=1e-7)
    np.testing.assert_allclose(drops.change, expected["ratios"], rtol=1e-5)


def assert_tables_equal_plain_fits(search, model, data):
    response = search.design.formula.response.text
    ending = "" if search.design.formula.intercept else " - 1"
    for step, table in enumerate(search.steps):
        for move, row in table.iterrows():
            used = search.included.loc[step]
            terms = used.index[used ^ (used.index == move[2:])]
            fit = model(f"{response} ~ {' + '.join(terms) or 1}{ending}", data)
            plain = fit.ssr if model is rb.lm else fit.deviance
            assert row.iloc[2] == pytest.approx(plain, rel=1e-8, abs=1e-5), (step, move)


@pytest.mark.parametrize("direction", ["forward", "both"])
@pytest.mark.parametrize(
    ("model", "formula"),
    [
        (rb.lm, "re78 ~ race * educ + age + I(age + educ)"),
        (rb.lm, "re78 ~ race:educ + race:age + treat"),
        (rb.glm, "treat ~ race * married + age + I(2 * age) + educ"),
        (rb.glm, "treat ~ race:educ + race:age + re75"),
        (rb.multinomial, "race ~ married * age + re75 + I(re75^2)"),
    ],
)
def test_every_entry_equals_a_plain_fit(model, formula, direction):
    search = rb.step_aic(model(formula, LALONDE), direction=direction)
    assert_tables_equal_plain_fits(search, model, LALONDE)


def test_without_an_intercept_a_second_factor_gains_a_dummy():
    search = rb.step_aic(rb.lm("re78 ~ factor(treat) + race - 1", LALONDE), k=1e3)
    assert_tables_equal_plain_fits(search, rb.lm, LALONDE)
    assert search.included.iloc[-1].sum() == 1


@pytest.mark.parametrize("direction", ["forward", "both"])
def test_separated_classes(direction):
    iris = rb.load("iris")
    search = rb.step_aic(rb.multinomial("Species ~ .", iris), direction=direction)
    assert_tables_equal_plain_fits(search, rb.multinomial, iris)


def test_a_separated_start_does_not_mislead_the_smaller_models():
    def separable(formula, data):
        return rb.glm(formula, data, link="cloglog", allow_separation=True)

    start = separable("am ~ wt * qsec + hp + drat + factor(cyl)", CARS)
    assert start.separated
    assert_tables_equal_plain_fits(rb.step_aic(start, direction="both"), separable, CARS)


def test_a_separated_choice_is_refused_unless_the_fit_allowed_it():
    data = noise(0).assign(y=lambda d: d.x0 > 0)
    options = {"direction": "forward", "scope": "~ ."}
    with pytest.raises(ValueError, match="Separation"):
        rb.step_aic(rb.glm("y ~ 1", data), **options)
    assert rb.step_aic(rb.glm("y ~ 1", data, allow_separation=True), **options).moves == ["+ x0"]


@given(st.integers(0, 10**6), st.sampled_from(["backward", "forward", "both"]), st.booleans())
def test_units_and_row_order_change_nothing(seed, direction, logistic):
    data = noise(seed).assign(y=lambda d: d.y + 0.4 * d.x0)
    other = data.assign(x0=1e8 * data.x0, x1=1e-7 * data.x1, x2=data.x2 + 1e4)[::-1]
    model, formula = (rb.glm, "y > 0 ~ .") if logistic else (rb.lm, "y ~ .")
    one, two = (rb.step_aic(model(formula, d), direction=direction) for d in (data, other))
    assert one.moves == two.moves
    np.testing.assert_allclose(one.path.aic, two.path.aic, atol=1e-6)
    assert one.steps[-1].index[0] == "<none>"


def test_more_predictors_than_rows():
    data = noise(1, rows=30, columns=200).assign(y=lambda d: 5 * d.x7 - 4 * d.x90 + d.y)
    start, options = rb.lm("y ~ 1", data), {"direction": "forward", "scope": "~ ."}
    short = rb.step_aic(start, max_steps=2, **options)
    assert sorted(short.moves) == ["+ x7", "+ x90"]
    assert "Stopped at max_steps" in repr(short)
    whole = rb.step_aic(start, **options)
    assert whole.fit.df_resid >= 1
    assert "overfits badly" in repr(whole)


def test_an_exact_relation_keeps_only_its_own_terms():
    data = noise(2).assign(y=lambda d: d.x1 - 2 * d.x3)
    assert rb.step_aic(rb.lm("y ~ .", data)).fit.formula == "y ~ x1 + x3"


def test_the_rows_stay_the_same_when_an_incomplete_column_leaves():
    data = CARS.assign(drat=CARS.drat.mask(CARS.gear == 5))
    search = rb.step_aic(rb.lm("mpg ~ wt + qsec + drat", data), k=6)
    assert "- drat" in search.moves
    assert (search.fit.nobs, search.fit.dropped) == (27, 5)
    assert "5 more left out" in repr(search)
    assert search.fit.predict(data[["wt", "qsec"]]).notna().all()


def test_priors_reach_the_chosen_fit_and_not_the_search():
    priors = {"black": 0.1, "hispan": 0.1, "white": 0.8}
    plain = rb.step_aic(rb.multinomial("race ~ .", LALONDE))
    search = rb.step_aic(rb.multinomial("race ~ .", LALONDE, priors=priors))
    pd.testing.assert_frame_equal(search.path, plain.path)
    assert search.fit.priors.to_dict() == priors


def test_keeping_an_interaction_keeps_its_parts():
    fit = rb.lm("mpg ~ drat * gear + wt", CARS)
    search = rb.step_aic(fit, direction="forward", keep="drat:gear")
    assert search.fit_at(0).formula == "mpg ~ drat + gear + drat:gear"


def test_names_stay_text():
    data = noise(3).rename(columns={"x0": "<script>", "x1": "a + b"})
    search = rb.step_aic(rb.lm("y ~ .", data), k=50)
    assert {"- <script>", "- a + b"} <= set(search.moves)
    assert "<script>" not in search._repr_html_()
    assert search.fit.formula == "y ~ 1"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"direction": "up"}, "direction must be one of"),
        ({"k": -1}, "0 or more"),
        ({"max_steps": 1.5}, "whole number"),
        ({"keep": "WT"}, "one of 'wt'"),
        ({"scope": "~ ."}, "adds nothing"),
        ({"scope": "mpg ~ .", "direction": "both"}, "no response"),
        ({"scope": "~ gap", "direction": "both"}, "missing in 5"),
        ({"scope": "~ offset(am)", "direction": "both"}, "only adds terms"),
        ({"scope": "~ am", "direction": "both", "keep": "am"}, "must be in the fit"),
    ],
)
def test_bad_options_are_refused(options, message):
    data = CARS.assign(gap=CARS.drat.mask(CARS.gear == 5))
    with pytest.raises(ValueError, match=message):
        rb.step_aic(rb.lm("mpg ~ wt + hp", data), **options)


def test_fits_without_an_aic_are_refused():
    with pytest.raises(TypeError, match="takes a fit"):
        rb.step_aic("mpg ~ wt")
    with pytest.raises(ValueError, match="no AIC"):
        rb.step_aic(rb.glm("carb ~ wt", CARS, family="quasipoisson"))
    with pytest.raises(ValueError, match="coefficient for every row"):
        rb.step_aic(rb.lm("y ~ .", noise(0, rows=5)))
    with pytest.raises(ValueError, match="term to start from"):
        rb.step_aic(rb.lm("mpg ~ wt - 1", CARS), direction="forward")


@pytest.mark.parametrize("scope", ["~ .", "~ 1 + ."])
def test_a_scope_does_not_sweep_in_the_weights(scope):
    start = rb.lm("mpg ~ 1", CARS[["mpg", "hp", "wt"]], weights="wt")
    assert rb.step_aic(start, direction="forward", scope=scope).fit.formula == "mpg ~ hp"


def test_a_scope_keeps_the_scales_of_a_plain_fit():
    data = CARS.assign(mpg=CARS.mpg.mask(CARS.gear == 5))
    search = rb.step_aic(rb.lm("mpg ~ scale(wt)", data), direction="forward", scope="~ scale(hp)")
    pd.testing.assert_series_equal(
        search.fit.params, rb.lm("mpg ~ scale(wt) + scale(hp)", data).params
    )
