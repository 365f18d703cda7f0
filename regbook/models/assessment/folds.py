"""Dealing rows into folds, and the loop over them that all cross-validation shares."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from regbook.common.arguments import generator_from, require_whole
from regbook.common.progress import progress
from regbook.common.quiet import quietly
from regbook.formula import Design
from regbook.formula.designs import outcomes
from regbook.formula.group_labels import group_codes
from regbook.formula.row_order import by_label

Result = TypeVar("Result")

_MOST_ROWS = 10**10  # fitted in all the folds together


class Folds:
    """For each fold, the positions in a table of the rows to train on and of those to hold out.

    Training rows that are simply all the others are not stored, so memory follows the rows.
    """

    def __init__(self, size: int, pairs: Iterable[tuple[np.ndarray | None, np.ndarray]]) -> None:
        self._size, self._pairs = size, []
        for training, held in pairs:
            is_the_rest = training is not None and np.array_equal(training, self._others(held))
            self._pairs.append((None if is_the_rest else training, held))

    def __len__(self) -> int:
        return len(self._pairs)

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for training, held in self._pairs:
            yield self._others(held) if training is None else training, held

    @property
    def held(self) -> np.ndarray:
        """The held-out rows of all the folds, end to end."""
        return np.concatenate([held for _, held in self._pairs])

    def among(self, kept: np.ndarray) -> "Folds":
        """Return the same folds of only the marked rows."""
        position = kept.cumsum() - 1
        pairs = ((position[a[kept[a]]], position[b[kept[b]]]) for a, b in self)
        return Folds(int(kept.sum()), (pair for pair in pairs if all(map(len, pair))))

    def _others(self, held: np.ndarray) -> np.ndarray:
        return np.delete(np.arange(self._size), held)


def filled_rows(table: pd.DataFrame) -> np.ndarray:
    """Mark the rows that are not wholly empty."""
    may_have_some = table.shape[1] and table.iloc[:, 0].hasnans
    return table.notna().any(axis=1).to_numpy() if may_have_some else np.ones(len(table), bool)


def shuffled(table: pd.DataFrame, seed: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of a table's rows, and a random permutation of as many.

    Every model of a table then gets the same deal, whichever rows it has to leave out. Empty rows
    take no part. The rows are in order of their labels, so sorting the table changes nothing; but
    for an `RRandom` seed they are as they stand, as in R.
    """
    as_in_r = hasattr(seed, "sample")
    rows = np.arange(len(table)) if as_in_r else by_label(table.index)
    rows = rows[filled_rows(table)[rows]]
    return rows, seed.sample(len(rows)) if as_in_r else generator_from(seed).permutation(len(rows))


def deal(rows: Design, folds: Any, seed: Any, groups: Any = None) -> Folds:
    """Deal a table's rows, or its `groups`, into folds, whether they are complete or not.

    `folds` is their number, or one of scikit-learn's splitters.
    """
    codes = None if groups is None else _group_of_each_row(rows, groups)
    if hasattr(folds, "get_n_splits"):
        return _split_by(folds, rows, seed, codes)
    fold = np.full(len(rows.data), -1)
    if codes is not None:
        count = int(codes.max()) + 1
        require_whole(f"With {count:,} groups, folds", folds, 2, count)
        permutation = shuffled(pd.DataFrame({"": range(count)}), seed)[1]
        fold[codes >= 0] = permutation[codes[codes >= 0]] % folds
        return numbered(rows, fold)
    positions, permutation = shuffled(rows.data, seed)
    if require_whole("folds", folds, 2, len(positions)) >= len(rows):
        fold[rows.complete] = np.arange(len(rows))
    else:
        fold[positions] = permutation % folds
    return numbered(rows, fold)


def _group_of_each_row(rows: Design, groups: Any) -> np.ndarray:
    """A row with no response needs no group, and gets -1."""
    answered = outcomes(rows, rows.data).notna().to_numpy()
    codes = np.full(len(answered), -1)
    codes[answered] = group_codes(replace(rows, complete=answered), groups, "groups")
    return codes


