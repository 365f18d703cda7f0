import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, special

import regbook as rb
from regbook.models.base import trust_region
from regbook.models.regression import maximising
from regbook.models.regression.generalized import SeparationError

PIMA = rb.load("pima")
CARS = rb.load("mtcars").assign(share=lambda cars: cars.carb / 8, trials=8)
TABLES = {"pima": PIMA, "cars": CARS}


@pytest.mark.parametrize("number", range(14))
def test_agrees_with_r(r_answers, number):
    r = r_answers("generalized")["glm"][number]
    options = {name: r[name] for name in ("family", "link", "weights")}
    fit = rb.glm(r["formula"], TABLES[r["data"]], **options)
    for name in ("params", "bse", "deviance", "null_deviance", "aic", "bic", "scale", "theta"):
        assert_allclose(
            np.array(getattr(fit, name), float), np.array(r[name], float), 2e-6, 0, True
        )
    for name in ("resid_pearson", "resid_working", "resid_deviance"):
        assert_allclose(getattr(fit, name).head(6), r[name], atol=1e-6)
    assert_allclose(fit.pvalues, r["pvalues"], rtol=1e-3)
    assert_allclose(fit.predict(TABLES[r["data"]].head(6), scale="link"), r["linear"], atol=1e-6)
    for kind in ("HC3", "HC0"):
        assert_allclose(rb.robust_cov(fit, kind), r[kind], rtol=1e-5)
    if "offset" in fit.formula or fit.family.startswith("quasi"):
        assert not hasattr(fit, "library")
        return
    assert_allclose(fit.library.bse, r["bse"], rtol=2e-6)
    assert_allclose(
        fit.library.predict(TABLES[r["data"]].head(6), which="linear"), r["linear"], atol=1e-6
    )
    assert "Deviance" in str(fit.library.summary())


def test_the_second_class_counts_as_one():
    worded = PIMA.assign(Diab=PIMA.Diab.map({0: "no", 1: "yes"}))
    expected = rb.glm("Diab ~ Gluc", PIMA).params
    assert expected["Gluc"] > 0
    assert_allclose(rb.glm("Diab ~ Gluc", worded).params, expected)
    assert_allclose(rb.glm("Diab == 1 ~ Gluc", PIMA).params, expected)
    assert "P(Diab = yes)" in repr(rb.glm("Diab ~ Gluc", worded))


@given(st.integers(-30, 30), st.integers(-30, 30), st.integers(0, 99))
def test_units_and_row_order_do_not_matter(first, second, seed):
    changed = PIMA.assign(Gluc=PIMA.Gluc * 10.0**first, BMI=PIMA.BMI * 10.0**second)
    fit = rb.glm("Diab ~ Gluc + BMI", changed.sample(frac=1, random_state=seed))
    assert_allclose(fit.tvalues, rb.glm("Diab ~ Gluc + BMI", PIMA).tvalues, rtol=1e-8)


@pytest.mark.parametrize("unit", [1e-12, 1e12])
@pytest.mark.parametrize("family", ["gamma", "gaussian", "quasipoisson"])
@pytest.mark.parametrize("link", [None, "log"])
def test_the_response_may_be_in_any_unit(unit, family, link):
    plain = rb.glm("mpg ~ wt", CARS, family=family, link=link)
    fit = rb.glm("mpg ~ wt", CARS.assign(mpg=CARS.mpg * unit), family=family, link=link)
    assert_allclose(fit.fittedvalues, plain.fittedvalues * unit, rtol=1e-6)
    assert_allclose(fit.tvalues["wt"], plain.tvalues["wt"], rtol=1e-6)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
@pytest.mark.parametrize("rows", [6, 200, 20_000])
def test_complete_separation_is_refused(link, rows):
    x = np.random.default_rng(rows).normal(size=rows)
    with pytest.raises(SeparationError, match="grow without limit"):
        rb.glm("y ~ x", {"x": x, "y": x > np.median(x)}, link=link)


