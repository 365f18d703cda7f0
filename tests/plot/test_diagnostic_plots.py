import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import regbook as rb


@pytest.fixture
def ax():
    yield Figure().subplots()
    plt.close("all")


@pytest.fixture(scope="module")
def fit():
    return rb.lm("mpg ~ wt + factor(cyl) + hp", rb.load("mtcars"))


def test_against_knn(fit, ax):
    knn = rb.knn(fit.formula, fit.design.data, k=4, leave_one_out=True)
    points = rb.plot.against_knn(fit, 4, ax=ax, color="red").lines[0]
    assert_allclose(points.get_data(), [knn.fittedvalues, fit.fittedvalues])
    assert points.get_color() == "red"


def test_residuals(fit, ax):
    assert_allclose(
        rb.plot.residuals(fit, ax=ax).lines[0].get_data(), [fit.fittedvalues, fit.resid]
    )


def test_influence_stands_at_the_row_labels(ax):
    fit = rb.lm("mpg ~ wt", rb.load("mtcars")[5:])
    points = rb.plot.influence(fit, ax=ax).lines[0]
    assert_allclose(points.get_data(), [range(5, 32), rb.influence(fit).largest])


def test_partial_residuals_have_a_panel_each(fit, ax):
    weight, cylinders, _ = rb.plot.partial_residuals(fit)
    assert_allclose(weight.lines[0].get_ydata(), rb.partial_residuals(fit).wt)
    assert np.polyfit(*weight.lines[-1].get_data(), 1)[0] == pytest.approx(fit.params["wt"])
    assert [label.get_text() for label in cylinders.get_xticklabels()] == ["4", "6", "8"]
    with pytest.raises(ValueError, match="predictor must be one of 'wt', 'cyl', 'hp'"):
        rb.plot.partial_residuals(fit, ax=ax)


def test_a_logit_keeps_its_wild_residuals_at_the_edges(ax):
    logit = rb.glm("Diab ~ .", rb.load("pima"))
    inside, above, below = rb.plot.partial_residuals(logit, "Age", ax=ax).lines[:3]
    assert [len(line.get_xdata()) for line in (inside, above, below)] == [728, 20, 20]


def test_against_predictors(ax):
    knn = rb.knn("mpg ~ wt + hp", rb.load("mtcars"), k=3)
    points = rb.plot.against_predictors(knn, "hp", ax=ax).lines[0]
    assert_allclose(points.get_data(), [knn.design.data.hp, knn.fittedvalues])


def test_divergences_run_from_low_to_high(fit, ax):
    groups = rb.plot.divergences(fit, m=2, ax=ax).collections
    low, middle, high = (np.array(lines.get_segments())[:, 0, 1] for lines in groups)
    assert low.max() < middle.min() <= middle.max() < high.min()


def test_the_boundary_of_a_logit_is_its_line(ax):
    pima = rb.load("pima")
    logit = rb.glm("Diab ~ Gluc + BMI", pima)
    rest, zeros, ones = rb.plot.near_boundary(logit, level=0.5, band=0.1, ax=ax).lines
    chance = logit.fittedvalues
    assert_allclose(zeros.get_xdata(), pima.Gluc[chance.between(0.4, 0.5)])
    assert_allclose(ones.get_ydata(), pima.BMI[chance.between(0.5, 0.6)])
    assert len(rest.get_xdata()) == (~chance.between(0.4, 0.6)).sum()
    glucose, bmi = ax.collections[0].get_paths()[0].vertices.T
    assert_allclose(logit.predict({"Gluc": glucose, "BMI": bmi}), 0.5, atol=1e-4)


def test_a_boundary_needs_two_classes_and_two_numbers(fit):
    for wrong in (fit, rb.glm("Diab ~ .", rb.load("pima"))):
        with pytest.raises(ValueError, match="two numeric"):
            rb.plot.near_boundary(wrong)


def test_quantile_lines(ax):
    fat = rb.load("bodyfat")
    lines = rb.plot.quantile_lines("siri ~ abdomen", fat, taus=[0.2, 0.7], ax=ax).lines[1:]
    for line, tau in zip(lines, [0.7, 0.2], strict=True):
        fit = rb.quantile_regression("siri ~ abdomen", fat, tau=tau)
        assert_allclose(line.get_ydata(), fit.predict({"abdomen": line.get_xdata()}))


@pytest.mark.parametrize(
    "name",
    [
        "against_knn",
        "residuals",
        "partial_residuals",
        "against_predictors",
        "divergences",
        "influence",
        "near_boundary",
    ],
)
def test_awkward_names_repeated_labels_and_missing_values(name, ax):
    pima = rb.load("pima")[["Diab", "Gluc", "BMI"]].set_axis(["$y^$", "$_$", "a`b"], axis=1)
    pima["$y^$"] = pima["$y^$"].map({0: "no", 1: "$yes_$"})
    pima.iloc[0, 2] = np.nan
    drawn = np.ravel(getattr(rb.plot, name)(rb.glm("`$y^$` ~ .", pima.set_axis(["r"] * 768))))[0]
    drawn.figure.draw_without_rendering()
    assert "1 more left out" in drawn.get_title("left") + drawn.get_title()


def test_divergences_of_a_small_fit_with_a_time_index(ax):
    cars = rb.load("mtcars").assign(time=range(32))
    groups = rb.plot.divergences(rb.lm("mpg ~ wt + time", cars), ax=ax).collections
    assert [len(lines.get_segments()) for lines in groups] == [4, 4, 4]
    with pytest.raises(ValueError, match="larger tail"):
        rb.plot.divergences(rb.lm("mpg ~ wt", cars[:8]))
