"""Trials of the functions that Chapter 11's exercises ask for."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import optimize, stats
from sklearn.preprocessing import PolynomialFeatures

from regbook.exercises.trials import Trial

_SAMPLES = 1000


def _bias_of_mean(n: int, k: int, t: float) -> float:
    """The k nearest points are uniform on an interval whose length is Beta(k + 1, n - k).

    The interval is centred on t, unless an end of (0, 1) pushes it inwards.
    """
    length = stats.beta(k + 1, n - k)
    return length.expect(lambda size: np.clip(t, size / 2, 1 - size / 2) - t)


def _exact_bias(n: int, k: int, r: int) -> np.ndarray:
    """A local line has no bias, because the regression function is itself a line."""
    return np.array([[_bias_of_mean(n, k, t), 0] for t in np.linspace(0, 1, r)])


def _simulated_bias(simulated_bias: Callable) -> Iterator[Trial]:
    for n, k, r in ((100, 40, 3), (200, 60, 11)):
        exact = _exact_bias(n, k, r)
        slips = {
            "The true mean is t + 0.25.": exact + 0.25,
            "Keep the sign of the bias.": abs(exact),
            "The local mean's column comes first.": exact[:, ::-1],
        }
        # Five standard errors of the noisiest entry, the line at an end. Z/2 has variance 1/48.
        tolerance = 5 * np.sqrt(4 / 48 / (k - 3) / _SAMPLES)
        wanted = f"a row of two biases for each point, at n = {n}, k = {k} and r = {r}"
        settled = simulated_bias(n, k, r, _SAMPLES)
        yield Trial(wanted, settled, exact, slips, absolute=tolerance)
    # Two samples leave errors of about 0.01 at each point. Theory, or a constant, does not move.
    moves = np.reshape(simulated_bias(n, k, r, 2), (r, 2)) - np.reshape(settled, (r, 2))
    for column, smoother in enumerate(("mean", "line")):
        wanted = f"a bias for the local {smoother} that is simulated, and so changes with nreps"
        yield Trial(wanted, abs(moves[:, column]).max() > 1e-3, True)


def _local_quadratic(local_quadratic: Callable) -> Iterator[Trial]:
    for p, products in ((1, False), (2, False), (2, True), (3, True), (1, True)):
        rng = np.random.default_rng(p)
        point, x = rng.normal(1, 0.5, p), rng.normal(1, 1, (30, p))
        y = np.sin(x.sum(axis=1)) + x.prod(axis=1) + rng.normal(0, 0.1, 30)
        terms = PolynomialFeatures(2).fit(x)
        columns, at_point = terms.transform(x), terms.transform([point])[0]
        is_product = np.count_nonzero(terms.powers_, axis=1) == 2
        used = ~is_product | products
        slips = {
            "Add the squares.": _height(columns, y, at_point, terms.powers_.sum(axis=1) < 2),
            "Include the products when they are asked for, and only then.": _height(
                columns, y, at_point, ~is_product | (not products)
            ),
            "The intercept is the height at the point only if x is measured from the point.": (
                _height(columns, y, np.eye(len(used))[0], used)
            ),
        }
        got = local_quadratic(point, x, y, products)
        wanted = f"the estimate for p = {p} and products={products}"
        yield Trial(wanted, got, _height(columns, y, at_point, used), slips)


def _height(columns: np.ndarray, y: np.ndarray, at_point: np.ndarray, used: np.ndarray) -> float:
    """The height at a point of the least-squares fit to some of the columns."""
    x = columns[:, used]
    return float(at_point[used] @ np.linalg.solve(x.T @ x, x.T @ y))


def _relu_gradient(relu_gradient: Callable) -> Iterator[Trial]:
    for n, p, units in ((20, 2, 3), (15, 3, 4)):
        rng = np.random.default_rng(n)
        inputs, y = rng.normal(size=(n, p)), rng.integers(0, 2, n)
        weights, (a, v) = rng.normal(size=(p, units)), rng.normal(size=(2, units))
        slopes = _slopes_by_nudging(inputs, y, weights, a, v, 0.3)
        slips = {"The loss is a mean over the rows.": n * slopes, "The blame is mu - y.": -slopes}
        got = relu_gradient(inputs, y, weights, a, v, 0.3)
        wanted = f"the slopes for W, with {p} inputs and {units} hidden units"
        yield Trial(wanted, got, slopes, slips, absolute=1e-6)


def _slopes_by_nudging(
    inputs: np.ndarray, y: np.ndarray, weights: np.ndarray, a: np.ndarray, v: np.ndarray, b: float
) -> np.ndarray:
    """The slopes of a ReLU network's mean cross-entropy, by finite differences."""

    def loss(flat: np.ndarray) -> float:
        log_odds = np.maximum(inputs @ flat.reshape(weights.shape) + a, 0) @ v + b
        return float(np.mean(np.logaddexp(0, log_odds) - y * log_odds))

    return optimize.approx_fprime(weights.ravel(), loss).reshape(weights.shape)


TRIALS = {"11.2": _simulated_bias, "11.3": _local_quadratic, "11.8": _relu_gradient}
