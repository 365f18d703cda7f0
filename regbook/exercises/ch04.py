"""Trials of the class and the function that Chapter 4's exercises ask for."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import special, stats

import regbook as rb
from regbook.exercises.trials import Trial


def _linear_classifier(classifier: Callable) -> Iterator[Trial]:
    cars = rb.load("mtcars")[["wt", "am", "hp"]]
    for table, response in ((rb.load("pima"), "Diab"), (cars, "am"), (rb.load("spam"), "spam")):
        training, new = table.iloc[::2], table.iloc[1::2].drop(columns=response)
        x = np.column_stack([np.ones(len(table)), table.drop(columns=response)])
        means = x[1::2] @ np.linalg.lstsq(x[::2], training[response])[0]
        slips = {
            "Turn each estimated mean into a 0 or a 1.": means,
            "A linear mean can round to -1 or 2. Compare it with 0.5.": means.round(),
            "Cut at 0.5: this is a mean, not a log odds.": means > 0,
        }
        guesses = classifier(training.copy(), response).predict(new)
        yield Trial(f"a guess at {response} for each new row", guesses, means > 0.5, slips)


def _poisson_log_likelihood(log_likelihood: Callable) -> Iterator[Trial]:
    x, y = np.array([0.5, 1.0, 2.0, 3.5, 4.0]), np.array([0, 3, 1, 6, 4])
    for b, rows in (((0.2, 0.4), 5), ((1.5, -0.3), 4), ((0.4, 1.1), 3)):
        counts, linear = y[:rows], b[0] + b[1] * x[:rows]
        expected = np.log(stats.poisson.pmf(counts, np.exp(linear)).prod())
        slips = {
            "Include the factorials.": expected + special.gammaln(counts + 1).sum(),
            "The mean is the exponential of the line.": stats.poisson.logpmf(counts, linear).sum(),
            "Add the rows' terms; do not average them.": expected / rows,
            "That is the likelihood. Take its logarithm.": np.exp(expected),
        }
        got = log_likelihood(np.array(b), x[:rows].copy(), counts.copy())
        yield Trial(f"the log-likelihood of {rows} counts at b = {b}", got, expected, slips)


TRIALS = {"4.3a": _linear_classifier, "4.7": _poisson_log_likelihood}
