import numpy as np
import pytest
from numpy.testing import assert_allclose

import regbook as rb


def test_against_knn(sweep):
    fat = rb.load("bodyfat")
    fit = rb.lm("siri ~ abdomen + wrist", fat)
    for values in sweep(rb.explore.against_knn(fit)):
        knn = rb.knn(fit.formula, fat, k=values["k"], leave_one_out=True)
        assert values["R² of k-NN"] == pytest.approx(knn.fittedvalues.corr(fat.siri) ** 2)
        assert values["R² of the model"] == pytest.approx(fit.rsquared)


def test_against_knn_measures_rows_that_it_does_not_draw():
    spam = rb.load("spam").iloc[:, [0, 4, -1]].set_axis(["a", "b", "y"], axis=1)
    fit = rb.glm("y ~ a + b", spam)
    chance = rb.knn("factor(y) ~ a + b", spam, k=9, leave_one_out=True).predict_proba().iloc[:, 1]
    values = rb.explore.against_knn(fit, k=9, max_k=10).values
    assert values["R² of k-NN"] == pytest.approx(chance.corr(fit.design.y) ** 2)


@pytest.mark.parametrize("model", [rb.lm, rb.glm])
def test_influence(sweep, model):
    pima = rb.load("pima")
    fit = model("Diab ~ Gluc + BMI", pima)
    many, none = sweep(rb.explore.influence(fit))
    kept = rb.influence(fit).largest <= many["cutoff"]
    assert (many["rows deleted"], none["rows deleted"]) == ((~kept).sum(), 0)
    assert_allclose(many["coefficients"], [fit.params, model(fit.formula, pima[kept]).params])


def test_influence_stops_short_of_separation(sweep):
    x = np.arange(40)
    y = (x >= 20) ^ np.isin(x, [5, 17, 22])  # Only these three rows prevent separation.
    fit = rb.glm("y ~ x", {"x": x, "y": y})
    many, _ = sweep(rb.explore.influence(fit))
    assert 0 < many["rows deleted"] < 3


def test_influence_with_lone_rows_and_redundant_columns(sweep):
    fit = rb.lm("mpg ~ wt + I(2 * wt) + factor(carb)", rb.load("mtcars"))
    assert "I(2 * wt)" not in sweep(rb.explore.influence(fit))[0]["coefficients"]
    with pytest.raises(ValueError, match="cutoff must be"):
        rb.explore.influence(fit, cutoff=0)


def test_parallel_coordinates(sweep):
    pima = rb.load("pima")
    pima.iloc[0, 0] = np.nan
    explorer = rb.explore.parallel_coordinates(pima, -3)
    for values in sweep(explorer):
        m = values["m"] * (1 if values["kind"] == "most typical" else -1)
        expected = ", ".join(map(str, rb.typical_rows(pima, m, values["k"])[:10]))
        assert values["rows (most extreme first)"].startswith(expected)
    assert "1 more left out" in repr(explorer)


def test_parallel_coordinates_of_a_small_table_start_at_typical_rows_k():
    cars = rb.load("mtcars").set_index("model")
    shown = rb.explore.parallel_coordinates(cars, 3).values
    assert shown["k"] == 16
    assert shown["rows (most extreme first)"] == ", ".join(rb.typical_rows(cars, 3))


def test_quantile(sweep):
    fat = rb.load("bodyfat")
    for values in sweep(rb.explore.quantile("siri ~ abdomen", fat, tau=0.25)):
        fit = rb.quantile_regression("siri ~ abdomen", fat, tau=values["tau"])
        assert_allclose([values["intercept"], values["slope"]], fit.params)
        assert 0 <= values["tau"] - values["share of rows below the line"] <= 2 / len(fat)


def test_influence_counts_the_coefficients_that_it_does_not_draw():
    fit = rb.lm("siri ~ . - case - brozek - density", rb.load("bodyfat"))
    assert "Coefficients not drawn: 2" in repr(rb.explore.influence(fit))
