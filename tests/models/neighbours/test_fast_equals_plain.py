"""The fast search gives the estimates of the plain functions in knn.py."""

import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsRegressor

import regbook as rb
from regbook.models.neighbours.fast.search import Search
from regbook.models.neighbours.fast.smoothers import Estimator
from regbook.models.neighbours.knn import neighbour_means


@settings(max_examples=80)
@given(
    seed=st.integers(0, 2**32),
    rows=st.sampled_from([2, 9, 150, 600]),
    columns=st.sampled_from([1, 2, 5, 18]),
    values=st.sampled_from([2, 7, 10**6]),
    leave_one_out=st.booleans(),
)
def test_on_tables_with_and_without_ties(seed, rows, columns, values, leave_one_out):
    generator = np.random.default_rng(seed)
    points, queries = generator.integers(values, size=(2, rows, columns)) * 0.1 + 3.7
    y, k = generator.normal(size=rows), int(generator.integers(1, min(rows, 60)))
    for asked in (None, queries):
        fast = Estimator(Search(points), y).estimate(k, asked, leave_one_out)
        assert_allclose(fast, neighbour_means(points, y, k, asked, leave_one_out), atol=1e-12)


def test_a_small_table_follows_the_distance_in_knn_py(monkeypatch):
    def city_block(queries, points):
        return abs(queries[:, None] - points).sum(axis=2)

    fit = rb.knn("y ~ a + b", {"a": [2, 0], "b": [2, 3], "y": [10, 20]}, k=1, scale=False)
    assert fit.predict({"a": 0, "b": 0}).item() == 10
    monkeypatch.setattr(sys.modules[rb.knn.__module__], "distances_between", city_block)
    assert fit.predict({"a": 0, "b": 0}).item() == 20


def test_one_line_changes_the_distance_at_any_size(monkeypatch):
    monkeypatch.setattr("regbook.models.neighbours.knn.DISTANCE", "cityblock")
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=list("aby"))
    x = table[["a", "b"]]
    expected = KNeighborsRegressor(7, metric="cityblock").fit(x, table.y).predict(x)
    fit = rb.knn("y ~ a + b", table, k=7, scale=False)
    assert np.allclose(fit.fittedvalues, expected)
    with pytest.raises(ValueError, match="cityblock"):
        fit.neighbours()
