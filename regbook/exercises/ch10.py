"""Trials of the functions that Chapter 10's exercises ask for."""

from collections.abc import Callable, Iterator
from heapq import nlargest
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import regbook as rb
from regbook.exercises.conduct import without
from regbook.exercises.trials import Trial
from regbook.models.trees.tree_fit import TreeFit

_DIAGNOSES = {"DH": "hernia", "NO": "normal", "SL": "slipped"}


def _spine_class(spine_class: Callable) -> Iterator[Trial]:
    spine_class = without(spine_class, "predict", "predict_proba", "classify", "apply")
    fit = rb.tree("V7 ~ V4 + V5 + V6", rb.load("vertebrae"))
    # Each cut has a value on either side, as near as a cut that is right to three figures allows.
    sides = product((28.0, 28.3, 46.5, 46.8), (116.8, 118.1), (15.9, 16.2))
    patients = pd.DataFrame(sides, columns=["V4", "V5", "V6"])
    for (slope, radius, slip), code in zip(patients.to_numpy(), fit.predict(patients), strict=True):
        wanted = f"the tree's class at sacral slope {slope}, radius {radius} and slippage {slip}"
        lower = slope > 28.2 and slip < 16
        slips = {"Look again at the splits below the node of 127.": "normal"} if lower else {}
        got = spine_class(slope, radius, slip)
        # The book's codes for the classes are as good as our names.
        named = _DIAGNOSES.get(got, got) if isinstance(got, str) else got
        yield Trial(wanted, named, _DIAGNOSES[code], slips)


def _r_squared_trial(wanted: str, got: float, y: pd.Series, guesses: pd.Series) -> Trial:
    r = np.cov(y, guesses)[0, 1] / (y.std() * guesses.std())
    slips = {
        "Square the correlation.": r,
        "1 - SSE/SST equals the squared correlation only for means fitted to the same rows.": (
            1 - np.mean((y - guesses) ** 2) / y.var(ddof=0)
        ),
    }
    return Trial(wanted, got, r**2, slips)


def _leaf_means(fit: TreeFit, y: pd.Series, rows: pd.DataFrame) -> pd.Series:
    return fit.apply(rows).map(y.groupby(fit.apply()).mean()).astype(float)


def _tree_r2(tree_r2: Callable) -> Iterator[Trial]:
    old, new = rb.split(rb.load("forest_fires"))
    fit = rb.tree("temp ~ RH + DC", old)
    for rows, got, which in ((old, tree_r2(fit), "its own"), (new, tree_r2(fit, new), "new")):
        wanted = f"R² for a regression tree, on {which} rows"
        yield _r_squared_trial(wanted, got, rows.temp, _leaf_means(fit, old.temp, rows))

    pima = rb.load("pima")
    old, new = rb.split(pima.assign(test=np.where(pima.Diab, "positive", "negative")))
    fit = rb.tree("test ~ Gluc + BMI + Age", old)
    for rows, given, which in ((old, None, "its own"), (new, new, "new")):
        shares = _leaf_means(fit, old.Diab, rows)
        for kind, guesses in (("class", (shares > 0.5).astype(float)), ("prob", shares)):
            wanted = f'R² for two classes with kind="{kind}", on {which} rows'
            yield _r_squared_trial(wanted, tree_r2(fit, given, kind), rows.Diab, guesses)


def _split_variables(split_variables: Callable) -> Iterator[Trial]:
    cases = (
        ("Species ~ .", "iris", 0.01),
        ("temp ~ .", "forest_fires", 0.01),
        ("mpg ~ wt + hp", "mtcars", 1),
    )
    for formula, name, cp in cases:
        fit = rb.tree(formula, rb.load(name), cp=cp)
        asked = [fit.rule(node).split()[0] for node in fit.nodes.index if node % 2 == 0]
        slips = {
            "Name each predictor once.": sorted(asked),
            "Name only the predictors that are split on.": sorted(fit.design.variables),
        }
        wanted = f"the predictors that the tree for {formula} splits on ({name}, cp = {cp})"
        yield Trial(wanted, sorted(split_variables(fit)), sorted(set(asked)), slips)


def _hard_cases(hard_cases: Callable) -> Iterator[Trial]:
    iris = rb.load("iris")
    # No margin of votes can equal these tolerances, so < and ≤ agree.
    for predictors, tol in ((["Sepal.Length", "Sepal.Width"], 20.3), (["Sepal.Width"], 13.1)):
        forest = RandomForestClassifier(50, oob_score=True, random_state=0)
        votes = 100 * forest.fit(iris[predictors], iris.Species).oob_decision_function_
        margins = np.array([np.subtract(*nlargest(2, shares)) for shares in votes])
        slips = {
            "The tolerance is in percentage points.": np.flatnonzero(margins < 100 * tol),
            "Compare the largest with the second largest.": np.flatnonzero(np.ptp(votes, 1) < tol),
            "Count the positions from 0.": np.flatnonzero(margins < tol) + 1,
        }
        wanted = f"the positions of the irises whose vote is within {tol:.1f} points"
        yield Trial(wanted, sorted(hard_cases(forest, tol)), np.flatnonzero(margins < tol), slips)


TRIALS = {"10.1": _spine_class, "10.4": _tree_r2, "10.5": _split_variables, "10.6": _hard_cases}
