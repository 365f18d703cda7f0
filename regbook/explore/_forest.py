"""The number of trees in a random forest."""

from copy import deepcopy
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from regbook.common.arguments import require_whole
from regbook.common.progress import progress
from regbook.explore._error_curves import ErrorCurves
from regbook.explore._sampling import at_most
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula import Design, design
from regbook.formula.limits import require_memory
from regbook.formula.row_order import by_label
from regbook.formula.standardising import Standardiser
from regbook.plot._partition import spans_plane
from regbook.plot._regions import Plane

__all__ = ["forest"]

_BATCH = 10  # Trees are grown this many at a time, and let go once they have voted.


@styled
def forest(
    formula: str,
    data: pd.DataFrame,
    *,
    trees: int = 1,
    max_trees: int = 200,
    max_rows: int = 5000,
    seed: int = 0,
) -> Explorer:
    """Slide the number of trees in a random forest, and watch its error settle (Section 10.5).

    The forest is scikit-learn's, with `random_state=seed`. As in R's `randomForest`, each split
    tries √p predictors for classes and p/3 for numbers; factors enter as dummies. Out-of-bag error
    counts the rows that some tree has left out. For classes on two numeric columns the regions are
    shown too, fainter where the vote is closer. Of more than `max_rows` rows a random sample is
    used.
    """
    require_whole("trees", trees, 1, require_whole("max_trees", max_trees, 2, 1000))
    require_whole("max_rows", max_rows, 10)
    rows = design(formula, data, response="either")
    rows, note = at_most(rows, max_rows, by_label(rows.index))
    if len(rows) < 10 or rows.predictors.empty:
        raise ValueError(f"A forest needs a predictor and 10 rows; got {formula!r} on {len(rows)}.")
    plane = Plane(rows, cells=110) if rows.classes is not None and spans_plane(rows) else None
    tally, members = _Tally(rows, plane), _Members(rows, max_trees, seed)

    def errors_up_to(count: int) -> pd.DataFrame:
        for number in progress(range(len(tally.errors), count), label="Trees"):
            tally.add(*members[number])
        return pd.DataFrame(tally.errors[:count], range(1, count + 1), ["training", "out-of-bag"])

    figure, axes = panels(2 if plane else 1, height=3.8, squeeze=False)
    first = errors_up_to(min(_BATCH, max_trees)).reindex(range(1, max_trees + 1))
    curves = ErrorCurves(axes[0, -1], first, "trees", rows.error_name)
    top = 1.1 * first.max(axis=None) or 1
    axes[0, -1].set(xlim=(0.9, 1.1 * max_trees), ylim=(-0.04 * top, top))
    for line in curves.lines:
        line.set_animated(True)
    if plane:
        plane.draw_rows(axes[0, 0])
        image = plane.draw_regions(axes[0, 0], np.zeros(len(plane.grid), int), animated=True)

    def update(trees: int) -> Values:
        curves.replace(errors_up_to(trees))
        if plane:
            image.set_data(tally.pictures[trees])
        numbers = {name: v for name, v in curves.mark(trees).items() if name.endswith("error")}
        return numbers | {"rows with an out-of-bag vote": tally.judged[trees]}

    slider = whole("trees", 1, max_trees, trees)
    batches = product([*range(_BATCH, max_trees, _BATCH), max_trees])
    return Explorer(figure, update, note=note, trees=slider).prepare_ahead(errors_up_to, batches)


class _Members:
    """Each tree with its bootstrap sample, asked for in order. An interrupt loses none."""

    def __init__(self, rows: Design, count: int, seed: int) -> None:
        self._x, self._y = _standardised(rows, rows.predictors), rows.numbers
        self._count, self._is_number = count, rows.classes is None
        self._seeds = np.random.RandomState(require_whole("seed", seed, 0, 2**32 - 1))
        self._batch: dict[int, tuple[Any, np.ndarray]] = {}

    def __getitem__(self, number: int) -> tuple[Any, np.ndarray]:
        if number not in self._batch:
            size, seeds = min(_BATCH, self._count - number), deepcopy(self._seeds)
            options = {"random_state": seeds, "n_jobs": -1 if len(self._y) > 2000 else 1}
            if self._is_number:
                trees = RandomForestRegressor(
                    size, max_features=1 / 3, min_samples_split=6, **options
                )
            else:
                trees = RandomForestClassifier(size, **options)
            trees.fit(self._x, self._y)
            grown = zip(trees.estimators_, trees.estimators_samples_, strict=True)
            self._batch, self._seeds = dict(enumerate(grown, number)), seeds
        return self._batch[number]


def _standardised(rows: Design, points: pd.DataFrame) -> np.ndarray:
    """scikit-learn's trees work in single precision, which blurs values in extreme units."""
    return Standardiser(rows.predictors.to_numpy())(points.to_numpy()).astype(np.float32)


class _Tally:
    """The running votes, and after each tree the errors, the rows judged and the picture."""

    def __init__(self, rows: Design, plane: Plane | None) -> None:
        self._plane, self._y, self._is_number = plane, rows.numbers, rows.classes is None
        points = pd.concat([rows.predictors, *([plane.grid] if plane else [])])
        self._points = _standardised(rows, points)
        width = 1 if rows.classes is None else len(rows.classes)
        require_memory(32 * len(points) * width, "The table of votes", "Use fewer rows.")
        self._votes = np.zeros((len(points), width))
        self._columns = [0] if self._is_number else np.unique(self._y)  # A sample may miss a class.
        self._out_of_bag, self._voters = np.zeros((len(rows), width)), np.zeros(len(rows))
        self.errors: list[tuple[float, float]] = []
        self.judged: dict[int, int] = {}
        self.pictures: dict[int, np.ndarray] = {}

    def add(self, member: Any, sample: np.ndarray) -> None:
        count, grown = len(self._y), len(self.errors) + 1
        predict = member.predict if self._is_number else member.predict_proba
        votes = np.zeros_like(self._votes)
        votes[:, self._columns] = predict(self._points).reshape(len(votes), -1)
        left_out = np.bincount(sample, minlength=count) == 0
        total, voters = self._votes + votes, self._voters + left_out
        out_of_bag, judged = self._out_of_bag + votes[:count] * left_out[:, None], voters > 0
        held_out = self._error(out_of_bag[judged] / voters[judged, None], judged)
        errors = self._error(total[:count] / grown, slice(None)), held_out
        if self._plane:
            shares = total[count:] / grown
            picture = self._plane.picture(shares.argmax(axis=1))
            picture[..., 3] = (75 * shares.max(axis=1) ** 2).reshape(picture.shape[:2])
            self.pictures[grown] = picture
        self.judged[grown] = int(judged.sum())
        # Kept last, so that an interrupted tree does not vote twice.
        self._votes, self._out_of_bag, self._voters = total, out_of_bag, voters
        self.errors.append(errors)

    def _error(self, means: np.ndarray, rows: Any) -> float:
        y = self._y[rows]
        return float(np.mean((means[:, 0] - y) ** 2 if self._is_number else means.argmax(1) != y))
