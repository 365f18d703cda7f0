import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regbook as rb
from regbook.formula import design
from regbook.models.assessment.folds import deal

CARS = rb.load("mtcars")


@pytest.mark.parametrize("weights", [None, "qsec"])
def test_as_many_folds_as_rows_gives_the_closed_form(weights):
    fit = rb.lm("mpg ~ wt + hp", CARS, weights=weights)
    q = np.linalg.qr(fit.design.x.mul(CARS.qsec**0.5 if weights else 1, axis=0))[0]
    left_out = fit.resid / (1 - (q**2).sum(axis=1))
    found = rb.cross_validate(rb.lm, "mpg ~ wt + hp", CARS, folds=32, weights=weights)
    assert_allclose([found.mse, found.mae], [np.mean(left_out**2), np.mean(abs(left_out))])


def test_holdout_uses_the_rows_of_split():
    training, validation = rb.split(CARS, 20, seed=3)
    assert sorted([*training.index, *validation.index]) == list(range(32))
    found = rb.holdout(rb.knn, "mpg ~ wt + hp", CARS, train=20, seed=3, k=4)
    assert_allclose(found.predicted, rb.knn("mpg ~ wt + hp", training, k=4).predict(validation))


def test_rs_seed_gives_rs_split():
    training, _ = rb.split({"row": range(1, 1016)}, seed=rb.RRandom(9999))
    assert len(training) == 677
    assert training.row.head(5).tolist() == [874, 670, 811, 211, 698]


def test_classes_are_scored_by_accuracy():
    iris = rb.load("iris").assign(jitter=np.random.default_rng(0).normal(size=150))
    found = rb.cross_validate(rb.knn, "Species ~ jitter", iris, folds=150, k=1)
    assert found.accuracy == pytest.approx(1 - rb.choose_k("Species ~ jitter", iris).errors[1])
    with pytest.raises(ValueError, match="Use accuracy"):
        _ = found.mse


def test_a_logit_of_text_scores_as_one_of_numbers():
    pima = rb.load("pima").assign(said=lambda d: np.where(d.Diab, "yes", "no"))
    text, numbers = (rb.holdout(rb.glm, f"{y} ~ Gluc", pima) for y in ("said", "Diab"))
    assert (text.accuracy, text.mse) == (numbers.accuracy, numbers.mse)


def test_missing_rows_are_counted():
    data = CARS.assign(wt=CARS.wt.where(CARS.index > 1))
    assert "30 rows (2 more left out" in repr(rb.holdout(rb.lm, "mpg ~ wt", data))


@pytest.mark.parametrize("train", [0, 1.0, 32, 0.001, "half"])
def test_an_empty_part_is_refused(train):
    with pytest.raises(ValueError, match="train"):
        rb.split(CARS, train)


PIMA = rb.load("pima").assign(rare=lambda d: np.where(d.index == 5, "odd", "usual"))


def test_a_levels_only_row_is_counted_and_the_rest_are_scored():
    found = rb.cross_validate(rb.lm, "mpg ~ factor(carb)", CARS, folds=32)
    common = CARS[CARS.carb < 6]
    groups = common.groupby("carb").mpg
    others = (groups.transform("sum") - common.mpg) / (groups.transform("size") - 1)
    assert_allclose(found.predicted, others)
    assert found.unscored == 2 and "2 more could not be scored" in repr(found)


@pytest.mark.parametrize("rare", ["rare", "as.numeric(rare == 'odd')"])
@pytest.mark.parametrize(
    "model",
    [
        *(rb.lm, rb.glm, rb.knn, rb.tree, rb.lda, rb.multinomial, rb.one_vs_all, rb.all_vs_all),
        *(rb.ctree, rb.boost, rb.big_lm, rb.quantile_regression),
        lambda formula, data: rb.lasso_path(formula, data).at(0.1),
        lambda formula, data: rb.chunk_average(formula, data, chunks=2),
        lambda formula, data: rb.step_aic(rb.glm(formula, data, allow_separation=True), k=0).fit,
    ],
)
def test_one_rare_row_stops_no_model(model, rare):
    found = rb.cross_validate(model, f"Diab ~ Gluc + {rare}", PIMA, folds=3)
    assert found.unscored <= 1
    assert len(found.predicted) + found.unscored == 768
    assert found.accuracy > 0.7


