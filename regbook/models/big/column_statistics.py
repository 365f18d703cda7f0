"""What `scale`, `poly`, `mean` and their like must learn from a whole column, in bounded memory."""

import ast
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regbook.formula.expressions import Expression, learning_calls, wrong_arguments
from regbook.formula.functions import LEARNING_FUNCTIONS, State
from regbook.formula.values import as_number
from regbook.models.base.least_squares import qr_factor
from regbook.models.big.part_reader import Reader
from regbook.models.big.sources import Source

_DISTINCT = 100
_DIGIT = 16  # The bits of a quantile that one pass settles.


def learn(reader: Reader, source: Source) -> None:
    """Fill the reader's memory. Each such function in the formula costs a further pass or more."""
    for variable in reader.formula.mentioned:
        for call in learning_calls(variable.tree):
            if (key := ast.dump(call)) not in reader.memory:
                reader.memory[key] = _state(_Call(reader, variable, call), source)


@dataclass(frozen=True)
class _Call:
    """A call of a learning function, within `variable`."""

    reader: Reader
    variable: Expression
    node: Any

    def arguments(self, part: pd.DataFrame) -> dict[str, Any]:
        columns = self.reader.columns(part, self.variable.columns)

        def value(node: ast.expr) -> Any:
            return replace(self.variable, tree=node).evaluate(columns, self.reader.memory)

        named = {keyword.arg: value(keyword.value) for keyword in self.node.keywords}
        name, given = self.node.func.id, list(map(value, self.node.args))
        try:
            bound = inspect.signature(LEARNING_FUNCTIONS[name]).bind({}, *given, **named)
        except TypeError:
            problem = wrong_arguments(name, LEARNING_FUNCTIONS[name])
            raise ValueError(f"Cannot compute {self.variable.label!r}: {problem}.") from None
        bound.apply_defaults()
        return bound.arguments

    def on_numbers(self, work: Callable[[np.ndarray], Any], part: pd.DataFrame) -> Any:
        x = np.ravel(self.checked(as_number, self.arguments(part)["x"]))
        with np.errstate(all="ignore"):
            return work(x[~np.isnan(x)])

    def checked(self, function: Callable[..., Any], /, *given: Any, **named: Any) -> Any:
        try:
            return function(*given, **named)
        except (TypeError, ValueError) as error:
            raise ValueError(f"Cannot compute {self.variable.label!r}: {error}") from None


class _Moments(NamedTuple):
    """A count, a mean, the sum of squares about it, and the least and greatest distinct values."""

    size: int
    mean: float
    squares: float
    ends: np.ndarray


def _state(call: _Call, source: Source) -> State:
    def each(work: Callable[[np.ndarray], Any]) -> Iterator[Any]:
        return source.each(partial(call.on_numbers, work), call.variable.label)

    name, given = call.node.func.id, call.arguments(source.head)
    if name == "relevel":
        return {"ref": given["ref"]}
    if given.get("raw"):
        return {}
    if name in ("ns", "bs", "cut"):
        state = {"quantiles": partial(_quantiles, each)}
        call.checked(LEARNING_FUNCTIONS[name], **given | {"state": state})
        return state
    size, mean, squares, ends = reduce(_pooled, each(_moments))
    if size < 2 or not np.isfinite(ends).all():
        raise ValueError(
            f"Cannot compute {call.variable.label!r}: {name}() needs two or more values, none of "
            "them infinite. Correct the column, or change the term."
        )
    sd = np.sqrt(squares / (size - 1))
    if name == "poly":
        call.checked(LEARNING_FUNCTIONS[name], **given | {"x": ends})  # It checks the degree.
        powers = each(partial(_power_qr_factor, mean, sd, int(given["degree"])))
        r = reduce(lambda one, other: qr_factor(np.vstack([one, other])), powers)
        return {"units": {"center": mean, "scale": sd}, **_recurrence(r)}
    if name == "scale":
        centre = mean if given["center"] else 0.0
        spread = np.sqrt((squares + size * (mean - centre) ** 2) / (size - 1))
        return {"center": centre, "scale": spread if given["scale"] else 1.0}
    if name == "median":
        return {"value": _quantiles(each, np.array([0.5]), -np.inf, np.inf).item()}
    return {"value": {"mean": mean, "sd": sd, "min": ends[0], "max": ends[-1]}[name]}


def _ends(x: np.ndarray) -> np.ndarray:
    distinct = np.unique(x)
    return np.union1d(distinct[:_DISTINCT], distinct[-1:])


def _moments(x: np.ndarray) -> _Moments:
    mean = x.sum() / max(len(x), 1)
    return _Moments(len(x), mean, np.sum((x - mean) ** 2), _ends(x))


@np.errstate(all="ignore")
def _pooled(one: _Moments, other: _Moments) -> _Moments:
    size, gap = one.size + other.size, other.mean - one.mean
    share = other.size / max(size, 1)
    squares = one.squares + other.squares + gap**2 * one.size * share
    return _Moments(size, one.mean + gap * share, squares, _ends(np.append(one.ends, other.ends)))


def _power_qr_factor(mean: float, sd: float, degree: int, x: np.ndarray) -> np.ndarray:
    return qr_factor(np.vander((x - mean) / sd, degree + 1, increasing=True))


def _recurrence(r: np.ndarray) -> State:
    """The orthogonal polynomials' recurrence, from the QR factor of 1, x, x², ..."""
    lengths = np.diag(r)
    alpha = np.diff(np.diag(r, 1) / lengths[:-1], prepend=0)
    return {"alpha": dict(enumerate(alpha)), "norms2": dict(enumerate(lengths**2))}


def _quantiles(
    each: Callable[..., Iterator[Any]], shares: np.ndarray, low: float, high: float
) -> np.ndarray:
    """Find the values beside each quantile exactly: each pass settles more of their bits."""

    def inside(work: Callable[[np.ndarray], Any]) -> Iterator[Any]:
        return each(partial(_within, low, high, work))

    size, _, _, ends = reduce(_pooled, inside(_moments))
    if not size:
        raise ValueError("the column has no values within its range. Check the data")
    if set(shares) <= {0, 1}:
        return ends[-shares.astype(int)]
    places = shares * (size - 1)
    ranks = np.append(np.floor(places), np.ceil(places)).astype(int).tolist()
    found = [0] * len(ranks)
    for shift in range(64 - _DIGIT, -1, -_DIGIT):
        tallies = reduce(np.add, inside(partial(_next_digits, tuple(found), shift)))
        for which, counts in enumerate(tallies):
            digit = int(np.searchsorted(np.cumsum(counts), ranks[which], side="right"))
            ranks[which] -= int(counts[:digit].sum())
            found[which] = found[which] << _DIGIT | digit
    keys = np.array(found, np.uint64)
    below, above = np.where(keys >> 63, keys ^ 1 << 63, ~keys).view(float).reshape(2, -1)
    return below + places % 1 * (above - below)


def _within(low: float, high: float, work: Callable[[np.ndarray], Any], x: np.ndarray) -> Any:
    return work(x[(low <= x) & (x <= high) & np.isfinite(x)])


def _next_digits(prefixes: tuple[int, ...], shift: int, x: np.ndarray) -> np.ndarray:
    """Tally the next digit among the values that begin with each prefix."""
    bits = x.view(np.uint64)
    keys = np.where(bits >> 63, ~bits, bits ^ 1 << 63) >> shift  # These sort as the numbers do.
    digits = (keys[keys >> _DIGIT == prefix] % 2**_DIGIT for prefix in prefixes)
    return np.array([np.bincount(d.astype(np.intp), minlength=2**_DIGIT) for d in digits])
