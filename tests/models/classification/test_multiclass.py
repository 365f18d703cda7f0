import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats
from sklearn.linear_model import LogisticRegression

import regbook as rb

MODEL = "race ~ age + educ + factor(married) + I(re74 / 1000)"
PRIORS = {"white": 0.70, "black": 0.12, "hispan": 0.18}
each_method = pytest.mark.parametrize(
    "method", [rb.one_vs_all, rb.all_vs_all, rb.lda, rb.multinomial]
)


@pytest.fixture(scope="module")
def men():
    return rb.load("lalonde")


@pytest.fixture(scope="module")
def r(r_answers):
    return r_answers("multiclass")


def clouds(counts, seed=0, gap=1.0):
    """Normal classes a, b, c, ... with unit covariance, centred at (0, 0), (gap, 0), (0, gap)."""
    codes = np.repeat(range(len(counts)), counts)
    centres = gap * np.array([[0, 0], [1, 0], [0, 1]])
    x = centres[codes] + np.random.default_rng(seed).normal(size=(len(codes), 2))
    return pd.DataFrame({"u": x[:, 0], "v": x[:, 1], "y": np.array(list("abc"))[codes]})


@pytest.mark.parametrize(("name", "priors"), [("lda", None), ("lda_priors", PRIORS)])
def test_lda_agrees_with_mass(men, r, name, priors):
    fit = rb.lda(MODEL, men, priors=priors, leave_one_out=True)
    assert_allclose(fit.means, r[name]["means"], rtol=1e-10)
    assert_allclose(fit.predict_proba(men)[::20], r[name]["posterior"], atol=1e-10)
    assert_allclose(fit.predict_proba()[::20], r[name]["left_out"], atol=1e-10)


def test_lda_leaves_out_as_a_refit_would():
    data = clouds([6, 9, 4])
    fit = rb.lda("y ~ u + v", data, leave_one_out=True)
    refits = pd.concat(
        rb.lda("y ~ u + v", data.drop(i), priors=fit.shares).predict_proba(data.loc[[i]])
        for i in data.index
    )
    assert_allclose(fit.predict_proba(), refits, atol=1e-12)
    assert fit.fittedvalues.tolist() == refits.idxmax(axis=1).tolist()


def test_lda_is_bayes_rule_with_normal_densities():
    data = clouds([30, 50, 20])
    fit, x = rb.lda("y ~ u + v", data), data[["u", "v"]]
    assert_allclose(fit.covariance, (x - x.groupby(data.y).transform("mean")).cov(ddof=3))
    densities = [stats.multivariate_normal(m, fit.covariance).pdf(x) for m in fit.means.to_numpy()]
    joint = np.column_stack(densities) * [0.3, 0.5, 0.2]
    assert_allclose(fit.predict_proba(), joint / joint.sum(axis=1, keepdims=True))


def test_the_logits_agree_with_glm(men, r):
    one, every = rb.one_vs_all(MODEL, men), rb.all_vs_all(MODEL, men)
    assert_allclose(one.params, r["one_vs_all"], rtol=1e-7)
    assert_allclose(every.params, r["all_vs_all"], rtol=1e-7)
    assert not one.separated.any()
    assert not every.separated.any()
    raw = special.expit(one.design.x.to_numpy() @ r["one_vs_all"])
    assert_allclose(one.predict_proba(), raw / raw.sum(axis=1, keepdims=True), rtol=1e-7)


def test_multinomial_agrees_with_nnet(men, r):
    fit, r = rb.multinomial(MODEL, men), r["multinom"]
    assert_allclose(fit.params, r["coef"], atol=1e-6)
    assert_allclose(fit.bse, r["se"], rtol=1e-6)
    assert_allclose(fit.cov_params(), r["vcov"], atol=1e-7)
    assert_allclose(fit.predict_proba()[::20], r["fitted"], atol=1e-6)
    assert_allclose([fit.aic, fit.bic, fit.deviance], [r["aic"], r["bic"], r["deviance"]])
    z = np.divide(r["coef"], r["se"])
    assert_allclose(fit.tvalues, z, atol=1e-5)
    assert_allclose(fit.pvalues, 2 * stats.norm.sf(abs(z)), atol=1e-5)
    upper = r["coef"][1][1] + stats.norm.ppf(0.95) * r["se"][1][1]
    assert fit.conf_int(0.1).loc[("white", "age"), "upper"] == pytest.approx(upper, abs=1e-6)
    smaller = fit.design.with_terms(set(fit.design.term_columns) - {"age"})
    assert fit.refit(smaller).aic == pytest.approx(r["aic_without_age"])


