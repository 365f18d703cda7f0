"""Trials of the class that Chapter 4's exercises ask for."""

from collections.abc import Callable, Iterator

import numpy as np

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


TRIALS = {"4.3a": _linear_classifier}
