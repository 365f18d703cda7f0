from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import regbook as rb

CARS = rb.load("mtcars")


def axes(width=6.4):
    return FigureCanvasAgg(Figure((width, 3.8), layout="constrained")).figure.subplots()


def lines(ax):
    return {line.get_label(): line for line in ax.lines if line.get_marker() != "|"}


def tick_labels(ax):
    """The labels in view, which must not touch."""
    ax.figure.canvas.draw()
    low, high = ax.get_xlim()
    shown = [text for text in ax.get_xticklabels() if low <= text.get_position()[0] <= high]
    assert all(a.get_window_extent().x1 < b.get_window_extent().x0 for a, b in pairwise(shown))
    return [text.get_text() for text in shown]


@pytest.mark.parametrize("term", ["factor(cyl)", "cyl"])
def test_each_line_spans_its_own_rows(term):
    drawn = lines(rb.plot.effect(rb.lm(f"mpg ~ wt + {term}", CARS), "wt", by="cyl", ax=axes()))
    for level, weights in CARS.groupby("cyl").wt:
        assert_allclose(drawn[str(level)].get_xdata()[[0, -1]], [weights.min(), weights.max()])


def test_a_quartile_spans_the_rows_nearest_to_it():
    drawn = lines(rb.plot.effect(rb.lm("mpg ~ wt + hp", CARS), "wt", by="hp", ax=axes()))
    assert list(drawn) == ["95", "123", "180"]
    weights = CARS.wt[CARS.hp > (123 + 180) / 2]
    assert_allclose(drawn["180"].get_xdata()[[0, -1]], [weights.min(), weights.max()])


def test_a_pair_of_levels_with_no_rows_is_not_drawn():
    fit = rb.lm("mpg ~ factor(gear) * factor(cyl)", CARS)
    eights = lines(rb.plot.effect(fit, "gear", by="cyl", ax=axes()))["8"]
    assert eights.get_xdata().round().tolist() == [0, 2]
    assert_allclose(eights.get_ydata(), CARS.query("cyl == 8").groupby("gear").mpg.mean())


def test_six_levels_get_bars_and_a_level_of_one_row_gets_a_point():
    fit = rb.lm("mpg ~ wt + factor(carb)", CARS)
    ax = rb.plot.effect(fit, "wt", by="carb", ax=axes())
    assert [type(bars) for bars in ax.collections] == [LineCollection] * 6
    bars = np.array(ax.collections[1].get_segments())
    expected = fit.predict({"wt": bars[:, 0, 0], "carb": 2}, interval="confidence")
    assert_allclose(bars[:, :, 1], expected[["lower", "upper"]])
    assert_allclose(lines(ax)["8"].get_xydata(), CARS.query("carb == 8")[["wt", "mpg"]])
    assert lines(ax)["8"].get_marker() != "None"


@pytest.mark.parametrize("width", [3.5, 6.4])
@pytest.mark.parametrize("years", [4, 12, 20, 50])
@pytest.mark.parametrize("term", ["year", "factor(year)", "date"])
def test_years_are_whole_and_do_not_overprint(term, years, width):
    table = pd.DataFrame({"year": np.repeat(1970 + np.arange(years), 2), "g": ["a", "b"] * years})
    table = table.assign(y=np.sin(table.index), date=pd.to_datetime(table.year.astype(str)))
    column = "date" if term == "date" else "year"
    ax = rb.plot.effect(rb.lm(f"y ~ {term} + g", table), column, by="g", ax=axes(width))
    labels = tick_labels(ax)
    assert len(labels) > 1 and all(len(label) == 4 and label.isdigit() for label in labels)


def test_every_named_level_keeps_its_name():
    table = pd.concat([CARS, CARS.assign(mpg=CARS.mpg + 1)])
    ax = rb.plot.effect(rb.lm("mpg ~ model", table), "model", ax=axes())
    assert sorted(tick_labels(ax)) == sorted(CARS.model)


def test_a_year_that_is_held_fixed_has_no_comma():
    fit = rb.lm("mpg ~ wt + year", CARS.assign(year=1970 + CARS.gear))
    ax = rb.plot.effect(fit, "wt", ax=axes())
    assert ax.get_title("left") + ax.get_title() == "at year = 1974"
