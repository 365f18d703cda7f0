import numpy as np
import pandas as pd
import pytest

import regbook as rb
from regbook.exercises.marking import mark


def scored(seconds, on_training=False):
    def run(method, response, train, test):
        rows = train if on_training else test
        return seconds, np.mean(method(f"{response} ~ .", train).predict(rows) == rows[response])

    return run


def rocs(rate=np.mean, order=1):
    def draw(ax, actual, probabilities, steps):
        for name, p in probabilities.items():
            called = p.to_numpy()[:, None] > np.arange(1, steps) / steps
            groups = [called[actual != name], called[actual == name]][::order]
            ax.plot(*(rate(group, axis=0) for group in groups), label=name)

    return draw


def by_the_package(ax, actual, probabilities, steps):
    rb.roc(rb.glm("am ~ wt", rb.load("mtcars"), family="binomial"))


def errors(*schemes, repeat=True):
    def run(table, response):
        people = table.loc[table.index.repeat(table.Freq if repeat else 1)].drop(columns="Freq")
        fits = (scheme(f"{response} ~ .", people) for scheme in schemes)
        return [np.mean(fit.fittedvalues != people[response]) for fit in fits]

    return run


def shares(normalize):
    return lambda fit: pd.crosstab(
        list(fit.design.y), [list(fit.fittedvalues)], normalize=normalize
    )


def in_square(points, t, r):
    return (abs(points - t) < r).all(axis=1).mean()


def radii(points, t):
    return np.sort(np.linalg.norm(points - t, axis=1))


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("5.2", scored(0, on_training=True), "test rows"),
        ("5.2", scored(1.8e9), "two readings"),
        ("5.2", scored(0), "two readings"),
        ("5.4", by_the_package, "uses roc"),
        ("5.4", rocs(order=-1), "horizontal"),
        ("5.4", rocs(lambda group, axis: group.sum(axis) / 60), "its own group"),
        ("5.5b", errors(rb.one_vs_all, rb.all_vs_all, repeat=False), "Freq people"),
        ("5.5b", errors(rb.all_vs_all, rb.one_vs_all), "reverse order"),
        ("5.5b", errors(rb.one_vs_all, rb.one_vs_all), "two error rates"),
        ("5.6", shares(False), "counts"),
        ("5.6", shares("index"), "all the cases"),
        ("5.6", shares("all"), "never guessed"),
        ("5.6", lambda fit: rb.confusion(fit.fittedvalues, fit.design.y) / fit.nobs, "in the rows"),
        ("M5.7a", lambda x, t, r: in_square(x, t, r) / (2 * r), "area of the square"),
        ("M5.7a", lambda x, t, r: in_square(x, t, r) / r**2, "2r"),
        ("M5.7b", lambda x, t, k: k / (np.pi * radii(x, t)[k - 1] ** 2), "share of the points"),
        ("M5.7b", lambda x, t, k: k / len(x) / (np.pi * radii(x, t)[k] ** 2), "counts from 0"),
        ("M5.8", lambda mu, costs: mu.argmax(axis=1), "likeliest"),
        ("M5.8", lambda mu, costs: (mu @ costs.T).argmin(axis=1), "true class"),
        ("M5.8", lambda mu, costs: (mu @ costs).argmax(axis=1), "dearest"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words
