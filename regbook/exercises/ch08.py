"""Trials of the functions that Chapter 8's exercises ask for."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn.linear_model import ElasticNet

import regbook as rb
from regbook.exercises.trials import Trial


def _shrinkage_factor(shrinkage_factor: Callable) -> Iterator[Trial]:
    cars = rb.load("mtcars")
    for formula, rows in (("mpg ~ wt + hp + disp + qsec", 12), ("carb ~ drat + wt + qsec", 32)):
        fit = rb.lm(formula, cars.head(rows))
        x, y = fit.design.x.to_numpy(), fit.design.y.to_numpy()
        others = ~np.eye(rows, dtype=bool)
        guesses = np.array([x[i] @ np.linalg.lstsq(x[o], y[o])[0] for i, o in enumerate(others)])
        slips = {
            "Predict each row from a fit that leaves it out.": 1,
            "The criterion has no intercept of its own.": np.polyfit(guesses, y, 1)[0],
        }
        best = np.linalg.lstsq(guesses[:, None], y)[0]
        yield Trial(f"γ for {formula}, on {rows} cars", shrinkage_factor(fit), best, slips)


def _lasso_table(lasso_table: Callable) -> Iterator[Trial]:
    cases = (("mpg ~ wt + hp + qsec", "mtcars"), ("siri ~ age + neck + hip + wrist", "bodyfat"))
    for formula, name in cases:
        data = rb.load(name)
        path, y, n = rb.lasso_path(formula, data), data[formula.split()[0]], len(data)
        slopes, df = path.params, path.df.to_numpy()
        fitted = data[slopes.columns].to_numpy() @ slopes.to_numpy().T
        unexplained = np.var(y.to_numpy()[:, None] - fitted, axis=0) / y.var(ddof=0)
        table = lasso_table(path)
        yield Trial("a table with a row a step, and 4 columns", np.shape(table), [len(df), 4])
        table = np.asarray(table)
        yield Trial("df, RSS and Cp, in that order", table[:, :3], np.c_[df, path.rss, path.cp])
        slips = {
            "That is R² itself.": 1 - unexplained,
            "df already counts the intercept.": 1 - unexplained * (n - 1) / (n - df - 1),
            "The total sum of squares is divided by n - 1.": 1 - unexplained * n / (n - df),
        }
        adjusted = 1 - unexplained * (n - 1) / (n - df)
        yield Trial(f"adjusted R² at each step of {formula}", table[:, 3], adjusted, slips)


def _net(z: np.ndarray, y: np.ndarray, on_sizes: float, on_squares: float) -> np.ndarray:
    """Return scikit-learn's slopes for these charges on Σ|b| and on Σb²/2."""
    total = on_sizes + on_squares
    return ElasticNet(alpha=total, l1_ratio=on_sizes / total, tol=1e-12).fit(z, y).coef_


def _net_slopes(net_slopes: Callable) -> Iterator[Trial]:
    cars = rb.load("mtcars")
    x, y = cars[["wt", "qsec", "drat", "carb"]], (cars.mpg - cars.mpg.mean()).to_numpy()
    z = ((x - x.mean()) / x.std(ddof=0)).to_numpy()
    for penalty, share in ((0.6, 0.3), (4.0, 0.8), (1.5, 1.0)):
        sizes, squares = penalty * share, penalty * (1 - share)
        slips = {
            "The squares shrink the slope too, after the threshold.": _net(z, y, sizes, 0),
            "Only the share a of λ is charged on absolute values.": _net(z, y, penalty, squares),
            "The half cancels the 2 in the derivative of b².": _net(z, y, sizes, 2 * squares),
        }
        got = net_slopes(z.copy(), y.copy(), penalty, share)
        wanted = f"four slopes at λ = {penalty:g} and a = {share:g}"
        yield Trial(wanted, got, _net(z, y, sizes, squares), slips)


TRIALS = {"8.2": _shrinkage_factor, "8.3": _lasso_table, "8.7": _net_slopes}
