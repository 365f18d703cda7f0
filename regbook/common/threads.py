"""Keeping matrix arithmetic to one thread, where more would slow it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import scipy.linalg  # noqa: F401  SciPy's BLAS must be loaded to be found.
from threadpoolctl import ThreadpoolController

_lock, _limit, _callers = Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Use as `with one_blas_thread():`, or as a decorator.

    NumPy and SciPy each bring a BLAS whose idle threads spin. Work that alternates between the
    two in small steps can take twenty times as long as on one thread.
    """
    global _callers
    with _lock:  # The limit is the process's own: the first caller sets it, and the last lifts it.
        if not _callers:
            _limit.enter_context(_blas().limit(limits=1))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()


@cache
def _blas() -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done once."""
    return ThreadpoolController().select(user_api="blas")