@pytest.mark.parametrize(
    ("response", "family", "link"),
    [
        ("Diab", "binomial", "logit"),
        ("Diab", "binomial", "probit"),
        ("Diab", "quasibinomial", "cloglog"),
        ("NPreg", "poisson", "log"),
        ("NPreg", "gaussian", "log"),
        ("NPreg", "negative_binomial", "log"),
    ],
)
def test_partial_separation_names_its_cause_and_spares_the_rest(response, family, link):
    rare = (PIMA[response] == 0) & (PIMA.Age == 30)
    formula, options = f"{response} ~ Gluc + rare", {"family": family, "link": link}
    data = PIMA.assign(rare=rare.astype(int))
    with pytest.raises(SeparationError, match=r"without limit: 'rare'\."):
        rb.glm(formula, data, **options)
    fit = rb.glm(formula, data, allow_separation=True, **options)
    others = rb.glm(f"{response} ~ Gluc", data[~rare], **options)
    assert_allclose(fit.params[:2], others.params, rtol=1e-4)
    assert fit.bse.isna().tolist() == [False, False, True]
    assert "Separation" in repr(fit)
    assert fit.refit(fit.design).separated
    with pytest.raises(ValueError, match="separated"):
        rb.robust_cov(fit)


@given(st.integers(0, 10_000), st.integers(8, 30))
def test_separation_is_found_exactly_when_a_linear_program_finds_it(seed, rows):
    generator = np.random.default_rng(seed)
    x = np.column_stack([np.ones(rows), generator.integers(-3, 4, (rows, 2))])
    y = np.append(generator.random(rows - 2) < special.expit(x[:-2] @ [0, 1.5, 1]), [0, 1])
    signed = x * (2 * y - 1)[:, None]
    best = optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(rows), bounds=(-1, 1))
    fit = rb.glm("y ~ a + b", {"y": y, "a": x[:, 1], "b": x[:, 2]}, allow_separation=True)
    assert fit.separated == (best.fun < -1e-7)


def test_certain_probabilities_are_not_separation():
    fit = rb.glm("spam ~ .", rb.load("spam"))
    assert not fit.separated
    assert "probabilities of 0 or 1" in repr(fit)


@pytest.mark.parametrize(("wild", "y"), [(1e8, 1), (30, 0), (60, 0), (600, 0)])
def test_a_wild_row_does_not_stop_the_score_from_vanishing(wild, y):
    generator = np.random.default_rng(0)
    x = np.append(generator.normal(size=5000), wild)
    data = pd.DataFrame({"x": x, "y": np.append(generator.logistic(x[:-1]) > 0, y)})
    fit = rb.glm("y ~ x", data)
    assert_allclose(fit.resid @ fit.design.x, 0, atol=1e-5)


def test_a_maximum_on_the_edge_is_refused():
    data = {"x": range(8), "y": [0, 0, 0, 1, 3, 6, 9, 14]}
    with pytest.raises(ValueError, match="drives a mean to 0"):
        rb.glm("y ~ x", data, family="poisson", link="identity")


def test_an_unfinished_fit_is_refused(monkeypatch):
    monkeypatch.setattr(maximising, "_USUAL_STEPS", 1)
    monkeypatch.setattr(maximising, "_LAST_STEPS", 1)
    monkeypatch.setattr(trust_region, "_ROUNDS", 0)
    with pytest.raises(ValueError, match="did not converge"):
        rb.glm("Diab ~ .", PIMA)


def test_an_exact_fit_converges():
    fit = rb.glm("y ~ x", {"y": [3, 8], "x": [20, 16]}, family="poisson")
    assert_allclose(fit.fittedvalues, [3, 8])
    line = rb.glm("y ~ x", {"y": [1.1, 2.2, 3.3], "x": [1, 2, 3]}, family="gaussian")
    assert_allclose(line.params, [0, 1.1], atol=1e-12)


