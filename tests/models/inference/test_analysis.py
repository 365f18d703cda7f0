"""Intervals, tests and sandwiches, against R's predict, car and sandwich."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import regbook as rb

PEOPLE = rb.load("lalonde").assign(
    w=lambda d: 1 + d.educ % 4, yes=lambda d: d.age % 5, no=lambda d: d.educ % 3
)
NEW, CARS = PEOPLE.iloc[[2, 199, 399]], rb.load("mtcars")
WIDE = "re78 ~ race * age + educ"


@pytest.fixture(scope="module")
def r(r_answers):
    return r_answers("analysis")


@pytest.fixture(scope="module", params=range(10))
def case(r, request):
    answer = r["models"][request.param]
    options = {"weights": answer["weights"]}
    if answer["family"] != "lm":
        options |= {"family": answer["family"], "link": answer["link"]}
    model = rb.lm if answer["family"] == "lm" else rb.glm
    return answer, *(model(answer[name], PEOPLE, **options) for name in ("formula", "smaller"))


def test_terms_are_tested_as_in_car(case):
    answer, fit, _ = case
    table = rb.anova(fit)
    assert list(table.columns) == ["df", "statistic", "p-value"]
    assert (list(table.index), table["df"].tolist()) == (answer["terms"], answer["df"])
    assert_allclose(table.iloc[:, 1:].T, np.array([answer["statistic"], answer["p"]], float), 1e-6)


def test_two_fits_are_tested_as_in_r(case):
    answer, large, small = case
    for table in rb.anova(small, large), rb.anova(large, small.refit(PEOPLE[::-1])):
        assert table["p-value"].iloc[-1] == pytest.approx(answer["both"], 1e-6)
        assert table.index[-1] == large.formula


def test_intervals_are_r_s(case):
    answer, fit, _ = case
    for kind in filter(answer.get, ["confidence", "prediction"]):
        table = fit.predict(NEW, interval=kind, alpha=0.1)
        assert list(table.columns) == ["estimate", "lower", "upper"]
        assert_allclose(table, answer[kind], 1e-6)


def test_sandwiches_and_studentised_residuals_are_r_s(case):
    answer, fit, _ = case
    if answer["family"] != "negative_binomial":  # There R 4.2 estimates a dispersion.
        assert_allclose(rb.influence(fit).studentised.head(), answer["studentised"], 1e-6)
    options = {"cluster": {"cluster": "age"}, "lags": {"lags": 4}}
    for name, errors in (answer["errors"] or {}).items():
        assert_allclose(rb.robust(fit, **options.get(name, {"kind": name})).bse, errors, 1e-6)


def test_counts_with_no_trials_are_left_out(r):
    fit, answer = rb.glm("cbind(yes, no) ~ race", PEOPLE), r["no_trials"]
    assert_allclose([fit.params, fit.bse], [answer["params"], answer["bse"]], 1e-7)
    assert (fit.nobs, fit.aic) == (answer["nobs"], pytest.approx(answer["aic"]))
    assert_allclose(fit.refit(PEOPLE).params, fit.library.params)
    assert_allclose(fit.predict_proba(NEW)[1], fit.predict(NEW))
    by_hand = PEOPLE.assign(n=PEOPLE.yes + PEOPLE.no).replace({"n": {0: np.nan}})
    assert_allclose(
        rb.cross_validate(rb.glm, fit.formula, PEOPLE).predicted,
        rb.cross_validate(rb.glm, "yes / n ~ race", by_hand, weights="n").predicted,
    )


def test_wald_tests_use_the_sandwich(r):
    fit = rb.robust(rb.lm(WIDE, PEOPLE))
    assert_allclose(rb.anova(fit).statistic, r["robust"]["terms"], 1e-8)
    both = rb.anova(rb.lm("re78 ~ age", PEOPLE), fit)
    assert both.statistic.iloc[-1] == pytest.approx(r["robust"]["both"], 1e-8)


def test_a_robust_fit_is_robust_throughout():
    plain = rb.lm("re78 ~ age", PEOPLE)
    assert_allclose(plain.library.bse, plain.bse)
    fit = rb.robust(plain, cluster=PEOPLE.educ[::-1])
    theirs = smf.ols("re78 ~ age", PEOPLE).fit(
        cov_type="cluster", cov_kwds={"groups": PEOPLE.educ}, use_t=True
    )
    assert_allclose(fit.conf_int(), theirs.conf_int())
    band = fit.predict({"age": 0}, interval="confidence")
    assert_allclose(band[["lower", "upper"]], theirs.conf_int()[:1])
    assert "19 clusters" in repr(fit) and "clusters" not in repr(plain)
    for same in fit.refit(PEOPLE), pickle.loads(pickle.dumps(fit)):
        assert_allclose(same.pvalues, theirs.pvalues)
    with pytest.raises(ValueError, match="plain fit"):
        _ = fit.library


def test_a_multinomial_and_a_curve(r):
    table = rb.anova(rb.multinomial("race ~ age * married + educ", PEOPLE))
    assert_allclose(table.statistic, r["multinomial"], 1e-5)
    start = {"a": 45, "b": -0.2}
    curve = rb.nls("mpg ~ a * exp(b * wt) + d * hp", CARS, start=start | {"d": 0})
    test = rb.anova(rb.nls("mpg ~ a * exp(b * wt)", CARS, start=start), curve)
    band = curve.predict({"wt": 3, "hp": 100}, interval="confidence").iloc[0]
    se = (band.upper - band.estimate) / curve.multiplier()
    found = [curve.aic, curve.bic, test["p-value"].iloc[-1], band.estimate, se]
    assert_allclose(found, list(r["curve"].values()), 1e-5)


@given(st.integers(-6, 6), st.sampled_from([0, 2000]))
def test_units_and_origin_change_no_test_or_interval(power, shift):
    moved = PEOPLE.assign(age=(PEOPLE.age + shift) * 10.0**power)
    formula = "re78 ~ age + I(age^2) + race"
    for make in rb.lm, rb.big_lm, lambda *given: rb.robust(rb.lm(*given)):
        one, other = make(formula, PEOPLE), make(formula, moved)
        assert_allclose(rb.anova(one).iloc[1:], rb.anova(other).iloc[1:], 1e-7)
        bands = [
            f.predict(d[:5], interval="confidence") for f, d in ((one, PEOPLE), (other, moved))
        ]
        assert_allclose(*bands, 1e-8)


@pytest.mark.parametrize(
    ("formula", "family", "link"),
    [
        ("mpg ~ wt", "gamma", "inverse"),
        ("carb ~ wt", "poisson", "sqrt"),
        ("am ~ wt", "binomial", None),
    ],
)
def test_an_interval_holds_its_estimate_and_stays_in_range(formula, family, link):
    fit = rb.glm(formula, CARS, family=family, link=link)
    table = fit.predict({"wt": [*np.linspace(-1.3, 9, 60), None]}, interval="confidence")
    assert table.iloc[-1].isna().all()
    assert table[:-1].eval("lower <= estimate <= upper and (lower >= 0 or estimate < 0)").all()


def test_the_table_of_coefficients_is_numbers_that_pandas_can_write():
    fit = rb.glm("treat ~ married", PEOPLE)
    (a, b), (c, d) = pd.crosstab(PEOPLE.married, PEOPLE.treat).to_numpy()
    reach = np.exp(1.959964 * np.sqrt(1 / a + 1 / b + 1 / c + 1 / d))
    table = rb.coefficients(fit, ratios=True)
    assert_allclose(
        table.loc["married"][:3], a * d / (b * c) * np.array([1, 1 / reach, reach]), 1e-6
    )
    assert table.columns.name == "odds ratio"
    table = rb.coefficients(rb.lm("re78 ~ I(age^2) + race", PEOPLE))
    assert_allclose(pd.read_csv(io.StringIO(table.to_csv()), index_col=0), table)
    assert r"age\textasciicircum 2" in table.to_latex(escape=True)
    assert "| race[T.white] " in table.to_markdown()
    assert len(rb.coefficients(rb.multinomial("race ~ age", PEOPLE), ratios=True)) == 2


def line(formula, data=PEOPLE, **options):
    return rb.lm(formula, data, **options)


HOLED = PEOPLE.assign(educ=PEOPLE.educ.where(PEOPLE.age != 20))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rb.anova(line("re78 ~ age", HOLED), line(WIDE, HOLED)), "different rows"),
        (lambda: rb.anova(line("re78 ~ 1", PEOPLE[1:]), line(WIDE, PEOPLE[:-1])), "different rows"),
        (lambda: rb.anova(line("re78 ~ re75"), line(WIDE)), "not nested.*re75"),
        (lambda: rb.anova(line("re78 ~ offset(re75)"), line(WIDE)), "not nested.*offset"),
        (lambda: rb.anova(line("re75 ~ age"), line(WIDE)), "different responses"),
        (lambda: rb.anova(line("re78 ~ age", weights="w"), line(WIDE)), "different weights"),
        (lambda: rb.anova(line(WIDE), line(WIDE)), "Neither fit has more"),
        (lambda: rb.anova(line("treat ~ 1"), rb.glm("treat ~ age", PEOPLE)), "one kind"),
        (lambda: rb.anova(rb.knn(WIDE, PEOPLE)), "rb.compare"),
        (lambda: rb.anova(rb.robust(line("re78 ~ race"), cluster="treat")), "more clusters"),
        (lambda: rb.robust(line(WIDE), "HC1", lags=3), "only one of"),
        (lambda: rb.robust(line("re78 ~ age", HOLED), cluster="educ"), "cluster is missing"),
        (lambda: rb.robust(line(WIDE), cluster=[1, 2]), "each of the 614"),
        (lambda: rb.robust(line(WIDE), lags=-1), "lags must be"),
        (lambda: rb.robust(line(WIDE)).predict(NEW, interval="prediction"), "one variance"),
        (lambda: line(WIDE, weights=PEOPLE.w).predict(NEW, interval="prediction"), "weights=1"),
        (lambda: line(WIDE).predict(NEW, interval="confidence", alpha=0.95), "alpha=0.05"),
        (lambda: line(WIDE).predict(NEW, interval="conf"), "must be one of"),
        (lambda: rb.glm("treat ~ age", PEOPLE).predict(NEW, interval="prediction"), "normal"),
        (lambda: rb.knn(WIDE, PEOPLE).predict(NEW, interval="confidence"), "no formula for"),
        (lambda: rb.coefficients(line(WIDE), ratios=True), "not logs of ratios"),
        (lambda: line("cbind(yes, no) ~ age"), "Only rb.glm"),
        (lambda: rb.glm("cbind(yes, no - yes) ~ age", PEOPLE), "negative count"),
        (lambda: rb.glm("cbind(yes, no) ~ age", PEOPLE, weights="w"), "Leave weights= out"),
    ],
)
def test_what_cannot_be_right_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_the_cure_for_different_rows_works():
    small, large, data = line("re78 ~ age", HOLED), line(WIDE, HOLED), HOLED
    cured = rb.anova(small.refit(data.loc[large.fittedvalues.index]), large)
    theirs = [smf.ols(fit.formula, data.dropna()).fit() for fit in (large, small)]
    assert cured["p-value"].iloc[-1] == pytest.approx(theirs[0].compare_f_test(theirs[1])[1])


def test_an_exact_fit_has_no_error_to_test_against():
    cars = rb.load("mtcars").assign(total=lambda d: d.wt + d.hp / 7)
    small, exact = rb.lm("total ~ wt", cars), rb.lm("total ~ wt + hp + qsec", cars)
    for fits in ([exact], [small, exact]):
        with pytest.raises(ValueError, match="fits exactly"):
            rb.anova(*fits)


PANEL = pd.MultiIndex.from_product([range(8), range(5)], names=["firm", "year"]).to_frame(False)
PANEL[["y", "x"]] = np.random.default_rng(0).normal(size=(40, 2))


@pytest.mark.parametrize("terms", ["factor(year) + factor(firm)", "x + factor(firm)"])
def test_a_clusters_own_effect_has_no_clustered_error_or_test(terms):
    fit = rb.robust(rb.lm(f"y ~ {terms}", PANEL), cluster="firm")
    theirs = smf.ols(f"y ~ {terms.replace('factor', 'C')}", PANEL)
    theirs = theirs.fit(cov_type="cluster", cov_kwds={"groups": PANEL.firm})
    known = fit.bse.dropna()
    assert_allclose(known, theirs.bse[known.index.str.replace("factor", "C")])
    assert len(known) == len(fit.bse) - 8 and "rests on one cluster" in repr(fit)
    table = rb.anova(fit)
    assert table["p-value"].isna().tolist() == [False, True] and "one cluster" in repr(table)


def test_curves_are_tested_only_if_nested():
    large = rb.nls("mpg ~ c + a * exp(b * wt)", CARS, start={"c": 5, "a": 40, "b": -0.3})
    other = rb.nls("mpg ~ a * exp(b * qsec)", CARS, start={"a": 5, "b": 0.1})
    with pytest.raises(ValueError, match="not nested"):
        rb.anova(other, large)
    small = rb.nls("mpg ~ exp(p + q * wt)", CARS, start={"p": 3, "q": 0})
    expected = (small.ssr - large.ssr) / large.scale
    assert rb.anova(small, large).statistic.iloc[-1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: smf.ols("np.log(mpg) ~ wt", CARS).fit(), "ratio of geometric means"),
        (lambda: rb.quantile_regression("log(mpg) ~ wt", CARS, tau=0.9), "ratio of 0.9 quantiles"),
        (lambda: rb.chunk_average("treat ~ age", PEOPLE, model=rb.glm, chunks=2), "odds ratio"),
    ],
)
def test_a_ratio_has_its_right_name(make, name):
    fit = make()
    table = rb.coefficients(fit, ratios=True)
    assert table.columns.name == name
    assert_allclose(table.estimate, np.exp(fit.params.iloc[1:]))


@pytest.mark.parametrize(
    "make",
    [
        lambda: rb.glm("treat ~ 0 + race", PEOPLE),
        lambda: rb.nls("log(mpg) ~ a * wt^b", CARS, start={"a": 3, "b": 0}),
        lambda: smf.quantreg("np.log(mpg) ~ wt", CARS).fit(0.9),
    ],
)
def test_what_is_no_ratio_is_refused(make):
    with pytest.raises(ValueError, match="ratio"):
        rb.coefficients(make(), ratios=True)
