"""`fit.library`: statsmodels' own fit of the same model, in the data's units and by its names."""

from typing import Any

import numpy as np
import patsy
import statsmodels.formula
from statsmodels.base.data import PandasData

from regbook.formula.coding import Coding
from regbook.models.base.patsy_terms import design_info


class NoLibraryError(AttributeError, ValueError):
    """statsmodels' own result would mislead for this fit."""


class _FormulaData(PandasData):
    """A model's data. To restore a pickle, statsmodels' class would parse an R formula by patsy."""

    coding: Coding

    @property
    def model_spec(self) -> patsy.DesignInfo:
        return design_info(self.coding)


def library_model(fit: Any, kind: type, y: Any = None, **options: Any) -> Any:
    """Set up a statsmodels model as `from_formula` would."""
    fit.estimates.require_estimates()
    if statsmodels.formula.options.formula_engine != "patsy":
        raise NoLibraryError(
            "fit.library needs statsmodels' default way of reading formulas. Set "
            'statsmodels.formula.options.formula_engine = "patsy".'
        )
    if errors := fit.estimates.errors:
        raise NoLibraryError(
            f"statsmodels' result would not have these standard errors ({errors}). Take .library "
            "from the plain fit."
        )
    if not fit.kept.all():
        raise NoLibraryError(
            f"{fit.coding.columns[~fit.kept][0]!r} is redundant. statsmodels would spread an "
            "effect over such columns, and predict rows that no fit can. Drop that term or merge "
            "its levels, and take .library from the new fit."
        )
    rows = fit.design
    model = kind(rows.y if y is None else y, rows.x.copy(), **options)
    model.formula, model.data.frame = fit.formula, rows.data[rows.complete]
    model.data.__class__, model.data.coding = _FormulaData, rows.coding
    return model


def require_agreement(ours: Any, theirs: Any, slack: Any) -> None:
    """Refuse a fit in the data's units that has strayed from the one on well-posed input."""
    if not np.all(abs(np.asarray(theirs) - np.asarray(ours)) <= np.nan_to_num(slack, nan=np.inf)):
        raise NoLibraryError(
            "statsmodels cannot fit this model accurately in the data's own units. Bring the "
            "columns to like sizes, with scale() or poly(), and fit again."
        )


def require_same_estimates(fit: Any, results: Any) -> None:
    """Apply `require_agreement` to the coefficients and their standard errors."""
    params, bse = fit.params, fit.bse
    rounding = (
        1e-9 * np.linalg.norm(results.model.endog) / np.linalg.norm(results.model.exog, axis=0)
    )
    require_agreement(params, results.params, 1e-4 * bse + 1e-9 * abs(params) + rounding)
    require_agreement(bse, results.bse, 1e-4 * bse + rounding)
