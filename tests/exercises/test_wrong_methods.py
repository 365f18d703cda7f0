"""Obvious wrong methods, beyond the slips that the references foresee."""

import numpy as np
import pytest

import regbook as rb
from regbook.exercises.marking import mark


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def clicks():
    rates = rb.load("click_through")
    yield "1.6b", np.polyfit(rates.College_Grad, rates.CTR, 2)
    yield "1.6b", rb.lm("CTR ~ poly(College_Grad, 2)", rates).params


def body_fat():
    men = rb.load("bodyfat")
    fit, man = rb.lm("siri ~ abdomen + weight", men), {"abdomen": 100, "weight": 190}
    middle, sides = fit.predict(man).item(), np.array([-1.96, 1.96])
    yield "2.8b", middle + sides * men.siri.std()
    yield "7.7a", [men.siri.corr(men.weight), fit.params["weight"]]
    yield "7.7a", [rb.lm("weight ~ siri", men).params["siri"], fit.params["weight"]]
    taped = men.drop(columns=["case", "brozek", "density"])
    yield "8.4", 1 / (1 - rb.lm("weight ~ .", taped).rsquared)
    yield "8.4", 1 / (1 - rb.lm("weight ~ . - siri", taped).rsquared_adj)
    yield "8.5a", 0.01  # which the fitted rows choose


def riders():
    days = rb.load("bikeshare")
    days["clearday"] = (days.weathersit == 1).astype(int)
    formula, year = "registered ~ temp + workingday + clearday", days.head(365)
    fit = rb.lm("registered ~ temp + I(temp^2) + workingday + clearday + yr", days)
    yield "2.2", fit.conf_int(0.1).loc["yr"]
    yield "2.2", rb.lm(formula + " + yr", days).conf_int().loc["yr"]
    without_itself = rb.knn(formula, year, k=20, smoother="variance", leave_one_out=True)
    yield "3.3a", without_itself.fittedvalues.mean()
    unseen = days.iloc[::3]
    line = rb.lm("cnt ~ temp + yr", days.drop(unseen.index))
    errors = unseen.cnt - line.predict(unseen)
    yield "11.6a", rmse(line.resid)
    yield "11.6a", errors.abs().mean()
    yield "11.6b", rmse(errors)


def yen():
    rates = rb.load("currency").dropna()
    line, local = rb.lm("Yen ~ .", rates), rb.knn("Yen ~ .", rates, k=25, leave_one_out=True)
    errors, top = -np.c_[line.resid, local.resid], line.fittedvalues > 310
    yield "6.6b", -errors[top].mean(axis=0)
    yield "6.6b", abs(errors[top]).mean(axis=0)
    yield "6.6b", np.median(errors[top], axis=0)
    yield "6.6b", errors[rates.Yen > 300].mean(axis=0)


def cars():
    table = rb.load("mtcars")
    fit = rb.lm("mpg ~ hp", table)
    measures = rb.influence(fit)
    yield "6.11", [measures.leverage.max(), fit.resid[measures.leverage.idxmax()]]
    yield "6.11", [measures.leverage.max() - 1 / 32, measures.cooks_distance.max()]


def flowers():
    iris = rb.load("iris")
    pooled = rb.lm("Sepal.Width ~ Sepal.Length", iris).params["Sepal.Length"]
    crossed = rb.lm("Sepal.Width ~ Sepal.Length * Species", iris).params["Sepal.Length"]
    coded = iris.assign(code=iris.Species.factorize()[0])
    yield "7.6", [pooled, crossed]
    yield "7.6", [pooled, rb.lm("Sepal.Width ~ Sepal.Length + code", coded).params["Sepal.Length"]]


def wages():
    men = rb.load("schooling")
    yield "3.4", [men.wage[men.educ <= 12].std(), men.wage[men.educ >= 16].std()]

    def slope(*chunks):
        return np.mean([rb.lm("wage ~ educ + exper", rows).params["educ"] for rows in chunks])

    dealt = slope(*(men.iloc[first::10] for first in range(10)))
    blocks = slope(*(men.iloc[first : first + 301] for first in range(0, 3010, 301)))
    yield "12.7", [slope(men), dealt, blocks]  # on the rows as they come, not sorted


@pytest.mark.parametrize("attempts", [clicks, body_fat, riders, yen, cars, flowers, wages])
def test_a_wrong_method_does_not_pass(attempts):
    passed = [(id, answer) for id, answer in attempts() if mark(id, answer).status != "wrong"]
    assert not passed
