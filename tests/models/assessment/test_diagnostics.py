import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.nonparametric.smoothers_lowess import lowess

import regbook as rb
from regbook.models.assessment.lowess import smooth


@pytest.fixture(scope="module")
def fits():
    cars = rb.load("mtcars")
    return {
        "linear": rb.lm("mpg ~ wt + factor(cyl) + log(hp)", cars),
        "weighted": rb.lm("mpg ~ wt + poly(hp, 2)", cars, weights="gear"),
        "logit": rb.glm("Diab ~ Gluc + BMI", rb.load("pima")[:120]),
        "quasi": rb.glm("carb ~ wt + hp", cars, family="quasipoisson"),
    }


@pytest.mark.parametrize("name", ["linear", "weighted", "logit", "quasi"])
def test_agrees_with_r(r_answers, fits, name):
    expected, measures = r_answers("diagnostics")[name], rb.influence(fits[name])
    assert_allclose(measures.leverage, expected["leverage"], rtol=1e-6)
    assert_allclose(measures.cooks_distance, expected["cook"], rtol=1e-5)
    assert_allclose(rb.partial_residuals(fits[name]), expected["partial"], atol=1e-6)
    if name in ("linear", "weighted"):
        assert_allclose(measures.dfbeta, expected["dfbeta"], rtol=1e-7)


def test_one_newton_step_is_nearer_the_refits_than_r_is(r_answers, fits):
    fit, everyone = fits["logit"], np.arange(120)
    refits = [fit.refit(fit.design.take(np.delete(everyone, row))).params for row in everyone]
    truth = fit.params - pd.DataFrame(refits)
    ours = (rb.influence(fit).dfbeta - truth).abs().mean()
    assert (ours < 0.1 * truth.abs().mean()).all()
    assert (
        ours < (truth - np.array(r_answers("diagnostics")["logit"]["dfbeta"])).abs().mean()
    ).all()


@given(st.integers(0, 31), st.integers(-8, 8))
def test_dfbeta_is_the_refit_in_any_units(row, power):
    cars = rb.load("mtcars").assign(wt=lambda d: d.wt * 10.0**power)
    formula = "mpg ~ wt * am + I(2 * am) + offset(hp / 50)"
    fit = rb.lm(formula, cars)
    expected = fit.params - rb.lm(formula, cars.drop(row)).params
    assert_allclose(rb.influence(fit).scaled.loc[row], expected / fit.bse, atol=1e-9)


def test_a_row_that_alone_decides_a_coefficient_is_named():
    measures = rb.influence(rb.lm("mpg ~ factor(carb)", rb.load("mtcars").set_index("model")))
    assert measures.largest.isna().sum() == 2
    assert "alone decide a coefficient: 2, first Ferrari Dino" in repr(measures)


def test_terms_in_one_column_count_together():
    cars = rb.load("mtcars")
    raw, orthogonal = (
        rb.partial_residuals(rb.lm(f"mpg ~ wt + {terms}", cars))
        for terms in ("hp + I(hp^2)", "poly(hp, 2)")
    )
    pd.testing.assert_frame_equal(raw, orthogonal)


def test_divergences_use_the_plain_columns_and_the_units_of_the_response():
    fat = rb.load("bodyfat")
    fat.loc[3, "wrist"] = np.nan
    fit = rb.lm("log(weight) ~ abdomen * wrist + I(wrist^2)", fat)
    knn = rb.knn("log(weight) ~ abdomen + wrist", fat, k=15, leave_one_out=True)
    table = rb.divergences(fit, tail=0.2)
    assert table.columns[1:-1].tolist() == ["abdomen", "wrist"]
    assert_allclose(table.iloc[:, 0], fit.fittedvalues - knn.fittedvalues)
    groups = table.groupby("model against k-NN")["model − k-NN"]
    assert groups.size().to_dict() == {"lowest 20%": 50, "middle 60%": 151, "highest 20%": 50}
    assert groups.mean().is_monotonic_increasing


def test_a_two_class_classifier_serves_as_its_probability(fits):
    pima = rb.load("pima")[:120]
    votes, shares = (rb.knn(f"{y} ~ Gluc + BMI", pima) for y in ("factor(Diab)", "Diab"))
    pd.testing.assert_frame_equal(*(rb.divergences(fits["logit"], k) for k in (votes, shares)))


def test_fits_that_cannot_be_compared_are_refused(fits):
    cars = rb.load("mtcars")
    with pytest.raises(ValueError, match="same units"):
        rb.divergences(fits["linear"], rb.knn("scale(mpg) ~ wt", cars))
    with pytest.raises(ValueError, match="different rows"):
        rb.divergences(fits["linear"], rb.knn("mpg ~ wt", cars[1:]))
    with pytest.raises(ValueError, match="holds classes"):
        rb.divergences(rb.knn("Species ~ .", rb.load("iris")))
    with pytest.raises(ValueError, match="no predictors"):
        rb.divergences(rb.lm("mpg ~ 1", cars))
    with pytest.raises(ValueError, match="at each end"):
        rb.divergences(fits["linear"], tail=0.5)
    with pytest.raises(TypeError, match="fitted model"):
        rb.divergences(cars)


@pytest.mark.parametrize("diagnostic", [rb.influence, rb.partial_residuals])
def test_only_lm_and_glm_have_these(diagnostic):
    with pytest.raises(TypeError, match="got KnnFit"):
        diagnostic(rb.knn("mpg ~ wt", rb.load("mtcars")))
    data = {"x": [1, 2, 3, 5], "y": [0, 0, 1, 1]}
    with pytest.raises(ValueError, match="separated"):
        diagnostic(rb.glm("y ~ x", data, allow_separation=True))


def test_the_smooth_is_lowess():
    fat = rb.load("bodyfat")
    grid, curve = smooth(fat.abdomen.to_numpy(), fat.siri.to_numpy())
    assert_allclose(curve, lowess(fat.siri, fat.abdomen, 0.5, it=0, xvals=grid), rtol=1e-9)


def test_the_smooth_survives_ties_and_heeds_weights():
    x = np.r_[np.zeros(500), np.arange(1.0, 20)]
    grid, curve = smooth(x, 2 * x)
    assert_allclose(curve, 2 * grid, atol=1e-9)
    assert smooth(np.ones(2), np.array([0, 4]), np.array([3, 1]))[1] == [1]


@pytest.mark.parametrize("family", ["negative_binomial", "gamma"])
def test_studentised_residuals_are_rs(family, r_answers):
    fit = rb.glm("hp ~ wt", rb.load("mtcars"), family=family, link="log")
    expected = r_answers("corners")["studentised"][family]
    np.testing.assert_allclose(rb.influence(fit).studentised, expected, atol=1e-5)


def test_small_measures_of_influence_keep_their_digits():
    x = np.linspace(0, 1, 200_000)
    found = rb.influence(rb.lm("y ~ x", pd.DataFrame({"x": x, "y": np.sin(1e4 * x)})))
    shown = found.summary().table
    assert_allclose(shown["leverage"], found.leverage[shown.index], rtol=1e-3)
