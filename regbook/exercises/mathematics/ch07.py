"""Trials of the formulas that Chapter 7's Math problems ask for."""

from collections.abc import Callable, Iterator

import numpy as np

import regbook as rb
from regbook.exercises.trials import Trial


def _slope_from_groups(slope_from_groups: Callable) -> Iterator[Trial]:
    men = rb.load("schooling")
    instruments = {
        "two categories": men.nearc4,
        "four categories": men.nearc2 + 2 * men.nearc4,
        "nine categories": men.filter(like="reg66").idxmax(axis=1),
    }
    for kind, category in instruments.items():
        groups = men.groupby(category)
        summaries = groups.size(), groups.educ.mean(), groups.wage.mean()
        sizes, x, y = (np.array(each) for each in summaries)
        fit = rb.two_stage("wage ~ educ | factor(category)", men.assign(category=category))
        x_gaps, y_gaps = x - x.mean(), y - y.mean()
        slips = {
            "A larger category counts for more.": (x_gaps @ y_gaps) / (x_gaps @ x_gaps),
            "The overall means are weighted by the sizes too.": (
                (sizes * x_gaps) @ y_gaps / (sizes @ x_gaps**2)
            ),
            "Measure each category's means from the overall means.": (
                (sizes * x) @ y / (sizes @ x**2)
            ),
            "Use all the categories, not just two.": (y[1] - y[0]) / (x[1] - x[0]),
        }
        wanted = f"the slope for an instrument with {kind}"
        yield Trial(wanted, slope_from_groups(sizes, x, y), fit.params["educ"], slips)


def _numerical_delta_method(z: np.ndarray, x: np.ndarray, y: np.ndarray) -> float:
    """Treat the ratio as a function of five means, and differentiate it numerically."""

    def ratio(means: np.ndarray) -> float:
        mean_z, mean_x, mean_y, mean_zx, mean_zy = means
        return (mean_zy - mean_z * mean_y) / (mean_zx - mean_z * mean_x)

    columns = np.array([z, x, y, z * x, z * y])
    means, step = columns.mean(axis=1), 1e-6
    changes = [ratio(means + move) - ratio(means - move) for move in step * np.eye(5)]
    gradient = np.array(changes) / (2 * step)
    return np.sqrt(gradient @ np.cov(columns) @ gradient / len(z))


def _ratio_standard_error(ratio_standard_error: Callable) -> Iterator[Trial]:
    men = rb.load("schooling")
    for instrument in ("south66", "nearc4", "momdad14"):
        z, x, y = (men[name].to_numpy(float, copy=True) for name in (instrument, "educ", "wage"))
        expected = _numerical_delta_method(z, x, y)
        fit = rb.two_stage(f"wage ~ educ | {instrument}", men)
        slips = {
            "That assumes a constant variance.": fit.bse["educ"],
            "That is the variance. Take its square root.": expected**2,
            "A mean of n terms has 1/n times their variance.": expected * np.sqrt(len(z)),
            "The denominator can be negative, but a standard error cannot.": -expected,
        }
        yield Trial(
            f"the standard error with {instrument} as the instrument",
            ratio_standard_error(z, x, y),
            expected,
            slips,
            relative=1e-3,  # This admits n or n - 1 as each divisor, on 3,010 rows.
        )


TRIALS = {"M7.7": _slope_from_groups, "M7.8": _ratio_standard_error}