def test_a_group_of_one_row_is_predicted_by_the_fixed_effects():
    data = CARS.assign(cyl=CARS.cyl.mask(CARS.index == 0, 12))
    found = rb.cross_validate(rb.mixed, "mpg ~ wt + (1 | cyl)", data, folds=32)
    alone = rb.mixed("mpg ~ wt + (1 | cyl)", data[1:]).predict(data[:1], by_group=False)
    assert found.predicted[0] == pytest.approx(alone[0])


def test_separation_within_a_fold_still_predicts():
    rb.glm("am ~ wt + hp", CARS)
    assert len(rb.cross_validate(rb.glm, "am ~ wt + hp", CARS, folds=32).predicted) == 32


def test_a_fold_that_cannot_be_fitted_is_counted_with_its_reason():
    found = rb.cross_validate(rb.lda, "rare ~ Gluc", PIMA, folds=4)
    assert found.unscored == 192 and "at least two classes" in repr(found)


def test_a_predictor_with_gaps_changes_no_rows_side():
    data = PIMA.assign(BMI=PIMA.BMI.replace(0, np.nan))
    training, validation = rb.split(data, seed=4)
    found = rb.holdout(rb.lm, "Gluc ~ BMI", data, seed=4)
    pd.testing.assert_series_equal(
        found.predicted, rb.lm("Gluc ~ BMI", training).predict(validation).dropna()
    )
    whole, gapped = (deal(design(f"Gluc ~ {x}", data), 5, 4) for x in ("Age", "BMI"))
    assert np.array_equal(whole.held, gapped.held)


def test_sorting_the_table_changes_no_fold():
    one, other = (
        rb.cross_validate(rb.knn, "Gluc ~ Age", d) for d in (PIMA, PIMA.sort_values("Gluc"))
    )
    pd.testing.assert_series_equal(one.predicted, other.predicted.sort_index())


@pytest.mark.parametrize(
    "model", [rb.lm, rb.big_lm, lambda formula, data: rb.lm(formula, data.copy())]
)
@pytest.mark.parametrize(
    ("response", "unit"), [("scale(mpg)", CARS.mpg.std()), ("mpg / max(mpg)", CARS.mpg.max())]
)
def test_a_response_keeps_one_scale(model, response, unit):
    for validate in (rb.holdout, rb.cross_validate):
        plain = validate(rb.lm, "mpg ~ wt", CARS)
        assert validate(model, f"{response} ~ wt", CARS).mae == pytest.approx(plain.mae / unit)


def test_a_predictor_is_learnt_from_the_training_rows_alone():
    formula, (training, validation) = "mpg ~ pmax(wt, median(wt))", rb.split(CARS)
    assert_allclose(
        rb.holdout(rb.lm, formula, CARS).predicted, rb.lm(formula, training).predict(validation)
    )


def test_big_lm_is_validated_with_its_weights():
    ours, plain = (rb.cross_validate(m, "mpg ~ wt", CARS, weights="hp") for m in (rb.big_lm, rb.lm))
    assert_allclose(ours.predicted, plain.predicted)


@pytest.mark.parametrize(
    ("model", "formula", "options"),
    [
        (rb.nls, "mpg ~ a * exp(b * wt)", {"start": {"a": 40, "b": 0}, "weights": "qsec"}),
        (rb.mixed, "mpg ~ wt + (1 | cyl)", {}),
        (rb.two_stage, "mpg ~ wt | disp", {}),
    ],
)
def test_models_with_formulas_of_their_own_are_validated(model, formula, options):
    training, validation = rb.split(CARS, np.int64(24))
    found = rb.holdout(model, formula, CARS, train=24, **options)
    assert_allclose(found.predicted, model(formula, training, **options).predict(validation))


@pytest.mark.parametrize("model", [rb.lasso_path, rb.choose_k, rb.choose_cp])
def test_what_is_not_one_fit_is_refused(model):
    with pytest.raises(TypeError, match="one fit"):
        rb.holdout(model, "Gluc ~ Age", rb.load("pima"))


def test_an_error_in_a_fold_cites_the_readers_own_row():
    data = CARS.set_index("model").assign(carb=lambda d: d.carb.mask(d.index == "Valiant", -1))
    with pytest.raises(ValueError, match="in row Valiant"):
        rb.cross_validate(rb.glm, "carb ~ wt", data, family="poisson")


def test_shuffled_rows_are_not_taken_for_shifted_columns():
    assert rb.holdout(rb.lm, "mpg ~ wt", CARS.assign(remarks=np.nan)).predicted.size == 11
