"""Trees beside their peers. rpart is spared its cross-validation and surrogate splits."""

import numpy as np
from r_peer import in_r
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import regbook as rb

SIZES = {"min_samples_split": 20, "min_samples_leaf": 7, "max_depth": 30, "random_state": 0}


def tree_letters():
    """The default tree's class for each of 20,000 letters. scikit-learn cannot prune it alike."""
    letters = _letters()

    def ours():
        return rb.tree("y ~ .", letters).fittedvalues.cat.codes + 1

    return ours, in_r("R's `rpart`", letters, _rpart(0.01))


def tree_letters_small_cp():
    """The share right at the cp of Section 10.6. With over 500 leaves, some splits tie."""
    letters, cp = _letters(), 0.00005
    x, y = letters.drop(columns="y"), letters.y.cat.codes

    def ours():
        return [np.mean(rb.tree("y ~ .", letters, cp=cp).fittedvalues.cat.codes == y)]

    peers = {"scikit-learn": lambda: [DecisionTreeClassifier(**SIZES).fit(x, y).score(x, y)]}
    return ours, peers | in_r("R's `rpart`", letters, f"mean({_rpart(cp)} == as.integer(data$y))")


def tree_flights():
    """A regression tree's fitted values for 223,874 flights, on predictors with many values."""
    flights = rb.load("flights")[["ArrDelay", "DepDelay", "Distance", "TaxiOut", "DepTime"]]
    flights, cp = flights.dropna().rename(columns={"ArrDelay": "y"}), 0.0001
    x, y = flights.drop(columns="y"), flights.y

    def scikit_learn():
        return DecisionTreeRegressor(ccp_alpha=cp * y.var(ddof=0), **SIZES).fit(x, y).predict(x)

    peers = {"scikit-learn": scikit_learn} | in_r("R's `rpart`", flights, _rpart(cp))
    return lambda: rb.tree("y ~ .", flights, cp=cp).fittedvalues, peers


def _letters():
    return rb.load("letters").rename(columns={"lettr": "y"}).astype({"y": "category"})


def _rpart(cp):
    options = f"cp = {cp}, xval = 0, maxcompete = 0, maxsurrogate = 0"
    return f'predict(rpart::rpart(y ~ ., data, {options}), type = "vector")'
