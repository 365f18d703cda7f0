"""What holds for every fit, whatever its class."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regbook as rb

PIMA = rb.load("pima").assign(
    said=lambda d: np.where(d.Diab, "yes", "no"), band=lambda d: d.Age.clip(upper=60) // 5
)
NUMBER, CLASSES = "BMI ~ Gluc + Thick", "said ~ Gluc + BMI"


def at(penalty, path, **options):
    return lambda formula, data: path(formula, data, **options).at(penalty)


REGRESSIONS = {
    "lm": (partial(rb.lm, weights="Age"), NUMBER),
    "glm": (partial(rb.glm, family="quasipoisson", link="sqrt"), "NPreg ~ Age"),
    "nls": (partial(rb.nls, start={"a": 30, "b": 0}), "BMI ~ a * exp(b * (Gluc - mean(Gluc)))"),
    "quantile": (partial(rb.quantile_regression, tau=0.8), NUMBER),
    "mixed": (partial(rb.mixed, reml=False), "BMI ~ Gluc + (1 | band)"),
    "two_stage": (rb.two_stage, "BMI ~ Gluc | Insul"),
    "boost": (partial(rb.boost, rounds=2), NUMBER),
    "knn": (partial(rb.knn, k=7, smoother="median", scale=False), NUMBER),
    "tree": (partial(rb.tree, cp=0.02, min_leaf=30), NUMBER),
    "ridge": (at(0.3, rb.ridge_trace), NUMBER),
    "lasso": (at(5, rb.lasso_path), NUMBER),
    "big_lm": (partial(rb.big_lm, weights="Age"), NUMBER),
    "chunks": (partial(rb.chunk_average, chunks=3, seed=4, weights="Age"), NUMBER),
}
CLASSIFIERS = {
    "logit": (rb.glm, CLASSES),
    "knn classes": (partial(rb.knn, k=9, priors=[9, 1]), CLASSES),
    "tree classes": (partial(rb.tree, max_depth=2), CLASSES),
    "ctree": (partial(rb.ctree, alpha=0.2), CLASSES),
    "network": (partial(rb.network, hidden=1, seed=2, threshold=0.1), CLASSES),
    "lda": (partial(rb.lda, priors=[9, 1]), CLASSES),
    "multinomial": (rb.multinomial, CLASSES),
    "one_vs_all": (rb.one_vs_all, CLASSES),
    "all_vs_all": (rb.all_vs_all, CLASSES),
    "elastic_net": (at(0.05, rb.elastic_net, lambdas=0.1, family="binomial"), CLASSES),
    "chunks of logits": (partial(rb.chunk_average, model=rb.glm, chunks=2), CLASSES),
    "chunks of lda": (partial(rb.chunk_average, model=rb.lda, chunks=2), CLASSES),
}
MODELS = REGRESSIONS | CLASSIFIERS


@pytest.mark.parametrize("name", MODELS)
def test_a_refit_is_a_fresh_fit_with_the_same_options(name):
    model, formula = MODELS[name]
    fit, other = model(formula, PIMA), PIMA.tail(400)
    fresh, refits = model(formula, other), [fit.refit(other)]
    if name not in ("big_lm", "nls"):  # One keeps no rows, and the other would keep its mean(Gluc).
        refits.append(fit.refit(fit.design.take(np.arange(368, 768))))
    for refit in refits:
        assert type(refit) is type(fresh)
        assert repr(refit) == repr(fresh)
        pd.testing.assert_series_equal(refit.predict(PIMA), fresh.predict(PIMA))


@pytest.mark.parametrize("name", MODELS)
def test_a_fit_survives_a_pickle_and_its_scale_is_a_variance(name):
    model, formula = MODELS[name]
    fit = model(formula, PIMA)
    pd.testing.assert_series_equal(pickle.loads(pickle.dumps(fit)).predict(PIMA), fit.predict(PIMA))
    assert isinstance(getattr(fit, "scale", 1.0), float)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_every_classifier_answers_in_the_responses_own_labels(name):
    model, formula = CLASSIFIERS[name]
    fit, new = model(formula, PIMA), PIMA.assign(BMI=PIMA.BMI.mask(PIMA.index == 2))
    chances, labels = fit.predict_proba(new), fit.classify(new)
    assert chances.columns.tolist() == fit.classes.tolist() == ["no", "yes"]
    assert labels.isna().tolist() == chances.yes.isna().tolist() == new.BMI.isna().tolist()
    np.testing.assert_allclose(chances.dropna().sum(axis=1), 1)
    assert (labels == PIMA.said).mean() > 0.68
    assert (labels.dropna() == chances.dropna().idxmax(axis=1)).mean() > 0.95
    assert fit.classify().index.equals(fit.predict_proba().index)


def test_weights_given_as_numbers_cannot_follow_to_another_table():
    with pytest.raises(ValueError, match='weights="its name"'):
        rb.lm(NUMBER, PIMA, weights=PIMA.Age).refit(PIMA.head(100))


def test_rows_that_lack_a_class_are_refitted_without_it():
    iris = rb.load("iris")
    fit = rb.lda("Species ~ .", iris)
    refit = fit.refit(fit.design.take(np.arange(50, 150)))
    pd.testing.assert_frame_equal(refit.params, rb.lda("Species ~ .", iris[50:]).params)


@pytest.mark.parametrize("name", MODELS)
def test_a_pickle_holds_no_unused_column(name):
    model, formula = MODELS[name]
    fit = model(formula, PIMA.assign(patient=[f"secret {n}" for n in PIMA.index], code=0.123456789))
    stored = pickle.dumps(fit)
    assert b"secret" not in stored and np.float64(0.123456789).tobytes() not in stored


@pytest.mark.parametrize(
    "model",
    [rb.lm, rb.big_lm, rb.ridge_trace, rb.chunk_average, lambda *given: rb.step_aic(rb.lm(*given))],
)
def test_nor_one_that_the_formula_removes(model):
    data = PIMA[["BMI", "Age"]].assign(patient=[f"secret {n}" for n in PIMA.index], id=0.123456789)
    fit = model("BMI ~ . - patient - id", data)
    stored = pickle.dumps(fit)
    assert b"secret" not in stored and np.float64(0.123456789).tobytes() not in stored
    assert repr(pickle.loads(stored)) == repr(fit)


@pytest.mark.parametrize("name", MODELS)
def test_identical_rows_get_identical_predictions(name):
    model, formula = MODELS[name]
    fit = model(formula, PIMA)
    for copies in (3, 7, 37):
        new = PIMA.iloc[np.resize([4, 9], copies)]
        answers = fit.predict(new) if name in REGRESSIONS else fit.predict_proba(new).yes
        assert answers.groupby(level=0).nunique().max() == 1


ORDERLESS = [name for name in MODELS if name != "network"]  # Its search magnifies rounding.


@pytest.mark.parametrize("name", ORDERLESS)
@settings(max_examples=3)
@given(seed=st.integers(0, 999), power=st.integers(-6, 6))
def test_order_units_and_unused_columns_change_nothing(name, seed, power):
    model, formula = MODELS[name]
    unit = 1 if name == "knn" else 10.0**power  # That one is told not to standardise.
    changed = PIMA.assign(Gluc=PIMA.Gluc * unit, unused=np.nan)
    shuffled = changed.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    expected = model(formula, PIMA).predict(PIMA)
    pd.testing.assert_series_equal(model(formula, shuffled).predict(changed), expected, rtol=1e-6)
