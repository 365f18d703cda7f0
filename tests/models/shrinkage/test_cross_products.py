import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from regbook.models.shrinkage.cross_products import quick_axes
from regbook.models.shrinkage.ridge import principal_axes


@given(st.integers(0, 999), st.sampled_from([(40, 1), (40, 7), (9, 9), (6, 30)]))
def test_the_quick_axes_are_those_of_the_svd(seed, shape):
    z = np.random.default_rng(seed).normal(size=shape)
    z -= z.mean(axis=0)
    inverses = [
        axes / (values + 0.1) @ axes.T for values, axes in (quick_axes(z), principal_axes(z))
    ]
    np.testing.assert_allclose(*inverses, atol=1e-9)


def test_nearly_collinear_columns_are_left_to_the_svd():
    x = np.linspace(-1, 1, 20)
    assert quick_axes(np.column_stack([x, x + 1e-5 * x**3])) is None