def test_an_intercept_alone_gives_the_shares():
    fit = rb.multinomial("y ~ 1", clouds([20, 50, 30]))
    assert_allclose(fit.predict_proba().iloc[0], [0.2, 0.5, 0.3])


@each_method
def test_priors_reweight_by_bayes_rule(method):
    # One dummy saturates the logits, so that all the pairs agree.
    data = clouds([60, 90, 50]).assign(u=lambda d: d.u > 0.4)
    weighted = method("y ~ u", data).predict_proba() * [0.7 / 0.3, 0.1 / 0.45, 0.2 / 0.25]
    corrected = method("y ~ u", data, priors={"c": 20, "a": 70, "b": 10})
    assert_allclose(corrected.predict_proba(), weighted.div(weighted.sum(axis=1), axis=0))
    assert corrected.fittedvalues.tolist() == weighted.idxmax(axis=1).tolist()
    assert "priors" in repr(corrected)


@pytest.mark.parametrize("method", [rb.all_vs_all, rb.lda, rb.multinomial])
def test_priors_recover_the_population_from_a_balanced_sample(method):
    priors = np.array([0.8, 0.15, 0.05])
    fit = method("y ~ u + v", clouds([5000] * 3), priors=priors)
    truth = priors * np.exp([0, 0.5, 0.5])
    assert_allclose(fit.predict_proba({"u": 1, "v": 1}).iloc[0], truth / truth.sum(), atol=0.01)


@pytest.mark.parametrize("method", [rb.one_vs_all, rb.all_vs_all, rb.multinomial])
def test_two_classes_give_the_books_change_of_intercept(method):
    data = clouds([70, 30])
    logit = rb.glm("y ~ u + v", data)
    shift = special.logit(0.05) - special.logit(0.3)
    expected = special.expit(special.logit(logit.fittedvalues) + shift)
    assert_allclose(method("y ~ u + v", data, priors=[95, 5]).predict_proba()["b"], expected, 1e-6)


def test_votes_are_counted_pair_by_pair_and_a_tie_goes_to_the_earliest():
    fit = rb.all_vs_all("y ~ u + v", clouds([15, 15, 15]))
    grid = pd.DataFrame(np.random.default_rng(0).uniform(-1, 2, (20_000, 2)), columns=["u", "v"])
    expected = pd.DataFrame(0, grid.index, list("abc"))
    for (first, second), b in fit.params.items():
        won = b["Intercept"] + grid @ b[["u", "v"]] > 0
        expected[first] += won
        expected[second] += ~won
    assert (fit.votes(grid) == expected).all(axis=None)
    assert set(fit.predict(grid)[expected.max(axis=1) == 1]) == {"a"}


def test_separation_is_reported_and_still_predicts():
    iris = rb.load("iris")
    one, every = rb.one_vs_all("Species ~ .", iris), rb.all_vs_all("Species ~ .", iris)
    assert one.separated.tolist() == [True, False, False]
    assert every.separated.tolist() == [True, True, False]
    assert "2 of the 3 logits" in repr(every)
    joint = rb.multinomial("Species ~ .", iris)
    assert "no finite estimate" in repr(joint)
    # With setosa set apart, what is left is the logit of the other two.
    rest = rb.glm("Species ~ .", iris[50:]).fittedvalues
    assert_allclose(joint.predict_proba()["virginica"][50:], rest, atol=1e-6)
    assert set(every.fittedvalues[:50]) == set(joint.fittedvalues[:50]) == {"setosa"}


def test_many_classes_on_which_newtons_method_overshoots_reach_the_maximum():
    letters = rb.load("letters")[:3000]
    fit = rb.multinomial("lettr ~ .", letters)
    x = stats.zscore(letters.drop(columns="lettr"))
    peer = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12).fit(x, letters.lettr)
    assert not fit.separated
    assert_allclose(fit.predict_proba(), peer.predict_proba(x), atol=1e-6)


def test_the_letters_give_the_books_accuracy():
    letters = rb.load("letters")
    train, test = letters[:14000], letters[14000:]
    for method, printed in [(rb.one_vs_all, 0.7193333), (rb.all_vs_all, 0.8355)]:
        accuracy = (method("lettr ~ .", train).predict(test) == test.lettr).mean()
        assert accuracy == pytest.approx(printed, abs=0.0015)


