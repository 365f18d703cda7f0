"""Validation against the loop that a reader would write, and values worked out by hand."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import model_selection as ms
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score

import regbook as rb
from regbook.formula import design
from regbook.models.assessment.folds import deal

CARS, PIMA = rb.load("mtcars"), rb.load("pima")
PEOPLE = (
    rb.load("lalonde")
    .sample(120, random_state=0)
    .assign(
        educ=lambda d: d.educ.mask(d.index % 11 == 0), y=lambda d: d.re78.mask(d.index % 13 == 0)
    )
)
MODELS = [
    rb.lm,
    rb.big_lm,
    partial(rb.glm, family="quasipoisson"),
    partial(rb.knn, k=5),
    partial(rb.tree, min_split=10),
    partial(rb.fit, LinearRegression()),
    lambda formula, data: rb.lm(formula, data.copy(), weights="age"),
    lambda formula, data: rb.ridge_trace(formula, data).at(0.3),
    lambda formula, data: rb.chunk_average(formula, data, chunks=2),
]
TERMS = [
    "race + educ",
    "I(age > median(age)) + educ",
    "scale(re75) + ns(age, df = 2)",
    "poly(age, 2) + pmax(educ, mean(educ))",
    "cut(age, c(0, median(age), 99)) + re75",
]
SPLITTERS = [
    ms.KFold(3),
    ms.KFold(3, shuffle=True, random_state=1),
    ms.TimeSeriesSplit(2),
    ms.ShuffleSplit(2, test_size=0.2, random_state=0),
    ms.PredefinedSplit(np.arange(120) % 4 - 1),
]


@settings(max_examples=40)
@given(st.sampled_from(MODELS), st.sampled_from(TERMS), st.sampled_from(SPLITTERS))
def test_each_fold_is_a_plain_fit_that_no_held_out_row_can_change(model, terms, splitter):
    formula, fits = f"y ~ {terms}", []

    def recorded(formula, data):
        fits.append(model(formula, data))
        return fits[-1]

    found = rb.cross_validate(model, formula, PEOPLE, folds=splitter)
    for number, (training, held) in enumerate(splitter.split(PEOPLE)):
        plain = model(formula, PEOPLE.iloc[training])
        expected = plain.predict(PEOPLE.iloc[held].dropna(subset="y")).dropna()
        ours = found.predicted[(found.fold == number).to_numpy()]
        pd.testing.assert_series_equal(ours.sort_index(), expected.sort_index())

    changed = PEOPLE.copy()
    changed.iloc[held, changed.columns.get_indexer(["y", "age", "re75", "educ"])] += 9
    rb.cross_validate(recorded, formula, changed, folds=splitter)
    pd.testing.assert_series_equal(fits[-1].predict(PEOPLE), plain.predict(PEOPLE))


def test_a_median_is_learnt_from_the_training_rows():
    found = rb.cross_validate(rb.lm, "mpg ~ I(hp > median(hp))", CARS, folds=ms.KFold(4))
    assert found.mse == pytest.approx(18.81, abs=0.005)


@pytest.mark.parametrize("terms", TERMS)
def test_a_path_or_a_tree_is_tuned_on_the_same_fits(terms):
    formula, options = f"y ~ {terms}", {"folds": ms.GroupKFold(3), "groups": PEOPLE.age % 7}
    path = rb.ridge_trace(formula, PEOPLE, [0.3]).cross_validate(**options)
    assert path.errors[0.3] == pytest.approx(
        rb.cross_validate(MODELS[7], formula, PEOPLE, **options).mse
    )
    pruned = rb.choose_cp(formula, PEOPLE, **options).errors_at(0.01)["cross-validated error"]
    assert pruned == pytest.approx(rb.cross_validate(rb.tree, formula, PEOPLE, **options).mse)


def test_the_auc_compares_rows_only_within_a_fold():
    assert rb.cross_validate(rb.glm, "Diab ~ 1", PIMA).auc == 0.5
    found = rb.cross_validate(rb.glm, "Diab ~ I(Age > 40)", PIMA)
    folds = pd.DataFrame({"y": found.observed, "p": found.scores}).groupby(found.fold)
    assert found.auc == pytest.approx(np.mean([roc_auc_score(f.y, f.p) for _, f in folds]))


def test_folds_of_one_row_have_no_auc_and_are_compared_by_accuracy():
    found = rb.cross_validate(rb.glm, "am ~ wt", CARS, folds=32)
    with pytest.raises(ValueError, match="no fold holds rows of both"):
        _ = found.auc
    contest = rb.compare({"wt": rb.glm, "none": (rb.glm, "am ~ 1")}, "am ~ wt", CARS, folds=32)
    assert (contest.measure, contest.best) == ("accuracy", "wt")
    assert "no AUC" in repr(found) and "no AUC" in repr(contest)


@pytest.mark.parametrize(
    "other",
    [
        (rb.lm, "log(mpg) ~ wt"),
        lambda f, d: rb.lm("log(mpg) ~ wt", d),
        lambda f, d: rb.lm(f, d.assign(mpg=np.log(d.mpg))),
        lambda f, d: rb.lm("logged ~ wt", d.assign(logged=np.log(d.mpg))),
        lambda f, d: smf.ols("np.log(mpg) ~ wt", d).fit(),
    ],
)
def test_another_response_is_refused(other):
    with pytest.raises(ValueError, match="one response"):
        rb.compare({"a": rb.lm, "b": other}, "mpg ~ wt", CARS)


def test_a_function_may_choose_its_own_predictors_and_rows():
    def own(formula, data):
        return rb.lm("mpg ~ hp", pd.concat([data, data], ignore_index=True))

    found = rb.cross_validate(own, "mpg ~ wt", CARS)
    assert found.mse == pytest.approx(rb.cross_validate(rb.lm, "mpg ~ hp", CARS).mse)


def test_statsmodels_chance_of_the_first_class_is_turned_round():
    data = PIMA.assign(said=np.where(PIMA.Diab, "Yes", "No"))
    models = {
        "ours": rb.glm,
        "theirs": lambda f, d: smf.glm(f, d, family=sm.families.Binomial()).fit(),
    }
    table = rb.compare(models, "said ~ Gluc", data).table
    assert_allclose(table.loc["theirs"], table.loc["ours"], atol=1e-9)


def test_a_function_around_a_curve_is_validated():
    curve, start = "mpg ~ a * exp(b * wt)", {"a": 40, "b": 0}
    inside = rb.cross_validate(lambda f, d: rb.nls(f, d, start=start), curve, CARS)
    assert inside.mse == rb.cross_validate(rb.nls, curve, CARS, start=start).mse


@pytest.mark.parametrize("options", [{"groups": "school"}, {"folds": 60}])
def test_a_predictor_that_is_constant_in_each_fold_is_still_important(options):
    generator, school = np.random.default_rng(0), np.arange(60) // 12
    data = pd.DataFrame({"school": school, "x": generator.normal(size=5)[school]})
    fit = rb.lm("y ~ x", data.assign(y=3 * data.x + generator.normal(0, 0.01, 60)))
    apart = 12 if "groups" in options else 1  # A row is compared only with those outside its fold.
    expected = 2 * 3**2 * data.x.var(ddof=0) * 60 / (60 - apart)
    found = rb.importance(fit, repeats=20, **options).importance["x"]
    assert found == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("folds", [4000, ms.LeaveOneOut()])
def test_folds_take_memory_in_proportion_to_the_rows(folds):
    rows = design("y ~ 1", {"y": np.arange(4000.0) % 7})
    tracemalloc.start()
    dealt = deal(rows, folds, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(dealt) == 4000 and peak < 8 * 4000**2 / 20


def test_a_hopeless_number_of_folds_is_refused():
    with pytest.raises(ValueError, match="10 are enough"):
        rb.cross_validate(rb.lm, "y ~ 1", {"y": np.arange(200_000.0) % 7}, folds=200_000)
