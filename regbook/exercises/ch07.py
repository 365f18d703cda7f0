"""Trials of the functions that Chapter 7's exercises ask for."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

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


def _health_study(rng: np.random.Generator, direct: float, n: int = 500) -> pd.DataFrame:
    age = rng.uniform(30, 70, n)
    exercise = rng.normal(11 - 0.1 * age, 1.2)
    weight = rng.normal(90 - 2 * exercise, 8)
    pressure = rng.normal(70 + 0.6 * age + 0.4 * weight + direct * exercise, 6)
    premium = rng.normal(4 * pressure - 20 * exercise, 20)
    return pd.DataFrame(
        {"age": age, "exercise": exercise, "weight": weight, "pressure": pressure}
    ).assign(premium=premium)


def _slope_of_exercise(study: pd.DataFrame, *others: str) -> float:
    design = np.column_stack([study[["exercise", *others]], np.ones(len(study))])
    return np.linalg.lstsq(design, study.pressure)[0][0]


def _total_effect(total_effect: Callable) -> Iterator[Trial]:
    mistakes = {
        "Something affects both the exercise and the pressure.": [],
        "Holding a mediator fixed removes part of the effect.": ["age", "weight"],
        "Holding a collider fixed creates a false link.": ["age", "premium"],
        "Not every predictor belongs. Which come after the exercise?": ["age", "weight", "premium"],
    }
    rng = np.random.default_rng(1)
    for direct in (-1.0, -2.0):
        study = _health_study(rng, direct)
        expected = _slope_of_exercise(study, "age")
        slips = {advice: _slope_of_exercise(study, *others) for advice, others in mistakes.items()}
        yield Trial("the total effect in another study", total_effect(study), expected, slips)


TRIALS = {"7.4": _joint_intervals, "7.5": _area_mean, "7.9": _total_effect}
