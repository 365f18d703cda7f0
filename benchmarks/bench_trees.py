"""Trees beside their peers.

Each public function returns `(ours, {peer name: callable})`. Every callable starts from the same
DataFrame, takes no arguments and returns the fitted values, or class codes, as an array.
"""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import regbook as rb

# Where the answers cannot be expected to be equal, and why.
ANSWERS_DIFFER = {
    "tree_letters_small_cp": "ties are broken differently, and scikit-learn's tree is not pruned",
    "tree_letters": "scikit-learn's tree is not pruned",
    "tree_flights": "scikit-learn's tree is not pruned",
}

RPART = """
a <- commandArgs(TRUE)
numbers <- readBin(a[1], "double", file.size(a[1]) / 8)
d <- data.frame(matrix(numbers, ncol = as.integer(a[2]), byrow = TRUE))
fit <- rpart::rpart(X1 ~ ., d, method = a[3], cp = as.numeric(a[4]),
                    xval = 0, maxcompete = 0, maxsurrogate = 0)
writeBin(as.double(predict(fit, type = "vector") - (a[3] == "class")), a[1])
"""


def tree_letters():
    """The default tree for the 20,000 letters: 26 classes, and 16 predictors of 16 values."""
    return _contest(_letters(), 0.01)


def tree_letters_small_cp():
    """The letters at the cp of Section 10.6, which leaves over 500 leaves."""
    return _contest(_letters(), 0.00005)


def tree_flights():
    """A regression tree for 223,874 flights, on predictors with many values."""
    flights = rb.load("flights")[["ArrDelay", "DepDelay", "Distance", "TaxiOut", "DepTime"]]
    return _contest(flights.dropna().rename(columns={"ArrDelay": "y"}), 0.0001)


def _letters():
    return rb.load("letters").rename(columns={"lettr": "y"}).astype({"y": "category"})


def _contest(data, cp):
    def ours():
        return _as_numbers(rb.tree("y ~ .", data, cp=cp).fittedvalues)

    peers = {"scikit-learn": partial(_scikit_learn, data)}
    return ours, peers | ({"rpart": partial(_rpart, data, cp)} if shutil.which("Rscript") else {})


def _as_numbers(y: pd.Series):
    return (y.cat.codes if y.dtype == "category" else y).to_numpy()


def _scikit_learn(data):
    """The same limits on size. Its pruning is by another measure, and costs extra, so it is off."""
    model = DecisionTreeClassifier if data.y.dtype == "category" else DecisionTreeRegressor
    x = data.drop(columns="y")
    tree = model(min_samples_split=20, min_samples_leaf=7, max_depth=30, random_state=0)
    return tree.fit(x, _as_numbers(data.y)).predict(x)


def _rpart(data, cp):
    """Without cross-validation or surrogate splits. The time includes starting R."""
    method = "class" if data.y.dtype == "category" else "anova"
    with tempfile.TemporaryDirectory() as folder:
        script, numbers = Path(folder, "rpart.R"), Path(folder, "numbers")
        script.write_text(RPART, encoding="utf-8")
        np.column_stack([_as_numbers(data.y), data.drop(columns="y")]).astype(float).tofile(numbers)
        arguments = [str(data.shape[1]), method, str(cp)]
        subprocess.run(["Rscript", script, numbers, *arguments], check=True)
        return np.fromfile(numbers)
