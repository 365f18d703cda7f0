"""Reading any model's formula on a whole table, before the model is fitted to parts of it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from regbook.formula import Design, design
from regbook.formula.coding import Coding
from regbook.formula.groups_and_instruments import (
    has_groups,
    has_instruments,
    with_dot_leaving,
    with_groups,
    with_instruments,
)
from regbook.formula.response import ResponseKind, code_response
from regbook.models.classification.estimator import as_model
from regbook.models.regression.curves import Curve


def model_and_options(model: Any, options: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Return a function of a formula and a table, and its options, those in a `partial` too."""
    model = as_model(model)
    if isinstance(model, partial):
        return partial(model.func, *model.args), {**model.keywords, **options}
    return model, dict(options)


def leaving_out(formula: str, groups: Any) -> str:
    """Keep a `.` from taking in the column that names the groups."""
    return with_dot_leaving(formula, [groups]) if isinstance(groups, str) else formula


def whole_design(formula: str, data: pd.DataFrame, options: Mapping[str, Any]) -> Design:
    """Return the design that a model with these options would make."""
    weights = options.get("weights")
    if "start" in options:
        curve = Curve(formula, data, options["start"], weights)
        curve.at(curve.start, curve.design)  # Now mean(x) and its like have seen every row.
        return curve.design
    if has_groups(formula):
        return with_groups(formula, data)
    if has_instruments(formula):
        return with_instruments(formula, data)
    return design(formula, data, response="trials", weights=weights, allow_offset=True)


def with_response_like(whole: Design, part: Design) -> Design:
    """Code the response of a `whole_design` as a model coded it on some of the rows."""
    if part.classes is None:
        numbers = whole.y if whole.classes is None else whole.y.astype(float)  # True counts 1.
        return replace(whole, y=numbers, classes=None)
    kind: ResponseKind = "classes" if part.y.dtype == "category" else "binary"
    values = whole.y.array if whole.classes is not None else whole.y.to_numpy()
    coded, classes = code_response(whole.response, values, kind)
    return replace(whole, y=pd.Series(coded, whole.index, name=whole.y.name), classes=classes)


def shared_coding(whole: Design) -> Coding:
    """Gather all that a design and its companion learnt from the whole table."""
    own, other = whole.coding, (whole if whole.companion is None else whole.companion).coding
    return replace(own, levels={**own.levels, **other.levels}, memory=own.memory | other.memory)
