import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeClassifier

import regbook as rb

PETALS = "Species ~ Petal.Length + Petal.Width"


@pytest.fixture
def iris():
    return rb.load("iris")


@pytest.fixture
def ax():
    return Figure().subplots()


def class_tinted_at(ax, x, y):
    """The label of the points whose colour tints the place (x, y)."""
    (image,) = ax.images
    left, right, bottom, top = image.get_extent()
    pixels = image.get_array()
    row, column = (y - bottom) / (top - bottom), (x - left) / (right - left)
    tint = pixels[int(row * len(pixels)), int(column * len(pixels))][:3] / 255
    (line,) = (line for line in ax.lines if np.allclose(line.get_color()[:3], tint, atol=0.01))
    return line.get_label()


@pytest.mark.parametrize("method", [rb.knn, rb.lda, rb.all_vs_all])
def test_each_place_has_the_colour_of_its_prediction(iris, ax, method):
    assert rb.plot.class_regions(method(PETALS, iris), ax=ax) is ax
    places = [(1.5, 0.2), (4.2, 1.3), (6, 2.2)]
    assert [class_tinted_at(ax, *place) for place in places] == list(iris.Species.unique())
    assert [len(line.get_xdata()) for line in ax.lines] == [50, 50, 50]


def test_a_logit_is_cut_at_one_half_and_terms_may_transform(iris, ax):
    fit = rb.glm("Species ~ log(Petal.Length) + Petal.Width + I(Petal.Width^2)", iris[50:])
    rb.plot.class_regions(fit, ax=ax, markersize=9)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Petal.Length", "Petal.Width")
    assert class_tinted_at(ax, 4, 1.2) == "versicolor"
    assert class_tinted_at(ax, 6, 2.2) == "virginica"
    assert ax.lines[0].get_markersize() == 9


def test_a_scikit_learn_classifier_is_drawn_from_a_formula(iris, ax):
    tree = DecisionTreeClassifier(random_state=0)
    tree.fit(iris[["Petal.Length", "Petal.Width"]], iris.Species)
    rb.plot.class_regions(tree, PETALS, iris, ax=ax)
    assert class_tinted_at(ax, 4.2, 1.3) == "versicolor"


def test_names_are_drawn_as_text(iris, ax):
    iris = iris.replace({"setosa": r"$\oops$", "virginica": "_last"})
    rb.plot.class_regions(rb.lda(PETALS, iris), ax=ax).figure.draw_without_rendering()
    assert len(ax.get_legend().get_texts()) == 3


def test_what_cannot_be_drawn_is_refused(iris, ax):
    with pytest.raises(ValueError, match="two numeric predictors"):
        rb.plot.class_regions(rb.lda("Species ~ .", iris), ax=ax)
    line = rb.lm("Sepal.Length ~ Petal.Length + Petal.Width", iris)
    with pytest.raises(ValueError, match="Regions are for classes"):
        rb.plot.class_regions(line, ax=ax)
    with pytest.raises(ValueError, match="must predict the classes"):
        rb.plot.class_regions(line, PETALS, iris, ax=ax)
    with pytest.raises(TypeError, match="formula and data"):
        rb.plot.class_regions(DecisionTreeClassifier(), ax=ax)
