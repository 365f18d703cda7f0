"""Trials of the functions that Chapter 5's exercises ask for."""

from collections.abc import Callable, Iterator
from itertools import permutations, product
from time import perf_counter, process_time
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import optimize

import regbook as rb
from regbook.exercises.conduct import without
from regbook.exercises.trials import Trial

CLOCK_TICK = 0.05  # Seconds. Some clocks are nearly this coarse.


def _slow_nearest_neighbour(formula: str, data: pd.DataFrame) -> Any:
    """Fit 1-NN, and keep busy for long enough that any clock notices."""
    start = process_time()
    while process_time() - start < 2 * CLOCK_TICK:
        pass
    return rb.knn(formula, data, k=1)


def _timed_accuracy(timed_accuracy: Callable) -> Iterator[Trial]:
    for response, size in (("kind", 30), ("label", 50)):
        rng = np.random.default_rng(size)
        x, y = rng.normal(size=size + 20), rng.choice(list("abc"), size + 20)
        data = pd.DataFrame({"x": x, response: y})
        accuracy = np.mean(y[abs(x[size:, None] - x[:size]).argmin(axis=1)] == y[size:])
        start = perf_counter()
        seconds, got = timed_accuracy(_slow_nearest_neighbour, response, data[:size], data[size:])
        possible = CLOCK_TICK / 2 <= seconds <= perf_counter() - start + CLOCK_TICK
        slips = {"Score the test rows.": 1, "That is the error rate.": 1 - accuracy}
        yield Trial(f"second, the accuracy of 1-NN on {response!r}", got, accuracy, slips)
        yield Trial(
            "first, the seconds between two readings of a clock, before the fit and after",
            possible,
            True,
        )


def _in_order(points: Any) -> list[Any]:
    return sorted(np.round(points, 9).tolist())


def _plot_rocs(plot_rocs: Callable) -> Iterator[Trial]:
    for classes, steps in (([0, 1, 2], 10), (["oak", "ash", "elm", "fir"], 25)):
        rng = np.random.default_rng(steps)
        actual = pd.Series(rng.choice(classes, 60))
        table = pd.DataFrame(rng.dirichlet(np.ones(len(classes)), 60), columns=classes)
        ax = Figure().subplots()
        without(plot_rocs, "roc")(ax, actual, table, steps)
        lines = {line.get_label(): line.get_xydata() for line in ax.lines}
        for name in classes:
            yield Trial(f"a line on ax with the label {name!r}", str(name) in lines, True)
            groups = table[name][actual != name], table[name][actual == name]
            called = np.array([[sum(p > i / steps) for p in groups] for i in range(1, steps)])
            rates = called / [len(p) for p in groups]
            slips = {
                "The false positive rate goes along the horizontal axis.": _in_order(
                    rates[:, ::-1]
                ),
                "Each rate is a share of its own group, not of all rows.": _in_order(called / 60),
            }
            wanted = f"the points for class {name!r}, with steps = {steps}"
            yield Trial(wanted, _in_order(lines[str(name)]), _in_order(rates), slips)


def _log_odds(x: np.ndarray, yes: np.ndarray, no: np.ndarray) -> np.ndarray:
    """Fit a logit to the counts of yes and no at each row of x, by a general-purpose search."""

    def loss(b: np.ndarray) -> float:
        return yes @ np.logaddexp(0, -x @ b) + no @ np.logaddexp(0, x @ b)

    return x @ optimize.minimize(loss, np.zeros(x.shape[1])).x


def _scheme_errors(scheme_errors: Callable) -> Iterator[Trial]:
    for response, classes in (("kind", "abc"), ("grade", "abcde"), ("kind", "ab")):
        cells = list(product("pqr", "stu", classes))
        table = pd.DataFrame(cells, columns=["first", "second", response])
        # Very uneven counts, which the models fit badly, let the two schemes disagree.
        table["Freq"] = np.random.default_rng(len(classes)).integers(1, 6, len(table)) ** 3
        counts = table.Freq.to_numpy().reshape(9, -1).T  # A row for each class.
        dummies = pd.get_dummies(table[["first", "second"]], drop_first=True, dtype=float)
        x = np.c_[np.ones(9), dummies[:: len(classes)]]
        against_rest = np.array([_log_odds(x, own, counts.sum(axis=0) - own) for own in counts])
        votes = np.zeros(counts.shape)
        for i, j in permutations(range(len(classes)), 2):
            votes[i] += _log_odds(x, counts[i], counts[j]) > 0
        right = [counts[s.argmax(axis=0), range(9)].sum() for s in (against_rest, votes)]
        accuracies = np.array(right) / counts.sum()
        slips = {
            "Those are the accuracies.": accuracies,
            "Each row stands for Freq people.": [1 - 1 / len(classes)] * 2,
        }
        wanted = f"the two error rates for a table of {len(classes)} classes"
        yield Trial(wanted, scheme_errors(table, response), 1 - accuracies, slips)


def _confusion_shares(confusion_shares: Callable) -> Iterator[Trial]:
    # The second fit never guesses one of its classes.
    for formula, name in (("Species ~ Sepal.Width", "iris"), ("race ~ re78", "lalonde")):
        fit = rb.multinomial(formula, rb.load(name))
        x = fit.design.x.to_numpy()
        guesses = np.c_[np.zeros(len(x)), x @ fit.params.to_numpy()].argmax(axis=1)
        counts = np.eye(3)[fit.codes].T @ np.eye(3)[guesses]
        shares = counts / len(x)
        slips = {
            "Those are counts. Divide by the number of cases.": counts,
            "Put the actual classes in the rows.": shares.T,
            "Divide by all the cases, not by each class's.": counts / counts.sum(axis=1)[:, None],
            "A class that is never guessed still needs its column.": shares[:, shares.any(axis=0)],
        }
        yield Trial(f"the table for {formula}", confusion_shares(fit), shares, slips)


TRIALS = {
    "5.2": _timed_accuracy,
    "5.4": _plot_rocs,
    "5.5b": _scheme_errors,
    "5.6": _confusion_shares,
}
