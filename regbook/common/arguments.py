"""Checks of the options that users pass, with errors that give the rule and the value received."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any


def require_whole(name: str, value: Any, low: int = 1, high: float = float("inf")) -> int:
    """Return `value` if it is a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        span = f"{low} or more" if high == float("inf") else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be a whole number, {span}; got {value!r}.")
    return int(value)


def require_share(name: str, value: Any) -> float:
    """Return `value` if it lies strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must be a number between 0 and 1; got {value!r}.")
    return float(value)


def require_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Refuse a value that is not one of `choices`."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def require_result(value: Any, kind: type, source: str) -> None:
    """Refuse a value that is not of the `kind` which the calls named in `source` return."""
    if not isinstance(value, kind):
        raise TypeError(f"This takes the result of {source}; got {type(value).__name__}.")


def generator_from(seed: Any) -> Any:
    """Return NumPy's random generator for a seed."""
    from numpy.random import default_rng

    try:
        return default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(f"seed must be a whole number, 0 or more; got {seed!r}.") from None
