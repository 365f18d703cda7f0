import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import regbook as rb
from regbook.plot._network import _weighted_sum


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure()).figure.subplots()


def texts(ax):
    return [text.get_text() for text in ax.texts]


def test_chart_shows_every_question_with_yes_on_the_left(ax):
    fit = rb.tree("Species ~ .", rb.load("iris"))
    places = {t.get_text(): t.get_position()[0] for t in rb.plot.tree(fit, ax=ax).texts}
    assert places["setosa\n1.00 .00 .00\nn = 50"] < places["Petal.Length < 2.45"]
    assert places["virginica\n.00 .02 .98\nn = 46"] > places["Petal.Width < 1.75"]


@pytest.mark.parametrize(
    ("formula", "name"), [("lettr ~ .", "letters"), ("temp ~ month + day + RH", "forest_fires")]
)
def test_no_labels_overlap(formula, name):
    from matplotlib import pyplot

    ax = rb.plot.tree(rb.tree(formula, rb.load(name)))
    ax.figure.set_layout_engine("constrained")
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    pyplot.close(ax.figure)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_a_large_tree_is_cut_short_and_a_bare_root_is_drawn(ax):
    fit = rb.ctree("wage ~ educ + age + black", rb.load("schooling"))
    labels = texts(rb.plot.tree(fit, max_leaves=3, ax=ax))
    assert sum("≤" in label for label in labels) == 2
    assert len(ax.lines[-1].get_xdata()) == 3
    ax.clear()
    root = rb.tree("mpg ~ wt", rb.load("mtcars"), cp=1)
    assert texts(rb.plot.tree(root, ax=ax)) == ["20.09\nn = 32"]


@pytest.mark.parametrize("response", ["temp", "day"])
def test_each_rectangle_is_one_leaf(ax, response):
    fit = rb.tree(f"{response} ~ RH + DC", rb.load("forest_fires"))
    tiles = rb.plot.partition(fit, ax=ax).collections[0].get_paths()
    centres = pd.DataFrame([tile.vertices[:4].mean(axis=0) for tile in tiles], columns=["RH", "DC"])
    assert fit.apply(centres).tolist() == fit.nodes.query("leaf").index.tolist()
    area = sum(np.ptp(tile.vertices, axis=0).prod() for tile in tiles)
    assert area == pytest.approx(np.ptp(ax.get_xlim()) * np.ptp(ax.get_ylim()))


def test_network_shows_every_weight(ax):
    fit = rb.network("mpg ~ wt + hp", rb.load("mtcars"), 2)
    boxes = [text.replace("−", "-").splitlines() for text in texts(rb.plot.network(fit, ax=ax))]
    assert len(ax.lines) == 9
    for table in fit.weights:
        for unit, weights in table.items():
            terms = [f"{weight:+.3f} {source}" for source, weight in weights.drop("bias").items()]
            assert [unit, f"{weights['bias']:+.3f}", *terms] in boxes


def test_a_small_weight_keeps_its_digits():
    weights = pd.Series({"bias": 1.5, "x": 0.0004, "z": -0.00000123})
    assert _weighted_sum(weights) == "+1.500\n+0.0004 x\n−1.2e−06 z"


def test_names_are_not_read_as_mathematics(ax):
    iris = rb.load("iris").rename(columns={"Petal.Width": r"$\bad{$"})
    iris = iris.assign(Species=r"$\no{$" + iris.Species.astype(str)).iloc[:, 2:]
    fit = rb.tree("Species ~ .", iris)
    rb.plot.tree(fit, ax=ax)
    rb.plot.partition(fit, ax=ax)
    rb.plot.network(rb.network("Species ~ .", iris), ax=ax)
    ax.figure.canvas.draw()
    assert r"\$\bad{\$ < 1.75" in texts(ax)


def test_refusals(ax):
    cars = rb.load("mtcars")
    for formula in ("mpg ~ wt", "mpg ~ log(wt) + hp", "mpg ~ wt + factor(am)"):
        with pytest.raises(ValueError, match="two numeric columns"):
            rb.plot.partition(rb.tree(formula, cars), ax=ax)
    makers = {rb.plot.tree: "tree", rb.plot.partition: "tree", rb.plot.network: "network"}
    for draw, maker in makers.items():
        with pytest.raises(TypeError, match=rf"takes the result of rb\.{maker}"):
            draw(rb.lm("mpg ~ wt", cars), ax=ax)
