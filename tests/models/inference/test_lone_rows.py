import re

import pytest

import regbook as rb

CARS = rb.load("mtcars").set_index("model")
CARS["engine"] = ["rotary"] + ["piston"] * 31
CARS["is_first"] = [1] + [0] * 31
CARS["maker"] = ["Mazda"] * 2 + ["other"] * 30


@pytest.mark.parametrize(
    ("terms", "named"),
    [
        ("wt + engine", "Mazda RX4 (the only row where engine is 'rotary')"),
        ("factor(am) + is_first", "Mazda RX4 (the only row where is_first is '1')"),
        ("wt * maker", "Mazda RX4 (one of only 2 rows where maker is 'Mazda')"),
        ("factor(carb)", "Ferrari Dino (the only row where factor(carb) is '6')"),
        (
            "factor(cyl) * factor(vs)",
            "Porsche 914-2 (the only row where factor(cyl) is '4' and factor(vs) is '0')",
        ),
        ("wt + I(wt + is_first)", "Mazda RX4"),
    ],
)
def test_a_row_of_leverage_1_is_named_with_its_level(terms, named):
    fit = rb.lm(f"mpg ~ {terms}", CARS)
    with pytest.raises(ValueError, match=re.escape(f"Row {named} has leverage 1")):
        rb.robust(fit)
    assert repr(rb.influence(fit)).endswith(f"first {named}")


def test_the_next_rare_level_is_named_too():
    with pytest.raises(ValueError, match=r"Maserati Bora \(the only row where .* is '8'\)"):
        rb.robust(rb.lm("mpg ~ factor(carb)", CARS))