def test_a_redundant_column_is_nan_and_missing_rows_are_counted():
    data = PIMA.assign(twice=2 * PIMA.Gluc, BMI=PIMA.BMI.replace(0, np.nan))
    fit, plain = rb.glm("Diab ~ Gluc + twice + BMI", data), rb.glm("Diab ~ Gluc + BMI", data)
    assert_allclose(fit.params.drop("twice"), plain.params)
    assert fit.aic == pytest.approx(plain.aic)
    assert rb.robust_cov(fit)["twice"].isna().all()
    assert fit.dropped == fit.predict(data).isna().sum() == 11


def test_refit_keeps_the_options():
    options = {"family": "quasipoisson", "link": "sqrt", "weights": "Genet"}
    fit = rb.glm("NPreg ~ Age + BMI", PIMA, **options)
    smaller = fit.refit(fit.design.with_terms(["Age"]).take(np.arange(300)))
    assert_allclose(smaller.bse, rb.glm("NPreg ~ Age", PIMA.head(300), **options).bse)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("I(am + 1) ~ wt", {}, "must be 0 and 1"),
        ("mpg ~ wt", {}, "0 or 1, or a share"),
        ("share ~ wt", {}, "quasibinomial"),
        ("mpg ~ wt", {"family": "poisson"}, "whole number"),
        ("I(carb - 2) ~ wt", {"family": "quasipoisson"}, "0 or more"),
        ("I(0 * am) ~ wt", {"family": "poisson"}, "0 in every row"),
        ("am ~ wt", {"family": "gamma"}, "positive"),
        ("gear ~ wt", {"family": "negative_binomial"}, "no more than Poisson"),
        ("I(-mpg) ~ wt", {"family": "gaussian", "link": "log"}, "log link"),
        ("am ~ wt", {"family": "logit"}, "family must be one of"),
        ("am ~ wt", {"link": "sqrt"}, "link of the binomial family"),
    ],
)
def test_bad_requests_are_refused(formula, options, message):
    with pytest.raises(ValueError, match=message):
        rb.glm(formula, CARS, **options)


def test_a_condition_as_the_response_is_named_as_itself():
    assert "Models P(mpg > 20)\n" in repr(rb.glm("mpg > 20 ~ qsec", rb.load("mtcars")))


@given(st.integers(0, 10_000), st.sampled_from(["poisson", "negative_binomial"]))
def test_a_level_of_zero_counts_is_always_separation(seed, family):
    generator = np.random.default_rng(seed)
    data = pd.DataFrame({"x": generator.normal(size=200), "g": np.repeat(list("abc"), [99, 95, 6])})
    counts = generator.poisson(np.exp(1 + data.x / 2) * generator.gamma(1, size=200))
    with pytest.raises(SeparationError, match=r"without limit: 'g\[T.c\]'\."):
        rb.glm("y ~ x + g", data.assign(y=counts * (data.g != "c")), family=family)


@given(st.integers(0, 10_000), st.sampled_from(["identity", "log"]))
def test_an_unusual_link_ends_at_a_maximum_or_at_the_edge(seed, link):
    generator = np.random.default_rng(seed)
    x = generator.standard_t(1.5, 300)
    y = generator.random(300) < special.expit(x.clip(-3, 3) / 10)
    try:
        fit = rb.glm("y ~ x", {"x": x, "y": y}, link=link)
    except ValueError as error:
        assert "the edge" in str(error)
    else:
        mean = fit.fittedvalues
        slope = mean if link == "log" else 1
        score = (y - mean) * slope / (mean * (1 - mean)) @ fit.design.x
        assert_allclose(score * fit.bse, 0, atol=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_separation_by_one_of_two_alike_skewed_columns_is_named(seed):
    generator = np.random.default_rng(seed)
    income, spends = generator.lognormal(1, 0.5, 1300), generator.random(1300) < 0.75
    spent = spends * generator.lognormal(4.5, 1.5, 1300)
    data = pd.DataFrame({"y": spends | (generator.random(1300) < 0.07), "income": income})
    data = data.assign(share=np.maximum(spent, 1) / income, spent=spent)
    with pytest.raises(ValueError, match=r"Separation.*'spent'"):
        rb.glm("y ~ .", data)
