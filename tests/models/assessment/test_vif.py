import pytest
from numpy.testing import assert_allclose

import regbook as rb

CARS = rb.load("mtcars")


def test_agrees_with_car(r_answers):
    fits = {
        "linear": rb.lm("temp ~ month + FFMC + DMC + RH + wind", rb.load("forest_fires")),
        "weighted": rb.lm("mpg ~ disp + hp + wt", CARS, weights="carb"),
        "logit": rb.glm("treat ~ age + educ + race + married + re74", rb.load("lalonde")),
    }
    for case, fit in fits.items():
        assert_allclose(rb.vif(fit), r_answers("shrinkage")["vif"][case], rtol=1e-5)


def test_is_the_definition_in_any_units():
    factors = rb.vif(rb.lm("mpg ~ disp + hp + wt", CARS.assign(hp=CARS.hp * 1e12)))
    assert factors["hp"] == pytest.approx(1 / (1 - rb.lm("hp ~ disp + wt", CARS).rsquared))


@pytest.mark.parametrize(
    ("formula", "cause"), [("mpg ~ wt + I(2 * wt)", "infinite"), ("mpg ~ wt + hp - 1", "intercept")]
)
def test_unsuitable_fits_are_refused(formula, cause):
    with pytest.raises(ValueError, match=cause):
        rb.vif(rb.lm(formula, CARS))


def test_takes_a_fit_and_not_a_table():
    with pytest.raises(TypeError, match=r"rb\.lm"):
        rb.vif(CARS)


def test_a_separated_fit_is_not_called_exact():
    with pytest.raises(ValueError, match="separated"):
        rb.vif(rb.glm("am ~ hp + I(carb == 8)", rb.load("mtcars"), allow_separation=True))
