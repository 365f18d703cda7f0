import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, special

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


WT, AM = CARS.wt.to_numpy(), CARS.am.to_numpy()
A, B = 3.01, 2.51
STEEP = special.expit(B - A * 900 * AM) * special.expit(A * 900 * AM - B)


@pytest.mark.parametrize(
    ("curve", "in_a", "in_b"),
    [
        (
            "-a * wt^b + (+a)^2 / (b - wt)",
            2 * A / (B - WT) - WT**B,
            -A * WT**B * np.log(WT) - (A / (B - WT)) ** 2,
        ),
        (
            "log(a * wt) + log(wt, b) + log1p(a * b)",
            1 / A + B / (1 + A * B),
            A / (1 + A * B) - np.log(WT) / (B * np.log(B) ** 2),
        ),
        (
            "sin(pi * wt / a) + sqrt(a + wt) + abs(b - wt)",
            0.5 / np.sqrt(A + WT) - np.pi * WT / A**2 * np.cos(np.pi * WT / A),
            np.sign(B - WT),
        ),
        (
            "ifelse(wt > b, a, I(b * wt)) + pmax(a, wt) * pmin(b, wt)",
            (WT > B) + (WT < A) * np.minimum(B, WT),
            (WT <= B) * WT + (WT > B) * np.maximum(A, WT),
        ),
        (
            "(am / a)^(b - 2) + a * (wt - mean(wt))",
            AM * (2 - B) * A ** (1 - B) + WT - WT.mean(),
            -AM * A ** (2 - B) * np.log(A),
        ),
        ("1 / (1 + exp(a * 900 * am - b))", -900 * AM * STEEP, STEEP),
    ],
)
def test_derivatives_match_calculus(curve, in_a, in_b):
    g = Curve(f"mpg ~ {curve}", CARS, {"a": A, "b": B}, None)
    expected = np.broadcast_arrays(in_a, in_b, WT)[:2]
    assert_allclose(g.jacobian(g.start, g.design).T, expected, 1e-6, 1e-7)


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


@pytest.mark.parametrize("start", [(-2000, 50, 0.8), (-1500, 45, 0.85)])
def test_a_long_narrow_valley_is_followed_to_its_end(start):
    x = np.linspace(7.4, 12.3, 154)
    y = -2523.5 * (46.737 + x) ** (-1 / 0.93218) + 0.002 * np.sin(np.arange(154) ** 2)
    fit = rb.nls(
        "y ~ b1 * (b2 + x)^(-1 / b3)",
        {"x": x, "y": y},
        start=dict(zip(["b1", "b2", "b3"], start, strict=True)),
    )

    def best_for(b2):  # On the log scale the rest is a line, and the noise is all but constant.
        slope, level = np.polyfit(np.log(b2 + x), np.log(-y), 1, w=-y)
        return np.sum((y + np.exp(level) * (b2 + x) ** slope) ** 2)

    least = optimize.minimize_scalar(best_for, bounds=(10, 200))
    assert fit.ssr == pytest.approx(least.fun, rel=1e-6)
    assert fit.params["b2"] == pytest.approx(least.x, rel=1e-3)
