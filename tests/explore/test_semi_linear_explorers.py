import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

import regbook as rb
from regbook.explore._svm import _classes_on_grid


@pytest.mark.parametrize("formula", ["brozek ~ abdomen", "brozek ~ age", "brozek ~ log(weight)"])
def test_local_linear_matches_knn(sweep, formula):
    bodyfat = rb.load("bodyfat")
    explorer = rb.explore.local_linear(formula, bodyfat)
    for values in [explorer.values, *sweep(explorer)]:
        for name, smoother in [("local mean", "mean"), ("local line", "linear")]:
            fit = rb.knn(formula, bodyfat, values["k"], smoother=smoother, leave_one_out=True)
            assert values[f"{name} error"] == pytest.approx(np.mean(fit.resid**2))


def test_local_linear_says_when_it_samples(sweep):
    explorer = rb.explore.local_linear("Age ~ Gluc", rb.load("pima"), max_rows=40)
    assert "A random 40 of 768 rows" in repr(explorer)
    assert sweep(explorer)[-1]["k"] == 39


def test_svm_matches_scikit_learn(sweep):
    iris = rb.load("iris")
    explorer = rb.explore.svm("Species ~ Sepal.Length + Sepal.Width", iris, cost=10)
    x = iris.iloc[:, :2].apply(lambda column: (column - column.mean()) / column.std())
    plain = SVC(C=10, gamma=0.5).fit(x, iris.Species)
    assert explorer.values["training accuracy"] == pytest.approx(plain.score(x, iris.Species))
    narrowest = sweep(explorer)[-1]
    assert narrowest["training accuracy"] > narrowest["held-out accuracy"] + 0.15


@pytest.mark.parametrize("classes", [[0, 1], [0, 2, 3, 5]])
def test_the_fast_grid_is_what_predict_gives(classes):
    rng = np.random.default_rng(0)
    fit = SVC(C=10, gamma=2.0).fit(rng.normal(size=(80, 2)), rng.choice(classes, 80))
    across, up = np.linspace(-2, 2, 30), np.linspace(-1, 3, 20)
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    np.testing.assert_array_equal(_classes_on_grid(fit, across, up), fit.predict(grid))


def test_svm_says_when_it_samples():
    explorer = rb.explore.svm("Diab ~ Gluc + BMI", rb.load("pima"), max_rows=40)
    assert "A random 40 of 768 rows" in repr(explorer)


def test_refusals():
    data = pd.DataFrame({"a": range(30), "b": np.arange(30) % 7, "y": ["p"] * 29 + ["q"]})
    with pytest.raises(ValueError, match="need 5 each"):
        rb.explore.svm("y ~ a + b", data)
    with pytest.raises(ValueError, match="two numeric columns"):
        rb.explore.svm("y ~ a", data)
    with pytest.raises(ValueError, match="one numeric predictor"):
        rb.explore.local_linear("a ~ b + y", data)
