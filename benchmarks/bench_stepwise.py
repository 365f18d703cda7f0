"""Stepwise selection beside R's stepAIC.

Each searches from a full model that is already fitted, and returns the AIC after each step. R
prints no tables, while we build ours.
"""

import numpy as np
from r_peer import in_r

import regbook as rb


def step_aic_bodyfat():
    """Backward selection for a linear model of 13 predictors and 252 rows."""
    fat = rb.load("bodyfat").drop(columns=["case", "siri", "density"])
    return _comparison(rb.lm("brozek ~ .", fat), "lm(brozek ~ ., data)", fat)


def step_aic_bank():
    """Backward selection for a logit of 16 terms, 43 coefficients and 4,521 rows."""
    bank = rb.load("bank")
    return _comparison(rb.glm("y ~ .", bank), "glm(y ~ ., binomial, data)", bank)


def _comparison(fit, call, data):
    def ours():
        return np.array([table.aic["<none>"] for table in rb.step_aic(fit).steps])

    search = "MASS::stepAIC(fit, trace = 0)$anova$AIC"
    return ours, in_r("R's `stepAIC`", data, search, prepare=f"fit <- {call}")
