"""Muting the libraries' warnings about a fit, where we judge that fit ourselves.

`catch_warnings` swaps the filters of the whole process, so threads undo one another's. Here each
caller adds and removes its own, which cover only the warnings that point to a library.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from typing import Any

import numpy as np

_LIBRARIES = re.compile(r"(regbook|numpy|scipy|sklearn|statsmodels)\.")
_FILTERS = [("ignore", None, category, _LIBRARIES, 0) for category in (UserWarning, RuntimeWarning)]
_lock = Lock()


@contextmanager
def quietly() -> Iterator[None]:
    """Use as `with quietly():`, or as a decorator. Deprecations are not muted."""
    filters: Any = warnings.filters
    with _lock:
        filters[:0] = _FILTERS
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        with _lock, suppress(ValueError):
            for each in _FILTERS:
                filters.remove(each)
