"""The book's data sets at larger sizes."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.preprocessing import PolynomialFeatures

import regbook as rb


@cache
def book(name):
    """The complete rows of one of the book's data sets, without columns that are often missing."""
    data = rb.load(name)
    return data.loc[:, data.isna().mean() < 0.1].dropna()


def resampled(name, rows):
    """So many rows drawn from a data set, and jittered so that no two are alike.

    A column of numbers with over 12 values moves by up to 2% of each. The others are classes.
    """
    data = book(name)
    if rows == len(data):
        return data
    random = np.random.default_rng(0)
    larger = data.sample(rows, replace=True, random_state=random, ignore_index=True)
    for column in data.select_dtypes("number"):
        if data[column].nunique() > 12:
            larger[column] = larger[column] * random.uniform(0.98, 1.02, rows)
    return larger


def interactions():
    """Log wages, as `y`, beside 270 of the schooling data's columns and their products."""
    men = book("schooling")
    x = pd.get_dummies(men.drop(columns=["id", "wage", "lwage"], errors="ignore"), drop_first=True)
    products = PolynomialFeatures(interaction_only=True).fit_transform(x.to_numpy(float))
    table = pd.DataFrame(products[:, products.std(axis=0) > 0][:, :270]).add_prefix("x")
    return table.assign(y=men.lwage.to_numpy())
