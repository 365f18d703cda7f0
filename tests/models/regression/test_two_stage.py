import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import regbook as rb

FORMULA = "wage ~ educ + black | nearc4 + black"


@pytest.fixture(scope="module")
def school():
    return rb.load("schooling")


def test_agrees_with_ivreg(school, r_answers):
    for r in r_answers("effects")["two_stage"]:
        fit = rb.two_stage(r["formula"], school)
        assert_allclose(fit.params, r["params"], rtol=1e-8)
        assert_allclose(fit.bse, r["bse"], rtol=1e-8)
        assert_allclose(fit.first_stage_f, r["f"], rtol=1e-8)
        assert (fit.nobs, fit.dropped) == (r["nobs"], len(school) - r["nobs"])
        assert fit.resid @ fit.resid / fit.df_resid == pytest.approx(fit.scale)


@given(st.integers(-9, 9), st.integers(-9, 9), st.integers(0, 99))
def test_units_and_order_change_nothing(school, x_power, z_power, seed):
    other = school.assign(educ=school.educ * 10.0**x_power, nearc4=school.nearc4 * 10.0**z_power)
    fit = rb.two_stage(FORMULA, other.sample(frac=1, random_state=seed))
    assert_allclose(fit.tvalues, rb.two_stage(FORMULA, school).tvalues, rtol=1e-8)


def test_redundant_predictors_and_instruments_are_set_aside(school):
    fit = rb.two_stage("wage ~ educ + black + I(-black) | nearc4 + I(1 - nearc4) + black", school)
    plain = rb.two_stage(FORMULA, school)
    assert_allclose(fit.bse, [*plain.bse, np.nan])
    assert_allclose(fit.first_stage_f, plain.first_stage_f)


def test_prediction_needs_no_instruments(school):
    fit = rb.two_stage(FORMULA, school)
    assert fit.predict({"educ": 12, "black": 0}).item() == pytest.approx(fit.params @ [1, 12, 0])


def test_only_weak_instruments_are_flagged(school):
    assert "weak" in repr(rb.two_stage("wage ~ educ | nearc2", school))
    assert "weak" not in repr(rb.two_stage("wage ~ educ | nearc4", school))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("wage ~ educ", "after one bar"),
        ("wage ~ educ |", "after one bar"),
        ("wage ~ black | educ | nearc4", "after one bar"),
        ("wage ~ educ | .", "Name each"),
        ("wage ~ educ | wage", "cannot be an instrument"),
        ("wage ~ educ + black | nearc4", "too few instruments for 'educ', 'black'"),
        ("wage ~ educ | I(0 * nearc4)", "too few instruments"),
        ("wage ~ educ | educ + nearc4", "ordinary least squares"),
    ],
)
def test_what_cannot_be_fitted_is_explained(school, formula, message):
    with pytest.raises(ValueError, match=message):
        rb.two_stage(formula, school)
