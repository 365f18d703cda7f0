"""A default number of neighbours fits the table. One that is given is never changed."""

import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import regbook as rb

CARS, IRIS = rb.load("mtcars"), rb.load("iris")


@pytest.mark.parametrize(("rows", "k"), [(3, 1), (19, 9), (20, 20), (32, 20)])
def test_knn(rows, k):
    fit, told = (rb.knn("mpg ~ wt", CARS[:rows], given) for given in (None, k))
    assert fit.k == k
    assert_allclose(fit.fittedvalues, told.fittedvalues)


def test_a_refit_chooses_its_own_default():
    assert rb.knn("mpg ~ wt", CARS).refit(CARS[:12]).k == 6
    with pytest.raises(ValueError, match="k is 20"):
        rb.knn("mpg ~ wt", CARS, 20).refit(CARS[:12])


@pytest.mark.parametrize(("rows", "most"), [(5, 4), (50, 49), (51, 50), (150, 50)])
def test_choose_k(rows, most):
    formula = "Sepal.Length ~ Sepal.Width"
    errors = rb.choose_k(formula, IRIS[:rows]).errors
    assert errors.equals(rb.choose_k(formula, IRIS[:rows], most).errors)


def test_typical_rows_and_their_plot():
    assert rb.typical_rows(IRIS, 2, by="Species").equals(rb.typical_rows(IRIS, 2, 25, by="Species"))
    rb.plot.parallel_coordinates(IRIS, 2, by="Species", ax=Figure().subplots())
