import numpy as np
import pandas as pd
import pytest

from regbook.models.big import sources


@pytest.fixture
def small_parts(monkeypatch):
    """Make a table of a few hundred rows come in many parts."""
    monkeypatch.setattr(sources, "PART_CELLS", 600)
    monkeypatch.setattr(sources, "HEAD_ROWS", 20)


@pytest.fixture
def table():
    """600 rows, sorted so that no part is like the whole, and the baseline level comes last."""
    rng = np.random.default_rng(12)
    frame = pd.DataFrame(
        {
            "x": np.sort(rng.gamma(3, size=600)),
            "z": rng.normal(size=600),
            "g": np.repeat(["d", "C", "b", "a"], 150),
            "h": rng.choice(["u", "v", "w"], 600),
            "k": np.repeat([10, 2, 7], 200),
            "w": rng.uniform(0.5, 2, 600),
        }
    )
    frame["y"] = frame.x + frame.z * (frame.h == "u") + (frame.g == "b") + rng.normal(size=600)
    for name in "xhyw":
        frame.loc[rng.choice(600, 10), name] = np.nan
    return frame


@pytest.fixture
def assert_same_fit():
    def compare(big, plain, rtol=1e-8):
        pd.testing.assert_series_equal(big.params, plain.params, rtol=rtol, atol=1e-11)
        pd.testing.assert_frame_equal(big.cov_params(), plain.cov_params(), rtol=rtol, atol=1e-12)
        for name in ("nobs", "dropped", "df_resid", "ssr", "rsquared", "rsquared_adj", "aic"):
            assert getattr(big, name) == pytest.approx(getattr(plain, name), rel=rtol), name

    return compare
