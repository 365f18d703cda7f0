import numpy as np
from numpy.testing import assert_allclose

import regbook as rb
from regbook.simulate import _nonlinear


def test_a_batch_agrees_with_one_fit_at_a_time():
    generator = np.random.default_rng(1)
    x = generator.exponential(size=(8, 2, 100))
    y = generator.uniform(0.5, 1.5, (8, 100)) / ([1, 2] @ x)
    for (t1, t2), response, found in zip(x, y, _nonlinear.z_values(x, y), strict=True):
        data = {"t1": t1, "t2": t2, "y": response}
        fit = rb.nls("y ~ 1 / (b1 * t1 + b2 * t2)", data, start={"b1": 1, "b2": 1})
        errors = np.sqrt([fit.cov_params().iloc[0, 0], rb.robust_cov(fit).iloc[0, 0]])
        assert_allclose(found, (fit.params["b1"] - 1) / errors, atol=1e-4)


def test_the_seed_decides_the_result():
    first, again, other = (rb.simulate.nonlinear_z(50, 20, seed=seed) for seed in (1, 1, 2))
    assert len(first) == 20
    assert first.equals(again)
    assert not first.equals(other)


def test_unfinished_fits_have_no_row(monkeypatch):
    monkeypatch.setattr(_nonlinear, "_MOST_STEPS", 6)
    assert 0 < len(rb.simulate.nonlinear_z(50, 100)) < 100
