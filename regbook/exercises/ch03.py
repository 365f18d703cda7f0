"""Trials of the functions that Chapter 3's exercises ask for."""

from collections.abc import Callable, Iterator
from math import erf, sqrt

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from regbook.exercises.trials import Trial


def _within(radius: float) -> float:
    """Return the chance that a standard normal value is smaller in size than `radius`."""
    return erf(radius / sqrt(2))


def _true_level(true_level: Callable) -> Iterator[Trial]:
    for ratio in (0.92, 1.08, 0.5):
        slips = {
            "A standard error that is too small makes the interval narrower.": _within(
                1.96 / ratio
            ),
            "The interval can miss on either side.": (1 + _within(1.96 * ratio)) / 2,
            "The ratio is of standard errors, not of variances.": _within(1.96 * sqrt(ratio)),
            "That is the chance of a miss.": 1 - _within(1.96 * ratio),
        }
        wanted = f"the true level for a ratio of {ratio}"
        yield Trial(wanted, true_level(ratio), _within(1.96 * ratio), slips)


def _plot_spread(plot_spread: Callable) -> Iterator[Trial]:
    for names, k in ((["u"], 5), (["u", "v"], 12)):
        rng = np.random.default_rng(k)
        data = pd.DataFrame(rng.uniform(size=(40, 2)) * [1, 50], columns=["u", "v"])
        data["y"] = rng.exponential(1 + 9 * data.u)
        z = (data[names] / data[names].std()).to_numpy()
        near = data.y.to_numpy()[np.linalg.norm(z[:, None] - z, axis=2).argsort(axis=1)[:, :k]]
        means, variances = near.mean(axis=1), near.var(axis=1, ddof=1)
        slips = {
            "The means go along the horizontal axis.": np.c_[variances, means],
            "Plot variances, not standard deviations.": np.c_[means, np.sqrt(variances)],
            "A sample variance divides by k - 1.": np.c_[means, near.var(axis=1)],
        }
        ax, formula = Figure().subplots(), "y ~ " + " + ".join(names)
        plot_spread(ax, formula, data, k)
        yield Trial("one scatter plot on ax", len(ax.collections), 1)
        points = ax.collections[0].get_offsets()
        yield Trial(f"a point a row for {formula}, k = {k}", points, np.c_[means, variances], slips)


TRIALS = {"3.2": _true_level, "3.3b": _plot_spread}
