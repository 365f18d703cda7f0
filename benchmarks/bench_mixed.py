"""Mixed models beside lme4, which is spared its check of the derivatives at the end.

The answer is the estimates, their standard errors and the standard deviations, by REML.
"""

import numpy as np
import pandas as pd
from r_peer import in_r
from targets import MANY_ROWS

import regbook as rb

GROUPS = 20_000
LMER = """{{
  fit <- lmer({formula}, data, control = lmerControl(calc.derivs = FALSE))
  parts <- as.data.frame(VarCorr(fit))
  c(fixef(fit), sqrt(diag(as.matrix(vcov(fit)))), sort(parts$sdcor[is.na(parts$var2)]))
}}"""


def mixed_intercepts():
    """Many small groups."""
    return _both("y ~ x + (1 | g)", _simulated())


def mixed_slopes():
    """The same groups, each with a slope as well."""
    return _both("y ~ x + (x | g)", _simulated())


def mixed_movielens():
    """100,000 ratings by 943 users of 1,682 films."""
    return _both("rating ~ (1 | user) + (1 | item)", rb.load("movielens_ratings"))


def mixed_insteval():
    """73,421 marks, the largest of lme4's own examples."""
    return _both("y ~ service + (1 | s) + (1 | d)", rb.load("insteval"))


def mixed_nested():
    """Classes within schools within districts."""
    data = _simulated()
    data = _with_effects(data, school=data.g // 4, district=data.g // 40)
    return _both("y ~ x + (1 | g) + (1 | school) + (1 | district)", data)


def mixed_neighbours():
    """Pupils who move between neighbouring schools."""
    data = _simulated()
    data = _with_effects(data, school=data.g // 5 + data.index % 3)
    return _both("y ~ x + (1 | g) + (1 | school)", data)


def _simulated():
    random = np.random.default_rng(0)
    g = random.integers(GROUPS, size=MANY_ROWS)
    x, noise = random.normal(size=(2, MANY_ROWS))
    intercepts, slopes = random.normal([2, 1], [1, 0.5], size=(GROUPS, 2)).T
    return pd.DataFrame({"y": intercepts[g] + slopes[g] * x + noise, "x": x, "g": g})


def _with_effects(data, **groupings):
    random = np.random.default_rng(1)
    effects = sum(random.normal(size=codes.max() + 1)[codes] for codes in groupings.values())
    return data.assign(y=data.y + effects, **groupings)


def _both(formula, data):
    def ours():
        fit = rb.mixed(formula, data)
        return np.concatenate([fit.params, fit.bse, np.sort(fit.variances["std. dev."])])

    work = LMER.format(formula=formula)
    return ours, in_r("R's `lme4`", data, work, "suppressMessages(library(lme4))")
