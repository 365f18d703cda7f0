import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics

import regbook as rb

PIMA = rb.load("pima")
WORDED = PIMA.assign(Diab=PIMA.Diab.map({0: "no", 1: "yes"}))


def test_confusion_is_square_and_named():
    table = rb.confusion(["b", "a", "c", "a"], ["a", "a", "b", "b"])
    assert (table.index.name, table.columns.name) == ("actual", "predicted")
    assert table.index.tolist() == table.columns.tolist() == ["a", "b", "c"]
    assert_array_equal(table, [[1, 1, 0], [1, 0, 0], [0, 1, 0]])
    assert_array_equal(rb.confusion([1, 1, 1], [False, True, True]), [[0, 0], [1, 2]])
    assert_array_equal(rb.confusion([0, 1, 1], [0.0, 1.0, 0.0]), [[1, 0], [1, 1]])


@pytest.mark.parametrize(
    ("actual", "predicted", "message"),
    [
        ([0, 1], [0.2, 1.0], "p > 0.5"),
        (["no", "yes"], [False, True], "no class in common"),
        ([1, 2], [False, True], "only for 1 and 0"),
        (np.arange(50_000), np.arange(50_000), "GB"),
        ([0, 1], [0], "for each row"),
        ([0, 1], [None, None], "Every row"),
        (pd.Series([0, 1]), pd.Series([0, 1], [1, 0]), "different indexes"),
    ],
)
def test_confusion_refuses_a_mismatch(actual, predicted, message):
    with pytest.raises(ValueError, match=message):
        rb.confusion(actual, predicted)


@pytest.mark.parametrize("model", ["glm", "knn", "lda"])
def test_roc_agrees_with_scikit_learn(model):
    fit = getattr(rb, model)("Diab ~ Gluc + BMI", WORDED)
    scores = fit.fittedvalues if model == "glm" else fit.predict_proba()["yes"]
    found = rb.roc(fit)
    fpr, tpr, _ = metrics.roc_curve(PIMA.Diab, scores, drop_intermediate=False)
    assert_allclose(found.curve, np.column_stack([fpr, tpr]))
    assert found.auc == pytest.approx(metrics.roc_auc_score(PIMA.Diab, scores))
    assert_array_equal(found.confusion(0.5), metrics.confusion_matrix(PIMA.Diab, scores > 0.5))


def test_roc_on_new_rows_matches_classes_by_label_and_counts_incomplete_rows():
    fit = rb.glm("Diab ~ Gluc", WORDED.head(400))
    new = WORDED.tail(368).astype({"Diab": pd.CategoricalDtype(["yes", "no"])})
    new = new.assign(Gluc=new.Gluc.mask(new.Age == 21), Diab=new.Diab.mask(new.Age == 22))
    kept, found = new.dropna(), rb.roc(fit, new)
    assert found.auc == pytest.approx(metrics.roc_auc_score(kept.Diab == "yes", kept.Gluc))
    assert found.dropped == len(new) - len(kept) > 0
    with pytest.raises(ValueError, match="have the classes"):
        rb.roc(fit, PIMA)


def test_weights_count_as_repeated_rows():
    repeated = rb.glm("Diab ~ Gluc", PIMA.loc[PIMA.index.repeat(PIMA.Age)])
    weighted = rb.glm("Diab ~ Gluc", PIMA, weights="Age")
    assert_array_equal(rb.roc(weighted).confusion(), rb.roc(repeated).confusion())
    assert_array_equal(rb.roc(weighted, PIMA).confusion(), rb.roc(repeated).confusion())
    assert rb.roc(weighted, PIMA.drop(columns="Age")).totals.tolist() == [500, 268]


def test_new_rows_are_classed_by_the_fitted_median():
    fit, old = rb.glm("Gluc > median(Gluc) ~ BMI", PIMA), PIMA[PIMA.Age > 40]
    high = old.Gluc > PIMA.Gluc.median()
    assert rb.roc(fit, old).auc == pytest.approx(metrics.roc_auc_score(high, old.BMI))


def test_new_rows_may_have_any_two_numbers_as_classes():
    data = PIMA.assign(Diab=PIMA.Diab + 1)
    found = rb.roc(rb.lda("Diab ~ Gluc", data.head(400)), data.tail(368))
    assert found.auc == pytest.approx(metrics.roc_auc_score(PIMA.Diab[400:], PIMA.Gluc[400:]))


def test_a_network_is_scored_by_its_rescaled_outputs():
    net = rb.network("Diab ~ Gluc", WORDED.head(40), 1)
    chance = net.outputs()["yes"] / net.outputs().sum(axis=1)
    assert rb.roc(net).auc == pytest.approx(metrics.roc_auc_score(PIMA.Diab[:40], chance))


def test_roc_needs_two_classes():
    with pytest.raises(ValueError, match="two classes"):
        rb.roc(rb.knn("Species ~ .", rb.load("iris")))
    with pytest.raises(TypeError, match="fitted model"):
        rb.roc(PIMA.Diab)


def test_the_plot_draws_the_curve_in_the_callers_style():
    fit = rb.knn("Diab ~ Gluc", PIMA)
    line = rb.plot.roc(fit, ax=Figure().subplots(), color="red").lines[-1]
    assert_allclose(line.get_xydata(), rb.roc(fit).curve)
    assert line.get_color() == "red"


@pytest.mark.parametrize("threshold", [50, np.nan, [0.2, 0.5]])
def test_a_threshold_is_one_probability(threshold):
    with pytest.raises(ValueError, match="from 0 to 1"):
        rb.roc(rb.glm("Diab ~ Gluc", PIMA)).confusion(threshold)
