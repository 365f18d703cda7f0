import numpy as np
import pytest

import regbook as rb


@pytest.mark.parametrize(
    ("formula", "name"),
    [
        ("mpg ~ wt", "mtcars"),
        ("mpg ~ factor(cyl) + log(wt) + hp", "mtcars"),
        ("re78 ~ race + age", "lalonde"),
        ("factor(Diab) ~ Gluc", "pima"),
        ("Species ~ .", "iris"),
    ],
)
def test_the_errors_shown_are_those_of_knn(formula, name, sweep):
    data = rb.load(name)
    for shown in sweep(rb.explore.knn(formula, data)):
        for label, leave in (("training error", False), ("leave-one-out error", True)):
            fit = rb.knn(formula, data, k=shown["k"], leave_one_out=leave)
            loss = fit.resid**2 if fit.classes is None else fit.fittedvalues != fit.design.y
            assert shown[label] == pytest.approx(np.mean(loss))


def test_the_curve_is_knns_prediction():
    cars = rb.load("mtcars")
    explorer = rb.explore.knn("mpg ~ wt", cars)
    explorer.set(k=7)
    x, y = explorer._canvas.figure.axes[0].lines[-1].get_data()
    assert y == pytest.approx(rb.knn("mpg ~ wt", cars, k=7).predict({"wt": x}).to_numpy())


def test_a_curve_needs_a_numeric_predictor():
    with pytest.raises(ValueError, match="numeric predictor"):
        rb.explore.knn("re78 ~ race", rb.load("lalonde"))


def test_it_counts_the_classes_that_it_does_not_draw():
    explorer = rb.explore.knn("lettr ~ .", rb.load("letters").head(400), max_k=5)
    assert "Rarer classes not drawn: 19" in repr(explorer)
