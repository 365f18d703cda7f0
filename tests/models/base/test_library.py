"""`fit.library`, against statsmodels' formula interface called directly."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import RegressionResultsWrapper
from statsmodels.stats.anova import anova_lm

import regbook as rb

CARS, PIMA, MEN = rb.load("mtcars"), rb.load("pima"), rb.load("lalonde")
EARNINGS = "re78 ~ race * educ + np.log(age)"


def same(ours, theirs, rtol=1e-7):
    """Compare by label, since patsy orders the terms in its own way."""
    assert set(ours.index) == set(theirs.index)
    assert_allclose(ours, theirs.loc[ours.index], rtol=rtol)


def test_new_rows_are_read_by_name():
    library = rb.lm("mpg ~ wt + hp", CARS).library
    assert isinstance(library, RegressionResultsWrapper)
    new = pd.DataFrame({"hp": [110, np.nan, 200], "wt": [3, 2, 4]}, list("abc"))
    pd.testing.assert_series_equal(
        library.predict(new), smf.ols("mpg ~ wt + hp", CARS).fit().predict(new)
    )


@pytest.mark.parametrize("weights", [None, "age"])
def test_a_linear_model(weights):
    ours = rb.lm(EARNINGS, MEN, weights=weights).library
    theirs = (smf.wls(EARNINGS, MEN, weights=MEN.age) if weights else smf.ols(EARNINGS, MEN)).fit()
    for name in ("params", "bse", "pvalues", "HC3_se", "fittedvalues"):
        same(getattr(ours, name), getattr(theirs, name))
    assert_allclose(
        [ours.aic, ours.rsquared, ours.fvalue], [theirs.aic, theirs.rsquared, theirs.fvalue]
    )
    new, given = MEN.iloc[::50, ::-1], {"weights": 30} if weights else {}
    same(*(fit.get_prediction(new, **given).summary_frame() for fit in (ours, theirs)))
    for kind in (2, 3):
        same(anova_lm(ours, typ=kind), anova_lm(theirs, typ=kind))
    same(*(fit.wald_test_terms().table[["pvalue"]].astype(float) for fit in (ours, theirs)))
    same(*(fit.t_test_pairwise("race").result_frame[["coef", "std err"]] for fit in (ours, theirs)))


@pytest.mark.parametrize("weights", [None, "gear"])
def test_sequential_sums_of_squares_are_falls_in_rss(weights):
    fits = [rb.lm(f"mpg ~ {x}", CARS, weights=weights) for x in ("1", "wt", "wt + factor(cyl)")]
    table = anova_lm(fits[-1].library)
    assert table.index.tolist() == ["wt", "factor(cyl)", "Residual"]
    assert_allclose(table.sum_sq[:2], -np.diff([fit.ssr for fit in fits]))


@pytest.mark.parametrize(
    "formula",
    [
        "mpg ~ poly(hp, 2) * factor(cyl) + I(wt^2) + scale(qsec)",
        "mpg ~ factor(cyl) * factor(gear) + I(2 * wt) + wt",
        "mpg ~ 0 + factor(cyl):wt + I(hp > 100)",
        "mpg ~ wt + offset(hp / 50)",
        "mpg ~ 1",
    ],
)
def test_r_formulas_predict_as_the_fit_does(formula):
    fit, new = rb.lm(formula, CARS), CARS.iloc[:9, ::-1]
    assert_allclose(fit.library.fittedvalues, fit.fittedvalues)
    assert_allclose(fit.library.resid, fit.resid, atol=1e-10)
    assert_allclose(fit.library.predict(new), fit.predict(new))
    assert_allclose(fit.library.get_prediction(new).summary_frame()["mean"], fit.predict(new))
    assert_allclose(pickle.loads(pickle.dumps(fit.library)).predict(new), fit.predict(new))
    assert_allclose(pickle.loads(pickle.dumps(fit)).library.predict(new), fit.predict(new))


def test_a_row_that_cannot_be_predicted_is_refused():
    library = rb.lm("mpg ~ wt + am + factor(cyl)", CARS.query("am == 1")).library
    with pytest.raises(ValueError, match="'am' was constant"):
        library.predict({"wt": 2, "am": 0, "cyl": 4})
    with pytest.raises(ValueError, match="level 5"):
        library.predict({"wt": 2, "am": 1, "cyl": 5})


def test_units_that_statsmodels_cannot_bear_are_refused():
    fit = rb.lm("mpg ~ wt + hp", CARS.assign(hp=CARS.hp * 1e18))
    with pytest.raises(ValueError, match="like sizes"):
        _ = fit.library
    cured = rb.lm("mpg ~ wt + scale(hp)", fit.design.data).library
    assert cured.params["wt"] == pytest.approx(fit.params["wt"])


@pytest.mark.parametrize(
    ("formula", "family", "theirs", "options"),
    [
        ("Diab ~ Gluc + BMI", "binomial", sm.families.Binomial(), {}),
        ("NPreg ~ Age + BMI", "poisson", sm.families.Poisson(), {}),
        ("NPreg ~ Age + BMI", "quasipoisson", sm.families.Poisson(), {"scale": "X2"}),
    ],
)
def test_a_generalised_model(formula, family, theirs, options):
    ours = rb.glm(formula, PIMA, family=family).library
    theirs = smf.glm(formula, PIMA, family=theirs).fit(tol=1e-13, **options)
    same(ours.bse, theirs.bse, 1e-6)
    same(*(fit.get_margeff().summary_frame() for fit in (ours, theirs)), 1e-4)
    same(*(fit.get_influence().summary_frame() for fit in (ours, theirs)), 1e-5)
    new = PIMA.iloc[:9, ::-1]
    assert_allclose(*(fit.get_prediction(new).se_mean for fit in (ours, theirs)), rtol=1e-6)
    if options:
        with pytest.raises(AttributeError, match="no likelihood"):
            _ = ours.aic
    else:
        assert ours.aic == pytest.approx(theirs.aic)


def test_a_quasi_poissons_influence_is_rs(r_answers):
    influence = rb.glm("carb ~ wt + hp", CARS, family="quasipoisson").library.get_influence()
    expected = r_answers("diagnostics")["quasi"]
    assert_allclose(influence.hat_matrix_diag, expected["leverage"], rtol=1e-6)
    assert_allclose(influence.cooks_distance[0], expected["cook"], rtol=1e-5)


def test_an_offset_follows_the_new_rows():
    ours = rb.glm("NPreg ~ BMI + offset(log(Age))", PIMA, family="poisson").library
    theirs = smf.glm("NPreg ~ BMI", PIMA, family=sm.families.Poisson(), exposure=PIMA.Age).fit()
    new = PIMA.head(5)
    same(ours.predict(new), theirs.predict(new, exposure=new.Age))
    expected = theirs.get_prediction(new, exposure=new.Age).conf_int()
    assert_allclose(ours.get_prediction(new).conf_int(), expected, rtol=1e-6)


def test_shares_have_the_likelihood_of_their_counts():
    data = CARS.assign(share=CARS.carb / 8, trials=8, rest=8 - CARS.carb)
    theirs = smf.glm("carb + rest ~ hp", data, family=sm.families.Binomial()).fit()
    assert rb.glm("share ~ hp", data, weights="trials").library.aic == pytest.approx(theirs.aic)


def test_a_separated_fit_has_no_library():
    with pytest.raises(ValueError, match="separated"):
        _ = rb.glm("am ~ I(carb == 8)", CARS, allow_separation=True).library
    with pytest.raises(ValueError, match="separated"):
        _ = rb.multinomial("Species ~ .", rb.load("iris")).library


def test_a_multinomial():
    ours = rb.multinomial("race ~ age + educ", MEN).library
    coded = MEN.assign(race=MEN.race.astype("category").cat.codes)
    theirs = smf.mnlogit("race ~ age + educ", coded).fit(disp=False)
    same(ours.bse, theirs.bse)
    same(ours.predict(MEN.iloc[:9, ::-1]), theirs.predict(MEN.head(9)))
    assert_allclose(ours.get_margeff().margeff, theirs.get_margeff().margeff)


def test_random_effects_are_keyed_by_the_groups_own_labels():
    ours = rb.mixed("mpg ~ wt + (1 | cyl)", CARS.assign(cyl=CARS.cyl // 2 - 1)).library
    theirs = smf.mixedlm("mpg ~ wt", CARS, groups=CARS.cyl // 2 - 1).fit(method="powell")
    assert list(ours.random_effects) == [1, 2, 3]
    for group, effect in theirs.random_effects.items():
        assert ours.random_effects[group].item() == pytest.approx(effect.item(), rel=2e-3)
    same(ours.predict(CARS.iloc[:9, ::-1]), theirs.predict(CARS.head(9)), 1e-4)


def test_a_quantile_regression():
    ours = rb.quantile_regression("mpg ~ wt + hp", CARS, tau=0.3).library
    theirs = smf.quantreg("mpg ~ wt + hp", CARS).fit(0.3)
    same(ours.bse, theirs.bse)
    same(ours.predict(CARS.iloc[:9, ::-1]), theirs.predict(CARS.head(9)))


def test_two_stage_offers_only_what_agrees_with_ivreg(r_answers):
    school, r = rb.load("schooling"), r_answers("effects")["two_stage"][1]
    library = rb.two_stage(r["formula"], school).library
    assert_allclose(library.pvalues, r["pvalues"], rtol=1e-6)
    assert_allclose(
        [library.rsquared, library.rsquared_adj, library.fvalue], r["overall"], rtol=1e-7
    )
    assert_allclose(library.predict(school.iloc[:3, ::-1]), r["fitted"])
    assert_allclose(library.fittedvalues[:3], r["fitted"])
    assert "IV2SLS" in str(library.summary())
    for wrong in ("get_robustcov_results", "HC0_se", "aic", "compare_f_test"):
        with pytest.raises(AttributeError, match="ordinary least squares"):
            getattr(library, wrong)
