import pandas as pd
import pytest
from matplotlib.figure import Figure

import regbook as rb


def test_tables_are_lined_up_by_label():
    first = pd.DataFrame({"lower": [0, 2], "upper": [2, 6]}, ["$a^$", "b"])
    second = pd.DataFrame({"estimate": [3.5], "lower": [3], "upper": [5]}, ["b"])
    ax = rb.plot.intervals({"one": first, "_two": second}, ax=Figure().subplots(), c="black")
    ax.figure.draw_without_rendering()
    _, one, two = ax.lines
    assert list(one.get_xdata()) == [1, 4]
    assert (*two.get_xdata(), *two.get_ydata().round(), two.get_color()) == (3.5, 1, "black")
    assert ax.collections[1].get_segments()[0][:, 0].tolist() == [3, 5]
    assert len(ax.get_legend().get_texts()) == 2


def test_a_fit_is_not_a_table():
    with pytest.raises(ValueError, match="conf_int"):
        rb.plot.intervals(rb.lm("mpg ~ wt", rb.load("mtcars")))
