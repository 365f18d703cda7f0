"""Trials of the functions that Chapter 9's exercises ask for."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product

import numpy as np
import pandas as pd
from scipy import integrate, stats

import regbook as rb
from regbook.exercises.conduct import without
from regbook.exercises.trials import Trial


def _tables() -> Iterator[tuple[pd.DataFrame, str]]:
    """Yield small numeric tables, each with the name of its first column, the response."""
    yield rb.load("mtcars")[["mpg", "disp", "hp", "drat", "wt", "qsec"]], "mpg"
    yield rb.load("pima")[["Gluc", "NPreg", "BP", "Thick", "Insul", "BMI", "Age"]], "Gluc"


def _solve(data: pd.DataFrame, names: Sequence[str]) -> tuple[np.ndarray, float]:
    """Regress the first column on those named, and return the coefficients and the RSS."""
    x, y = np.column_stack([np.ones(len(data)), data[list(names)]]), data.iloc[:, 0].to_numpy()
    params = np.linalg.lstsq(x, y)[0]
    return params, np.sum((y - x @ params) ** 2)


def _greedy_models(data: pd.DataFrame, direction: str) -> list[list[str]]:
    """List the models on the way from no predictors to all, or back, by least RSS at each step."""
    names = list(data.columns[1:])
    models = [[] if direction == "forward" else names]
    for _ in names:
        now = models[-1]
        movable = now if direction == "backward" else [name for name in names if name not in now]
        choices = [[x for x in names if (x in now) != (x == moved)] for moved in movable]
        models.append(min(choices, key=lambda model: _solve(data, model)[1]))
    return models


def _search_table(data: pd.DataFrame, direction: str, adjust: bool = True) -> pd.DataFrame:
    rows = []
    for model in _greedy_models(data, direction):
        params, rss = _solve(data, model)
        score = 1 - rss / (len(data) - 1 - adjust * len(model)) / data.iloc[:, 0].var()
        rows.append(dict(zip(["Intercept", *model], params, strict=True)) | {"adjusted": score})
    return pd.DataFrame(rows, columns=["Intercept", *data.columns[1:], "adjusted"]).fillna(0)


def _summary_with_cp(summary_with_cp: Callable) -> Iterator[Trial]:
    for data, response in _tables():
        n, full = len(data), rb.lm(f"{response} ~ .", data)
        variance = _solve(data, list(data.columns[1:]))[1] / (n - data.shape[1])
        for size in (2, 4):
            names = list(data.columns[1:size])
            fit = rb.lm(f"{response} ~ {' + '.join(names)}", data)
            summary, got = summary_with_cp(fit, full)
            cp = _solve(data, names)[1] / variance - n + 2 * size
            slips = {"Take s² from the full model.": size, "Count the intercept too.": cp - 2}
            yield Trial(f"Cp for {fit.formula}", got, cp, slips)
            yield Trial("the smaller fit's summary, first", str(summary), str(fit.summary()))


def _path_summary(path_summary: Callable) -> Iterator[Trial]:
    path_summary = without(path_summary, "rsquared")
    for data, response in _tables():
        path, y = rb.lasso_path(f"{response} ~ .", data), data[[response]].to_numpy()
        fitted = data.iloc[:, 1:].to_numpy() @ path.params.to_numpy().T + path.intercepts.to_numpy()
        rss, total = np.sum((y - fitted) ** 2, axis=0), len(y) * y.var()
        last_columns = {
            "right": 1 - rss / total,
            "That is the share left unexplained.": rss / total,
            "Measure the total sum of squares about the mean.": 1 - rss / np.sum(y**2),
            "Use RSS: shrunken fitted values vary less than they explain.": fitted.var(0) / y.var(),
        }
        slips = {
            advice: np.column_stack([path.df, rss, path.cp, column])
            for advice, column in last_columns.items()
        }
        expected = slips.pop("right")
        yield Trial(f"four columns for the path of {response}", path_summary(path), expected, slips)


def _step_adjusted(step_adjusted: Callable) -> Iterator[Trial]:
    for data, response in _tables():
        fit = rb.lm(f"{response} ~ .", data)
        for direction in ("forward", "backward"):
            table, plain = (_search_table(data, direction, adjust) for adjust in (True, False))
            slips = {
                "Give the starting model a row too.": table[1:],
                "The last column is adjusted R².": plain,
                "Go on even when adjusted R² falls.": table[: table.adjusted.argmax() + 1],
            }
            wanted = f"the {direction} search for {response}"
            got = step_adjusted(fit, direction)
            yield Trial(wanted, got, table, slips)
            yield Trial("a DataFrame", isinstance(got, pd.DataFrame), True)
            named = list(got.columns[:-1]) == list(fit.params.index)
            yield Trial("the coefficients' columns named as in fit.params", named, True)
            yield Trial(f"two steps of {wanted}", step_adjusted(fit, direction, 2), table[:3])


def _moves(moves_of: Callable) -> Iterator[Trial]:
    for data, response in _tables():
        for direction, sign in (("forward", "+"), ("backward", "-")):
            models = _greedy_models(data, direction)
            names = [(set(a) ^ set(b)).pop() for a, b in pairwise(models)]
            slips = {
                "Begin each move with its sign and a space.": names,
                "A predictor that leaves has a minus sign.": [f"+ {name}" for name in names],
            }
            got, expected = moves_of(_search_table(data, direction)), [f"{sign} {x}" for x in names]
            yield Trial(f"the moves of the {direction} search for {response}", got, expected, slips)


def _back_transform(back_transform: Callable) -> Iterator[Trial]:
    for data, response in _tables():
        for scale, used in ((False, "PC1 + PC2"), (True, "PC1 + PC2 + PC3"), (True, "PC1 + PC4")):
            components = rb.pca(data.iloc[:, 1:], scale=scale)
            fit = rb.lm(f"{response} ~ {used}", components.scores.join(data[response]))
            # The fitted values are exactly linear in the predictors, so regression recovers them.
            params = _solve(data.assign(**{response: fit.fittedvalues}), list(data.columns[1:]))[0]
            mean, slopes = data[response].mean(), params[1:]
            per_unit = slopes * components.units.to_numpy()
            unscaled = "Divide each slope by its predictor's standard deviation."
            slips = {
                "The centring changes the intercept.": [mean, *slopes],
                "Put the intercept first.": slopes,
                unscaled: [mean - components.means @ per_unit, *per_unit],
            }
            wanted = f"the coefficients of {response} by way of {used}, with scale={scale}"
            yield Trial(wanted, back_transform(components, fit), params, slips)


def _upper_corner(correlation: float) -> float:
    """Return the chance that two standard normals both exceed 1.96, by a single integral."""

    def density(z: float) -> float:
        other = (1.96 - correlation * z) / np.sqrt(1 - correlation**2)
        return stats.norm.pdf(z) * stats.norm.sf(other)

    return integrate.quad(density, 1.96, 9)[0]


def _second_passes(second_passes: Callable) -> Iterator[Trial]:
    for rho in (0.3, 0.0, -0.6, 0.95):
        corners = np.array([_upper_corner(rho), _upper_corner(-rho)])
        slips = {
            "Divide by the chance that the first test passes.": 2 * corners.sum(),
            "Both tests pass in four corners, not two.": corners[0] / 0.025,
            "The signs may agree or differ: count all four corners.": corners[1] / 0.025,
        }
        expected = corners.sum() / stats.norm.sf(1.96)
        # SciPy promises each corner to 1e-5, and four of them are divided by 0.05.
        yield Trial(f"the chance for ρ = {rho}", second_passes(rho), expected, slips, absolute=8e-4)


def _knockoff_filter(knockoff_filter: Callable) -> Iterator[Trial]:
    for (data, response), seed in product(_tables(), range(3)):
        noise = np.random.default_rng(seed).normal(size=data.iloc[:, 1:].shape)
        knockoffs = pd.DataFrame(noise, data.index).add_prefix("noise")
        for direction in ("forward", "backward"):
            models = _greedy_models(data.join(knockoffs), direction)
            growing = sorted(models, key=len)
            first = next(j for j, model in enumerate(growing) if set(model) & set(knockoffs))
            by_aic = rb.step_aic(
                rb.lm(f"{response} ~ .", data.join(knockoffs)), direction=direction
            )
            slips = {
                "No knockoff may be in the final model.": sorted(growing[first]),
                "Let the knockoffs stop the search, not AIC.": sorted(
                    set(by_aic.fit.params.index) & set(data)
                ),
            }
            got = sorted(knockoff_filter(data.copy(), response, knockoffs, direction))
            wanted = f"the predictors of {response} that a {direction} search keeps"
            yield Trial(wanted, got, sorted(growing[first - 1]), slips)


def _rebuild(rebuild: Callable) -> Iterator[Trial]:
    for (data, response), q in product(_tables(), (2, 1, 4)):
        table = data.drop(columns=response)
        means, units = table.mean().to_numpy(), table.std().to_numpy()
        left, stretch, right = np.linalg.svd((table - means) / units, full_matrices=False)
        standard = left[:, :q] * stretch[:q] @ right[:q]
        slips = {
            "Return to the data's units: undo the standardising.": standard,
            "Multiply by the standard deviations too.": standard + means,
            "Add the means back.": standard * units,
        }
        wanted = f"the predictors of {response}, rebuilt with q = {q}"
        yield Trial(wanted, rebuild(table.copy(), q), standard * units + means, slips)


TRIALS = {
    "9.5": _summary_with_cp,
    "9.6": _path_summary,
    "9.7a": _step_adjusted,
    "9.7b": _moves,
    "9.8": _back_transform,
    "9.9": _second_passes,
    "9.10a": _knockoff_filter,
    "9.13": _rebuild,
}
