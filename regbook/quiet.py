"""Muting a library's warnings about a fit, where we judge that fit ourselves."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

import numpy as np

_lock = Lock()
_muting = ExitStack()
_callers = 0


@contextmanager
def quietly() -> Iterator[None]:
    """Use as `with quietly():`, or as a decorator.

    Warning filters belong to the process, so `catch_warnings` in two threads can leave one
    thread's filters behind. Here the first caller in sets them, and the last one out restores them.
    """
    global _callers
    with _lock:
        if not _callers:
            _muting.enter_context(warnings.catch_warnings())
            warnings.simplefilter("ignore", UserWarning)
            warnings.simplefilter("ignore", RuntimeWarning)
        _callers += 1
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _muting.close()
