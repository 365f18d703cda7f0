"""The search against its plain definition, on data full of ties and copies."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regbook.models.neighbours import search as neighbours
from regbook.models.neighbours.search import Search
from regbook.models.neighbours.shortlists import RUN, spatial_order

seeded = settings(max_examples=60, deadline=None, derandomize=True)


def plain(points, query, k, row=None, leave_one_out=False):
    """The definition. On whole numbers it involves no rounding, so ties are exact."""
    order = np.argsort(((points - query) ** 2).sum(axis=1), kind="stable")
    if row is not None:
        order = np.r_[row, order[order != row]][int(leave_one_out) :]
    return order[:k]


def listed(_, found):
    return found


@st.composite
def lattices(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.sampled_from([2, 3, 17, 60, 129, 500]))
    columns, values = draw(st.integers(1, 6)), draw(st.sampled_from([1, 2, 3, 10, 50, 10**6]))
    k = draw(st.integers(1, min(rows - 1, 70)))
    return rng, rng.integers(values, size=(rows, columns)).astype(float), k


@seeded
@given(lattices(), st.booleans())
def test_rows_get_the_neighbours_of_the_definition(case, leave_one_out):
    _, points, k = case
    found = Search(points).at_rows(k, listed, leave_one_out=leave_one_out)
    expected = [plain(points, point, k, row, leave_one_out) for row, point in enumerate(points)]
    np.testing.assert_array_equal(found, expected)


@seeded
@given(lattices())
def test_copies_that_share_a_summary_still_include_themselves(case):
    _, points, k = case
    found = Search(points).at_rows(k, lambda _, rows: np.sort(rows), any_order=True)
    expected = [plain(points, point, k, row) for row, point in enumerate(points)]
    np.testing.assert_array_equal(found, np.sort(expected))


@seeded
@given(lattices())
def test_new_points_get_the_neighbours_of_the_definition(case):
    rng, points, k = case
    queries = rng.integers(-3, 2 * points.max() + 4, size=(200, points.shape[1])) / 2
    found = Search(points).at_points(queries, k, listed)
    np.testing.assert_array_equal(found, [plain(points, query, k) for query in queries])


@seeded
@given(lattices(), st.floats(1e-6, 1e6), st.floats(-100, 100))
def test_units_and_column_order_change_no_neighbour(case, factor, shift):
    rng, points, k = case
    changed = rng.permutation((points + shift) * factor, axis=1)
    np.testing.assert_array_equal(
        Search(changed).at_rows(k, listed), Search(points).at_rows(k, listed)
    )


SHAPES = {
    "normal": lambda rng: rng.normal(size=(9000, 3)),
    "heavy tails": lambda rng: rng.standard_cauchy(size=(9000, 2)),
    "many predictors": lambda rng: rng.normal(size=(5000, 12)),
    "letter-like": lambda rng: rng.binomial(15, 0.5, size=(5000, 16)),
    "flight-like": lambda rng: rng.geometric([0.05, 0.3, 0.2], size=(20000, 3)),
    "far clusters": lambda rng: rng.normal(size=(6000, 2)) + 1e5 * rng.integers(3, size=(6000, 1)),
    "one predictor": lambda rng: rng.integers(20000, size=(9000, 1)),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("k", [1, 8, 50])
def test_large_searches_agree_with_the_definition(shape, k):
    rng = np.random.default_rng(0)
    points = SHAPES[shape](rng).astype(float)
    found = Search(points).at_rows(k, listed, leave_one_out=True)
    for row in rng.choice(len(points), 100):
        np.testing.assert_array_equal(found[row], plain(points, points[row], k, row, True))


@pytest.mark.parametrize("shape", SHAPES)
def test_threads_blocks_and_method_change_nothing(shape, monkeypatch):
    points = SHAPES[shape](np.random.default_rng(1)).astype(float)
    usual = Search(points).at_rows(20, listed)
    monkeypatch.setattr(neighbours.os, "cpu_count", lambda: 5)
    monkeypatch.setattr(neighbours, "BLOCK", 2**12)  # Blocks this small all go to the tree.
    np.testing.assert_array_equal(Search(points).at_rows(20, listed), usual)


def test_a_tie_may_take_in_every_row():
    points = np.eye(150)
    assert Search(points).at_points(np.zeros((1, 150)), 3, listed).tolist() == [[0, 1, 2]]


def test_values_that_differ_in_the_last_bit_tie():
    points = np.array([[0.1 + 0.2], [0.3], [0.1 + 0.2], [0.300001]])
    assert Search(points).at_points(np.array([[0.3]]), 3, listed).tolist() == [[0, 1, 2]]


def test_the_spatial_order_sorts_a_line_into_runs():
    values = np.random.default_rng(0).permutation(1000)
    order = spatial_order(values[:, None].astype(float))
    np.testing.assert_array_equal(values[order] // RUN, np.arange(1000) // RUN)


def test_a_search_too_long_to_finish_is_refused():
    points = np.arange(80_000.0)[:, None]
    search = Search(points)
    for ask in (search.at_rows, search.over_rows, partial(search.at_points, points)):
        with pytest.raises(ValueError, match="70,000 neighbours for each of 80,000 rows"):
            ask(70_000, listed)
    assert search.at_points(points[:1], 70_000, listed).tolist() == [list(range(70_000))]
