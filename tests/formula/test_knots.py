"""The terms that readers bring from R and statsmodels."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import regbook as rb

PEOPLE = rb.load("lalonde")
FAR = PEOPLE.iloc[[2, 199, 399]].assign(age=[10, 30, 70])


@pytest.mark.parametrize("case", range(15))
def test_splines_and_cuts_are_r_s(case, r_answers, tmp_path):
    r = r_answers("analysis")["columns"][case]
    formula = f"re78 ~ {r['term']}"
    fit = rb.lm(formula, PEOPLE)
    assert_allclose(fit.design.predictors[:8], r["x"], atol=1e-10)
    assert [level for found in fit.coding.levels.values() for level in found] == (r["levels"] or [])
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    PEOPLE[:200].to_csv(paths[0], index=False)
    PEOPLE[200:].to_csv(paths[1], index=False)
    for each in fit, rb.big_lm(formula, paths):
        assert_allclose(each.params, r["params"], 1e-8)
        assert_allclose(each.predict(PEOPLE[5:7]), fit.fittedvalues[5:7])
        if r["far"]:
            assert_allclose(each.predict(FAR), r["far"], 1e-8)


@pytest.mark.parametrize("term", ["ns(age, 3)", "bs(age, df = 5)", "cut(age, 3)"])
def test_a_missing_value_is_left_out_and_folds_finish(term):
    holed = PEOPLE.assign(age=PEOPLE.age.where(PEOPLE.index > 0))
    fit = rb.lm(f"re78 ~ {term}", holed)
    assert_allclose(fit.params, rb.lm(fit.formula, PEOPLE[1:]).params)
    assert np.isnan(fit.predict(holed[:1]).item())
    assert len(rb.cross_validate(rb.lm, fit.formula, holed).predicted) == 613


@pytest.mark.parametrize(
    "term",
    [
        'Q("my age")',
        "np.log(Q('my age'))",
        'C(race, Treatment("white"))',
        "C(race, Treatment(reference='hispan'))",
        "C(kids, Treatment(2))",
        "C(Treatment)",
        "bs(age, df=5)",
    ],
)
def test_statsmodels_spellings_give_its_coefficients(term):
    data = PEOPLE.assign(**{"my age": PEOPLE.age, "kids": 1 + PEOPLE.age % 3})
    if term == "C(Treatment)":
        data = data.rename(columns={"treat": "Treatment"})
    ours = rb.lm(f"re78 ~ {term}", data)
    theirs = smf.ols(f"re78 ~ {term}", data).fit()
    assert_allclose(ours.params, theirs.params)
    assert_allclose(ours.library.predict(data[:3]), theirs.fittedvalues[:3])


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("cut(age, c(16, 30, 60))", r"16 is in none of the intervals.*c\(-Inf, 30, Inf\)"),
        ("cut(age, 1)", "number of intervals must be"),
        ("cut(age, 2, labels = c('a'))", "2 different names"),
        ("cut(race, 2)", "arithmetic on text"),
        ("ns(age, df = 2.5)", "df must be a whole number"),
        ("ns(age, df = 1e9)", "df must be a whole number"),
        ("bs(age, df = 2)", "from 3 to"),
        ("bs(age, knots = c(5))", "strictly between 16 and 55"),
        ("ns(age, dof = 3)", r"write it as ns\(x, df, knots, intercept, Boundary.knots\)"),
        ("c(age, educ)", "cbind"),
        ("c(1, 2)", "one value for each row"),
        ("C(race, Sum)", "Treatment"),
        ("C(race, Treatment('green'))", "not one of its levels"),
        ("Treatment('white')", "Cannot compute"),
    ],
)
@pytest.mark.parametrize("model", [rb.lm, rb.big_lm])
def test_a_wrong_term_is_explained(model, term, message):
    with pytest.raises(ValueError, match=message):
        model(f"re78 ~ {term}", PEOPLE)


def test_a_new_value_beyond_the_cuts_is_refused():
    with pytest.raises(ValueError, match="10 is in none"):
        rb.lm("re78 ~ cut(age, 3)", PEOPLE).predict(FAR)


@pytest.mark.parametrize("model", [rb.lm, rb.big_lm])
def test_a_spline_of_a_count_with_many_zeros_fits_as_in_r(model, r_answers):
    cars = rb.load("mtcars").assign(extra=lambda d: (d.carb - 2).clip(lower=0))
    for term, fitted in r_answers("corners")["splines"].items():
        np.testing.assert_allclose(model(f"mpg ~ {term}", cars).fittedvalues, fitted, rtol=1e-8)
