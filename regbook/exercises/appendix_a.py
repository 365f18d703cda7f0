"""Trials of the functions that Appendix A's exercises ask for."""

from collections.abc import Callable, Iterator

import numpy as np

import regbook as rb
from regbook.exercises.trials import Trial


def _project(project: Callable) -> Iterator[Trial]:
    cars = rb.load("mtcars").assign(ones=1.0)
    cases = (("mpg", ["ones", "wt"], 6), ("qsec", ["wt", "hp", "drat"], 9), ("hp", ["disp"], 5))
    for response, columns, rows in cases:
        x, y = cars[columns].head(rows).to_numpy(float), cars[response].head(rows).to_numpy(float)
        coefficients = np.linalg.lstsq(x, y)[0]
        slips = {
            "Those are the coefficients. Multiply X by them.": coefficients,
            "That is the residual, which is y less its projection.": y - x @ coefficients,
            "The inverse of XᵀX is missing.": x @ x.T @ y,
        }
        got = project(x.copy(), y.copy())
        yield Trial(f"the projection for a {rows} × {len(columns)} X", got, x @ coefficients, slips)


def _largest_eigenvalue(largest_eigenvalue: Callable) -> Iterator[Trial]:
    men = rb.load("bodyfat")
    for columns in (["age", "abdomen", "thigh"], ["neck", "knee", "ankle", "biceps"]):
        covariance = men[columns].cov().to_numpy()
        largest = np.linalg.eigvalsh(covariance)[-1]
        slips = {"That is the square of the eigenvalue.": largest**2}
        got = largest_eigenvalue(covariance.copy())
        yield Trial(f"the largest eigenvalue for {', '.join(columns)}", got, largest, slips)


TRIALS = {"A.4": _project, "A.7": _largest_eigenvalue}
