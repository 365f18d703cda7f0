"""A nonlinear regression function, g(t, b), read from a formula (Section 4.5.1)."""

import ast
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.tools.numdiff import approx_fprime

from regbook.formula import Rows, design
from regbook.formula.expressions import Expression
from regbook.formula.functions import FACTOR_FUNCTIONS, LEARNING_FUNCTIONS
from regbook.formula.parse import sides
from regbook.formula.table import Table
from regbook.formula.tokens import quote
from regbook.formula.values import Value, as_number

_WITHOUT_A_SLOPE = {*FACTOR_FUNCTIONS, *LEARNING_FUNCTIONS, "as.integer", "floor", "sign"}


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
        self.design = design(f"{left} ~ {terms}", data, weights=weights).written_as(formula)
        self._require_slopes()
        if len(self.design.values) < len(self.columns):
            raise ValueError(f'The response {left.strip()!r} cannot be on both sides of the "~".')

    def at(self, params: Any, rows: Rows) -> np.ndarray:
        """Return g at each row."""
        columns = {variable.label: _usable(value) for variable, value in rows.values.items()}
        scope = {"pi": np.float64(np.pi)} | columns | dict(zip(self.names, params, strict=True))
        rule = "Each part of a curve must be one number for each row"
        try:
            value = self.expression.evaluate(scope, rows.coding.memory)
        except ValueError as error:
            raise ValueError(f"{error} {rule}.") from None
        if isinstance(value, pd.Categorical | str) or np.ndim(value) > 1:
            raise ValueError(f"{rule}. For text, use a comparison, as in b * (group == 'a').")
        return np.broadcast_to(as_number(value), len(rows))

    @np.errstate(all="ignore")
    def jacobian(self, params: np.ndarray, rows: Rows, steps: Any = None) -> np.ndarray:
        """Return the book's h: a line for each row, and a derivative for each parameter."""
        steps = self.steps(params, rows) if steps is None else steps
        slopes = approx_fprime(params, self.at, 2 * steps, (rows,), centered=True)
        return slopes.reshape(len(rows), -1)

    @np.errstate(all="ignore")
    def steps(self, params: np.ndarray, rows: Rows) -> np.ndarray:
        """Choose the step of each parameter's difference quotient, whatever its units.

        SciPy's own would be 6e-6 for any parameter below 1, which may be a million times too long.
        """
        centre = self.at(params, rows)
        return np.array([self._step(params, j, rows, centre) for j in range(len(params))])

    def _step(self, params: np.ndarray, place: int, rows: Rows, centre: np.ndarray) -> float:
        """Lengthen a step that is lost in rounding, and shorten one over which the curve bends."""
        step, last = 1e-6 * (abs(params[place]) or 1), 1.0
        for _ in range(60):
            move = step * (np.arange(len(params)) == place)
            up, down = (self.at(params + sign * move, rows) - centre for sign in (1, -1))
            rise, bend = np.linalg.norm(up - down), np.linalg.norm(up + down)
            if not np.isfinite(rise):
                factor = 0.1
            elif rise <= 1e-12 * np.linalg.norm(centre):
                factor = 10.0
            elif bend > 1e-4 * rise + 1e-14 * np.linalg.norm(centre):
                factor = 0.1
            else:
                factor = 10.0 if rise < 1e-7 * np.linalg.norm(centre) else 1.0
            if factor == 1 or factor * last == 1:  # It suits, or the two wishes conflict.
                return step * min(factor, 1)
            step, last = step * factor, factor
        return step

    def _require_slopes(self) -> None:
        for call in ast.walk(self.expression.tree):
            name = getattr(call.func, "id", "") if isinstance(call, ast.Call) else ""
            inside = {node.id for node in ast.walk(call) if isinstance(node, ast.Name)} - {name}
            if name in _WITHOUT_A_SLOPE and inside.intersection(self.names):
                raise ValueError(
                    f"In {self.text!r}, a parameter stands inside {name}(), where it has no "
                    "derivative. Use it only in arithmetic, and in functions such as exp and log."
                )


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
