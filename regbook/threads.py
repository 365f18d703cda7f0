"""Keeping matrix arithmetic to one thread, where more would slow it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  SciPy's BLAS must be loaded to be found.
from threadpoolctl import ThreadpoolController


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Use as `with one_blas_thread():`, or as a decorator.

    NumPy and SciPy each bring a BLAS whose idle threads spin. Work that alternates between the
    two in small steps can take twenty times as long as on one thread.
    """
    with _blas().limit(limits=1):
        yield


@cache
def _blas() -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done once."""
    return ThreadpoolController().select(user_api="blas")
