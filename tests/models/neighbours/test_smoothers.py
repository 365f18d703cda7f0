import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from regbook.models.neighbours.fast import smoothers


def local_linear(x, y, queries):
    """Here `x` is queries by neighbours by predictors."""
    pulls, _ = smoothers.local_linear(np.moveaxis(x, 2, 0), np.ones(y.shape), queries)
    return (pulls * y).sum(axis=1)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(1, 5), st.integers(2, 30))
def test_local_linear_is_least_squares_centred_at_the_query(seed, predictors, spare):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(7, predictors + spare, predictors))
    y, queries = rng.normal(size=x.shape[:2]), rng.normal(size=(7, predictors))
    expected = [
        np.linalg.lstsq(np.column_stack([np.ones(len(near)), near - query]), responses)[0][0]
        for near, responses, query in zip(x, y, queries, strict=True)
    ]
    units = 10.0 ** rng.integers(-8, 8, predictors)
    np.testing.assert_allclose(
        local_linear((x + 1000) * units, y, (queries + 1000) * units), expected, atol=1e-7
    )


def test_a_predictor_that_does_not_vary_gets_no_slope():
    x = np.array([[[0, 0.3], [1, 0.1 + 0.2], [2, 0.3]]])
    np.testing.assert_allclose(local_linear(x, np.array([[1.0, 6, 5]]), np.array([[3, 9]])), 8)


def test_collinear_predictors_give_the_line_of_one():
    x = np.array([[[0, 0], [1, 0.7], [2, 1.4]]])
    np.testing.assert_allclose(local_linear(x, np.array([[1.0, 6, 5]]), np.array([[3, 2.1]])), 8)


def test_neighbours_at_one_point_give_their_mean():
    x = np.zeros((1, 2, 3))
    np.testing.assert_allclose(local_linear(x, np.array([[1.0, 4]]), np.ones((1, 3))), 2.5)


def test_singular_and_regular_neighbourhoods_mix():
    x = np.array([[[0, 0], [1, 0.7], [2, 1.4]], [[0, 0], [1, 0], [0, 1]], [[0, 0], [1, 2], [2, 4]]])
    y, queries = np.array([[1.0, 6, 5]] * 3), np.array([[3, 2.1], [1, 1], [0, 0]])
    np.testing.assert_allclose(local_linear(x, y, queries), [8, 10, 2])
