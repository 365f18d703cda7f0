import numpy as np
import pandas as pd
import pytest

import regbook as rb

CARS = rb.load("mtcars").select_dtypes("number")


def moving(explorer, label):
    lines = explorer._canvas.figure.axes[0].lines
    return next(line for line in lines if line.get_label() == label)


@pytest.mark.parametrize("direction", ["backward", "forward", "both"])
def test_stepwise_runs_from_the_first_model_to_the_chosen_one(sweep, direction):
    search = rb.step_aic(rb.lm("mpg ~ .", CARS), direction=direction)
    first, last = sweep(rb.explore.stepwise(search))
    assert (first["next"], last["next"]) == (search.moves[0], "stop")
    assert last["coefficients"] == len(search.fit.params)


def test_a_bar_is_the_change_in_aic():
    full = rb.glm("am ~ mpg + hp + carb", CARS)
    explorer = rb.explore.stepwise(rb.step_aic(full, k=6, keep="mpg"))
    lengths = moving(explorer, "if dropped").get_xdata()[1::3]
    assert np.isnan(lengths[0])
    assert lengths[1] == pytest.approx(rb.glm("am ~ mpg + carb", CARS).deviance - full.deviance - 6)


def test_stepwise_draws_part_of_a_long_formula(sweep):
    search = rb.step_aic(rb.lm("re78 ~ .^2", rb.load("lalonde")), direction="both")
    explorer = rb.explore.stepwise(search)
    sweep(explorer)
    assert "16 more terms" in repr(explorer)


def test_stepwise_needs_a_search_that_moved():
    fit = rb.lm("mpg ~ wt", CARS)
    with pytest.raises(TypeError, match="step_aic"):
        rb.explore.stepwise(fit)
    with pytest.raises(ValueError, match="no move"):
        rb.explore.stepwise(rb.step_aic(fit))


@pytest.mark.parametrize("scale", [True, False])
def test_components_agree_with_a_fit_to_the_scores(sweep, scale):
    explorer = rb.explore.components("mpg ~ .", CARS, components=3, scale=scale)
    x = CARS.drop(columns="mpg")
    found = rb.pca(x, scale)
    formula, scores = "mpg ~ PC1 + PC2 + PC3", found.scores.join(CARS.mpg)
    fit, left_out = rb.lm(formula, scores), rb.cross_validate(rb.lm, formula, scores, folds=32)
    assert explorer.values["R²"] == pytest.approx(fit.rsquared)
    assert explorer.values["leave-one-out error"] == pytest.approx(
        np.mean((left_out.predicted - CARS.mpg) ** 2)
    )
    one_sd_more = x.mean() + pd.DataFrame(np.diag(x.std()), columns=x.columns)
    slopes = fit.predict(found.predict(one_sd_more)) - CARS.mpg.mean()
    np.testing.assert_allclose(moving(explorer, "now").get_xdata(), slopes)
    assert sweep(explorer)[1]["R²"] == pytest.approx(rb.lm("mpg ~ .", CARS).rsquared)


def test_components_with_factors_redundancy_and_few_rows(sweep):
    lalonde = rb.load("lalonde")
    explorer = rb.explore.components("re78 ~ race * age + I(2 * age)", lalonde)
    assert sweep(explorer)[1]["components"] == 5
    assert sweep(rb.explore.components("mpg ~ .", CARS.iloc[::4]))[1]["components"] == 6
    with pytest.raises(ValueError, match="two or more predictors"):
        rb.explore.components("mpg ~ wt", CARS)


def test_nmf_recovers_two_blocks_at_rank_two(sweep):
    picture = np.kron(np.diag([4, 3]), np.ones((10, 15)))
    one, two = sweep(rb.explore.nmf(picture, ranks=[2, 1, 20]))
    assert (one["error"], two["error"]) == (0.6, 0)
    assert two["storage"] == pytest.approx(2 * 50 / 600, abs=1e-3)


def test_nmf_scales_a_large_colour_picture_down():
    picture = np.random.default_rng(0).integers(0, 256, (900, 60, 3), np.uint8)
    assert "300 by 20" in repr(rb.explore.nmf(picture, ranks=[1, 2]))


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        ("photo.png", "plt.imread"),
        (-np.ones((9, 9)), "0 or more"),
        (np.full((9, 9), np.nan), "none missing"),
        (np.ones((2, 9)), "ranks below 2"),
    ],
)
def test_nmf_refuses_what_it_cannot_factorise(picture, message):
    with pytest.raises(ValueError, match=message):
        rb.explore.nmf(picture)
