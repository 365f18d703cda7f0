"""Trials of the functions that Chapter 8's exercises ask for."""

from collections.abc import Callable, Iterator

import numpy as np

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


TRIALS = {"8.2": _shrinkage_factor, "8.3": _lasso_table}
