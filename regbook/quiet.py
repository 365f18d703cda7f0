"""Muting a library's warnings about a fit, where we judge that fit ourselves.

`catch_warnings` swaps the filters of the whole process, so threads undo one another's. This adds
one filter, which applies only to the threads that have asked for it.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Lock

import numpy as np

_muted = ContextVar("muted", default=False)
_lock = Lock()
_callers = 0


class _WhileMuted(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return category is cls or (
            _muted.get() and issubclass(category, UserWarning | RuntimeWarning)
        )


class _Muted(Warning, metaclass=_WhileMuted):
    """Covers the warnings about a fit, but not deprecations, in a thread that is muted."""


_FILTER = ("ignore", None, _Muted, None, 0)


@contextmanager
def quietly() -> Iterator[None]:
    """Use as `with quietly():`, or as a decorator."""
    global _callers
    with _lock:
        _callers += 1
        if warnings.filters[:1] != [_FILTER]:
            warnings.simplefilter("ignore", _Muted)
    token = _muted.set(True)
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        _muted.reset(token)
        with _lock, suppress(ValueError):
            _callers -= 1
            if not _callers:
                warnings.filters.remove(_FILTER)  # type: ignore[attr-defined]
