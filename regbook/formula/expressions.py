"""One variable of a formula, such as `Age`, `log(Age)` or `I(Age^2)`, and its evaluation."""

import ast
import inspect
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, Self

import numpy as np
import pandas as pd

from regbook.formula.functions import FACTOR_FUNCTIONS, FUNCTIONS, LEARNING_FUNCTIONS, State
from regbook.formula.tokens import CONSTANTS, Token, quote, tokenize
from regbook.formula.values import Value, as_logical, as_number, is_missing, listed

# R's operators, spelled as Python's. They bind equally tightly, but for what `_regroup` mends.
_PYTHON = {"^": "**", "&": "and", "|": "or", "!": "not", "%%": "%", "%/%": "//", **CONSTANTS}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: operator.pow,
    ast.Mod: np.mod,
    ast.FloorDiv: np.floor_divide,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.And: operator.and_,
    ast.Or: operator.or_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass(frozen=True)
class Expression:
    """An R expression in a table's columns. `text` is how a formula writes it."""

    text: str
    label: str = field(compare=False)
    columns: tuple[str, ...] = field(compare=False)
    tree: ast.expr = field(compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.text)

    @classmethod
    def column(cls, name: str) -> Self:
        """Return the expression that is one column."""
        return cls(quote(name), name, (name,), ast.Name(name))

    @classmethod
    def parse(cls, source: str) -> Self:
        """Read an expression in R's syntax."""
        tokens = tokenize(source)
        if [token.kind for token in tokens] == ["column"]:
            return cls.column(tokens[0].text)
        code = " ".join(_to_python(token, place) for place, token in enumerate(tokens))
        try:
            tree = ast.parse(code, mode="eval").body
        except SyntaxError:
            raise ValueError(
                f"Cannot read {source.strip()!r}. Check its brackets and operators, and put a "
                "name with spaces or signs between backticks: `my name`."
            ) from None
        for node in reversed(list(ast.walk(tree))):  # Inner nodes come first.
            if isinstance(node, ast.BinOp):
                _regroup(node)
            elif isinstance(node, ast.Name):
                node.id = _name(tokens[int(node.id[1:])])
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                node.value = tokens[int(node.value)].text[1:-1]
            elif isinstance(node, ast.Call):
                _respell_contrast(node, source)
        columns = tuple(dict.fromkeys(token.text for token in tokens if token.kind == "column"))
        return cls(source.strip(), source.strip(), columns, tree)

    @property
    def function(self) -> str | None:
        """The name of the outermost function, if this is a call."""
        return getattr(self.tree.func, "id", None) if isinstance(self.tree, ast.Call) else None

    @property
    def factor_columns(self) -> set[str]:
        """The columns that this expression wraps in `factor()`."""
        if isinstance(self.tree, ast.Name):
            return set()
        return {
            getattr(node.args[0], "id", "")
            for node in ast.walk(self.tree)
            if isinstance(node, ast.Call) and node.args
            if getattr(node.func, "id", None) in FACTOR_FUNCTIONS
        }

    @property
    def comparisons(self) -> list[ast.Compare]:
        """The comparisons within this expression."""
        if isinstance(self.tree, ast.Name):
            return []
        return [node for node in ast.walk(self.tree) if isinstance(node, ast.Compare)]

    def evaluate(self, columns: Mapping[str, Value], memory: dict[str, State]) -> Value:
        """Compute the expression. `memory` keeps what `scale`, `poly` and their like learn."""
        if isinstance(self.tree, ast.Name) and self.tree.id in columns:
            return columns[self.tree.id]
        try:
            with np.errstate(all="ignore"):
                return _evaluate(self.tree, columns, memory)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"Cannot compute {self.label!r}: {str(error).rstrip('.')}.") from None

    def refuse_unknown_levels(self, columns: Mapping[str, Value], memory: dict[str, State]) -> None:
        """Refuse `g == "a"` if g has no such level, since it would be false in every row."""
        for node in self.comparisons:
            sides = [node.left, *node.comparators]
            values = [replace(self, tree=side).evaluate(columns, memory) for side in sides]
            for factor, level in (values, values[::-1]):
                if isinstance(factor, pd.Categorical) and np.ndim(level) == 0:
                    level = np.asarray(level).item()
                    if level not in factor.categories.tolist():
                        raise ValueError(
                            f"{self.label!r} compares with {level!r}, which is not a level. Use "
                            f"one of: {listed(factor.categories)}."
                        )


def columns_of(variables: Iterable[Expression]) -> list[str]:
    """The columns that some variables use, each once."""
    return list(dict.fromkeys(name for variable in variables for name in variable.columns))


def learning_calls(node: ast.AST) -> Iterator[ast.Call]:
    """Yield the calls of `scale` and its like, inner ones first. `ast.dump` is a call's key."""
    for child in ast.iter_child_nodes(node):
        yield from learning_calls(child)
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in LEARNING_FUNCTIONS:
        yield node