@each_method
@given(seed=st.integers(0, 999), power=st.integers(-9, 9), shift=st.floats(-1e4, 1e4))
def test_units_and_order_change_nothing(method, seed, power, shift):
    data = clouds([30, 25, 35], seed)
    changed = data.assign(u=(data.u + shift) * 10.0**power).sample(frac=1, random_state=seed)
    expected = method("y ~ u + v", data).predict_proba()
    assert_allclose(method("y ~ v + u", changed).predict_proba().sort_index(), expected, atol=1e-7)


@pytest.mark.parametrize("method", [rb.one_vs_all, rb.all_vs_all, rb.multinomial])
@given(seed=st.integers(0, 999), gap=st.floats(0, 50), size=st.integers(1, 12))
def test_small_and_separated_classes_give_probabilities(method, seed, gap, size):
    fit = method("y ~ u + v + I(u > 0)", clouds([size, 6, 1], seed, gap))
    assert_allclose(fit.predict_proba().sum(axis=1), 1)


@each_method
def test_missing_values_keep_their_rows(method):
    data = clouds([20, 20, 20]).set_axis(["same"] * 60)
    data.iloc[3, 0] = np.nan
    fit = method("y ~ .", data)
    assert "1 more left out" in repr(fit)
    assert len(fit.fittedvalues) == len(fit.predict_proba()) == 59
    predicted, table = fit.predict(data), fit.predict_proba(data)
    assert predicted.dtype == "category"
    assert predicted.isna().tolist() == table.b.isna().tolist() == data.u.isna().tolist()


@each_method
def test_a_redundant_column_is_nan_and_guards_prediction(method):
    data = clouds([20, 20, 20]).assign(w=lambda d: d.u + d.v, one=1.0)
    fit = method("y ~ u + v + w + one", data)
    assert fit.params.loc[["w", "one"]].isna().all(axis=None)
    assert_allclose(fit.predict_proba(data), method("y ~ u + v", data).predict_proba())
    with pytest.raises(ValueError, match="cannot be predicted"):
        fit.predict({"u": 1, "v": 1, "w": 5, "one": 1})


@each_method
def test_labels_stay_as_they_are(method):
    data = clouds([20, 20, 20])
    numbered = method("y ~ .", data.assign(y=data.y.map({"a": 7, "b": 2, "c": 30})))
    assert numbered.predict_proba().columns.tolist() == [2, 7, 30]
    assert numbered.predict({"u": -3, "v": -3}).tolist() == [7]
    assert "<script>" not in method("y ~ .", data.replace({"b": "<script>"}))._repr_html_()


@each_method
def test_bad_requests_are_refused(method):
    data = clouds([20, 20, 20])
    with pytest.raises(ValueError, match="needs its intercept"):
        method("y ~ u - 1", data)
    with pytest.raises(ValueError, match="looks like a measurement"):
        method("u ~ v", data)
    with pytest.raises(ValueError, match="each class once"):
        method("y ~ u", data, priors={"a": 0.5, "b": 0.5})


def test_lda_says_what_it_cannot_do():
    data = clouds([20, 20, 1])
    with pytest.raises(ValueError, match="'code' is constant or follows"):
        rb.lda("y ~ .", data.assign(code=data.y.map({"a": 0.1, "b": 0.7, "c": 0.3})))
    with pytest.raises(ValueError, match="'c' has one row"):
        rb.lda("y ~ .", data, leave_one_out=True)
    with pytest.raises(ValueError, match="Row 5 cannot be left out"):
        rb.lda("y ~ .", data[:40].assign(rare=lambda d: d.index == 5), leave_one_out=True)
    with pytest.raises(ValueError, match="needs at least 5 rows"):
        rb.lda("y ~ .", data.iloc[[0, 1, 20, 40]])
    with pytest.raises(ValueError, match="a predictor that varies"):
        rb.lda("y ~ 1", data)


def test_too_many_pairs_are_refused_at_once():
    with pytest.raises(ValueError, match="44,850 logits"):
        rb.all_vs_all("y ~ x", pd.DataFrame({"y": np.arange(900) % 300, "x": np.arange(900.0)}))


def test_a_multinomials_limit_counts_its_probabilities():
    rows = np.arange(200_000)
    with pytest.raises(ValueError, match=r"200,000 rows would need 8\.8 GB"):
        rb.multinomial("kind ~ x", {"kind": rows % 900, "x": rows})
