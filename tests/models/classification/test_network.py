import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import regbook as rb


def test_the_books_network_to_the_digit():
    vertebrae = rb.load("vertebrae")
    fit = rb.network("V7 ~ .", vertebrae, 3, scale=False, decay=0, seed=rb.RRandom(9999))
    assert fit.steps == 1292
    assert fit.error == pytest.approx(43.000304, abs=5e-7)
    printed = [0.37218683338, 0.60285701068, 0.02462869721]
    assert fit.outputs().iloc[55].tolist() == pytest.approx(printed, abs=1e-10)


@pytest.mark.parametrize("response", ["mpg", "factor(cyl)"])
def test_the_stated_objective_is_level_at_the_fit(response):
    cars = rb.load("mtcars")
    fit = rb.network(f"{response} ~ wt + hp", cars, [3, 2], decay=0.1, threshold=1e-4)
    z = cars[["wt", "hp", "mpg"]].apply(lambda c: (c - c.mean()) / c.std()).to_numpy()
    targets = z[:, 2:] if response == "mpg" else pd.get_dummies(cars.cyl).to_numpy(float)
    layers = [table.to_numpy(copy=True) for table in fit.weights]

    def objective():
        values = z[:, :2]
        for layer in layers:
            sums = layer[0] + values @ layer[1:]
            values = expit(sums)
        misses = (sums if response == "mpg" else values) - targets
        return (np.sum(misses**2) + 0.1 * sum(np.sum(layer[1:] ** 2) for layer in layers)) / 2

    for layer in layers:
        for place in np.ndindex(layer.shape):
            before = objective()
            layer[place] += 1e-7
            assert abs(objective() - before) / 1e-7 < 1.5e-4
            layer[place] -= 1e-7


def test_units_and_a_constant_column_do_no_harm():
    cars = rb.load("mtcars").assign(same=0.1)
    other = cars.assign(wt=cars.wt * 1e9, mpg=cars.mpg * 1e-6 + 5)
    fit, again = (rb.network("mpg ~ wt + hp + same", data) for data in (cars, other))
    np.testing.assert_allclose((again.fittedvalues - 5) * 1e6, fit.fittedvalues, rtol=1e-6)
    assert np.mean(fit.resid**2) < np.mean(rb.lm("mpg ~ wt + hp", cars).resid ** 2)


def test_an_incomplete_row_keeps_its_place():
    iris = rb.load("iris")
    iris.iloc[1, 0] = np.nan
    fit = rb.network("Species ~ .", iris)
    assert "1 more left out" in repr(fit)
    assert fit.predict(iris.head(3)).isna().tolist() == [False, True, False]
    assert fit.outputs(iris.head(3)).isna().all(axis=1).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hidden": 0}, "hidden must be"),
        ({"hidden": [2, 1.5]}, "hidden must be"),
        ({"hidden": 10**9}, "GB of memory"),
        ({"decay": -1}, "decay must be"),
        ({"max_steps": 3}, "not settled"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        rb.network("mpg ~ wt", rb.load("mtcars"), **options)


@pytest.mark.parametrize(("copies", "threshold"), [(1, 0.01), (20, 0.03)])
def test_the_default_threshold_grows_with_the_rows(copies, threshold):
    iris = rb.load("iris").sample(150 * copies, replace=True, random_state=0)
    steps = rb.network("Species ~ .", iris, threshold=threshold).steps
    assert rb.network("Species ~ .", iris).steps == steps
