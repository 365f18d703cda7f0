import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import regbook as rb

CARS = rb.load("mtcars").drop(columns="model")


@pytest.fixture
def ax():
    return Figure().subplots()


def line(ax, label):
    return next(line for line in ax.lines if line.get_label() == label)


def test_trace_draws_the_slopes_in_the_callers_style(ax):
    trace = rb.ridge_trace("mpg ~ hp + wt", CARS)
    assert rb.plot.coefficient_path(trace, ax=ax, c="black") is ax
    assert_allclose(line(ax, "wt").get_xydata(), trace.params["wt"].reset_index())
    assert line(ax, "wt").get_color() == "black"


def test_a_crowded_path_names_seven_predictors(ax):
    rb.plot.coefficient_path(rb.lasso_path("mpg ~ .^2", CARS), standardised=True, log=True, ax=ax)
    assert len(ax.get_legend().get_texts()) == 7
    assert min(line.get_xdata()[0] for line in ax.lines[1:]) > 0


def test_names_stay_text(ax):
    data = CARS[["mpg", "hp", "wt"]].set_axis(["mpg", r"$\oops$", "_wt"], axis=1)
    rb.plot.coefficient_path(rb.lasso_path("mpg ~ .", data), ax=ax).figure.draw_without_rendering()
    assert len(ax.get_legend().get_texts()) == 2


def test_errors_mark_the_least(ax):
    choice = rb.ridge_trace("mpg ~ .", CARS).leave_one_out()
    rb.plot.penalty_errors(choice, ax=ax)
    assert_allclose(line(ax, "least error").get_xydata(), [[choice.best, choice.errors.min()]])


def test_cp_marks_the_least(ax):
    path = rb.lasso_path("mpg ~ .", CARS)
    rb.plot.mallows_cp(path, ax=ax)
    assert_allclose(line(ax, "least Cp").get_xydata(), [[path.best_step, path.cp.min()]])


def test_scree_draws_the_shares(ax):
    components = rb.pca(CARS, scale=True)
    rb.plot.scree(components, ax=ax)
    assert_allclose([bar.get_height() for bar in ax.patches], components.variance_share)


@pytest.mark.parametrize("name", ["coefficient_path", "penalty_errors", "mallows_cp", "scree"])
def test_another_kind_of_result_is_refused(name):
    with pytest.raises(TypeError, match="LinearFit"):
        getattr(rb.plot, name)(rb.lm("mpg ~ wt", CARS))
