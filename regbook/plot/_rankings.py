"""Models, or predictors, in order of a score."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from regbook.common.arguments import require_choice, require_result, require_whole
from regbook.common.text import literal
from regbook.models.assessment import importance as permutation
from regbook.models.assessment.comparison import Comparison
from regbook.plot._intervals import intervals

__all__ = ["comparison", "importance"]


def comparison(
    result: Comparison, measure: str | None = None, *, ax: Axes | None = None, **style: Any
) -> Axes:
    """Plot the scores from `rb.compare`, each with a bar of one standard error either side.

    `measure` is a column of the table. "behind" shows the gaps to the best model, whose bars are
    the ones to judge a difference by.

    >>> ax = comparison(rb.compare({"lm": rb.lm, "k-NN": rb.knn}, "mpg ~ wt", rb.load("mtcars")))
    """
    require_result(result, Comparison, "rb.compare()")
    table, measure = result.table, measure or result.measure
    require_choice("measure", measure, table.columns[::2])
    is_gap = measure == "behind"
    name = f"{result.measure} behind the best" if is_gap else f"held-out {measure}"
    return _bars(table[measure], table[f"{measure} s.e."], name, 0 if is_gap else None, ax, style)


def importance(fit: Any, *, most: int = 15, ax: Axes | None = None, **style: Any) -> Axes:
    """Plot the `most` important columns of a fit, or of a table from `rb.importance`.

    If some columns are left out, the title says how many there are.

    >>> ax = importance(rb.lm("mpg ~ wt + drat + qsec", rb.load("mtcars")))
    """
    table = fit if isinstance(fit, pd.DataFrame) else permutation.importance(fit)
    if list(table.columns) != ["importance", "std. error"]:
        raise TypeError("This takes a fit, or the table from rb.importance().")
    is_cut = len(table) > require_whole("most", most)
    top = table.nlargest(most, "importance") if is_cut else table
    name = f"{table.columns.name} when shuffled"
    ax = _bars(top["importance"], top["std. error"], name, 0, ax, style)
    if is_cut:
        ax.set_title(f"The {len(top):,} most important of {len(table):,} columns")
    return ax


def _bars(
    values: pd.Series, se: pd.Series, name: str, line: float | None, ax: Axes | None, style: dict
) -> Axes:
    table = pd.DataFrame({"estimate": values, "lower": values - se, "upper": values + se})
    ax = intervals(table, reference=line, ax=ax, **style)
    ax.set_xlabel(literal(f"{name}, ± one standard error"))
    return ax
