"""A nonlinear regression function, g(t, b), and its exact derivatives in b (Section 4.5.1)."""

import ast
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from regbook.formula import Rows, design
from regbook.formula.expressions import Expression
from regbook.formula.parse import sides
from regbook.formula.table import Table
from regbook.formula.tokens import quote
from regbook.formula.values import Value, as_number

_ALL = slice(None)

# The partial derivatives of each operator and function, one for each argument.
_PARTIALS: dict[type | str, Callable[..., tuple]] = {
    ast.Add: lambda u, v: (1, 1),
    ast.Sub: lambda u, v: (1, -1),
    ast.Mult: lambda u, v: (v, u),
    ast.Div: lambda u, v: (1 / v, -u / v / v),
    ast.Pow: lambda u, v: (v * u ** (v - 1), special.xlogy(u**v, u)),
    ast.USub: lambda u: (-1,),
    ast.UAdd: lambda u: (1,),
    "I": lambda u: (1,),
    "abs": lambda u: (np.sign(u),),
    "cos": lambda u: (-np.sin(u),),
    "exp": lambda u: (np.exp(u),),
    "ifelse": lambda test, yes, no: (0, test != 0, test == 0),
    "log": lambda u, v=math.e: (1 / (u * np.log(v)), -np.log(u) / (v * np.log(v) ** 2)),
    "log10": lambda u: (1 / (u * np.log(10)),),
    "log1p": lambda u: (1 / (1 + u),),
    "log2": lambda u: (1 / (u * np.log(2)),),
    "pmax": lambda u, v: (u >= v, u < v),
    "pmin": lambda u, v: (u <= v, u > v),
    "sin": lambda u: (np.cos(u),),
    "sqrt": lambda u: (0.5 / np.sqrt(u),),
}


