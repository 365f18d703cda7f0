import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import regbook as rb
from regbook.formula import design
from regbook.formula.tokens import quote

CARS = rb.load("mtcars").assign(g=lambda cars: np.where(cars.am, "a", "b"))
WORDS = [
    *["wt", "hp", "g", "mpg", "`wt`", "nope", ".", "0", "1", "2", "1e999", "'a'", "TRUE", "raw="],
    *["I(", "log(", "poly(", "factor(", "scale(", "offset(", "mean(", "ifelse(", "relevel("],
    *"+-*/:^()~,<&|!`",
    *["==", "**", "%in%", "%%", ")", ")"],
]
LEAVES = st.sampled_from(["wt", "g", "am", "2", "0", "'a'", "TRUE", "1e999"])
CALLS = st.sampled_from(
    ["I", "log", "poly", "factor", "scale", "offset", "mean", "ifelse", "pmin", "relevel"]
)
SIGNS = st.sampled_from(["+", "-", "*", "/", ":", "^", "<", "==", "&", "%in%", "%%"])
WELL_FORMED = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds("{}({})".format, CALLS, st.lists(inner, min_size=1, max_size=3).map(",".join))
        | st.builds("({} {} {})".format, inner, SIGNS, inner)
        | inner.map("-{}".format)
    ),
    max_leaves=5,
)


@settings(max_examples=600)
@given(
    st.sampled_from(["mpg", "log(mpg)", "g"]) | WELL_FORMED,
    st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join) | WELL_FORMED | st.text(max_size=8),
)
def test_any_formula_gives_finite_numbers_or_our_own_error(left, right):
    try:
        rows = design(f"{left} ~ {right}", CARS, response="either", allow_offset=True)
        assert np.isfinite(rows.x).all(axis=None)
        assert np.isfinite(rows.offset).all()
        assert_allclose(rows.encode(CARS).x, rows.x)
    except ValueError as error:
        deepest = error.__traceback__
        while deepest.tb_next:
            deepest = deepest.tb_next
        assert deepest.tb_frame.f_globals["__name__"].startswith("regbook"), error
        assert "." in str(error) or "Cannot compute" in str(error)


NAMES = st.text(min_size=1, max_size=8) | st.sampled_from(
    ["I", "log", "class", "TRUE", ".", "a b", "a`b", "\\", "~", "1", "<script>", "$x_1$", "exit()"]
)


@given(st.lists(NAMES, min_size=3, max_size=3, unique=True))
def test_awkward_names_change_no_result(names):
    renamed = CARS[["mpg", "wt", "g"]].set_axis(names, axis=1)
    y, x, g = map(quote, names)
    expected = rb.lm("log(mpg) ~ wt * g + I(wt^2)", CARS).params
    fit = rb.lm(f"log({y}) ~ {x} * {g} + I({x}^2)", renamed)
    assert_allclose(fit.params, expected)
    assert_allclose(fit.predict(renamed), fit.fittedvalues)


