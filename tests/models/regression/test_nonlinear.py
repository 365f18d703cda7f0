import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import regbook as rb
from regbook.models.regression import nonlinear
from regbook.models.regression.curves import Curve

CARS = rb.load("mtcars")
DECAY, START = "mpg ~ a * exp(b * wt)", {"a": 40, "b": 0}


@pytest.mark.parametrize("number", [0, 1])
def test_agrees_with_r(r_answers, number):
    r = r_answers("generalized")["nls"][number]
    fit = rb.nls(f"{DECAY} + c / hp", CARS, start=START | {"c": 1}, weights=r["weights"])
    assert_allclose(fit.params, r["params"], rtol=1e-6)
    assert_allclose(fit.cov_params(), r["cov"], rtol=1e-5)
    assert_allclose(rb.robust_cov(fit), r["HC3"], rtol=1e-5)
    assert_allclose(fit.ssr, r["ssr"])
    assert_allclose(fit.predict({"wt": 3, "hp": 110}), r["predict"], rtol=1e-6)


@pytest.mark.parametrize(
    "curve",
    [
        "-a * wt^b + (+a)^2 / (b - wt)",
        "log(a * wt) + log(wt, b) + log2(a) * log10(b) + log1p(a * b)",
        "sin(pi * wt / a) * cos(b) + sqrt(a + wt) + abs(b - wt)",
        "ifelse(wt > b, a, I(b * wt)) + pmax(a, wt) * pmin(b, wt)",
        "(am / a)^(b - 2) + a * (wt - mean(wt))",
        "1 / (1 + exp(a * 900 * am - b))",
    ],
)
def test_derivatives_match_differences(curve):
    g = Curve(f"mpg ~ {curve}", CARS, {"a": 3.01, "b": 2.51}, None)
    ends = [[g.at(g.start + sign * h, g.design) for h in 1e-6 * np.eye(2)] for sign in (1, -1)]
    assert_allclose(g.jacobian(g.start, g.design).T, np.subtract(*ends) / 2e-6, 1e-6, 1e-7)


def test_a_linear_formula_gives_lm_with_text_logicals_and_missing_rows():
    data = CARS.assign(manual=CARS.am == 1, shape=np.where(CARS.vs, "line", "vee"))
    data["wt"] = data.wt.mask(data.wt > 5)
    formula = "log(mpg) ~ a + b * wt + c * manual + d * (shape == 'vee')"
    fit = rb.nls(formula, data, start=dict.fromkeys("abcd", 0))
    line = rb.lm("log(mpg) ~ wt + manual + shape", data)
    assert_allclose(fit.cov_params(), line.cov_params())
    assert_allclose(fit.predict(data), line.predict(data))
    assert formula in repr(fit)
    assert "3 more left out" in repr(fit)


@given(st.integers(-12, 12), st.integers(-12, 12))
def test_units_do_not_matter(first, second):
    data = CARS.assign(mpg=CARS.mpg * 10.0**first, wt=CARS.wt * 10.0**second)
    fit = rb.nls(DECAY, data, start={"a": 40 * 10.0**first, "b": 0})
    assert_allclose(fit.tvalues, rb.nls(DECAY, CARS, start=START).tvalues, rtol=1e-6)


def test_blocks_of_rows_give_the_same_fit(monkeypatch):
    formula = "mpg ~ a * exp(b * (wt - mean(wt))) + (factor(cyl) == 4)"
    whole = rb.nls(formula, CARS, start=START, weights="hp")
    monkeypatch.setattr(nonlinear, "_BLOCK", 5)
    fit = rb.nls(formula, CARS, start=START, weights="hp")
    assert_allclose([fit.params, fit.bse], [whole.params, whole.bse], rtol=1e-6)


def test_data_without_noise_are_fitted():
    fit = rb.nls(DECAY, CARS.assign(mpg=50 * np.exp(-CARS.wt / 4)), start=START)
    assert_allclose(fit.params, [50, -0.25])


def test_the_search_turns_back_from_undefined_values():
    fit = rb.nls("mpg ~ log(a)", CARS.assign(mpg=-CARS.mpg / 4), start={"a": 10})
    assert_allclose(np.log(fit.params), -CARS.mpg.mean() / 4)


def test_an_unfinished_fit_is_refused(monkeypatch):
    monkeypatch.setattr(nonlinear, "_MOST_TRIALS", 2)
    with pytest.raises(ValueError, match="did not converge"):
        rb.nls(DECAY, CARS, start=START)


@pytest.mark.parametrize(
    ("formula", "start", "message"),
    [
        (DECAY, {"a": 1}, "add it to start"),
        (DECAY, START | {"c": 1}, "does not use"),
        (DECAY, [1, 1], "a guess for each"),
        (DECAY, {"a": np.nan, "b": 1}, "finite number"),
        ("mpg ~ a / (wt * b)", START, "infinite or undefined"),
        ("mpg ~ a * b * wt", {"a": 1, "b": 1}, "no effect of its own"),
        ("mpg ~ mean(a * wt)", {"a": 1}, "no derivative"),
        ("mpg ~ a * factor(am)", {"a": 1}, "one number for each row"),
        ("mpg ~ a * poly(wt, 2)", {"a": 1}, "one number for each row"),
        ("mpg ~ a * mpg", {"a": 1}, "both sides"),
        ("a * wt", {"a": 1}, "one"),
        ("~ a * wt", {"a": 1}, "Name the response"),
    ],
)
def test_bad_requests_are_refused(formula, start, message):
    with pytest.raises(ValueError, match=message):
        rb.nls(formula, CARS, start=start)
