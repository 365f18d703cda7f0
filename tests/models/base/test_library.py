"""`fit.library`, against statsmodels' formula interface called directly."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import RegressionResultsWrapper
from statsmodels.sandbox.regression.gmm import IV2SLS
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
    assert type(library) is RegressionResultsWrapper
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
        "mpg ~ factor(cyl) * factor(am) + `qsec`",
        "mpg ~ 0 + factor(cyl):wt + I(hp > 100)",
        "mpg ~ 1",
    ],
)
def test_r_formulas_predict_as_the_fit_does(formula):
    fit, new = rb.lm(formula, CARS), CARS.iloc[:9, ::-1]
    assert_allclose(fit.library.fittedvalues, fit.fittedvalues)
    assert_allclose(fit.library.resid, fit.resid, atol=1e-10)
    assert_allclose(fit.library.predict(new), fit.predict(new))
    assert_allclose(fit.library.get_robustcov_results("HC3").predict(new), fit.predict(new))
    assert_allclose(rb.coefficients(fit.library), rb.coefficients(fit), rtol=1e-6)
    assert_allclose(fit.library.get_prediction(new).summary_frame()["mean"], fit.predict(new))
    assert_allclose(pickle.loads(pickle.dumps(fit.library)).predict(new), fit.predict(new))
    assert_allclose(pickle.loads(pickle.dumps(fit)).library.predict(new), fit.predict(new))


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (lambda: rb.lm("mpg ~ wt + offset(hp / 10)", CARS), "add the offset back"),
        (lambda: rb.glm("carb ~ wt + offset(log(hp))", CARS, family="poisson"), "offset= too"),
        (lambda: rb.glm("carb ~ wt", CARS, family="quasipoisson"), 'scale="X2"'),
        (lambda: rb.two_stage("mpg ~ wt | disp", CARS), "IV2SLS"),
        (lambda: rb.lm("mpg ~ wt + am", CARS.query("am == 1")), "'am' is redundant"),
        (lambda: rb.robust(rb.lm("mpg ~ wt", CARS)), "plain fit"),
    ],
)
def test_there_is_none_where_it_would_mislead(make, advice):
    with pytest.raises(AttributeError, match=advice):
        _ = make().library


def test_the_calls_offered_in_its_place_give_the_same_fit():
    ours = rb.lm("mpg ~ wt + offset(hp / 10)", CARS)
    theirs = smf.ols("I(mpg - hp / 10) ~ wt", CARS).fit()
    assert_allclose(theirs.predict(CARS) + CARS.hp / 10, ours.fittedvalues)
    assert ours.rsquared == pytest.approx(theirs.rsquared)
    poisson, offset = sm.families.Poisson(), np.log(CARS.hp)
    ours = rb.glm("carb ~ wt + offset(log(hp))", CARS, family="poisson")
    theirs = smf.glm("carb ~ wt", CARS, family=poisson, offset=offset).fit()
    assert_allclose(theirs.predict(CARS, offset=offset), ours.fittedvalues)
    theirs = smf.glm("carb ~ wt", CARS, family=poisson).fit(scale="X2", use_t=True)
    assert_allclose(theirs.pvalues, rb.glm("carb ~ wt", CARS, family="quasipoisson").pvalues, 1e-4)
    ours = rb.two_stage("mpg ~ wt | disp", CARS)
    assert_allclose(IV2SLS(ours.design.y, ours.design.x, ours.instruments.x).fit().bse, ours.bse)


def test_units_that_statsmodels_cannot_bear_are_refused():
    fit = rb.lm("mpg ~ wt + hp", CARS.assign(hp=CARS.hp * 1e18))
    with pytest.raises(ValueError, match="like sizes"):
        _ = fit.library
    cured = rb.lm("mpg ~ wt + scale(hp)", fit.design.data).library
    assert cured.params["wt"] == pytest.approx(fit.params["wt"])


@pytest.mark.parametrize(
    ("formula", "family", "theirs"),
    [
        ("Diab ~ Gluc + BMI", "binomial", sm.families.Binomial()),
        ("NPreg ~ Age + BMI", "poisson", sm.families.Poisson()),
    ],
)
def test_a_generalised_model(formula, family, theirs):
    ours = rb.glm(formula, PIMA, family=family).library
    theirs = smf.glm(formula, PIMA, family=theirs).fit(tol=1e-13)
    same(ours.bse, theirs.bse, 1e-6)
    same(*(fit.get_margeff().summary_frame() for fit in (ours, theirs)), 1e-4)
    same(*(fit.get_influence().summary_frame() for fit in (ours, theirs)), 1e-5)
    new = PIMA.iloc[:9, ::-1]
    assert_allclose(*(fit.get_prediction(new).se_mean for fit in (ours, theirs)), rtol=1e-6)
    assert ours.aic == pytest.approx(theirs.aic)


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
