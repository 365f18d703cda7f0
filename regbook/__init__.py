"""The Python companion to Matloff's *Statistical Regression and Classification*."""

from typing import Any

import lazy_loader

from regbook.book.r_names import in_place_of

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name not in __all__ and (advice := in_place_of(name)):
        raise AttributeError(advice)
    return _load(name)
