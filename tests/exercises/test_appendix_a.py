import numpy as np
import pytest

from regbook.exercises.marking import mark


def coefficients(x, y):
    return np.linalg.solve(x.T @ x, x.T @ y)


@pytest.mark.parametrize(
    ("project", "advice"),
    [
        (coefficients, "Those are the coefficients"),
        (lambda x, y: y - x @ coefficients(x, y), "That is the residual"),
        (lambda x, y: x @ x.T @ y, "is missing"),
    ],
)
def test_a_wrong_projection_is_named(project, advice):
    verdict = mark("A.4", project)
    assert verdict.status == "wrong"
    assert advice in verdict.words


def repeated(times):
    def largest_eigenvalue(matrix):
        v = np.linalg.matrix_power(matrix, times).sum(axis=1)
        return v @ matrix @ v / (v @ v)

    return largest_eigenvalue


def test_the_multiplication_must_be_repeated():
    assert mark("A.7", repeated(30)).status == "right"
    assert mark("A.7", repeated(1)).status == "wrong"
