import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import regbook as rb

ANSWERS = json.loads((Path(__file__).parents[1] / "r/formulas.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def people():
    data = rb.load("lalonde")
    data["band"] = np.array(["apple", "Banana", "cherry"])[data.educ % 3]
    data["older"] = data.age > 25
    data.loc[4:599:7, "re74"] = np.nan
    data.loc[2:599:50, "race"] = None
    return data


@pytest.mark.parametrize("formula", ANSWERS)
def test_lm_gives_rs_answer(formula, people):
    if formula == "weighted":
        fit = rb.lm("re78 ~ re74 + race", people, weights=1 / people.age)
    else:
        fit = rb.lm(formula, people)
    ours = {
        "coef": fit.params,
        "se": fit.bse,
        "n": fit.nobs,
        "r2": [fit.rsquared, fit.rsquared_adj],
        "aic": [fit.aic, fit.bic],
        "p": fit.pvalues.dropna(),
        "lower": fit.conf_int(alpha=0.1).lower,
        "predicted": fit.predict(people.iloc[[0, 1, 199, 299, 613]]),
    }
    if "offset" in formula:  # R before 4.3 counts the offset as explained.
        del ours["r2"]
    if "- re74" in formula:  # R's predict wants even the columns that the formula removes.
        del ours["predicted"]
    for name, value in ours.items():
        theirs = np.array(ANSWERS[formula][name], float)
        assert_allclose(value, theirs, rtol=1e-7, atol=1e-15 * (name == "r2"), err_msg=name)


def test_labels_name_the_term_and_the_level(people):
    fit = rb.lm("re78 ~ band + I(age^2) + poly(educ, 2) + age:older", people)
    assert fit.params.index.tolist() == [
        "Intercept",
        "band[T.Banana]",
        "band[T.cherry]",
        "I(age^2)",
        "poly(educ, 2)[1]",
        "poly(educ, 2)[2]",
        "age:older[False]",
        "age:older[True]",
    ]


@pytest.mark.parametrize("term", ["scale(age)", "poly(age, 3)", "I((age - mean(age)) / sd(age))"])
def test_new_rows_are_treated_as_the_fitted_ones_were(term, people):
    fit = rb.lm(f"re78 ~ {term}", people)
    assert_allclose(fit.predict(people.iloc[[7]]), fit.fittedvalues[7])


def test_dot_leaves_out_a_transformed_response_with_a_dotted_name():
    fit = rb.lm("log(Sepal.Length) ~ . - Species", rb.load("iris"))
    assert fit.params.index.tolist() == ["Intercept", "Sepal.Width", "Petal.Length", "Petal.Width"]


def test_unused_categories_get_no_column(people):
    data = people.astype({"band": "category"}).query("band != 'cherry'")
    assert len(rb.lm("re78 ~ band", data).params) == 2
