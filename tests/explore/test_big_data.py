import numpy as np
import pandas as pd
import pytest

import regbook as rb


def test_chunks_shows_the_gaps_of_chunk_average(sweep):
    pima, formula = rb.load("pima").dropna().set_axis(list("abcdefghy"), axis=1), "y ~ b + f"
    options = {"model": rb.glm, "family": "binomial"}
    explorer = rb.explore.chunks(formula, pima, max_chunks=8, **options)
    one, eight = sweep(explorer)
    full = rb.glm(formula, pima, family="binomial")
    gaps = (rb.chunk_average(formula, pima, chunks=8, **options).params - full.params) / full.bse
    assert one["largest gap"] == 0
    assert eight["largest gap"] == pytest.approx(gaps.abs().max())
    assert eight["largest in"] == gaps.abs().idxmax()


def test_chunks_stops_while_the_chunks_can_be_fitted(sweep):
    assert sweep(rb.explore.chunks("mpg ~ wt", rb.load("mtcars")))[-1]["chunks"] == 2


def test_chunks_needs_coefficients():
    with pytest.raises(ValueError, match="compares coefficients"):
        rb.explore.chunks("mpg ~ wt", rb.load("mtcars"), model=rb.tree)


def test_noise_counts_what_the_plain_models_pick(sweep):
    fat = rb.load("bodyfat")[["brozek", "abdomen", "weight", "wrist", "neck"]]
    explorer = rb.explore.noise("brozek ~ .", fat, max_noise=40, seed=3)
    sweep(explorer)
    draws = np.random.default_rng(3).standard_normal((len(fat), 40))
    padded = fat.join(pd.DataFrame(draws[:, :30], fat.index).add_prefix("noise"))
    splits = rb.tree("brozek ~ .", padded, cp=0.003).splits.predictor
    for units, scale in (("as given", False), ("standardised", True)):
        explorer.set(noise=30, units=units, cp=0.003)
        entered = rb.lasso_path("brozek ~ .", padded, scale=scale).entry_order[:10]
        assert explorer.values["LASSO: noise"] == sum("noise" in name for name in entered)
        assert explorer.values["tree: noise splits"] == splits.str.contains("noise").sum() > 0


def test_noise_takes_factors_and_many_awkward_names():
    cars = rb.load("mtcars").select_dtypes("number").rename(columns={"wt": "$x_1^$"})
    explorer = rb.explore.noise("mpg ~ . - carb + factor(carb)", cars, max_noise=5)
    explorer.set(noise=0)
    assert explorer.values["LASSO: real"] == 10
