"""A result that counts left-out rows says where their values were missing."""

import io

import numpy as np
import pandas as pd
import pytest

import regbook as rb

CARS = rb.load("mtcars").assign(
    airbags=lambda d: np.resize(["None", "Driver", "Both", "Driver"], 32),
    wt=lambda d: d.wt.mask(d.gear == 5),
)
SAVED, FORMULA = CARS.to_csv(index=False), "mpg ~ wt + airbags + factor(gear)"
RESULTS = [
    rb.lm,
    rb.big_lm,
    rb.tree,
    rb.ridge_trace,
    rb.lasso_path,
    lambda *given: rb.choose_k(*given, max_k=5),
    lambda *given: rb.cross_validate(rb.lm, *given),
    lambda *given: rb.compare({"a": rb.lm, "b": (rb.lm, "mpg ~ hp")}, *given),
    lambda *given: rb.step_aic(rb.lm(*given)),
    lambda *given: rb.influence(rb.lm(*given)),
    lambda formula, data: rb.mixed("mpg ~ wt + airbags + (1 | gear)", data),
    lambda formula, data: rb.roc(rb.lm("vs ~ wt + airbags + factor(gear)", data)),
]


@pytest.mark.parametrize("result", RESULTS)
def test_the_columns_a_lost_level_and_the_likely_cause_are_named(result):
    text = repr(result(FORMULA, pd.read_csv(io.StringIO(SAVED))))
    assert "20 rows (12 more left out for missing values). Missing: airbags in 8, wt in 5" in text
    assert "No row is left with gear = 5" in text
    assert "a level of airbags" in text and 'keep_default_na=False, na_values=[""]' in text


def test_that_advice_brings_the_rows_back():
    data = pd.read_csv(io.StringIO(SAVED), keep_default_na=False, na_values=[""])
    text = repr(rb.lm(FORMULA, data))
    assert "27 rows" in text and "airbags[T.None]" in text and "keep_default_na" not in text
