"""Trials of the formulas that Chapter 2's Math problems ask for."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from regbook.exercises.trials import Trial


def _residual_maker(residual_maker: Callable) -> Iterator[Trial]:
    for n, p in ((4, 1), (6, 3), (9, 2)):
        x = np.column_stack([np.ones(n), np.random.default_rng(n).normal(size=(n, p))])
        # Column j holds the residuals of a response that is 1 in row j and 0 elsewhere.
        responses = np.eye(n)
        fitted = x @ np.linalg.lstsq(x, responses)[0]
        slips = {
            "That matrix gives the fitted values. Subtract them from the responses.": fitted,
            "Subtract from the identity matrix, not from the number 1.": 1 - fitted,
        }
        wanted = f"the matrix that gives the residuals, for n = {n} and p = {p}"
        yield Trial(wanted, residual_maker(x), responses - fitted, slips)


def _closeness_bound(bound: Callable) -> Iterator[Trial]:
    # The mean of (U - W)², by integrating over one pair of variables with this correlation.
    nodes, weights = hermegauss(3)
    u, other = np.meshgrid(nodes, nodes)
    for rho, delta in ((0.9, 0.7), (0.99, 0.25), (0.2, 3.0)):
        w = rho * u + np.sqrt(1 - rho**2) * other
        mean_square = np.average((u - w) ** 2, weights=np.outer(weights, weights))
        far = mean_square / delta**2
        slips = {
            "That bounds the chance of being far apart. Take the opposite event.": far,
            "The difference is squared, so square the distance too.": 1 - mean_square / delta,
            "The variance of a difference has both variances and two covariances.": 1 - far / 2,
        }
        yield Trial(f"the bound for ρ = {rho} and δ = {delta}", bound(rho, delta), 1 - far, slips)


def _covariance_matrix(covariance_matrix: Callable) -> Iterator[Trial]:
    for size in (2, 3, 4):
        rows = np.random.default_rng(size).exponential(size=(12, size)).cumsum(axis=1)
        products, mean = rows.T @ rows / len(rows), rows.mean(axis=0)
        slips = {
            "A row times a column is one number. Use a column times a row.": products - mean @ mean,
            "Entry (i, j) needs the product of means i and j.": products - mean**2,
        }
        wanted = f"the covariance matrix of a vector with {size} entries"
        yield Trial(wanted, covariance_matrix(products, mean), np.cov(rows.T, ddof=0), slips)


TRIALS = {"M2.8": _residual_maker, "M2.11": _closeness_bound, "M2.12": _covariance_matrix}
