"""Where a model parts from k-NN (Sections 6.6 and 6.7)."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from regbook.common.arguments import require_share
from regbook.models.assessment.plain_view import means, observed, plain_design
from regbook.models.base.fit import Fit
from regbook.models.inference.any_fit import as_fit
from regbook.models.neighbours.knn import KnnFit

__all__ = ["divergences"]


def yardstick(fit: Fit, knn: Any) -> Fit:
    """The fit to compare with: `knn` itself, or k-NN with that k, each row left out of its own."""
    if knn is None or isinstance(knn, Real):
        k: Any = min(int(np.sqrt(fit.nobs)), 100) if knn is None else knn
        return KnnFit(plain_design(fit), k, leave_one_out=True)
    knn = as_fit(knn, Fit)
    if not fit.design.index.equals(knn.design.index):
        raise ValueError(
            f"The two fits rest on different rows ({fit.nobs:,} and {knn.nobs:,}), or have them in "
            "another order. Fit both to the same table, after dropping its incomplete rows."
        )
    if not np.allclose(observed(fit), observed(knn), rtol=1e-9, atol=0):
        raise ValueError(
            f"The responses of {fit.formula!r} and {knn.formula!r} differ, so their fitted values "
            "cannot be compared. Use the same response, in the same units, for both."
        )
    return knn


def divergences(fit: Fit, knn: Fit | int | None = None, *, tail: float = 0.1) -> pd.DataFrame:
    """Where does a model part from k-NN? The table behind R's `regdiag` (Section 6.7.3.3).

    The first column is the model's fitted value minus k-NN's, both in the response's units, and
    then come the predictors. The last sorts the rows into three groups: the share `tail` at each
    end of the divergences, and the middle. `knn` is a k-NN fit, or a k (by default √n, up to 100).

    >>> table = rb.divergences(rb.lm("mpg ~ wt + hp", rb.load("mtcars")))
    >>> table["model against k-NN"].value_counts(sort=False).to_dict()
    {'lowest 10%': 4, 'middle 80%': 24, 'highest 10%': 4}
    """
    if require_share("tail", tail) >= 0.5:
        raise ValueError(f"tail is the share at each end, so it must be below 0.5; got {tail!r}.")
    fit = as_fit(fit, Fit)
    gap = means(fit) - means(yardstick(fit, knn))
    low, high = np.quantile(gap, [tail, 1 - tail])
    share, rest = f"{100 * tail:.3g}%", f"{100 - 200 * tail:.3g}%"
    names = pd.Index([f"lowest {share}", f"middle {rest}", f"highest {share}"])
    table = plain_design(fit).predictors.copy()
    table.insert(0, "model − k-NN", gap)
    table["model against k-NN"] = pd.Categorical.from_codes(1 - (gap < low) + (gap > high), names)
    return table
