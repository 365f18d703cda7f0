"""Our models beside the library calls that a reader would otherwise make, on 100,000 rows.

A library with no formula call of its own is given its matrices by formulaic. The answer is the
estimates and, where both sides define them alike, their standard errors.
"""

import numpy as np
import statsmodels.formula.api as smf
from formulaic import model_matrix
from scipy.optimize import least_squares
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import lars_path
from statsmodels.sandbox.regression.gmm import IV2SLS
from tables import resampled
from targets import MANY_ROWS

import regbook as rb

YEN = "Yen ~ Canada + Mark + Franc + Pound"
SPINE = "V1 + V2 + V4 + V5 + V6"


def lm():
    """Least squares, with a factor."""
    return _both(rb.lm, smf.ols, "Weight ~ Height + Age + PosCategory", "baseball")


def glm():
    """A logit with eight predictors."""
    formula = "Diab ~ NPreg + Gluc + BP + Thick + Insul + BMI + Genet + Age"
    return _both(rb.glm, smf.logit, formula, "pima", disp=False)


def quantile_regression():
    """The median plane. statsmodels only comes close to it."""
    data = resampled("currency", MANY_ROWS)
    peers = {"`smf.quantreg`": lambda: smf.quantreg(YEN, data).fit(0.5).params}
    return lambda: rb.quantile_regression(YEN, data).params, peers


def nls():
    """The enzyme's curve. Both sides take central differences, and stop at the same tolerance."""
    data, start = resampled("enzyme", MANY_ROWS), {"b1": 10, "b2": 40, "b3": 10}

    def peer():
        y, x = model_matrix("v ~ S + inhibitor - 1", data.rename(columns={"I": "inhibitor"}))
        v, (s, i) = y.v.to_numpy(), np.ascontiguousarray(x.to_numpy().T)

        def misses(b):
            return b[0] * s / (s + b[1] * (1 + i / b[2])) - v

        found = least_squares(misses, list(start.values()), "3-point", method="lm", ftol=1e-13)
        cov = np.linalg.inv(found.jac.T @ found.jac) * 2 * found.cost / (len(v) - 3)
        return [found.x, np.sqrt(cov.diagonal())]

    def ours():
        fit = rb.nls("v ~ b1 * S / (S + b2 * (1 + I / b3))", data, start=start)
        return [fit.params, fit.bse]

    return ours, {"`least_squares`": peer}


def two_stage():
    """Nearness to a college as an instrument for education."""
    data = resampled("schooling", MANY_ROWS)

    def peer():
        y, x = model_matrix("lwage ~ educ + exper", data)
        return _estimates(IV2SLS(y, x, model_matrix("nearc4 + exper", data)).fit())

    formula = "lwage ~ educ + exper | nearc4 + exper"
    return lambda: _estimates(rb.two_stage(formula, data)), {"`IV2SLS`": peer}


def lda():
    """The class predicted for each row."""
    data = resampled("vertebrae", MANY_ROWS)

    def peer():
        x, y = model_matrix(f"{SPINE} - 1", data), data.V7.astype("category").cat.codes
        return LinearDiscriminantAnalysis().fit(x, y).predict(x)

    return lambda: rb.lda(f"V7 ~ {SPINE}", data).fittedvalues.cat.codes, {"scikit-learn": peer}


def multinomial():
    """Each class's probability at each row."""
    data = resampled("vertebrae", MANY_ROWS)
    coded = data.assign(V7=data.V7.astype("category").cat.codes)
    peers = {"`smf.mnlogit`": lambda: smf.mnlogit(f"V7 ~ {SPINE}", coded).fit(disp=False).predict()}
    return lambda: rb.multinomial(f"V7 ~ {SPINE}", data).predict_proba(), peers


def pca():
    """The scores, up to sign."""
    data = resampled("pima", MANY_ROWS)
    peers = {"scikit-learn": lambda: abs(PCA().fit_transform(model_matrix(". - 1", data)))}
    return lambda: abs(rb.pca(data).scores.to_numpy()), peers


def lasso_path():
    """The slopes at every step."""
    data = resampled("currency", MANY_ROWS)

    def peer():
        y, x = (part.to_numpy() for part in model_matrix(YEN + " - 1", data))
        x = x - x.mean(axis=0)
        lengths = np.linalg.norm(x, axis=0)
        return lars_path(x / lengths, y[:, 0] - y.mean(), method="lasso")[2].T / lengths

    return lambda: rb.lasso_path(YEN, data).params, {"`lars_path`": peer}


def _both(ours, theirs, formula, name, **options):
    data = resampled(name, MANY_ROWS)
    data = data.astype(dict.fromkeys(data.select_dtypes("str"), "category"))  # Text slows patsy.
    label = f"`smf.{theirs.__self__.__name__.lower()}`"
    peers = {label: lambda: _estimates(theirs(formula, data).fit(**options))}
    return lambda: _estimates(ours(formula, data)), peers


def _estimates(fit):
    """The estimates and standard errors, in the order of their names."""
    return [fit.params.sort_index(), fit.bse.sort_index()]
