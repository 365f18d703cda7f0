"""Trials of the functions that Chapter 1's exercises ask for."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from regbook.exercises.trials import Trial


def _overall(overall: Callable) -> Iterator[Trial]:
    for counts, values in (([30, 10], [64, 70]), ([5, 15], [0.2, 0.6]), ([1, 2, 7], [9, 4, 6])):
        slips = {
            "A larger group must count for more.": np.mean(values),
            "Turn the counts into shares first.": np.dot(counts, values),
        }
        got = overall(np.array(counts), np.array(values))
        wanted = f"the overall value for groups of {counts} with values {values}"
        yield Trial(wanted, got, np.repeat(values, counts).mean(), slips)


def _validation_rows(validation_rows: Callable) -> Iterator[Trial]:
    cases: dict[str, tuple[Sequence, list]] = {
        "labelled from 0": (range(6), [4, 0, 3]),
        "labelled out of order": ([3, 1, 4, 0, 2], [3, 4]),
        "labelled by letters": (list("edcba"), ["a", "d"]),
    }
    for kind, (labels, training) in cases.items():
        # Some rows are alike, so only their labels can tell them apart.
        table = pd.DataFrame({"x": np.arange(len(labels)) % 2}, labels)
        rest = validation_rows(table, table.loc[training])
        yield Trial("a DataFrame", isinstance(rest, pd.DataFrame), True)
        slips = {"Those are the training rows.": sorted(training)}
        expected = sorted(label for label in labels if label not in training)
        yield Trial(f"the other rows of a table {kind}", sorted(rest.index), expected, slips)
        unchanged = rest.sort_index().equals(table.loc[expected])
        yield Trial("those rows whole, with their values unchanged", unchanged, True)


def _add_quadratic(add_quadratic: Callable) -> Iterator[Trial]:
    for (a, b, c), ends in (((1, -2, 3), (-1, 2)), ((5, 0, -0.5), (3, 40)), ((2, 1, 0), (0, 0.1))):
        ax = Figure().subplots()
        ax.scatter([0], [0])
        add_quadratic(ax, np.array([a, b, c]), ends)
        yield Trial(
            "one new line on ax, over its points", [len(ax.lines), len(ax.collections)], [1, 1]
        )
        t, height = np.transpose(ax.lines[0].get_xydata())
        yield Trial(f"a curve that spans {ends}", [t.min(), t.max()], ends)
        moves = np.sign(np.diff(t))
        smooth = abs(moves.sum()) == np.count_nonzero(moves) >= 19
        yield Trial("a smooth curve, through 20 points or more in order of t", smooth, True)
        slips = {"The constant comes first, and the square last.": c + b * t + a * t**2}
        yield Trial(f"the curve for a, b, c = {a}, {b}, {c}", height, a + b * t + c * t**2, slips)


TRIALS = {"1.4": _overall, "1.5": _validation_rows, "1.6a": _add_quadratic}