def _split_by(splitter: Any, rows: Design, seed: Any, codes: np.ndarray | None) -> Folds:
    """The splitter sees the rows in the table's order, which may be that of time."""
    if isinstance(splitter, type):
        raise TypeError(f"Give the splitter its brackets, as in folds={splitter.__name__}().")
    if getattr(splitter, "shuffle", True) and getattr(splitter, "random_state", 0) is None:
        splitter = copy(splitter)
        splitter.random_state = require_whole("seed", seed, 0, 2**32 - 1)
    dealt = np.flatnonzero(filled_rows(rows.data) if codes is None else codes >= 0)
    if hasattr(splitter, "test_fold"):
        dealt = np.arange(len(rows.data))
        if len(splitter.test_fold) != len(dealt):
            raise ValueError(f"PredefinedSplit needs a fold for each of the {len(dealt):,} rows.")
    y = outcomes(rows, rows.data).iloc[dealt]
    strata = y.cat.codes if y.dtype == "category" else y.fillna(y.max() + 1)
    given = dealt[:, None], strata.to_numpy(), None if codes is None else codes[dealt]

    def pairs() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for training, held in ((dealt[a], dealt[b]) for a, b in splitter.split(*given)):
            if (
                codes is not None
                and np.intersect1d(codes[held], codes[training]).max(initial=-1) >= 0
            ):
                raise ValueError(
                    f"{type(splitter).__name__} puts rows of one group on both sides of a split. "
                    "Use GroupKFold or StratifiedGroupKFold, or a number of folds."
                )
            if rows.complete[training].any() and rows.complete[held].any():
                yield training, held

    with quietly():
        _require_feasible(splitter.get_n_splits(*given), len(dealt))
        folds = Folds(len(rows.data), pairs())
    if not folds:
        raise ValueError("No split has complete rows on both sides. Try fewer splits.")
    return folds


def _require_feasible(folds: int, rows: int) -> None:
    if folds * rows > _MOST_ROWS:
        raise ValueError(
            f"{folds:,} folds of {rows:,} rows would take too long: the limit is {_MOST_ROWS:,} "
            "rows fitted in all. Use fewer folds; with this many rows, 10 are enough."
        )


def method_name(folds: Any, groups: Any = None) -> str:
    """Say how the rows were dealt."""
    name = f"{folds}-fold cross-validation"
    if hasattr(folds, "get_n_splits"):
        name = f"Cross-validation by {type(folds).__name__}"
    return name if groups is None else f"{name}, keeping groups whole"


def among_complete(rows: Design, positions: np.ndarray) -> np.ndarray:
    """Turn positions in the table into positions in the design, dropping incomplete rows."""
    return (rows.complete.cumsum() - 1)[positions[rows.complete[positions]]]


def numbered(rows: Design, fold: np.ndarray) -> Folds:
    """Hold out in turn the rows of the table that share a number, if some are complete."""
    wanted = set(fold[rows.complete].tolist())
    if len(wanted) < 2:
        raise ValueError("All the complete rows fell in one fold. Try more folds, or another seed.")
    _require_feasible(len(wanted), len(fold))
    members = pd.Series(fold).groupby(fold).indices
    return Folds(len(fold), ((None, members[number]) for number in sorted(wanted)))


def by_class(rows: Design, order: np.ndarray, count: int) -> Folds:
    """Deal the complete rows in the given order, spreading every class evenly over the folds."""
    fold = np.full(len(rows.data), -1)
    fold[rows.complete] = np.argsort(order[rows.numbers[order].argsort(kind="stable")]) % count
    return numbered(rows, fold)


def each_fold(rows: Design, folds: Folds, work: Callable[[Design, Design], Result]) -> list[Result]:
    """Return `work(training rows, held-out rows)` for each fold.

    `scale(x)` and its like are learnt from the training rows alone.
    """
    results = []
    for training, held in progress(folds, label="Folds"):
        coded = rows.learnt_from(training)
        results.append(work(*(coded.take(among_complete(rows, part)) for part in (training, held))))
    return results
