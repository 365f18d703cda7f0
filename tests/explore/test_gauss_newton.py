import numpy as np
import pytest
from numpy.testing import assert_allclose

import regbook as rb

CARS = rb.load("mtcars")
DECAY, START = "mpg ~ a * exp(b * wt)", {"a": 20, "b": -0.6}


@pytest.fixture(scope="module")
def decay():
    return rb.explore.gauss_newton(DECAY, CARS, start=START)


def test_every_end_draws(decay, sweep):
    assert len(sweep(decay)) == 8


def test_a_step_is_a_linear_regression_and_the_steps_reach_nls(decay):
    curve = 40 * np.exp(-0.3 * CARS.wt)
    slopes = np.column_stack([curve / 40, curve * CARS.wt])
    decay.set(first=40, second=-0.3, step=1, rule="full")
    move = np.linalg.lstsq(slopes, CARS.mpg - curve)[0]
    assert_allclose(decay.values["estimates"] - [40, -0.3], move)
    decay.set(step=10)
    assert_allclose(decay.values["estimates"], rb.nls(DECAY, CARS, start=START).params, rtol=1e-6)


def test_halved_steps_never_climb(decay):
    squares = []
    for step in range(6):
        decay.set(first=20, second=-0.6, step=step, rule="halved if worse")
        squares.append(decay.values["sum of squares"])
    assert squares == sorted(squares, reverse=True)
    decay.set(step=1, rule="full")
    assert decay.values["sum of squares"] > squares[0]


def test_a_start_with_no_slope_says_so(decay):
    decay.set(first=0, step=3)
    assert decay.values["stuck"] == "no way on from step 0"


def test_many_rows_and_parameters():
    many = CARS.sample(600, replace=True, random_state=0)
    explorer = rb.explore.gauss_newton(f"{DECAY} + c / hp", many, start=START | {"c": 1})
    assert "a random 500 of 600 rows" in repr(explorer)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("mpg ~ a / wt", {"start": {"a": 1}}, "two parameters"),
        (DECAY, {"start": START, "ranges": {"a": (30, 60)}}, "around its start"),
        (DECAY, {"start": START, "ranges": {"z": (0, 1)}}, "name in ranges"),
    ],
)
def test_refusals(formula, options, message):
    with pytest.raises(ValueError, match=message):
        rb.explore.gauss_newton(formula, CARS, **options)
