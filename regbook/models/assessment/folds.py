"""Dealing rows into folds, and the loop over them that all cross-validation shares."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from regbook.arguments import generator_from, require_whole
from regbook.formula import Design
from regbook.formula.row_order import by_label
from regbook.progress import progress

Result = TypeVar("Result")

# For each fold, the positions among a design's rows of those to train on and those to hold out.
Folds = list[tuple[np.ndarray, np.ndarray]]


def shuffled(table: pd.DataFrame, seed: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of a table's rows, and a random permutation of as many.

    Every model of a table then gets the same deal, whichever rows it has to leave out. Empty rows
    take no part. The rows are in order of their labels, so sorting the table changes nothing; but
    for an `RRandom` seed they are as they stand, as in R.
    """
    as_in_r = hasattr(seed, "sample")
    rows = np.arange(len(table)) if as_in_r else by_label(table.index)
    if table.shape[1] and table.iloc[:, 0].hasnans:
        rows = rows[table.notna().any(axis=1).to_numpy()[rows]]
    return rows, seed.sample(len(rows)) if as_in_r else generator_from(seed).permutation(len(rows))


def deal(rows: Design, folds: int, seed: Any) -> Folds:
    """Deal the table's rows at random into `folds` parts, and keep the complete ones."""
    places, permutation = shuffled(rows.data, seed)
    if require_whole("folds", folds, 2, len(places)) >= len(rows):
        return numbered(np.arange(len(rows)))
    fold = np.zeros(len(rows.data), int)
    fold[places] = permutation % folds
    return numbered(fold[rows.complete])


def among_complete(rows: Design, positions: np.ndarray) -> np.ndarray:
    """Turn positions in the table into positions in the design, dropping incomplete rows."""
    return (rows.complete.cumsum() - 1)[positions[rows.complete[positions]]]


def numbered(fold: np.ndarray) -> Folds:
    """Hold out in turn the rows that share a number."""
    if not np.ptp(fold):
        raise ValueError("All the complete rows fell in one fold. Try more folds, or another seed.")
    return [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in np.unique(fold)]


def each_fold(rows: Design, folds: Folds, work: Callable[[Design, Design], Result]) -> list[Result]:
    """Return `work(training rows, held-out rows)` for each fold."""
    return [
        work(rows.take(train), rows.take(held)) for train, held in progress(folds, label="Folds")
    ]
