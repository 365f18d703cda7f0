"""The algebra of terms (`+ - : * / ^`): formulaic's, with a limit on the size of the result."""

import re
from collections.abc import Callable
from itertools import chain
from math import comb
from typing import Any

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser, DefaultOperatorResolver
from formulaic.parser.types import Operator, OrderedSet

from regbook.formula.limits import require_columns

_CURE = "Ask for fewer interactions."
_SUM = re.compile(r"(v\d+|\.)( \+ (v\d+|\.))*")


def _cross(left: OrderedSet, right: OrderedSet) -> OrderedSet:
    return OrderedSet(one * other for one in left for other in right)


def _interact(left: OrderedSet, right: OrderedSet) -> OrderedSet:
    require_columns(len(left) * len(right), _CURE)
    return _cross(left, right)


def _power(base: OrderedSet, exponent: OrderedSet) -> OrderedSet:
    order = "+".join(map(str, exponent))
    if not order.isdigit():
        raise FormulaicError
    orders = range(1, min(int(order), len(base)) + 1)
    require_columns(sum(comb(len(base), size) for size in orders[:12]), _CURE)
    result = base
    for _ in orders[1:]:
        result = _cross(result, base)
    return result


_PRODUCTS: dict[str, Callable[..., Any]] = {
    ":": _interact,
    "*": lambda left, right: left | right | _interact(left, right),
    "^": _power,
}


class _LimitedOperators(DefaultOperatorResolver):
    @property
    def operators(self) -> list[Operator]:
        return [
            Operator(
                old.symbol,
                arity=2,
                precedence=old.precedence,
                associativity=old.associativity,
                to_terms=_PRODUCTS[old.symbol],
            )
            if old.symbol in _PRODUCTS
            else old
            for old in super().operators
        ]


_PARSER = DefaultFormulaParser(operator_resolver=_LimitedOperators())


def expand(right_side: str, dot: list[int]) -> tuple[list[tuple[int, ...]], bool]:
    """Expand a right-hand side in the variables v0, v1, ..., where `.` stands for those in `dot`.

    Return the terms in R's order, each a tuple of variable numbers, and whether there is an
    intercept.
    """
    if _SUM.fullmatch(right_side):  # formulaic's time grows with the square of a sum's length.
        numbers = (dot if word == "." else [int(word[1:])] for word in right_side.split(" + "))
        return [(number,) for number in dict.fromkeys(chain.from_iterable(numbers))], True
    context = {"__formulaic_variables_available__": [f"v{number}" for number in dot]}
    expanded: Any = _PARSER.get_terms(right_side, context=context)
    terms = [
        tuple(sorted(int(factor.expr[1:]) for factor in term.factors if factor.expr != "1"))
        for term in expanded.root
    ]
    return sorted(dict.fromkeys(filter(None, terms)), key=len), () in terms
