import numpy as np
import pytest

from regbook.exercises.marking import mark


def bias_by_loop(noise_mean):
    def bias(n, k, r, nreps):
        points, total = np.linspace(0, 1, r), np.zeros((r, 2))
        for x, z in np.random.default_rng(1).random((nreps, 2, n)):
            for place, t in enumerate(points):
                near = np.argsort(abs(x - t))[:k]
                y = x[near] + z[near] / 2
                total[place] += y.mean(), np.polyfit(x[near] - t, y, 1)[1]
        return total / nreps - (points + noise_mean)[:, None]

    return bias


def intercept(y, *columns):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), *columns]), y)[0][0]


def test_another_simulation_is_accepted():
    assert mark("11.2", bias_by_loop(0.25)).status == "right"


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("11.2", bias_by_loop(0), "t + 0.25"),
        ("11.2", lambda *given: bias_by_loop(0.25)(*given) * [1, 0], "line that is simulated"),
        ("11.2", lambda n, k, r, nreps: np.zeros((r, 2)), "two biases"),
        ("11.3", lambda at, x, y, products: intercept(y, x - at), "Add the squares"),
        ("11.3", lambda at, x, y, products: intercept(y, x, x**2), "measured from the point"),
        ("11.3", lambda at, x, y, products: intercept(y, x - at, (x - at) ** 2), "the products"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words
