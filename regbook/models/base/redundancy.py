"""Columns that follow from the ones before, and new rows in which they no longer do."""

from collections.abc import Iterable

import numpy as np

from regbook.formula import Rows
from regbook.models.base.fit import Fit
from regbook.models.base.least_squares import COLLINEAR


class RedundancyAware(Fit):
    """A fit that leaves out such columns, and so cannot predict such rows."""

    @property
    def _fitted_columns(self) -> np.ndarray:
        return self.design.x.to_numpy()

    def _broken(self, rows: Rows) -> np.ndarray:
        if self.kept.all():
            return np.zeros((len(rows), 0), bool)
        return broken_redundancies(self._fitted_columns, self.kept, rows.x.to_numpy())

    def _is_estimable(self, rows: Rows) -> np.ndarray:
        return np.logical_not(self._broken(rows).any(axis=1))

    def _require_estimable(self, rows: Rows) -> None:
        if rows is not vars(self).get("design") and (broken := self._broken(rows)).any():
            row, column = np.argwhere(broken)[0]
            raise ValueError(
                f"Row {rows.index[row]} cannot be predicted. In the fitted data, "
                f"{rows.coding.columns[~self.kept][column]!r} was constant or followed from other "
                "columns, so its own effect is unknown, and this row breaks that pattern. "
                "Refit without that term."
            )


def redundancy_notes(names: Iterable[str]) -> list[str]:
    """Name the redundant columns, if there are any."""
    listed = ", ".join(names)
    return [f"Redundant, given the columns before: {listed}"] if listed else []


def broken_redundancies(fitted: np.ndarray, kept: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Mark, in each new row, the redundant columns that do not follow from the `kept` as before.

    `fitted` is the fitted design matrix, or its `triangle`.
    """
    size = np.linalg.norm(fitted[:, kept], axis=0)
    relation = np.linalg.lstsq(fitted[:, kept] / size, fitted[:, ~kept])[0]
    scaled = new[:, kept] / size
    gap = abs(scaled @ relation - new[:, ~kept])
    slack = 100 * COLLINEAR * np.linalg.norm(fitted[:, ~kept], axis=0)
    return gap > slack + 100 * COLLINEAR * abs(scaled) @ abs(relation)
