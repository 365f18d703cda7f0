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


def summed_gradient(inputs, y, weights, a, v, b):
    sums = inputs @ weights + a
    blame = 1 / (1 + np.exp(-np.maximum(sums, 0) @ v - b)) - y
    return inputs.T @ (np.outer(blame, v) * (sums > 0))


def eight_squares(c, product_share=1 / 4):
    weights = [[1, 1, 0, 0, 1, 0, 1, 1], [0, 0, 1, 1, 0, 1, 1, -1]]
    product = c[5] * product_share
    v = [c[1] / 4, -c[1] / 4, c[2] / 4, -c[2] / 4, c[3], c[4], product, -product]
    return weights, [1, -1, 1, -1, 0, 0, 0, 0], v, c[0]


def noise_alone(t, h, k, sigma):
    a, b = max(t - h, 0), min(t + h, 1)
    return 2 / 3 * (b**6 - a**6) / (b**4 - a**4) - t**2, sigma**2 / k


def test_another_network_for_the_quadratic_is_accepted():
    assert mark("M11.5", eight_squares).status == "right"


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
        ("11.8", summed_gradient, "mean over the rows"),
        ("M11.5", lambda c: eight_squares(c, 1 / 2), "twice the product"),
        ("M11.6", lambda s, t: [s**2, t**2, 2 * s * t, 2 * s, 2 * t, 1], "is squared"),
        ("M11.7", noise_alone, "varies within the window"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words
