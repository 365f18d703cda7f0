"""Whether two fits can be tested against each other: the same rows, and nested models."""

from operator import attrgetter
from typing import Any

import numpy as np

from regbook.formula import Design
from regbook.formula.row_order import by_label
from regbook.models.base.basis import Basis
from regbook.models.regression.mixed import MixedFit
from regbook.models.regression.nonlinear import NonlinearFit


def require_same_rows(small: Any, large: Any) -> np.ndarray:
    """Return, for each of the larger fit's rows, its position in the smaller."""
    one, other = small.design, large.design
    order = np.empty(len(other), int)
    if len(one) == len(other):
        order[by_label(other.index)] = by_label(one.index)
    if len(one) != len(other) or not one.index[order].equals(other.index):
        raise ValueError(
            f"The fits are to different rows ({len(one):,} and {len(other):,}), most often because "
            "a predictor has missing values. Refit the smaller to the larger's rows: "
            "small.refit(data.loc[large.fittedvalues.index])."
        )
    for what, values in (("responses", attrgetter("numbers")), ("weights", _weights)):
        if not np.allclose(values(one)[order], values(other), rtol=1e-9, atol=0):
            raise ValueError(f"The fits have different {what}. A test needs the same in both.")
    return order


def _weights(rows: Design) -> np.ndarray:
    return np.ones(len(rows)) if rows.weights is None else rows.weights


def nested_within(small: Any, large: Any, order: np.ndarray) -> np.ndarray | None:
    """Return the matrix that makes the smaller fit's columns from the larger's, if one does.

    Curves have no columns. One is nested in another that can take exactly its fitted shape.
    """
    if isinstance(large, NonlinearFit):
        if not large.can_reproduce(small.fittedvalues.to_numpy()[order], small.params):
            raise ValueError(
                f"The fits are not nested: no parameters of {large.formula!r} give the other's "
                "curve. Choose between them by aic, or with rb.compare()."
            )
        return None
    basis, x = Basis(large.design.x.to_numpy()), small.design.x.loc[:, small.kept].iloc[order]
    shift = (small.design.offset * np.ones(len(x)))[order] - large.design.offset
    columns = np.column_stack([x, shift])
    parts = basis.x.T @ columns / len(x)
    beyond, sizes = np.linalg.norm([columns - basis.x @ parts, columns], axis=1)
    lacking = np.append(x.columns, "offset")[beyond > 1e-6 * sizes].tolist()
    if isinstance(large, MixedFit):
        lacking += small.random_effects_beyond(large, order)
    if lacking:
        raise ValueError(
            f"The fits are not nested: {large.formula!r} lacks the other's {lacking[0]!r}. Add "
            "that, or choose between them by aic, or with rb.compare()."
        )
    return basis.restore(parts[:, :-1])
