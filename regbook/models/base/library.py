"""`fit.library`: statsmodels' own fit of the same model, in the data's units and by its names."""

from collections.abc import Callable
from typing import Any

import numpy as np
import statsmodels.formula

from regbook.formula.table import as_frame
from regbook.models.base.patsy_terms import design_info

# From the name of a member of the results, why it cannot be right for a fit; or None if it can.
Objection = Callable[[str], str | None]


def library_model(fit: Any, kind: type, y: Any = None, **options: Any) -> Any:
    """Set up a statsmodels model as `from_formula` would, without the redundant columns."""
    if statsmodels.formula.options.formula_engine != "patsy":
        raise ValueError(
            "fit.library needs statsmodels' default way of reading formulas. Set "
            'statsmodels.formula.options.formula_engine = "patsy".'
        )
    if errors := fit._estimates.errors:
        raise ValueError(
            f"statsmodels' result would not have these standard errors ({errors}). Take .library "
            "from the plain fit."
        )
    rows = fit.design
    model = kind(rows.y if y is None else y, rows.x.loc[:, fit.kept], **options)
    model.formula, model.data.frame = fit.formula, rows.data[rows.complete]
    model.data.model_spec = design_info(rows.coding, fit.kept)
    return model


def require_agreement(ours: Any, theirs: Any, slack: Any) -> None:
    """Refuse a fit in the data's units that has strayed from the one on well-posed input."""
    if not np.all(abs(np.asarray(theirs) - np.asarray(ours)) <= np.nan_to_num(slack, nan=np.inf)):
        raise ValueError(
            "statsmodels cannot fit this model accurately in the data's own units. Bring the "
            "columns to like sizes, with scale() or poly(), and fit again."
        )


def require_same_estimates(fit: Any, results: Any) -> None:
    """Apply `require_agreement` to the coefficients and their standard errors."""
    params, bse = fit.params[fit.kept], fit.bse[fit.kept]
    rounding = (
        1e-9 * np.linalg.norm(results.model.endog) / np.linalg.norm(results.model.exog, axis=0)
    )
    require_agreement(params, results.params, 1e-4 * bse + 1e-9 * abs(params) + rounding)
    require_agreement(bse, results.bse, 1e-4 * bse + rounding)


class Guarded:
    """Joins statsmodels' wrapper of a result, to refuse what would be wrong for the fit."""

    _fit: Any
    _objection: Objection
    _results: Any

    def __getattribute__(self, name: str) -> Any:
        objection = object.__getattribute__(self, "__dict__").get("_objection")
        if objection and not name.startswith("_") and (reason := objection(name)):
            raise AttributeError(f"{name} is not offered for this fit: {reason}")
        return super().__getattribute__(name)

    def __reduce__(self) -> tuple:
        """statsmodels would restore a pickle by parsing the formula, and so reorder the columns."""
        return getattr, (self._fit, "library")

    def predict(self, exog: Any = None, transform: bool = True, *more: Any, **options: Any) -> Any:
        """Predict as statsmodels does, adding any `offset()` in the formula."""
        if exog is None or not transform:
            return self._predict(exog, transform, None, *more, **options)
        rows = self._checked(exog)
        table = as_frame(exog)[rows.complete]
        return rows.spread(self._predict(table, True, self._offset(rows), *more, **options))

    def get_prediction(self, exog: Any = None, *more: Any, **options: Any) -> Any:
        """Predict with intervals as statsmodels does, adding any `offset()` in the formula."""
        if exog is None or not options.get("transform", True):
            return self._get_prediction(exog, None, *more, **options)
        rows = self._checked(exog)
        table = as_frame(exog)[rows.complete]
        return self._get_prediction(table, self._offset(rows), *more, **options)

    def _predict(self, exog: Any, transform: bool, offset: Any, *more: Any, **options: Any) -> Any:
        given = {} if offset is None else {"offset": offset}
        return self._results.predict(exog, transform, *more, **given | options)

    def _get_prediction(self, exog: Any, offset: Any, *more: Any, **options: Any) -> Any:
        given = {} if offset is None else {"offset": offset}
        return self._results.get_prediction(exog, *more, **given | options)

    def _checked(self, new: Any) -> Any:
        rows = self._fit.design.encode(new)
        self._fit._require_estimable(rows)
        return rows

    def _offset(self, rows: Any) -> np.ndarray | None:
        return rows.offset if rows.coding.formula.offsets else None


def guarded(
    fit: Any, results: Any, objection: Objection | None = None, guard: type = Guarded
) -> Any:
    """Return the same results, in a subclass of their wrapper that has the `guard`'s methods."""
    wrapper = type(results)
    offered = type(wrapper.__name__, (guard, wrapper), {})(results._results)
    offered._fit, offered._objection = fit, objection
    return offered