class Curve:
    """The right side of a formula, in the parameters that `start` names and the data's columns.

    `design` holds the checked rows, with those columns as its predictors.
    """

    def __init__(self, formula: str, data: Any, start: Mapping[str, float], weights: Any) -> None:
        left, right = sides(formula)
        self.text, self.expression = formula, Expression.parse(right)
        self.names, self.start = _checked_start(start, self.expression)
        table = Table(data)
        others = [name for name in self.expression.columns if name not in self.names]
        self.columns = [name for name in others if name != "pi" or "pi" in table.names]
        for name in self.columns:
            try:
                table[name]
            except ValueError as error:
                raise ValueError(f"{error} If it is a parameter, add it to start.") from None
        terms = " + ".join(map(quote, self.columns)) or "1"
        self.design = design(f"{left} ~ {terms}", data, weights=weights)
        if len(self.design.values) < len(self.columns):
            raise ValueError(f'The response {left.strip()!r} cannot be on both sides of the "~".')

    def at(self, params: np.ndarray, rows: Rows) -> np.ndarray:
        """Return g at each row."""
        return self._value(self.expression.tree, self._scope(params, rows)) * np.ones(len(rows))

    def jacobian(self, params: np.ndarray, rows: Rows) -> np.ndarray:
        """Return the book's h: a line for each row, and a derivative for each parameter."""
        return np.array(self.with_slopes(params, rows)[1:]).T

    def with_slopes(self, params: np.ndarray, rows: Rows, block: slice = _ALL) -> list[np.ndarray]:
        """Return g at each of a block of the rows, and then its derivative in each parameter."""
        with np.errstate(all="ignore"):
            value, slopes = self._chain(self.expression.tree, self._scope(params, rows, block))
        columns = [value, *(slopes.get(name, 0.0) for name in self.names)]
        return [np.broadcast_to(column, len(range(len(rows))[block])) for column in columns]

    def _scope(self, params: np.ndarray, rows: Rows, block: slice = _ALL) -> dict[str, Any]:
        columns = {v.label: _usable(value[block]) for v, value in rows.values.items()}
        return {"pi": np.float64(np.pi)} | columns | dict(zip(self.names, params, strict=True))

    def _value(self, node: ast.expr, scope: dict[str, Any]) -> np.ndarray:
        value = replace(self.expression, tree=node).evaluate(scope, self.design.coding.memory)
        if isinstance(value, pd.Categorical | str) or np.ndim(value) > 1:
            raise ValueError(
                f"Each part of {self.expression.text!r} must be one number for each row. For a "
                "column of text, use a comparison, as in b * (group == 'a')."
            )
        return as_number(value)

    def _chain(self, node: ast.expr, scope: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """Return a node's value and, by the chain rule, its slope in each parameter it uses."""
        rule: type | str
        outer: ast.expr  # The node's own operation, on stand-ins for its parts.
        match node:
            case ast.Name(name) if name in self.names:
                return scope[name], {name: 1.0}
            case ast.UnaryOp(sign, operand) if type(sign) in _PARTIALS:
                rule, parts, outer = type(sign), [operand], ast.UnaryOp(sign, ast.Name("0"))
            case ast.BinOp(left, sign, right) if type(sign) in _PARTIALS:
                rule, parts = type(sign), [left, right]
                outer = ast.BinOp(ast.Name("0"), sign, ast.Name("1"))
            case ast.Call(ast.Name(name), parts, []) if name in _PARTIALS:
                rule = name
                outer = ast.Call(node.func, [ast.Name(str(i)) for i in range(len(parts))], [])
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp():  # True or false: flat in between.
                return self._value(node, scope), {}
            case _:
                self._require_constant(node)
                return self._value(node, scope), {}
        inner = [self._chain(part, scope) for part in parts]
        arguments = {str(i): argument for i, (argument, _) in enumerate(inner)}
        value = self._value(outer, arguments)
        slopes: dict[str, Any] = {}
        if any(of_part for _, of_part in inner):
            partials = _PARTIALS[rule](*arguments.values())
            for partial, (_, of_part) in zip(partials, inner, strict=False):
                for name, slope in of_part.items():
                    term = _times(partial, slope)
                    slopes[name] = slopes[name] + term if name in slopes else term
        return value, slopes

    def _require_constant(self, node: ast.expr) -> None:
        if any(isinstance(part, ast.Name) and part.id in self.names for part in ast.walk(node)):
            smooth = ", ".join(name for name in _PARTIALS if isinstance(name, str))
            raise ValueError(
                f"In {self.text!r}, a parameter stands where it has no derivative. Use it only in "
                f"arithmetic, or as an unnamed argument of: {smooth}."
            )


def _times(partial: Any, slope: Any) -> Any:
    """Multiply, taking 0 times infinity as 0."""
    for one, other in (partial, slope), (slope, partial):
        if np.ndim(one) == 0 and one == 1:
            return np.asarray(other, float)
    product = partial * slope
    if np.isnan(product).any():
        return np.where((partial == 0) | (slope == 0), 0.0, product)
    return product


def _usable(value: Value) -> Value:
    """A design takes true and false as two levels. In arithmetic they are 1 and 0."""
    logical = isinstance(value, pd.Categorical) and value.categories.dtype == bool
    return np.asarray(value, float) if logical else value


def _checked_start(start: Any, expression: Expression) -> tuple[list[str], np.ndarray]:
    if not hasattr(start, "items") or not len(start):
        raise ValueError(
            f'start must give a guess for each parameter, as {{"b": 1}}; got {start!r}.'
        )
    guesses = dict(start.items())
    for name, guess in guesses.items():
        if name not in expression.columns:
            raise ValueError(f"start names {name!r}, which {expression.text!r} does not use.")
        if not isinstance(guess, Real) or not np.isfinite(float(guess)):
            raise ValueError(f"The start for {name!r} must be a finite number; got {guess!r}.")
    return list(guesses), np.array(list(guesses.values()), float)
