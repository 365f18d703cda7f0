import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import QuantileRegressor

import regbook as rb
from regbook.formula import design
from regbook.models.regression.check_loss import check_loss
from regbook.models.regression.quantile import quantile_path

FORMULA = "siri ~ abdomen + wrist + weight"


def sample(seed, count, tied):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"a": rng.normal(size=count), "b": rng.exponential(size=count)})
    data["y"] = data.a + (1 + data.b) * rng.standard_t(2, count)
    data["rare"] = (np.arange(count) == 1).astype(float)
    return data.round() if tied else data


@pytest.mark.parametrize("tau", ["0.03", "0.5", "0.8"])
def test_agrees_with_rq(r_answers, tau):
    fit = rb.quantile_regression(FORMULA, rb.load("bodyfat"), tau=float(tau))
    for name, expected in r_answers("diagnostics")["quantiles"][tau].items():
        assert_allclose(getattr(fit, name), expected, rtol=1e-7)
    assert fit.unique


@given(st.integers(0, 99), st.sampled_from([12, 900]), st.booleans(), st.integers(1, 19))
def test_loss_is_that_of_the_whole_programme(seed, count, tied, twentieths):
    data, tau = sample(seed, count, tied), twentieths / 20
    x = data.drop(columns="y")
    plain = QuantileRegressor(quantile=tau, alpha=0).fit(x, data.y)
    fit = rb.quantile_regression("y ~ .", data, tau=tau)
    assert fit.loss == pytest.approx(check_loss(data.y.to_numpy() - plain.predict(x), tau), 1e-8)


@given(st.integers(0, 99), st.sampled_from([20, 1000]), st.booleans())
def test_row_order_and_units_change_nothing(seed, count, tied):
    data = sample(seed, count, tied)
    changed = data.sample(frac=1, random_state=1) * [1e6, 1e-6, 1e-9, 1]
    fits = [rb.quantile_regression("y ~ a + b", each) for each in (data, changed)]
    assert_allclose(1e9 * fits[1].fittedvalues.sort_index(), fits[0].fittedvalues, atol=1e-6)


def test_a_tie_is_split_as_for_an_ordinary_median():
    fit = rb.quantile_regression("y ~ 1", {"y": [1, 2, 6, 20]})
    assert fit.params.item() == pytest.approx(4)
    assert "exactly as well" in repr(fit)
    assert rb.quantile_regression("y ~ 1", {"y": [1, 2, 2, 20]}).unique


@pytest.mark.parametrize("count", [50, 3000])
@pytest.mark.parametrize("wild", [1e4, 1e9, 1e15])
def test_a_wild_response_counts_only_for_its_side(count, wild):
    data = sample(0, count, tied=False)
    fits = [
        rb.quantile_regression("y ~ a + b", data.assign(y=data.y.mask(data.index == 3, value)))
        for value in (500, wild)
    ]
    assert_allclose(fits[1].params, fits[0].params, rtol=1e-7)


@pytest.mark.parametrize("slope", [0, 3])
def test_a_perfect_fit(slope):
    x = np.arange(2000.0)
    fit = rb.quantile_regression("y ~ x", {"x": x, "y": 1 + slope * x}, tau=0.2)
    assert_allclose(fit.params, [1, slope], atol=1e-9)


def test_redundant_columns_and_missing_rows():
    cars = rb.load("mtcars").assign(twice=lambda d: 2 * d.wt)
    cars.loc[0, "mpg"] = np.nan
    fit = rb.quantile_regression("mpg ~ wt + twice", cars)
    assert_allclose(fit.params.iloc[:2], rb.quantile_regression("mpg ~ wt", cars[1:]).params)
    assert np.isnan(fit.params["twice"])
    assert "1 more left out" in repr(fit)


def test_the_path_is_the_separate_fits():
    data = sample(1, 3000, tied=True)
    for tau, params in quantile_path(design("y ~ a", data), [0.9, 0.1, 0.5]).iterrows():
        assert_allclose(params, rb.quantile_regression("y ~ a", data, tau=tau).params, atol=1e-8)


@pytest.mark.parametrize("tau", [0, 1, 50, "0.5"])
def test_tau_is_a_share(tau):
    with pytest.raises(ValueError, match="tau must be"):
        rb.quantile_regression("mpg ~ wt", rb.load("mtcars"), tau=tau)
