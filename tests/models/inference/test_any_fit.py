"""Diagnostics, plots and explorers take a formula fit from statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula
import statsmodels.formula.api as smf
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

import regbook as rb

CARS, PIMA = rb.load("mtcars"), rb.load("pima")
WORDED = PIMA.assign(Diab=PIMA.Diab.map({0: "no", 1: "yes"}))
BINOMIAL, POISSON = sm.families.Binomial(), sm.families.Poisson()


@pytest.fixture(params=["patsy", "formulaic"])
def engine(request, monkeypatch):
    monkeypatch.setattr(statsmodels.formula.options, "formula_engine", request.param)


@pytest.mark.parametrize(
    ("name", "make", "columns"),
    [
        ("linear", lambda: smf.ols("mpg ~ wt + C(cyl) + np.log(hp)", CARS).fit(), "wt cyl hp"),
        ("logit", lambda: smf.logit("Diab ~ Gluc + BMI", PIMA[:120]).fit(disp=0), "Gluc BMI"),
        (
            "logit",
            lambda: smf.glm("Diab ~ Gluc + BMI", PIMA[:120], family=BINOMIAL).fit(),
            "Gluc BMI",
        ),
        ("quasi", lambda: smf.glm("carb ~ wt + hp", CARS, family=POISSON).fit(scale="X2"), "wt hp"),
    ],
)
def test_diagnostics_agree_with_r(r_answers, engine, name, make, columns):
    expected, fit = r_answers("diagnostics")[name], make()
    assert_allclose(rb.influence(fit).leverage, expected["leverage"], rtol=1e-6)
    assert_allclose(rb.influence(fit).cooks_distance, expected["cook"], rtol=1e-5)
    assert_allclose(rb.partial_residuals(fit)[columns.split()], expected["partial"], atol=1e-6)


def test_vif_and_the_sandwich_agree_with_r(r_answers, engine):
    logit = smf.logit("treat ~ age + educ + race + married + re74", rb.load("lalonde")).fit(disp=0)
    factors = rb.vif(logit)[["age", "educ", "race", "married", "re74"]]
    assert_allclose(factors, r_answers("shrinkage")["vif"]["logit"], rtol=1e-5)
    weighted = smf.wls("mpg ~ wt + hp", CARS, weights=CARS.gear).fit(cov_type="HC0")
    assert_allclose(rb.robust_cov(weighted), r_answers("generalized")["lm"]["weighted_HC3"])
    assert_allclose(rb.vif(weighted), rb.vif(rb.lm("mpg ~ wt + hp", CARS, weights="gear")))


def test_an_exposure_and_a_known_theta_are_kept(r_answers):
    rate, spread = (r_answers("generalized")["glm"][number] for number in (5, 8))
    fit = smf.glm("NPreg ~ Gluc + Diab", PIMA, family=POISSON, exposure=PIMA.Age).fit()
    assert_allclose(rb.robust_cov(fit), rate["HC3"], rtol=1e-5)
    family = sm.families.NegativeBinomial(alpha=1 / spread["theta"])
    fit = smf.glm("NPreg ~ Age + Diab", PIMA, family=family).fit()
    assert_allclose(rb.robust_cov(fit), spread["HC3"], rtol=1e-5)


def test_intervals_use_the_covariance_that_was_asked_for():
    fit = smf.ols("mpg ~ wt + hp", CARS).fit(
        cov_type="cluster", cov_kwds={"groups": CARS.carb}, use_t=True
    )
    assert_allclose(
        rb.linear_combination(fit, {"wt": 1})[["lower", "upper"]], fit.conf_int().loc["wt"]
    )


def test_dropped_rows_and_repeated_labels():
    holed = CARS.assign(hp=CARS.hp.mask(CARS.gear == 5)).set_axis([7, 8] * 16)
    ours, theirs = rb.lm("mpg ~ wt + hp", holed), smf.ols("mpg ~ wt + hp", holed).fit()
    assert repr(rb.influence(theirs)) == repr(rb.influence(ours))
    pd.testing.assert_frame_equal(rb.divergences(theirs, 5), rb.divergences(ours, 5))


def test_roc_follows_the_class_that_statsmodels_models():
    fit, new = smf.glm("Diab ~ Gluc + BMI", WORDED[:400], family=BINOMIAL).fit(), WORDED[400:]
    found = rb.roc(fit, new)
    assert "Positive means Diab = no" in repr(found)
    assert found.auc == pytest.approx(roc_auc_score(new.Diab == "no", fit.predict(new)))


def drawn(ax):
    parts = [line.get_xydata() for line in ax.lines] + [image.get_array() for image in ax.images]
    parts += [path.vertices for shapes in ax.collections for path in shapes.get_paths()]
    return np.concatenate([np.ravel(part) for part in parts])


@pytest.mark.parametrize(
    ("plot", "options"),
    [
        *((name, {}) for name in ["against_knn", "class_regions", "divergences", "influence"]),
        *((name, {}) for name in ["near_boundary", "residuals", "roc"]),
        *((name, {"predictor": "BMI"}) for name in ("against_predictors", "partial_residuals")),
    ],
)
def test_plots_are_those_of_our_own_fit(plot, options):
    formula = "Diab ~ Gluc + BMI"
    fits = rb.glm(formula, PIMA), smf.logit(formula, PIMA).fit(disp=0)
    ours, theirs = (getattr(rb.plot, plot)(fit, ax=Figure().subplots(), **options) for fit in fits)
    assert ours.get_ylabel() == theirs.get_ylabel()
    assert_allclose(drawn(theirs), drawn(ours), atol=1e-9)


@pytest.mark.parametrize("explorer", ["against_knn", "influence", "joint_coverage", "threshold"])
def test_explorers_are_those_of_our_own_fit(explorer):
    formula = "Diab ~ Gluc + BMI + Age"
    fits = rb.glm(formula, PIMA), smf.logit(formula, PIMA).fit(disp=0)
    ours, theirs = (getattr(rb.explore, explorer)(fit).values for fit in fits)
    assert list(ours) == list(theirs)
    for name, value in ours.items():
        assert theirs[name] == value if isinstance(value, str) else np.allclose(theirs[name], value)


def test_other_models_lend_their_own_predictions():
    median = smf.quantreg("mpg ~ wt", CARS).fit(0.5)
    points = rb.plot.residuals(median, ax=Figure().subplots()).lines[0]
    assert_allclose(points.get_ydata(), median.resid, atol=1e-9)
    with pytest.raises(TypeError, match=r"rb\.lm or rb\.glm"):
        rb.influence(median)


def test_a_multinomial_has_regions():
    men = rb.load("lalonde").assign(race=lambda d: d.race.astype("category").cat.codes)
    fits = (
        rb.multinomial("race ~ age + educ", men),
        smf.mnlogit("race ~ age + educ", men).fit(disp=0),
    )
    assert_allclose(*(drawn(rb.plot.class_regions(fit, ax=Figure().subplots())) for fit in fits))


@pytest.mark.filterwarnings("ignore")
def test_what_would_mislead_is_refused():
    with pytest.raises(TypeError, match="no formula"):
        rb.vif(sm.OLS(CARS.mpg, sm.add_constant(CARS[["wt", "hp"]])).fit())
    with pytest.raises(ValueError, match="not at the optimum"):
        rb.roc(smf.logit("Diab ~ Gluc + BMI", PIMA).fit(maxiter=1, disp=0))


@pytest.mark.parametrize(
    "make",
    [
        lambda: smf.mnlogit("gear ~ wt", CARS).fit(
            cov_type="cluster", cov_kwds={"groups": CARS.carb}, disp=False
        ),
        lambda: smf.glm("carb ~ wt", CARS, family=POISSON).fit(scale=4.0),
        lambda: smf.glm("carb ~ wt", CARS, family=POISSON).fit(scale="dev"),
        lambda: smf.glm("carb ~ wt", CARS, family=POISSON).fit(scale="X2"),
        lambda: smf.glm("mpg ~ wt", CARS).fit(scale=1.0),
    ],
)
def test_their_standard_errors_are_kept(make):
    theirs = make()
    table = rb.coefficients(theirs)
    assert_allclose(table["std. error"], np.ravel(theirs.bse, "F"), rtol=1e-5)
    assert_allclose(table["p-value"], np.ravel(theirs.pvalues, "F"), rtol=1e-3)
