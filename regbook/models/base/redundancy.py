"""Columns that follow from the ones before, and new rows in which they no longer do."""

from collections.abc import Iterable

import numpy as np

from regbook.models.base.least_squares import COLLINEAR


def redundancy_notes(names: Iterable[str]) -> list[str]:
    """Name the redundant columns, if there are any."""
    listed = ", ".join(names)
    return [f"Redundant, given the columns before: {listed}"] if listed else []


def broken_redundancies(fitted: np.ndarray, kept: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Mark, in each new row, the redundant columns that do not follow from the `kept` as before.

    `fitted` is the fitted design matrix, or its `qr_factor`.
    """
    size = np.linalg.norm(fitted[:, kept], axis=0)
    relation = np.linalg.lstsq(fitted[:, kept] / size, fitted[:, ~kept])[0]
    scaled = new[:, kept] / size
    gap = abs(scaled @ relation - new[:, ~kept])
    slack = 100 * COLLINEAR * np.linalg.norm(fitted[:, ~kept], axis=0)
    return gap > slack + 100 * COLLINEAR * abs(scaled) @ abs(relation)
