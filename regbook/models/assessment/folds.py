"""Dealing rows into folds, and the loop over them that all cross-validation shares."""

from collections.abc import Callable
from copy import copy
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from regbook.arguments import generator_from, require_whole
from regbook.formula import Design
from regbook.formula.designs import outcomes
from regbook.formula.group_labels import group_codes
from regbook.formula.row_order import by_label
from regbook.progress import progress
from regbook.quiet import quietly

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


def deal(rows: Design, folds: Any, seed: Any, groups: Any = None) -> Folds:
    """Deal the table's rows, or its `groups`, into folds, and keep the complete ones.

    `folds` is their number, or one of scikit-learn's splitters.
    """
    if hasattr(folds, "get_n_splits"):
        return _split_by(folds, rows, seed, groups)
    if groups is not None:
        dealt = outcomes(rows, rows.data)
        codes = group_codes(dealt, groups, "groups")
        count = int(codes.max()) + 1
        require_whole(f"With {count:,} groups, folds", folds, 2, count)
        fold = np.zeros(len(rows.data), int)
        fold[dealt.complete] = shuffled(pd.DataFrame({"": range(count)}), seed)[1][codes] % folds
        return numbered(fold[rows.complete])
    places, permutation = shuffled(rows.data, seed)
    if require_whole("folds", folds, 2, len(places)) >= len(rows):
        return numbered(np.arange(len(rows)))
    fold = np.zeros(len(rows.data), int)
    fold[places] = permutation % folds
    return numbered(fold[rows.complete])


def _split_by(splitter: Any, rows: Design, seed: Any, groups: Any) -> Folds:
    """The splitter sees the rows in the table's order, which may be that of time."""
    if isinstance(splitter, type):
        raise TypeError(f"Give the splitter its brackets, as in folds={splitter.__name__}().")
    if getattr(splitter, "shuffle", True) and getattr(splitter, "random_state", 0) is None:
        splitter = copy(splitter)
        splitter.random_state = require_whole("seed", seed, 0, 2**32 - 1)
    dealt = outcomes(rows, rows.data)
    codes = None if groups is None else group_codes(dealt, groups, "groups")
    places, folds = np.flatnonzero(dealt.complete), []
    with quietly():
        for train, held in splitter.split(places[:, None], dealt.numbers, codes):
            if codes is not None and np.isin(codes[held], codes[train]).any():
                raise ValueError(
                    f"{type(splitter).__name__} puts rows of one group on both sides of a split. "
                    "Use GroupKFold or StratifiedGroupKFold, or a number of folds."
                )
            folds.append((among_complete(rows, places[train]), among_complete(rows, places[held])))
    if not (folds := [(train, held) for train, held in folds if len(train) and len(held)]):
        raise ValueError("No split has complete rows on both sides. Try fewer splits.")
    return folds


def method_name(folds: Any, groups: Any = None) -> str:
    """Say how the rows were dealt."""
    name = f"{folds}-fold cross-validation"
    if hasattr(folds, "get_n_splits"):
        name = f"Cross-validation by {type(folds).__name__}"
    return name if groups is None else f"{name}, keeping groups whole"


def among_complete(rows: Design, positions: np.ndarray) -> np.ndarray:
    """Turn positions in the table into positions in the design, dropping incomplete rows."""
    return (rows.complete.cumsum() - 1)[positions[rows.complete[positions]]]


def numbered(fold: np.ndarray) -> Folds:
    """Hold out in turn the rows that share a number."""
    if not np.ptp(fold):
        raise ValueError("All the complete rows fell in one fold. Try more folds, or another seed.")
    return [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in np.unique(fold)]


def by_class(rows: Design, order: np.ndarray, count: int) -> Folds:
    """Deal the rows in the given order, spreading every class evenly over the folds."""
    return numbered(np.argsort(order[rows.numbers[order].argsort(kind="stable")]) % count)


def each_fold(rows: Design, folds: Folds, work: Callable[[Design, Design], Result]) -> list[Result]:
    """Return `work(training rows, held-out rows)` for each fold."""
    return [
        work(rows.take(train), rows.take(held)) for train, held in progress(folds, label="Folds")
    ]
