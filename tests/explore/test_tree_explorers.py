import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier

import regbook as rb


@pytest.mark.parametrize(
    ("formula", "name"),
    [
        ("factor(Diab) ~ Gluc + BMI", "pima"),
        ("temp ~ RH + DC", "forest_fires"),
        ("temp ~ day + RH + wind", "forest_fires"),
    ],
)
def test_tree_matches_the_model(sweep, formula, name):
    data = rb.load(name)
    explorer = rb.explore.tree(formula, data, cp=0.02, folds=3)
    fit, held_out = (
        rb.tree(formula, data, cp=0.02),
        rb.cross_validate(rb.tree, formula, data, folds=3, cp=0.02),
    )
    assert explorer.values == pytest.approx(
        {
            "cp": 0.02,
            "leaves": fit.n_leaves,
            "training error": fit.nodes.query("leaf").risk.sum() / len(data),
            "cross-validated error": held_out.mse if fit.classes is None else 1 - held_out.accuracy,
        }
    )
    largest, root = sweep(explorer)
    assert largest["leaves"] > fit.n_leaves > root["leaves"] == 1


@pytest.mark.parametrize(("formula", "panels"), [("mpg ~ wt + hp", 4), ("mpg ~ wt", 2)])
def test_tree_always_draws_its_errors(formula, panels):
    axes = rb.explore.tree(formula, rb.load("mtcars"), cp=0.02)._canvas.figure.axes
    (errors,) = (ax for ax in axes if ax.get_xlabel() == "cp")
    assert len(axes) == panels  # A partition of means has a colour bar too.
    assert list(errors.lines[-1].get_xdata()) == pytest.approx([0.02, 0.02])


def test_tree_with_nothing_to_split():
    cars = rb.load("mtcars").head(12)
    assert rb.explore.tree("mpg ~ wt + hp", cars).values["leaves"] == 1
    with pytest.raises(ValueError, match="cp must be"):
        rb.explore.tree("mpg ~ wt", cars, cp=0)


def standardised(table):
    return (table - table.mean()) / table.std()


def test_forest_of_classes_is_scikit_learns(sweep):
    iris = rb.load("iris")
    explorer = rb.explore.forest("Species ~ Sepal.Length + Sepal.Width", iris, max_trees=35, seed=4)
    one, all_trees = sweep(explorer)
    x = standardised(iris.iloc[:, :2])
    plain = RandomForestClassifier(35, oob_score=True, random_state=4).fit(x, iris.Species)
    assert all_trees["out-of-bag error"] == pytest.approx(1 - plain.oob_score_)
    assert all_trees["training error"] == pytest.approx(1 - plain.score(x, iris.Species))
    assert one["rows with an out-of-bag vote"] == 150 - len(set(plain.estimators_samples_[0]))


def test_forest_of_numbers_is_scikit_learns_in_any_units(sweep):
    cars = rb.load("mtcars")
    tiny = cars.assign(wt=cars.wt * 1e-12)
    _, all_trees = sweep(rb.explore.forest("mpg ~ wt + hp + qsec", tiny, max_trees=30))
    plain = RandomForestRegressor(30, max_features=1, min_samples_split=6, oob_score=True)
    plain.set_params(random_state=0).fit(standardised(cars[["wt", "hp", "qsec"]]), cars.mpg)
    error = np.mean((plain.oob_prediction_ - cars.mpg) ** 2)
    assert all_trees["out-of-bag error"] == pytest.approx(error)


def test_forest_says_when_it_samples():
    pima = rb.load("pima")
    explorer = rb.explore.forest("Age ~ Gluc", pima, trees=30, max_trees=30, max_rows=40)
    assert "A random 40 of 768 rows" in repr(explorer)
    assert explorer.values["rows with an out-of-bag vote"] == 40


def test_forest_on_a_sample_that_misses_some_classes(sweep):
    letters = rb.load("letters")
    explorer = rb.explore.forest("lettr ~ xybar + xegvy", letters, max_trees=30, max_rows=12)
    assert sweep(explorer)[-1]["training error"] < 0.3


@pytest.mark.parametrize(
    ("owner", "step"), [(RandomForestClassifier, "fit"), (DecisionTreeClassifier, "predict_proba")]
)
def test_a_forest_goes_on_after_an_interrupt(monkeypatch, owner, step):
    whole, stopped = (
        rb.explore.forest("Species ~ .", rb.load("iris"), max_trees=30) for _ in range(2)
    )
    real = getattr(owner, step)

    def interrupted(*given, **options):
        real(*given, **options)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(owner, step, interrupted)
        with pytest.raises(KeyboardInterrupt):
            stopped.set(trees=25)
    for explorer in (whole, stopped):
        explorer.set(trees=30)
    assert stopped.values == whole.values
