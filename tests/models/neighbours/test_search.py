"""The search against its plain definition, on data full of ties and copies."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from regbook.models.neighbours.fast import search as neighbours
from regbook.models.neighbours.fast.candidate_lists import RUN, spatial_order
from regbook.models.neighbours.fast.neighbourhoods import Neighbourhoods, Ranking, Values
from regbook.models.neighbours.fast.search import Search

seeded = settings(max_examples=60, deadline=None, derandomize=True)


def plain(points, query, k, row=None, itself=False):
    """Each row's weight, by the definition. On whole numbers, ties are exact."""
    squares = ((points - query) ** 2).sum(axis=1)
    if row is not None:
        squares[row] = np.inf
    weights, k = np.zeros(len(points)), k - itself
    if k:
        kth = np.sort(squares)[k - 1]
        weights = (squares < kth) + (squares == kth) * (k - np.sum(squares < kth)) / np.sum(
            squares == kth
        )
    if itself:
        weights[row] = 1
    return weights


@pytest.fixture(autouse=True, scope="module", params=["as chosen", "patches", "products"])
def route(request):
    """Every way of finding neighbours must give the same ones."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "as chosen":
            limit = {"patches": "FEW_NEIGHBOURS", "products": "MANY_PREDICTORS"}[request.param]
            patch.setattr(neighbours, limit, 0)
        yield


def totals(search, y, k, itself=False):
    return partial(Neighbourhoods.total, values=Values(search.distinct, y), k=k, itself=itself)


def of_rows(points, y, k, itself=False):
    search = Search(points)
    return search.at_rows(k - itself, totals(search, y, k, itself), in_order=False)


def of_points(points, queries, y, k):
    search = Search(points)
    return search.at_points(queries, k, totals(search, y, k), in_order=False)


@st.composite
def lattices(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.sampled_from([2, 3, 17, 60, 129, 500]))
    columns, values = draw(st.integers(1, 6)), draw(st.sampled_from([1, 2, 3, 10, 50, 10**6]))
    k = draw(st.integers(1, min(rows - 1, 70)))
    return rng, rng.integers(values, size=(rows, columns)).astype(float), k


@seeded
@given(lattices(), st.booleans())
def test_rows_get_the_weights_of_the_definition(case, itself):
    _, points, k = case
    expected = [plain(points, point, k, row, itself) for row, point in enumerate(points)]
    assert_allclose(of_rows(points, np.eye(len(points)), k, itself), expected, atol=1e-12)


@seeded
@given(lattices(), st.booleans())
def test_running_totals_are_the_totals_at_each_k(case, itself):
    rng, points, most = case
    search, y = Search(points), rng.normal(size=len(points))
    values = Values(search.distinct, y)
    found = search.at_rows(most, lambda near: near.running(values, most, itself), width=2000)
    for k in {1, (most + 1) // 2, most}:
        expected = [plain(points, point, k, row, itself) @ y for row, point in enumerate(points)]
        assert_allclose(found[:, k - 1], expected, atol=1e-10)


@seeded
@given(lattices(), st.booleans())
def test_picks_are_all_the_nearer_rows_and_some_of_the_tied(case, itself):
    rng, points, k = case
    search = Search(points)
    ranking = Ranking(search.distinct, rng.permutation(len(points)))
    for side in (0, 1):
        found = search.at_rows(k, lambda near, side=side: near.picks(ranking, k, itself)[side])
        for row, picked in enumerate(found):
            weights = plain(points, points[row], k, row, itself)
            assert set(np.flatnonzero(weights == 1)) <= set(picked) <= set(np.flatnonzero(weights))
            assert len(set(picked)) == k
            assert (np.diff(((points[picked] - points[row]) ** 2).sum(axis=1)) >= 0).all()


@seeded
@given(lattices())
def test_new_points_get_the_weights_of_the_definition(case):
    rng, points, k = case
    queries = rng.integers(-3, 2 * points.max() + 4, size=(200, points.shape[1])) / 2
    found = of_points(points, queries, np.eye(len(points)), k)
    assert_allclose(found, [plain(points, query, k) for query in queries], atol=1e-12)


@seeded
@given(lattices(), st.floats(1e-6, 1e6), st.floats(-100, 100))
def test_units_and_column_order_change_no_neighbour(case, factor, shift):
    rng, points, k = case
    changed, y = rng.permutation((points + shift) * factor, axis=1), np.eye(len(points))
    assert_allclose(of_rows(changed, y, k), of_rows(points, y, k), atol=1e-12)


SHAPES = {
    "normal": lambda rng: rng.normal(size=(9000, 3)),
    "heavy tails": lambda rng: rng.standard_cauchy(size=(9000, 2)),
    "many predictors": lambda rng: rng.normal(size=(5000, 12)),
    "letter-like": lambda rng: rng.binomial(15, 0.5, size=(5000, 16)),
    "flight-like": lambda rng: rng.geometric([0.05, 0.3, 0.2], size=(20000, 3)),
    "far clusters": lambda rng: rng.normal(size=(6000, 2)) + 1e5 * rng.integers(3, size=(6000, 1)),
    "wide": lambda rng: rng.poisson(0.2, size=(2000, 40)),
    "tight and far": lambda rng: rng.normal(size=(900, 20)) + 1e6 * rng.integers(9, size=(900, 1)),
    "one predictor": lambda rng: rng.integers(20000, size=(9000, 1)),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("k", [1, 8, 50])
def test_large_searches_agree_with_the_definition(shape, k):
    rng = np.random.default_rng(0)
    points = SHAPES[shape](rng).astype(float)
    y = rng.normal(size=len(points))
    found = of_rows(points, y, k)
    for row in rng.choice(len(points), 100):
        assert found[row] == pytest.approx(plain(points, points[row], k, row) @ y, abs=1e-11)


@pytest.mark.parametrize("shape", SHAPES)
def test_threads_blocks_and_method_change_nothing(shape, monkeypatch):
    points = SHAPES[shape](np.random.default_rng(1)).astype(float)
    y = np.sin(np.arange(len(points)))
    usual = of_rows(points, y, 20)
    monkeypatch.setattr(neighbours.os, "cpu_count", lambda: 5)
    monkeypatch.setattr(neighbours, "BLOCK", 2**12)  # Blocks this small all go to the tree.
    assert_allclose(of_rows(points, y, 20), usual, atol=1e-12)


def test_a_tie_may_take_in_every_row():
    points = np.eye(150)
    assert_allclose(of_points(points, np.zeros((1, 150)), np.eye(150), 3), 3 / 150)


def test_values_that_differ_in_the_last_bit_tie():
    points = np.array([[0.1 + 0.2], [0.3], [0.1 + 0.2], [0.300001]])
    assert_allclose(of_points(points, np.array([[0.3]]), np.eye(4), 1), [[1 / 3, 1 / 3, 1 / 3, 0]])


def test_the_spatial_order_sorts_a_line_into_runs():
    values = np.random.default_rng(0).permutation(1000)
    order = spatial_order(values[:, None].astype(float))
    np.testing.assert_array_equal(values[order] // RUN, np.arange(1000) // RUN)


def test_a_search_too_long_to_finish_is_refused():
    points = np.arange(80_000.0)[:, None]
    search = Search(points)
    for ask in (search.at_rows, search.over_rows, partial(search.at_points, points)):
        with pytest.raises(ValueError, match="70,000 neighbours for each of 80,000 rows"):
            ask(70_000, totals(search, points, 70_000))
    assert of_points(points, points[:1], points[:, 0], 70_000) == sum(range(70_000))
