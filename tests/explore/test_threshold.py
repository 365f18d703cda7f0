import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import regbook as rb

PIMA = rb.load("pima")
FORMULA = "factor(Diab) ~ Gluc + BMI"


@pytest.mark.parametrize("model", ["glm", "knn", "lda"])
def test_every_end_draws(sweep, model):
    explorer = rb.explore.threshold(getattr(rb, model)(FORMULA, PIMA), share=0.2)
    low, high, *_ = sweep(explorer)
    assert low["true positive rate"] > high["true positive rate"]


def test_the_numbers_are_the_plain_fits():
    fit = rb.glm(FORMULA, PIMA)
    values = rb.explore.threshold(fit, threshold=0.75).values
    guess = fit.fittedvalues > 0.75
    assert_array_equal(values["confusion matrix"], rb.confusion(PIMA.Diab, guess))
    assert values["accuracy"] == pytest.approx(np.mean(guess == PIMA.Diab))
    assert values["cost of false positive ÷ false negative"] == 3


@pytest.mark.parametrize("priors", [None, [0.5, 0.5]])
def test_the_share_acts_as_priors_do(priors):
    fit = rb.knn(FORMULA, PIMA, priors=priors)
    values = rb.explore.threshold(fit, threshold=0.3, share=0.1).values
    corrected = rb.knn(FORMULA, PIMA, priors=[0.9, 0.1]).predict_proba()[1]
    rates = (corrected > 0.3).groupby(PIMA.Diab).mean()
    assert_allclose([values["false positive rate"], values["true positive rate"]], rates)
    assert_allclose(values["confusion matrix"].sum(axis=1), [691.2, 76.8], atol=0.1)


def test_class_names_stay_text():
    data = PIMA.assign(Diab=np.where(PIMA.Diab, r"$\yes$", "$no"))
    assert rb.explore.threshold(rb.glm("Diab ~ Gluc", data)).png
