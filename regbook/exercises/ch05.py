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


def _slow_nearest_neighbour(pause: float, pauses: list[float]) -> Callable:
    """Return a 1-NN method that pauses as it fits and as it first predicts, noting each pause."""

    def keep_busy() -> None:
        start = process_time()
        while process_time() - start < pause:
            pass
        pauses.append(pause)

    def method(formula: str, data: pd.DataFrame) -> Any:
        keep_busy()
        fit: Any = rb.knn(formula, data, k=1)

        def predict(*given: Any, **options: Any) -> Any:
            del fit.predict  # Later calls may be outside the timing, and reach the fit's own.
            keep_busy()
            return fit.predict(*given, **options)

        fit.predict = predict
        return fit

    return method


def _timed_accuracy(timed_accuracy: Callable) -> Iterator[Trial]:
    for response, size, pause in (("kind", 30, 2 * CLOCK_TICK), ("label", 50, 4 * CLOCK_TICK)):
        rng = np.random.default_rng(size)
        x, y = rng.normal(size=size + 20), rng.choice(list("abc"), size + 20)
        data = pd.DataFrame({"x": x, response: y})
        accuracy = np.mean(y[abs(x[size:, None] - x[:size]).argmin(axis=1)] == y[size:])
        pauses: list[float] = []
        method, start = _slow_nearest_neighbour(pause, pauses), perf_counter()
        seconds, got = timed_accuracy(method, response, data[:size], data[size:])
        possible = sum(pauses) - CLOCK_TICK <= seconds <= perf_counter() - start + CLOCK_TICK
        slips = {"Score the test rows.": 1, "That is the error rate.": 1 - accuracy}
        yield Trial(f"second, the accuracy of 1-NN on {response!r}", got, accuracy, slips)
        readings = "two readings of a clock, before the fit and after the predictions"
        yield Trial(f"first, the seconds between {readings}", possible, True)


def _in_order(points: Any) -> list[Any]:
    return sorted(np.round(points, 9).tolist())


def _plot_rocs(plot_rocs: Callable) -> Iterator[Trial]:
    for classes, steps in (([0, 1, 2], 10), (["oak", "ash", "elm", "fir"], 25), (["b", "a"], 8)):
        rng = np.random.default_rng(steps)
        actual = pd.Series(rng.choice(classes, 60))
        table = pd.DataFrame(rng.dirichlet(np.ones(len(classes)), 60), columns=classes)
        if steps == 8:  # Eighths are exact, so probabilities can equal the thresholds.
            table = (table * steps).round() / steps
        ax = Figure().subplots()
        without(plot_rocs, "roc")(ax, actual, table, steps)
        lines = {line.get_label(): line.get_xydata() for line in ax.lines}
        for name in classes:
            yield Trial(f"a line on ax with the label {name!r}", str(name) in lines, True)
            groups = table[name][actual != name], table[name][actual == name]
            called = np.array([[sum(p > i / steps) for p in groups] for i in range(1, steps)])
            reached = np.array([[sum(p >= i / steps) for p in groups] for i in range(1, steps)])
            sizes = [len(p) for p in groups]
            rates = called / sizes
            slips = {
                "The false positive rate goes along the horizontal axis.": _in_order(
                    rates[:, ::-1]
                ),
                "Each rate is a share of its own group, not of all rows.": _in_order(called / 60),
                "A row is positive only if it exceeds the threshold.": _in_order(reached / sizes),
            }
            wanted = f"the points for class {name!r}, with steps = {steps}"
            yield Trial(wanted, _in_order(lines[str(name)]), _in_order(rates), slips)
            moves = np.diff(np.sum(lines[str(name)], axis=1))
            in_turn = (moves >= 0).all() or (moves <= 0).all()
            yield Trial("the points joined in the order of the thresholds", in_turn, True)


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
