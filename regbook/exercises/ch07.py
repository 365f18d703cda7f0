"""Trials of the functions that Chapter 7's exercises ask for."""

from collections.abc import Callable, Iterator

import numpy as np

import regbook as rb
from regbook.exercises.conduct import without
from regbook.exercises.trials import Trial
from regbook.models.base.coefficients import CoefficientFit

# The singles, the differences, and how many of them are linearly independent.
_REQUESTS: list[tuple[list[str], list[tuple[str, str]], int]] = [
    (["south", "black", "smsa"], [], 3),
    ([], [("south", "south66")], 1),
    (["smsa", "smsa66"], [("smsa", "smsa66"), ("south", "black")], 3),
]


def _estimates(fit: CoefficientFit, singles: list, diffs: list) -> np.ndarray:
    """Return rows of estimates, their standard errors, and those if nothing were correlated."""
    b, v = fit.params, fit.cov_params()
    rows = [(b[i], v[i][i], 0) for i in singles]
    rows += [(b[i] - b[j], v[i][i] + v[j][j], v[i][j]) for i, j in diffs]
    estimates, variances, covariances = np.transpose(rows)
    return np.array([estimates, np.sqrt(variances - 2 * covariances), np.sqrt(variances)])


def _ends(estimates: np.ndarray, radii: np.ndarray) -> np.ndarray:
    return np.column_stack([estimates - radii, estimates + radii])


def _joint_intervals(joint_intervals: Callable) -> Iterator[Trial]:
    joint_intervals = without(joint_intervals, "simultaneous_intervals")
    men, places = rb.load("schooling"), "black + smsa + smsa66 + south + south66"
    fits = {
        0.05: rb.lm(f"wage ~ {places}", men),
        0.01: rb.glm(f"nearc4 ~ {places}", men, family="binomial"),
    }
    for alpha, fit in fits.items():
        for singles, diffs, rank in _REQUESTS:
            estimates, errors, uncorrelated = _estimates(fit, singles, diffs)
            for method, count in (("bonferroni", len(estimates)), ("scheffe", rank)):
                right = rb.joint_multiplier(count, method, alpha=alpha)
                radii = {"A difference's variance needs the covariance.": right * uncorrelated}
                miscounts = {
                    "These hold only one at a time.": (1, alpha),
                    "Count what was asked for, not every coefficient.": (len(fit.params), alpha),
                    "Scheffé counts only independent combinations.": (len(estimates), alpha),
                    "Use the alpha that is passed.": (count, 0.05),
                    "An interval has two tails.": (count, 2 * alpha),
                }
                for advice, (number, level) in miscounts.items():
                    radii[advice] = rb.joint_multiplier(number, method, alpha=level) * errors
                yield Trial(
                    f"{method} intervals for {singles} and {diffs}, with alpha = {alpha}",
                    joint_intervals(fit, list(singles), list(diffs), method, alpha),
                    _ends(estimates, right * errors),
                    {advice: _ends(estimates, radius) for advice, radius in radii.items()},
                    absolute=0.01 * errors.min(),  # This admits t and F, on 3,004 degrees.
                )


def _area_mean(area_mean: Callable) -> Iterator[Trial]:
    area_mean = without(area_mean, "predict", "get_prediction", "average_prediction")
    workers = rb.load("lalonde")
    tables = {
        "in their own order": workers,
        "that were sorted before the fit": workers.sort_values("re78"),
        "of which some lack a predictor": workers.assign(age=workers.age.where(workers.age != 25)),
    }
    for kind, data in tables.items():
        fit, rows = rb.lm("re78 ~ age + educ", data), data.query("married == 1")
        at_their_means = fit.params @ [1, *rows[["age", "educ"]].dropna().mean()]
        slips = {
            "Average over the given rows only.": fit.fittedvalues.mean(),
            "Average the fitted values, not the responses.": rows.re78.mean(),
            "Look rows up by label, not by position.": np.take(
                fit.fittedvalues.to_numpy(), rows.index, mode="clip"
            ).mean(),
        }
        wanted = f"the mean fitted value of rows {kind}"
        yield Trial(wanted, area_mean(fit, rows), at_their_means, slips)


TRIALS = {"7.4": _joint_intervals, "7.5": _area_mean}
