"""Dealing rows into folds, and the loop over them that all cross-validation shares."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from regbook.arguments import require_whole
from regbook.formula import Design
from regbook.progress import progress

Result = TypeVar("Result")

# For each fold, the positions among a design's rows of those to train on and those to hold out.
Folds = list[tuple[np.ndarray, np.ndarray]]


def shuffled(count: int, seed: Any) -> np.ndarray:
    """Put 0, 1, ... in a random order. `seed` is an integer or an `RRandom`."""
    if hasattr(seed, "sample"):
        return seed.sample(count)
    return np.random.default_rng(seed).permutation(count)


def deal(rows: Design, folds: int, seed: Any) -> Folds:
    """Deal the rows at random into `folds` parts."""
    return numbered(shuffled(len(rows), seed) % require_whole("folds", folds, 2, len(rows)))


def numbered(fold: np.ndarray) -> Folds:
    """Hold out in turn the rows that share a number."""
    return [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in np.unique(fold)]


def each_fold(rows: Design, folds: Folds, work: Callable[[Design, Design], Result]) -> list[Result]:
    """Return `work(training rows, held-out rows)` for each fold."""
    return [
        work(rows.take(train), rows.take(held)) for train, held in progress(folds, label="Folds")
    ]
