import numpy as np
import pytest
from numpy.testing import assert_allclose

import regbook as rb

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


def test_a_level_that_training_lacks_is_explained():
    with pytest.raises(ValueError, match=r"held out together.*factor\(carb\)"):
        rb.cross_validate(rb.lm, "mpg ~ factor(carb)", CARS)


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
