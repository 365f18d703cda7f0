import numpy as np
import pytest

import regbook as rb


def test_errors_agree_with_r(r_answers):
    expected = r_answers("knn")["errors"]
    choice = rb.choose_k("brozek ~ age + weight + neck + abdomen", rb.load("bodyfat"), max_k=15)
    np.testing.assert_allclose(choice.errors, expected)
    assert choice.best == np.argmin(expected) + 1
    assert f"k = {choice.best}" in repr(choice)


@pytest.mark.parametrize(
    ("formula", "smoother"),
    [
        ("Gluc ~ Age", "mean"),
        ("Gluc ~ Age + NPreg", "median"),
        ("Gluc ~ Age + NPreg", "linear"),
        ("factor(NPreg) ~ Age + BP", "mean"),
    ],
)
def test_each_error_is_that_of_knn_however_many_ties(formula, smoother):
    pima = rb.load("pima")
    choice = rb.choose_k(formula, pima, max_k=30, smoother=smoother)
    for k in (1, 2, 7, 30):
        for errors, left_out in ((choice.errors, True), (choice.training_errors, False)):
            fit = rb.knn(formula, pima, k, smoother=smoother, leave_one_out=left_out)
            loss = fit.resid**2 if fit.classes is None else fit.fittedvalues != fit.design.y
            assert errors[k] == pytest.approx(loss.mean(), rel=1e-10)


def test_it_says_when_the_best_k_is_the_largest_tried():
    assert "raise max_k" in repr(rb.choose_k("Gluc ~ Age", rb.load("pima"), max_k=3))


def test_bad_requests_are_refused():
    with pytest.raises(ValueError, match="max_k is 50, but each row has only 31 others"):
        rb.choose_k("mpg ~ wt", rb.load("mtcars"), 50)
    with pytest.raises(ValueError, match="variance"):
        rb.choose_k("mpg ~ wt", rb.load("mtcars"), 5, smoother="variance")
