import pandas as pd
import pytest

import regbook as rb
from regbook.explore._regions import _deal
from regbook.formula import design

SEPALS = "Species ~ Sepal.Length + Sepal.Width"
METHODS = {
    "k-NN": lambda formula, data: rb.knn(formula, data, k=7),
    "one vs all": rb.one_vs_all,
    "all vs all": rb.all_vs_all,
    "LDA": rb.lda,
    "multinomial": rb.multinomial,
}


@pytest.fixture(scope="module")
def iris():
    return rb.load("iris")


@pytest.fixture(scope="module")
def explorer(iris):
    return rb.explore.class_regions(SEPALS, iris, max_k=30)


def test_both_ends(explorer, sweep):
    assert all(0.5 < seen["held-out accuracy"] < 1 for seen in sweep(explorer))


@pytest.mark.parametrize("method", METHODS)
def test_the_numbers_are_those_of_the_plain_model(explorer, iris, method):
    model, folds = METHODS[method], pd.Series(-1, iris.index)
    for number, (_, held) in enumerate(_deal(design(SEPALS, iris, response="classes"))):
        folds.iloc[held] = number
    assert (pd.crosstab(folds, iris.Species) == 10).all(axis=None)
    held_out = pd.concat(
        model(SEPALS, iris[folds != f]).predict(iris[folds == f]) for f in range(5)
    )
    fitted = model(SEPALS, iris).fittedvalues
    explorer.set(method=method, k=7)
    assert explorer.values["training accuracy"] == (fitted == iris.Species).mean()
    assert explorer.values["held-out accuracy"] == (held_out.sort_index() == iris.Species).mean()


def test_small_classes(iris):
    assert rb.explore.class_regions(SEPALS, iris[48:62]).controls["k"].max == 11
    with pytest.raises(ValueError, match="'setosa' has one row"):
        rb.explore.class_regions(SEPALS, iris[49:])
