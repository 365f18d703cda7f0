import numpy as np
import pytest
from numpy.testing import assert_allclose

import regbook as rb

CARS = rb.load("mtcars").drop(columns="model")
both = pytest.mark.parametrize(
    ("explore", "model"), [(rb.explore.ridge, rb.ridge_trace), (rb.explore.lasso, rb.lasso_path)]
)


@both
def test_numbers_are_the_models(explore, model, sweep):
    explorer, path = explore("mpg ~ .", CARS), model("mpg ~ .", CARS)
    ends = sweep(explorer)
    explorer.set(penalty=0.32)
    for values in [*ends, explorer.values]:
        penalty = values["penalty"]
        assert_allclose(values["slopes"], path.at(penalty).params[1:], atol=1e-9)
        error = path.cross_validate(lambdas=penalty).errors.iloc[0]
        assert values["cross-validated error"] == pytest.approx(error, rel=2e-3)
    assert np.linalg.norm(ends[1]["slopes"]) < 0.1 * np.linalg.norm(ends[0]["slopes"])


@both
def test_few_rows_many_predictors_and_awkward_names(explore, model, sweep):
    data = CARS.iloc[17:25].rename(columns={"wt": r"$\oops$"})
    data.loc[17, "hp"] = np.nan
    explorer = explore("mpg ~ .^2", data)
    assert len(sweep(explorer)[0]["slopes"]) <= 12
    assert "1 more left out" in repr(explorer)


def test_trace_and_error_share_one_logarithmic_axis():
    explorer = rb.explore.ridge("mpg ~ .", CARS)
    trace, errors, _ = explorer._canvas.figure.axes
    assert trace.get_xscale() == errors.get_xscale() == "log"
    assert trace.get_xlim() == errors.get_xlim()


def test_a_start_outside_the_usual_range_widens_it():
    assert rb.explore.ridge("mpg ~ wt", CARS, penalty=1e-7).values["penalty"] == pytest.approx(1e-7)


@pytest.mark.parametrize("penalty", [0, -1, "big"])
def test_bad_start_is_refused(penalty):
    with pytest.raises(ValueError, match="penalty must be"):
        rb.explore.ridge("mpg ~ wt", CARS, penalty=penalty)


def test_constraint_spends_its_budget_as_well_as_possible(sweep):
    explorer, x = rb.explore.constraint("mpg ~ wt + qsec", CARS), CARS[["wt", "qsec"]]
    z, d = ((x - x.mean()) / x.std()).to_numpy(), (CARS.mpg - CARS.mpg.mean()).to_numpy()
    best, angles = np.linalg.lstsq(z, d)[0], np.linspace(0, 2 * np.pi, 40_001)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    for values in [*sweep(explorer), explorer.values]:
        for name, order in [("LASSO", 1), ("ridge", 2)]:
            edge = circle / np.linalg.norm(circle, order, axis=1, keepdims=True)
            edge *= values["budget"] * np.linalg.norm(best, order)
            searched = edge[np.sum((d - edge @ z.T) ** 2, axis=1).argmin()]
            assert_allclose(values[f"{name} slopes"], searched, atol=2e-3)
    assert explorer.values["LASSO slopes"]["qsec"] == 0


@pytest.mark.parametrize(
    ("formula", "cause"), [("mpg ~ wt", "two predictors"), ("mpg ~ wt + I(2 * wt)", "collinear")]
)
def test_constraint_refuses_what_it_cannot_draw(formula, cause):
    with pytest.raises(ValueError, match=cause):
        rb.explore.constraint(formula, CARS)
