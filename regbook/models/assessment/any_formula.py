"""Reading any model's formula on a whole table, before the model is fitted to parts of it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from regbook.formula import Design, design
from regbook.formula.groups_and_instruments import (
    has_groups,
    has_instruments,
    with_groups,
    with_instruments,
)
from regbook.models.regression.curves import Curve


def is_plain(formula: str, options: Mapping[str, Any]) -> bool:
    """Tell whether a formula is a list of terms, with no bar and no parameters to `start`."""
    return not ("start" in options or has_groups(formula) or has_instruments(formula))


def whole_designs(formula: str, data: pd.DataFrame, options: Mapping[str, Any]) -> list[Design]:
    """Return the model's design, and then any of its groups or instruments."""
    weights = options.get("weights")
    if is_plain(formula, options):
        return [design(formula, data, response="either", weights=weights, allow_offset=True)]
    if "start" in options:
        curve = Curve(formula, data, options["start"], weights)
        curve.at(curve.start, curve.design)  # Now mean(x) and its like have seen every row.
        return [curve.design]
    split = with_groups if has_groups(formula) else with_instruments
    return list(split(formula, data)[:2])
