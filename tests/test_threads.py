from threadpoolctl import threadpool_info, threadpool_limits

from regbook.threads import one_blas_thread


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_holds_inside_and_is_lifted_after():
    with threadpool_limits(2, "blas"):
        before = threads()
        assert one_blas_thread()(threads)() <= {1}
        assert threads() == before
