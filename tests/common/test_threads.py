import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_info, threadpool_limits

import regbook as rb
from regbook.common.quiet import quietly
from regbook.common.threads import one_blas_thread


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_holds_inside_and_is_lifted_after():
    with threadpool_limits(2, "blas"):
        before = threads()
        assert one_blas_thread()(threads)() <= {1}
        assert threads() == before


def test_fits_in_threads_converge_and_leave_nothing_behind():
    fat = rb.load("bodyfat").assign(twin=lambda d: d.abdomen + 1e-5 * d.age)

    def fit(_):
        return rb.elastic_net(
            "siri ~ abdomen + twin + hip", fat, [1e-3, 1e-6], l1_ratio=0.999
        ).params

    alone, limits = fit(0), threadpool_info()
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(4) as pool:
        assert all(params.equals(alone) for params in pool.map(fit, range(40)))
        assert ConvergenceWarning not in [entry[2] for entry in warnings.filters]
    assert threadpool_info() == limits


def test_only_a_librarys_warnings_about_a_fit_are_muted():
    before = list(warnings.filters)
    with quietly():
        warnings.warn_explicit("muted", UserWarning, "model.py", 1, "statsmodels.base.model")
        with pytest.raises(UserWarning, match="a reader's own"):
            warnings.warn("a reader's own", stacklevel=1)
        with pytest.raises(DeprecationWarning):
            warnings.warn_explicit(
                "old", DeprecationWarning, "model.py", 1, "statsmodels.base.model"
            )
    assert warnings.filters == before
