import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regbook.models.base.dropping import Dropping


@settings(max_examples=200)
@given(st.integers(0, 10**6))
def test_dropping_columns_equals_refitting_despite_redundant_ones(seed):
    random = np.random.default_rng(seed)
    base = random.normal(size=(20, 5))
    x = random.permutation(np.hstack([base, base @ random.integers(-1, 2, (5, 3))]), axis=1)
    y, gone = random.normal(size=20), random.random(8) < 0.4
    params, _, rank, _ = np.linalg.lstsq(x[:, ~gone], y, rcond=1e-9)
    size, rss = Dropping(x * 10.0 ** random.integers(-6, 7, 8), y).without(gone)
    assert size == rank
    assert rss == pytest.approx(np.sum((y - x[:, ~gone] @ params) ** 2), rel=1e-9)
