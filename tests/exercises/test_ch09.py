import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regbook as rb
from regbook.exercises.marking import mark


def cp_on_its_own(fit, full):
    return fit.summary(), fit.ssr / fit.scale - fit.nobs + 2 * len(fit.params)


def cp_without_intercept(fit, full):
    return fit.summary(), fit.ssr / full.scale - fit.nobs + 2 * (len(fit.params) - 1)


def unexplained(path):
    return np.column_stack([path.df, path.rss, path.cp, path.rss / path.rss[0]])


def search_by(score, first=0):
    def search(fit, direction):
        found = rb.step_aic(fit, direction=direction, k=0 if direction == "forward" else 1e6)
        fits = [found.fit_at(step) for step in found.path.index[first:]]
        return [[*f.params.reindex(fit.params.index).fillna(0), getattr(f, score)] for f in fits]

    return search


def always_adding(table):
    changes = (table.iloc[:, 1:-1] != 0).astype(int).diff()[1:]
    return "+ " + changes.abs().idxmax(axis=1)


def back_transform(scaled, centred):
    def transform(components, fit):
        gamma = fit.params.drop("Intercept")
        slopes = components.loadings[gamma.index] @ gamma / (components.units if scaled else 1)
        return [fit.params["Intercept"] - centred * components.means @ slopes, *slopes]

    return transform


def corner(r):
    return stats.multivariate_normal(cov=[[1, r], [r, 1]]).cdf([-1.96, -1.96])


def stopped_by_aic(data, response, knockoffs, direction):
    fit = rb.lm(f"{response} ~ .", pd.concat([data, knockoffs], axis=1))
    return rb.step_aic(fit, direction=direction).fit.params.index.intersection(data.columns)


def left_standardised(table, q):
    found = rb.pca(table, scale=True)
    return found.scores.iloc[:, :q] @ found.loadings.iloc[:, :q].T


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("9.5", cp_on_its_own, "from the full model"),
        ("9.5", cp_without_intercept, "Count the intercept"),
        ("9.6", unexplained, "left unexplained"),
        ("9.6", lambda path: np.c_[path.df, path.rss, path.cp, path.rsquared], "uses rsquared"),
        ("9.7a", search_by("rsquared"), "is adjusted R²"),
        ("9.7a", search_by("rsquared_adj", first=1), "starting model"),
        ("9.7b", always_adding, "minus sign"),
        ("9.8", back_transform(scaled=True, centred=False), "changes the intercept"),
        ("9.8", back_transform(scaled=False, centred=True), "standard deviation"),
        ("9.9", lambda c: 2 * (corner(c) + corner(-c)), "Divide by the chance"),
        ("9.9", lambda c: corner(-c) / 0.025, "four corners"),
        ("9.10a", stopped_by_aic, "not AIC"),
        ("9.13", left_standardised, "undo the standardising"),
        ("M9.11", lambda m, n, sigma: 12 * sigma**2 / (n * m * (m + 1)), "square root"),
        ("M9.11", lambda m, n, sigma: sigma * np.sqrt(12 / (n * (m**2 - 1))), "variance too"),
        ("M9.12", lambda column, sigma: sigma / np.sqrt(len(column)), "add up to n"),
        ("M9.12", lambda column, sigma: sigma * np.sqrt(2 / (column @ column)), "two means"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words
