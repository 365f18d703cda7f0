import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import regbook as rb


def draw(*args, **options):
    return rb.plot.parallel_coordinates(*args, ax=Figure().subplots(), **options)


def heights(lines):
    return np.array(lines.get_segments())[:, :, 1]


def test_the_most_extreme_line_is_drawn_last_and_named_first():
    pima = rb.load("pima").drop(columns="Diab")
    rows = rb.typical_rows(pima, -4)
    ax = draw(pima, -4)
    assert_allclose(heights(ax.collections[0]), ((pima - pima.mean()) / pima.std()).loc[rows[::-1]])
    legend = ax.get_legend()
    assert [text.get_text() for text in legend.texts] == [str(row) for row in rows]
    assert_allclose(legend.legend_handles[0].get_color()[:3], ax.collections[0].get_color()[-1, :3])


def test_groups_with_repeated_labels_and_a_missing_value():
    iris = rb.load("iris")
    iris.iloc[0, 0] = np.nan
    rows = rb.typical_rows(iris, 2, k=10, by="Species").to_numpy().reshape(3, 2)
    ax = draw(iris.set_axis([7] * 150), 2, k=10, by="Species", scale=False)
    for lines, group in zip(ax.collections, rows, strict=True):
        assert sorted(heights(lines).tolist()) == sorted(iris.iloc[group, :4].to_numpy().tolist())
    assert "1 more left out" in ax.get_title()


def test_thirty_names_do_not_overlap_and_stay_text():
    names = [f"$x_{{{number}" + "$" for number in range(30)]
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 30)), columns=names)
    ax = draw(data.assign(**{names[0]: 0.1}), color="red", lw=3)
    ax.figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert max(box.count_overlaps(boxes) for box in boxes) == 1
    assert not heights(ax.collections[0])[:, 0].any()
    assert ax.collections[0].get_linewidth() == [3]


def test_unreadable_requests_are_refused():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(60_000, 2)), columns=["a", "b"])
    with pytest.raises(ValueError, match="most typical"):
        draw(data)
    with pytest.raises(ValueError, match="two columns"):
        draw(data[["a"]][:9])
    with pytest.raises(ValueError, match="40 groups"):
        draw(data[:40], by="a")
