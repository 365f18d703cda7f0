"""Everyday calls on a million rows, beside what a user would pick instead.

The table is unlike the book's: heavy tails, a rare dummy, a factor of 12 uneven levels, and groups.
A call that takes a fit is timed without the fitting, on both sides.
"""

from functools import cache

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from formulaic import model_matrix
from sklearn import discriminant_analysis, linear_model, metrics, model_selection
from sklearn.decomposition import PCA
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor
from statsmodels.api import families
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.outliers_influence import variance_inflation_factor

import regbook as rb

ROWS = 1_000_000
NUMBERS = list("abcde")
PLAIN = " + ".join(NUMBERS)
LINEAR = f"y ~ {PLAIN} + level"
EXACT = {"C": np.inf, "solver": "newton-cholesky", "tol": 1e-10}


@cache
def _table():
    random = np.random.default_rng(1)
    x = random.standard_t(5, (ROWS, 5)) @ np.triu(np.full((5, 5), 0.5))
    x[:, 4] = random.random(ROWS) < 0.02
    level = random.geometric(0.3, ROWS).clip(max=12)
    signal = 0.3 * x[:, 0] - 0.2 * x[:, 2] + 0.1 * level
    return pd.DataFrame(x, columns=NUMBERS).assign(
        level=pd.Categorical(level),
        group=random.integers(5000, size=ROWS),
        y=signal + random.normal(size=ROWS),
        events=random.poisson(np.exp(signal.clip(-3, 3))),
        yes=(signal + random.logistic(size=ROWS) > 1).astype(int),
        kind=np.digitize(signal + random.logistic(size=ROWS), [-1, 0, 1, 2]),
    )


def _x():
    return model_matrix(f"{PLAIN} - 1", _table())


def _in_order(values):
    return np.sort(np.asarray(values))


def million_lm():
    def peer():
        return _in_order(smf.ols(LINEAR, _table()).fit().bse)

    return lambda: _in_order(rb.lm(LINEAR, _table()).bse), {"`smf.ols`": peer}


def million_poisson():
    formula = f"events ~ {PLAIN} + level"
    peers = {
        "`smf.glm`": lambda: _in_order(
            smf.glm(formula, _table(), family=families.Poisson()).fit().bse
        ),
        "`smf.poisson`": lambda: _in_order(smf.poisson(formula, _table()).fit(disp=False).bse),
    }
    return lambda: _in_order(rb.glm(formula, _table(), family="poisson").bse), peers


def _fits():
    return rb.lm(LINEAR, _table()), smf.ols(LINEAR, _table()).fit()


def million_clustered():
    ours, theirs = _fits()

    def peer():
        return _in_order(theirs.get_robustcov_results("cluster", groups=_table().group).bse)

    return lambda: _in_order(rb.robust(ours, cluster="group").bse), {"statsmodels": peer}


def million_influence():
    ours, theirs = _fits()
    peers = {"statsmodels": lambda: theirs.get_influence().cooks_distance[0]}
    return lambda: rb.influence(ours).cooks_distance, peers


def million_intervals():
    ours, theirs = _fits()
    peers = {"statsmodels": lambda: theirs.get_prediction(_table()).conf_int(obs=True)}
    return lambda: ours.predict(_table(), interval="prediction")[["lower", "upper"]], peers


def million_anova():
    ours, theirs = _fits()
    peers = {"`anova_lm`": lambda: _in_order(anova_lm(theirs, typ=2).F.dropna())}
    return lambda: _in_order(rb.anova(ours).statistic), peers


def million_vif():
    fit, x = rb.lm(f"y ~ {PLAIN}", _table()), model_matrix(PLAIN, _table()).to_numpy()
    peers = {"statsmodels": lambda: [variance_inflation_factor(x, j) for j in range(1, 6)]}
    return lambda: rb.vif(fit), peers


def million_cross_validate():
    folds = model_selection.KFold(10)

    def peer():
        y, x = model_matrix(LINEAR, _table())
        model = linear_model.LinearRegression(fit_intercept=False)
        return model_selection.cross_val_predict(model, x.to_numpy(), y.y, cv=folds)

    def ours():
        return rb.cross_validate(rb.lm, LINEAR, _table(), folds=folds).predicted

    return ours, {"`cross_val_predict`": peer}


def million_roc():
    fit = rb.glm(f"yes ~ {PLAIN}", _table())
    peers = {"`roc_auc_score`": lambda: [metrics.roc_auc_score(_table().yes, fit.fittedvalues)]}
    return lambda: [rb.roc(fit).auc], peers


def million_confusion():
    actual, guessed = _table().kind, _table().group % 5
    peers = {"`confusion_matrix`": lambda: metrics.confusion_matrix(actual, guessed)}
    return lambda: rb.confusion(actual, guessed), peers


def _classifier(ours, theirs):
    peers = {"scikit-learn": lambda: theirs.fit(x := _x(), _table().kind).predict_proba(x)}
    return lambda: ours(f"kind ~ {PLAIN}", _table()).predict_proba(), peers


def million_multinomial():
    return _classifier(rb.multinomial, linear_model.LogisticRegression(**EXACT))


def million_one_vs_all():
    return _classifier(rb.one_vs_all, OneVsRestClassifier(linear_model.LogisticRegression(**EXACT)))


def million_lda():
    return _classifier(rb.lda, discriminant_analysis.LinearDiscriminantAnalysis())


def million_pca():
    peers = {"scikit-learn": lambda: abs(PCA().fit_transform(_x()))}
    return lambda: abs(rb.pca(_table()[NUMBERS]).scores.to_numpy()), peers


def million_tree():
    def peer():
        y, sizes = _table().y, {"min_samples_split": 20, "min_samples_leaf": 7}
        model = DecisionTreeRegressor(min_impurity_decrease=0.001 * y.var(), **sizes)
        return [metrics.mean_squared_error(y, model.fit(x := _x(), y).predict(x))]

    def ours():
        return [np.mean(rb.tree(f"y ~ {PLAIN}", _table(), cp=0.001).resid ** 2)]

    return ours, {"scikit-learn": peer}


def million_knn():
    new = _table().head(100_000).assign(a=lambda rows: rows.a + 0.01)

    def peer():
        x = _table()[NUMBERS[:4]]
        model = KNeighborsRegressor(20, n_jobs=-1).fit(x / x.std(), _table().y)
        return model.predict(new[x.columns] / x.std())

    return lambda: rb.knn("y ~ a + b + c + d", _table()).predict(new), {"scikit-learn": peer}


def multinomial_letters():
    """The share right, with 26 classes and the squares of the 16 predictors."""
    letters = rb.load("letters").head(14_000)
    x = letters.drop(columns="lettr")
    formula = "lettr ~ . + " + " + ".join(f"I(`{name}`**2)" for name in x)

    def peer():
        wide = np.hstack([x, x**2])
        wide = (wide - wide.mean(axis=0)) / wide.std(axis=0)
        model = linear_model.LogisticRegression(**EXACT | {"C": 1e8, "tol": 1e-8})
        return [model.fit(wide, letters.lettr).score(wide, letters.lettr)]

    def ours():
        return [np.mean(rb.multinomial(formula, letters).fittedvalues == letters.lettr)]

    return ours, {"scikit-learn": peer}
