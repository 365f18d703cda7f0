"""The design of a model that statsmodels built from a formula, with its own columns and names."""

import ast
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import patsy

from regbook.formula.coding import Coding
from regbook.formula.designs import Design, design, gaps_in
from regbook.formula.expressions import Expression
from regbook.formula.parse import Formula, Term, term_label
from regbook.formula.rows import Rows
from regbook.formula.table import Table, as_frame

_MATRIX, _OFFSET = (Expression(name, name, (), ast.Name(name)) for name in ("matrix", "offset"))


@dataclass(frozen=True)
class _Coding(Coding):
    """`spec` is patsy's or formulaic's account of the columns, and `slices` those of each term."""

    spec: Any = None
    slices: dict[Term, slice] = field(default_factory=dict)

    @cached_property
    def term_columns(self) -> dict[str, list[str]]:
        return {term_label(term): self.columns[at].tolist() for term, at in self.slices.items()}

    @cached_property
    def columns(self) -> pd.Index:
        return pd.Index(self.spec.column_names)

    def matrix(self, values: Any, rows: int) -> np.ndarray:
        return values[_MATRIX]


@dataclass(frozen=True, eq=False, repr=False)
class _Design(Design):
    coding: _Coding

    def encode(self, new: Any, *, drop_unseen: bool = False) -> Rows:
        if self.formula.offsets:
            raise ValueError(
                "This fit was given its offset as numbers, so new rows have none. Fit it with "
                "rb.glm(), and write offset(...) in the formula."
            )
        table, spec = as_frame(new), self.coding.spec
        numbered = table.reset_index(drop=True)
        if isinstance(spec, patsy.DesignInfo):
            x = patsy.dmatrix(spec, numbered, return_type="dataframe")
        else:
            x = spec.get_model_matrix(numbered, output="pandas")
        complete = np.isin(np.arange(len(table)), x.index)
        return Rows(self.coding, {_MATRIX: x.to_numpy(float)}, table.index, complete)


def design_of(model: Any, weights: np.ndarray | None, offset: np.ndarray | None) -> Design:
    """Describe the rows and columns of a model made by `from_formula`."""
    table, spec = Table(model.data.frame), model.data.model_spec
    complete = np.ones(len(table.frame), bool)
    complete[getattr(model.data, "missing_row_idx", [])] = False
    if complete.sum() != len(model.endog) or model.exog.shape[1] != len(spec.column_names):
        raise ValueError("The table has changed since statsmodels fitted it. Fit it again.")
    slices, intercept = {}, False
    for term, columns in spec.term_slices.items():
        if [_code(factor) for factor in term.factors] in ([], ["1"]):
            intercept = True
        else:
            variables = (
                getattr(f, "variable", None) or _variable(_code(f), table.names)
                for f in term.factors
            )
            slices[tuple(variables)] = columns
    response = _variable(str(model.formula).partition("~")[0].strip(), table.names)
    offsets = () if offset is None else (_OFFSET,)
    formula = Formula(
        str(model.formula),
        response,
        tuple(slices),
        intercept,
        offsets,
        tuple(dict.fromkeys(v for term in slices for v in term)),
        (),
    )
    alone = [v for v in formula.predictors if v.label in table.names]
    columns = table.read(v.label for v in alone)
    levels = {v: columns[v.label].categories for v in alone if columns[v.label].dtype == "category"}
    coding = _Coding(formula, levels, {}, frozenset(), {}, spec=spec, slices=slices)
    values = {_MATRIX: model.exog} if offset is None else {_MATRIX: model.exog, _OFFSET: offset}
    y = pd.Series(model.endog, table.frame.index[complete], float, response.label)
    frame = table.frame.copy(deep=False)
    rows = _Design(coding, values, frame.index, complete, frame, y, None, weights)
    return _with_classes(replace(rows, gaps=gaps_in(frame, [rows], complete)))


def _code(factor: Any) -> str:
    return getattr(factor, "code", str(factor))


def _variable(code: str, names: list[str]) -> Expression:
    """Describe some Python code by the columns that it mentions, by name or as `Q("name")`."""
    with suppress(SyntaxError):
        if code not in names:
            tree = ast.parse(code, mode="eval").body
            calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
            called = [call.func for call in calls]
            found = [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and n not in called]
            found += [ast.literal_eval(c.args[0]) for c in calls if ast.unparse(c.func) == "Q"]
            return Expression(
                code, code, tuple(dict.fromkeys(n for n in found if n in names)), tree
            )
    return Expression.column(code)


def _with_classes(rows: Design) -> Design:
    """Name the classes that statsmodels numbered. Of "no" and "yes", it takes "no" as 1."""
    with suppress(ValueError):  # The response is then beyond our formulas, and stays as numbers.
        table = rows.data[rows.complete]
        ours = design(f"{rows.y.name} ~ 1", table, response="either")
        if ours.classes is not None and len(ours) == len(rows):
            labels = ours.y.groupby(rows.y.to_numpy()).unique()
            if labels.index.tolist() == [0, 1] and (labels.map(len) == 1).all():
                return replace(rows, classes=pd.Index([label for (label,) in labels]))
    return rows