@given(st.permutations(range(32)), st.permutations(["mpg", "wt", "hp", "g"]), st.integers(-12, 12))
def test_order_and_units_change_no_fitted_value(rows, columns, power):
    changed = CARS.iloc[rows][columns].assign(wt=lambda cars: cars.wt * 10.0**power)
    expected = rb.lm("mpg ~ wt + hp + g + I(wt^2)", CARS).fittedvalues
    assert_allclose(rb.lm("mpg ~ . + I(wt^2)", changed).fittedvalues.sort_index(), expected, 1e-10)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mpg", 'one "~"'),
        ("~ wt", "Name the response"),
        ("mpg ~", "nothing after"),
        ("mpg ~ 0", "nothing to fit"),
        ("mpg ~ wt +", "Cannot read"),
        ("mpg ~ wt hp", "backticks"),
        ("mpg ~ log(wt", "Check its brackets"),
        ("mpg ~ wt^2", r"I\(wt\^2\)"),
        ("mpg ~ 2 * wt", r"inside I\(\)"),
        ("mpg ~ cars$wt", "on their own"),
        ("mpg ~ . - model - weight", "no column 'weight'"),
        ("mpg ~ wtt", "Did you mean wt"),
        ("mpg ~ wt + (1 | g)", "rb.mixed"),
        ("mpg ~ log(g)", "arithmetic on text"),
        ("mpg ~ I(__import__('os'))", "no function '__import__'"),
        ("mpg ~ poly(am, 2)", "distinct values"),
        ("mpg ~ scale(wt, center = 3)", r"I\(\(x - 5\) / 2\)"),
        ("mpg ~ scale(wt, scale = 2)", "TRUE or FALSE"),
        ("mpg ~ 1 / wt", r"I\(1 / x\)"),
        ("mpg ~ (wt - 1) * g", r"I\(x - 1\)"),
        ("mpg ~ (1 + wt):g", "only sets the intercept"),
        ("g == 'A' ~ wt", "'A', which is not a level. Use one of: 'a', 'b'"),
        ("mpg ~ ifelse(1 != g, wt, 0)", "not a level"),
        ("mpg ~ I(factor(cyl) == '4' | am)", "Use one of: 4, 6, 8"),
        ("mpg ~ I(cyl == '4' | am)", "Remove the quotation marks"),
        ("mpg ~ I(g > 'a')", "no order"),
        ("g ~ wt", "Use a classifier"),
        ("mpg ~ wt %in% g", "Unexpected"),
    ],
)
def test_a_bad_formula_says_why(formula, message):
    with pytest.raises(ValueError, match=message):
        rb.lm(formula, CARS)


def test_two_text_columns_are_compared_by_their_text():
    data = pd.DataFrame({"y": range(5), "a": list("uvwuv"), "b": ["v", "v", "x", None, "x"]})
    assert design("y ~ I(a == b)", data).x.iloc[:, 1].tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("dtype", ["str", pd.CategoricalDtype(["high", "low", "mid"], True)])
def test_new_rows_are_compared_in_the_fitted_order(dtype):
    data = CARS.assign(power=pd.cut(CARS.hp, [0, 100, 200, 400], labels=["low", "mid", "high"]))
    fit = rb.lm("mpg ~ I(power > 'low')", data)
    weak, strong = CARS.mpg.groupby(CARS.hp > 100).mean()
    new = {"power": pd.Series(["high", "low", None], dtype=dtype)}
    assert_allclose(fit.predict(new), [strong, weak, np.nan])


def test_a_comparison_takes_a_new_level_but_not_a_new_spelling():
    fit = rb.lm("mpg ~ I(g == 'a')", CARS)
    assert_allclose(fit.predict({"g": "c"}), CARS.mpg[CARS.g == "b"].mean())
    with pytest.raises(ValueError, match="'A ', where the fitted data had 'a'"):
        fit.predict({"g": "A "})


@pytest.mark.parametrize("response", ["g", "g == 'b'", "I(1 - am)"])
def test_the_second_class_counts_as_one(response):
    assert_allclose(design(f"{response} ~ wt", CARS, response="binary").y, 1 - CARS.am)


def test_a_response_of_ones_and_twos_is_refused():
    with pytest.raises(ValueError, match="must be 0 and 1"):
        design("am + 1 ~ wt", CARS, response="binary")


@pytest.mark.parametrize("formula", ["A.1 ~ .^5", "A.1 ~ .:.:.", "A.1 ~ .*.*.*."])
def test_a_huge_expansion_is_refused_with_its_size(formula):
    with pytest.raises(ValueError, match=r"up to [\d,]+ columns"):
        rb.lm(formula, rb.load("spam"))


@pytest.mark.parametrize(("levels", "message"), [(50_000, "columns"), (10_000, "GB")])
def test_a_huge_factor_is_refused_with_its_size(levels, message):
    data = pd.DataFrame({"y": np.arange(100_000.0), "town": np.arange(100_000) % levels})
    with pytest.raises(ValueError, match=f"{message}.*has {levels:,} levels"):
        rb.lm("y ~ factor(town)", data)
