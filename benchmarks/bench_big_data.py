"""Big data beside its peers, on rows RESAMPLED from the 227,496 Houston flights.

These are not the book's 7 million flights of 2008, only as many.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import statsmodels.formula.api as smf
from bench_knn import untied
from glum import GeneralizedLinearRegressor
from pyarrow import csv, parquet
from scipy.spatial import cKDTree

import regbook as rb

MILLION = 1_000_000
NUMBERS = ["DepDelay", "Distance", "TaxiOut"]
FACTORS = ["UniqueCarrier", "Month", "DayOfWeek"]
MODEL = "ArrDelay ~ " + " + ".join(NUMBERS + FACTORS)
MODEL_FROM_FILES = MODEL.replace("Month", "factor(Month)").replace("DayOfWeek", "factor(DayOfWeek)")
K = 50


def big_lm_1m_resampled():
    """The book's model on 1 million resampled flights, where statsmodels still fits a laptop."""
    flights = _resampled(MILLION)
    peers = {"statsmodels": lambda: smf.ols(MODEL, flights).fit().params[NUMBERS].to_numpy()}
    return lambda: _slopes(MODEL, flights), peers


def big_lm_7m_resampled():
    """The book's model on 7 million resampled flights. glum is not asked for standard errors."""
    flights = _resampled(7 * MILLION)
    return lambda: _slopes(MODEL, flights), {"glum": lambda: _glum(flights)}


def big_lm_parquet_7m_resampled():
    """7 million resampled flights in a Parquet file. Compare its memory with 70 million's."""
    return _from_file("flights.parquet", parquet.ParquetWriter, 7)


def big_lm_parquet_70m_resampled():
    """70 million resampled flights in a Parquet file of about 400 MB."""
    return _from_file("flights.parquet", parquet.ParquetWriter, 70)


def big_lm_csv_7m_resampled():
    """7 million resampled flights in a CSV file. Compare its memory with 70 million's."""
    return _from_file("flights.csv", csv.CSVWriter, 7)


def big_lm_csv_70m_resampled():
    """70 million resampled flights in a CSV file of about 1.6 GB."""
    return _from_file("flights.csv", csv.CSVWriter, 70)


def knn_7m_resampled():
    """k-NN's fitted value at each of 7 million resampled flights, most of them repeats."""
    return _knn(_resampled(7 * MILLION)[["ArrDelay", *NUMBERS]])


def knn_7m_resampled_jittered():
    """The same, jittered so that no two rows are alike."""
    flights = _resampled(7 * MILLION)[["ArrDelay", *NUMBERS]]
    return _knn(flights + np.random.default_rng(0).uniform(-0.5, 0.5, flights.shape))


def _resampled(rows, seed=0):
    flights = rb.load("flights")[["ArrDelay", *NUMBERS, *FACTORS]].dropna()
    flights = flights.astype(dict.fromkeys(FACTORS, "category"))
    return flights.sample(rows, replace=True, random_state=seed, ignore_index=True)


def _slopes(formula, data):
    return rb.big_lm(formula, data).params[NUMBERS].to_numpy()


def _glum(flights):
    model = GeneralizedLinearRegressor(family="normal", alpha=0, drop_first=True)
    return model.fit(flights[NUMBERS + FACTORS], flights.ArrDelay).coef_[: len(NUMBERS)]


def _from_file(name, writer, millions):
    """Write the file a million rows at a time. It lasts as long as the callable does."""
    folder = tempfile.TemporaryDirectory()

    def table(seed):
        plain = {"UniqueCarrier": "str", "Month": int, "DayOfWeek": int}
        return pa.Table.from_pandas(_resampled(MILLION, seed).astype(plain))

    with writer(Path(folder.name, name), table(0).schema) as file:
        for seed in range(millions):
            file.write_table(table(seed))
    return lambda: _slopes(MODEL_FROM_FILES, Path(folder.name, name)), {}


def _knn(flights: pd.DataFrame):
    """A peer would take minutes, so SciPy only checks the untied among the first 20,000 rows."""
    x = flights[NUMBERS].to_numpy(float)
    x = x / x.std(axis=0, ddof=1)
    tree = cKDTree(x, balanced_tree=False)
    rows = untied(tree, K, 20_000)
    expected = flights.ArrDelay.to_numpy()[tree.query(x[rows], K, workers=-1)[1]].mean(axis=1)

    def ours():
        fitted = rb.knn("ArrDelay ~ .", flights, K).fittedvalues.to_numpy()
        np.testing.assert_allclose(fitted[rows], expected, atol=1e-8)
        return fitted

    return ours, {}, rows
