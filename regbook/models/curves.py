"""A nonlinear regression function, g(t, b), and its exact derivatives in b (Section 4.5.1)."""

import ast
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
    "log": lambda u, v=np.e: (1 / (u * np.log(v)), -np.log(u) / (v * np.log(v) ** 2)),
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
        with np.errstate(all="ignore"):
            slopes = self._slopes(self.expression.tree, self._scope(params, rows))
        return np.array([slopes.get(name, 0) * np.ones(len(rows)) for name in self.names]).T

    def _scope(self, params: np.ndarray, rows: Rows) -> dict[str, Any]:
        columns = {variable.label: _usable(value) for variable, value in rows.values.items()}
        return {"pi": np.float64(np.pi)} | columns | dict(zip(self.names, params, strict=True))

    def _value(self, node: ast.expr, scope: dict[str, Any]) -> np.ndarray:
        value = replace(self.expression, tree=node).evaluate(scope, self.design.coding.memory)
        if isinstance(value, pd.Categorical | str) or np.ndim(value) > 1:
            raise ValueError(
                f"Each part of {self.expression.text!r} must be one number for each row. For a "
                "column of text, use a comparison, as in b * (group == 'a')."
            )
        return as_number(value)

    def _slopes(self, node: ast.expr, scope: dict[str, Any]) -> dict[str, Any]:
        """Apply the chain rule. The result leaves out the parameters that `node` does not use."""
        rule: type | str
        match node:
            case ast.Name(name) if name in self.names:
                return {name: 1.0}
            case ast.UnaryOp(sign, operand) if type(sign) in _PARTIALS:
                rule, parts = type(sign), [operand]
            case ast.BinOp(left, sign, right) if type(sign) in _PARTIALS:
                rule, parts = type(sign), [left, right]
            case ast.Call(ast.Name(name), parts, []) if name in _PARTIALS:
                rule = name
            case ast.Compare() | ast.BoolOp() | ast.UnaryOp():  # True or false: flat in between.
                return {}
            case _:
                return self._require_constant(node)
        inner = [self._slopes(part, scope) for part in parts]
        slopes: dict[str, Any] = {}
        if any(inner):
            partials = _PARTIALS[rule](*(self._value(part, scope) for part in parts))
            for partial, of_part in zip(partials, inner, strict=False):
                for name, slope in of_part.items():
                    flat = (partial == 0) | (slope == 0)  # Here 0 times infinity is 0.
                    slopes[name] = slopes.get(name, 0) + np.where(flat, 0, partial * slope)
        return slopes

    def _require_constant(self, node: ast.expr) -> dict[str, Any]:
        if any(isinstance(part, ast.Name) and part.id in self.names for part in ast.walk(node)):
            smooth = ", ".join(name for name in _PARTIALS if isinstance(name, str))
            raise ValueError(
                f"In {self.text!r}, a parameter stands where it has no derivative. Use it only in "
                f"arithmetic, or as an unnamed argument of: {smooth}."
            )
        return {}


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
