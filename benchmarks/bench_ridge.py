"""`ridge_trace` for 100 values of λ, against each way of getting the same slopes from scikit-learn.

Every route starts from the DataFrame, and ends with slopes in the data's units.
"""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge, enet_path, ridge_regression

import regbook as rb

LAMBDAS = np.arange(1, 101) / 100


def ridge_currency():
    """The book's example: 761 rows, 4 predictors."""
    return _routes(rb.load("currency").dropna(), "Yen")


def ridge_tall():
    """100,000 rows, 20 predictors."""
    return _routes(_simulated(100_000, 20), "y")


def ridge_wide():
    """500 rows, 1,500 predictors."""
    return _routes(_simulated(500, 1500), "y", descent=False)


def _simulated(n, p):
    random = np.random.default_rng(0)
    x = random.normal(size=(n, p)) + random.normal(size=(n, 1))
    return pd.DataFrame(x).add_prefix("x").assign(y=x[:, :3].sum(axis=1) + random.normal(size=n))


def _routes(data, response, descent=True):
    def ours():
        return rb.ridge_trace(f"{response} ~ .", data, LAMBDAS).params.to_numpy()

    def peer(solve):
        x, y = data.drop(columns=response).to_numpy(), data[response].to_numpy()
        spreads = x.std(axis=0, ddof=1)
        return solve((x - x.mean(axis=0)) / spreads, y - y.mean()) / spreads

    solvers = {
        "`Ridge` for each λ": _one_by_one,
        "`ridge_regression`, Cholesky": partial(_at_once, solver="cholesky"),
        "`ridge_regression`, SVD": partial(_at_once, solver="svd"),
    }
    if descent:  # On wide data, coordinate descent is far slower than the rest.
        solvers["`enet_path`"] = _descent
    return ours, {name: partial(peer, solve) for name, solve in solvers.items()}


def _one_by_one(z, d):
    return np.array([Ridge(len(d) * each, fit_intercept=False).fit(z, d).coef_ for each in LAMBDAS])


def _at_once(z, d, solver):
    copies = np.tile(d[:, None], len(LAMBDAS))
    return ridge_regression(z, copies, len(d) * LAMBDAS, solver=solver, check_input=False)


def _descent(z, d):
    return enet_path(z, d, l1_ratio=0, alphas=LAMBDAS, tol=1e-12, max_iter=10**5)[1].T[::-1]
