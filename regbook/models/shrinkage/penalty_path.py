"""What ridge, the LASSO and the elastic net share: a path of fits, labelled by λ."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from regbook.common.text import some_of
from regbook.formula import Design, Rows
from regbook.formula.gaps import rows_note
from regbook.formula.limits import require_memory
from regbook.models.assessment.folds import deal, each_fold, method_name
from regbook.models.base.classifier import Classifier
from regbook.models.base.fit import Fit, success_notes
from regbook.models.base.summary import Summarised, Summary
from regbook.models.shrinkage.penalty_choice import PenaltyChoice

_ROWS_SHOWN, _COLUMNS_SHOWN = 6, 8


def require_penalties(name: str, values: Any) -> np.ndarray:
    """Return one or more values of λ as an array, if each is finite and none is negative."""
    penalties = np.atleast_1d(values)
    numeric = penalties.dtype.kind in "iuf" and penalties.ndim == 1 and penalties.size
    if not (numeric and np.isfinite(penalties).all() and penalties.min() >= 0):
        raise ValueError(f"{name} must be finite numbers, 0 or more; got {values!r}.")
    return penalties.astype(float)


class PenalisedFit(Fit):
    """The fit at one `penalty`. Its `params` are biased by design, and have no standard errors."""

    def __init__(self, path: "PenaltyPath", penalty: float, params: np.ndarray) -> None:
        super().__init__(path.design)
        self.title, self.penalty = f"{path.method} at λ = {penalty:.4g}", penalty
        self.params = pd.Series(params, path.design.coding.columns)
        self._path = path

    def _predict(self, rows: Rows) -> np.ndarray:
        return self._path._mean(rows.alike(rows.x.to_numpy() @ self.params.to_numpy()))

    def _refit(self, design: Design) -> "PenalisedFit":
        return self._path._refit(design, self.penalty).at(self.penalty)

    def _table(self) -> pd.DataFrame:
        return self.params[self.params != 0].to_frame("estimate")

    def _notes(self) -> list[str]:
        zeros = int((self.params.iloc[1:] == 0).sum())
        notes = [f"Slopes of exactly zero, not shown: {zeros:,}"] if zeros else []
        return notes + self._path._notes()


class PenalisedLogit(PenalisedFit, Classifier):
    """The fit at one `penalty` to two classes. `predict` gives the chance of the second."""


class PenaltyPath(Summarised):
    """Penalised fits, one for each of `lambdas`. A subclass gives `method` and `_fit_some_rows`.

    `params` has a row for each fit and a column for each predictor, in the data's units.
    `intercepts`, which are never penalised, go with its rows.
    """

    method: str
    lambdas: pd.Series
    params: pd.DataFrame
    intercepts: pd.Series

    def __init__(self, design: Design) -> None:
        if not design.formula.intercept or not design.formula.terms:
            raise ValueError(
                f"{self.method} needs an intercept, which it leaves unpenalised, and at least one "
                f"predictor; got {design.formula.text!r}."
            )
        self.design, self.formula = design, design.formula.text
        self.nobs, self.dropped = len(design), design.dropped
        if self.nobs < 3:
            raise ValueError(f"{self.method} needs at least 3 complete rows; got {self.nobs}.")
        self._names = design.coding.columns[1:]
        self._require_room(4 * self.nobs)
        self._x, self._y = design.x.to_numpy()[:, 1:], design.y.to_numpy()
        self._require_sane_units()

    @cached_property
    def spreads(self) -> pd.Series:
        """The predictors' standard deviations (divisor n - 1)."""
        return pd.Series(self._x.std(axis=0, ddof=1), self._names)

    @property
    def standardised(self) -> pd.DataFrame:
        """`params` for each standard deviation of the predictor, so that sizes can be compared."""
        return self.params * self.spreads

    @property
    def df(self) -> pd.Series:
        """The number of nonzero slopes, plus 1 for the intercept."""
        return (self.params != 0).sum(axis=1).rename("df") + 1

    @property
    def grid(self) -> np.ndarray:
        """The values of λ that cross-validation tries by default."""
        return self.lambdas.to_numpy()

    def at(self, penalty: float) -> PenalisedFit:
        """Return the one fit at λ = `penalty`, which need not be among `lambdas`."""
        kind = PenalisedLogit if self._is_logit else PenalisedFit
        return kind(self, penalty, self.coefficients([penalty])[0])

    def coefficients(self, penalties: Any) -> np.ndarray:
        """Return a plain array with a row for each λ given: the intercept, then the slopes."""
        return self._fit_all_rows(require_penalties("penalty", penalties))

    def predict(self, new: Any) -> pd.DataFrame:
        """Predict each new row from every fit: a column for each row of `params`."""
        rows = self.design.encode(new)
        linear = rows.predictors.to_numpy() @ self.params.to_numpy().T + self.intercepts.to_numpy()
        return rows.spread(self._mean(rows.alike(linear))).set_axis(self.params.index, axis=1)

    def cross_validate(
        self, *, folds: Any = 10, seed: Any = 0, groups: Any = None, lambdas: Any = None
    ) -> PenaltyChoice:
        """Choose among `lambdas`, by default `grid` (Section 8.3.2).

        Each fold is centred, scaled and fitted afresh. `folds`, `seed` and `groups` are as in
        `rb.cross_validate`. The error is the mean squared error, or for two classes the deviance.
        """
        tried = np.unique(require_penalties("lambdas", self.grid if lambdas is None else lambdas))

        def mean_losses(training: Design, held: Design) -> np.ndarray:
            self._require_room(len(tried), 3 * len(tried) * len(held))
            fits = self._fit_some_rows(training.predictors.to_numpy(), training.y.to_numpy(), tried)
            return self._loss(held.y.to_numpy()[:, None], held.x.to_numpy() @ fits.T).mean(axis=0)

        dealt = deal(self.design, folds, seed, groups)
        by_fold = each_fold(self.design, dealt, mean_losses)
        sizes = [self.design.complete[held].sum() for _, held in dealt]
        errors = np.average(by_fold, axis=0, weights=sizes)
        se = np.sqrt(np.average((by_fold - errors) ** 2, axis=0, weights=sizes) / (len(dealt) - 1))
        return self._choice(method_name(folds, groups), tried, errors, se)

    def summary(self) -> Summary:
        """Show the slopes at a few values of λ, spread along the path."""
        places = np.unique(np.linspace(0, len(self.params) - 1, _ROWS_SHOWN).round().astype(int))
        table = self.params.iloc[places, :_COLUMNS_SHOWN]
        shown = f"Shown: {len(table)} of {len(self.params):,} values of λ"
        if table.shape[1] < len(self._names):
            shown += f" and {table.shape[1]} of {len(self._names):,} slopes"
        notes = [rows_note(self.design), *self._notes()]
        if table.size < self.params.size:
            notes.append(f"{shown}; params has them all")
        return Summary(f"{self.method}: {self.formula}", table, notes)

    def _fit_some_rows(self, x: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        """Fit some rows: for each penalty, a row with the intercept and the slopes."""
        raise NotImplementedError

    def _refit(self, design: Design, penalty: float) -> "PenaltyPath":
        """The same kind of path for other rows, as far as `penalty`."""
        raise NotImplementedError

    def _fit_all_rows(self, penalties: np.ndarray) -> np.ndarray:
        return self._fit_some_rows(self._x, self._y, penalties)

    def _store_fits(
        self, penalties: np.ndarray, fits: np.ndarray, index: pd.Index | None = None
    ) -> None:
        index = pd.Index(penalties, name="λ") if index is None else index
        self.lambdas = pd.Series(penalties, index, name="λ")
        self.intercepts = pd.Series(fits[:, 0], index, name="Intercept")
        self.params = pd.DataFrame(fits[:, 1:], index, self._names, copy=False)

    def _choice(
        self, method: str, tried: np.ndarray, errors: np.ndarray, se: np.ndarray
    ) -> PenaltyChoice:
        index = pd.Index(tried, name="λ")
        measure = "mean deviance" if self._is_logit else "mean squared error"
        return PenaltyChoice(
            self, method, pd.Series(errors, index, name=measure), pd.Series(se, index, name="s.e.")
        )

    def _require_sane_units(self) -> None:
        """Refuse a column whose squares would overflow or vanish. A few rows show its units."""
        sizes = np.append(abs(self._x[:: 1 + self.nobs // 100]).max(axis=0), abs(self._y).max())
        if (extreme := (sizes > 1e100) | ((sizes > 0) & (sizes < 1e-100))).any():
            name = [*self._names, self.design.y.name][extreme.argmax()]
            raise ValueError(f"{name!r} is too large or too small to square. Change its units.")

    def _require_room(self, rows: int, other_cells: int = 0) -> None:
        what = f"{self.method} with {self.nobs:,} rows and {len(self._names):,} predictors"
        size = 8 * (rows * len(self._names) + other_cells)
        require_memory(size, what, "Use fewer terms, rows or values of λ.")

    @property
    def _is_logit(self) -> bool:
        return self.design.classes is not None

    def _mean(self, linear: np.ndarray) -> np.ndarray:
        return special.expit(linear) if self._is_logit else linear

    def _loss(self, y: np.ndarray, linear: np.ndarray) -> np.ndarray:
        return 2 * (np.logaddexp(0, linear) - y * linear) if self._is_logit else (y - linear) ** 2

    def _notes(self) -> list[str]:
        notes = success_notes(self.design)
        constant = self._names[np.ptp(self._x, axis=0) == 0]
        if len(constant):
            names = some_of(constant, _COLUMNS_SHOWN)
            notes.append(f"Constant, and so given a slope of zero: {names}")
        return notes