def _regroup(node: ast.BinOp) -> None:
    """Read `a * b %% c` as R does, `a * (b %% c)`; and likewise with `/` and `%/%`."""
    left = node.left
    if not isinstance(node.op, ast.Mod | ast.FloorDiv) or not isinstance(left, ast.BinOp):
        return
    bracketed = left.col_offset > node.col_offset
    if isinstance(left.op, ast.Mult | ast.Div) and not bracketed:
        node.right = ast.BinOp(left.right, node.op, node.right)
        node.left, node.op = left.left, left.op


def _respell_contrast(call: ast.Call, source: str) -> None:
    """Read patsy's `C(g, Treatment("b"))` as `relevel(factor(g), "b")`."""
    match call.func, [*call.args, *(keyword.value for keyword in call.keywords)]:
        case ast.Name("C"), [factor, ast.Call(ast.Name("Treatment"), given, named)] if (
            given or named
        ):
            baseline = given[0] if given else named[0].value
            if isinstance(baseline, ast.Constant) and isinstance(baseline.value, float):
                baseline = ast.Constant(str(baseline.value).removesuffix(".0"))  # never a place
            call.func, call.keywords = ast.Name("relevel"), []
            call.args = [ast.Call(ast.Name("factor"), [factor], []), baseline]
        case ast.Name("C"), [_, _, *_]:
            raise ValueError(
                f"Cannot read {source.strip()!r}. Levels are compared with a baseline: write "
                'C(g) for the first, or C(g, Treatment("b")) for another.'
            )


def _name(token: Token) -> str:
    if token.kind == "column" or token.text == "Treatment":
        return token.text
    name = token.text.removeprefix("np.")
    if name not in FUNCTIONS | LEARNING_FUNCTIONS:
        known = ", ".join(sorted(FUNCTIONS | LEARNING_FUNCTIONS))
        raise ValueError(
            f"A formula has no function {name!r}. Add the result to the data as a column, "
            f"or use one of: {known}."
        )
    return name


def _to_python(token: Token, place: int) -> str:
    """Spell a token in Python. Names and strings stand in by their place, so any text is safe."""
    if token.kind in ("column", "function"):
        return f"_{place}"
    if token.kind == "string":
        return f"'{place}'"
    if token.kind == "keyword":
        return token.text.replace(".", "_").lower()
    if token.kind == "number":
        return repr(min(float(token.text), np.finfo(float).max.item()))
    return _PYTHON.get(token.text, token.text)


def _evaluate(node: ast.expr, columns: Mapping[str, Value], memory: dict[str, State]) -> Value:
    # An inner function that called itself would keep the columns alive until a garbage collection.
    value = partial(_evaluate, columns=columns, memory=memory)
    match node:
        case ast.Name(name):
            return columns[name]
        case ast.Constant(constant):
            return np.float64(constant) if isinstance(constant, float) else constant
        case ast.UnaryOp(ast.Not(), operand):
            return ~as_logical(value(operand))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](as_number(value(operand)))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](as_number(value(left)), as_number(value(right)))
        case ast.BoolOp(sign, operands):
            return reduce(_OPERATORS[type(sign)], (as_logical(value(v)) for v in operands))
        case ast.Compare(left, [sign], [right]):
            return _compare(_OPERATORS[type(sign)], value(left), value(right))
        case ast.Call(ast.Name(name), arguments, keywords):
            given = [value(argument) for argument in arguments]
            named = {str(keyword.arg): value(keyword.value) for keyword in keywords}
            if name in LEARNING_FUNCTIONS:
                state = memory.setdefault(ast.dump(node), {})
                return _call(name, partial(LEARNING_FUNCTIONS[name], state), given, named)
            if name in FUNCTIONS:
                return _call(name, FUNCTIONS[name], given, named)
    raise TypeError("a formula does not know this syntax; compute it as a column of the data")


def _call(name: str, function: Callable[..., Value], given: list, named: dict) -> Value:
    try:
        return function(*given, **named)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:  # It came from inside the function.
            raise
    raise wrong_arguments(name, function)


def wrong_arguments(name: str, function: Callable[..., Value]) -> TypeError:
    """The error for a call that does not suit a formula's function."""
    expected = ", ".join(p for p in inspect.signature(function).parameters if p != "state")
    expected = expected.replace("_", ".").replace("boundary", "Boundary")
    return TypeError(f"write it as {name}({expected}), a column at a time")


def _compare(compare: Callable[..., Any], left: Value, right: Value) -> Value:
    sides = [
        side if isinstance(side, pd.Categorical | str) else as_number(side)
        for side in (left, right)
    ]
    factors = [side for side in sides if isinstance(side, pd.Categorical)]
    if not factors and isinstance(left, str) != isinstance(right, str):
        raise TypeError(
            "it compares numbers, dates or logicals with text. Remove the quotation marks; for a "
            "date, add the comparison to the data as a column"
        )
    if compare not in (operator.eq, operator.ne):
        if not all(factor.ordered for factor in factors):
            raise TypeError("the levels have no order; give one by pd.Categorical(ordered=True)")
    elif len(factors) == 2:  # pandas compares two factors only if they have the same levels.
        sides = [np.asarray(factor, object) for factor in factors]
    return as_logical(np.asarray(compare(*sides)), is_missing(left) | is_missing(right))
