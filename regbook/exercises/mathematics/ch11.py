"""Trials of the formulas that Chapter 11's Math problems ask for."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import stats
from sklearn.preprocessing import PolynomialFeatures

from regbook.exercises.trials import Trial


def _quadratic_network(quadratic_network: Callable) -> Iterator[Trial]:
    """Run the network, as many different sets of weights are right."""
    rng = np.random.default_rng(0)
    points = rng.normal(0, 2, (10, 2))
    s, t = points.T
    terms = np.column_stack([s**0, s, t, s**2, t**2, s * t])
    for c in rng.uniform(-4, 4, (3, 6)):
        weights, a, v, b = quadratic_network(c.copy())
        output = (points @ np.asarray(weights) + a) ** 2 @ np.asarray(v) + b
        slips = {
            "The square of a sum holds twice the product.": terms @ c + c[5] * s * t,
            "Squaring t + 1 leaves a constant, which b must cancel.": terms @ c + (c[1] + c[2]) / 2,
        }
        yield Trial("weights whose output is the polynomial", output, terms @ c, slips)


def _quadratic_columns(quadratic_columns: Callable) -> Iterator[Trial]:
    """Find the squared constants by regressing the kernel on the products of matching terms."""
    u, v = np.random.default_rng(0).normal(size=(2, 30, 2))
    terms, order = PolynomialFeatures(2).fit(u), [3, 5, 4, 1, 2, 0]
    products = (terms.transform(u) * terms.transform(v))[:, order]
    squares = np.linalg.lstsq(products, (1 + (u * v).sum(axis=1)) ** 2)[0]
    for s, t in ((2.0, 3.0), (-1.5, 0.7), (0.4, -5.0)):
        plain = terms.transform([[s, t]])[0, order]
        slips = {
            "Each constant appears in both vectors, and so is squared.": squares * plain,
            "The square of a sum holds each product twice.": plain,
        }
        wanted = f"the six columns at s = {s:g} and t = {t:g}"
        yield Trial(wanted, quadratic_columns(s, t), np.sqrt(squares) * plain, slips)


def _moments(low: float, high: float, power: int = 4) -> tuple[float, float]:
    """The mean and the variance of X² in a window, by numerical integration."""
    window = {"lb": low, "ub": high, "conditional": True}
    density = stats.powerlaw(power)
    mean = density.expect(np.square, **window)
    return mean, density.expect(lambda x: (x**2 - mean) ** 2, **window)


def _window_error(window_error: Callable) -> Iterator[Trial]:
    for t, h, k, sigma in ((0.5, 0.3, 4, 0.2), (0.9, 0.25, 10, 0.1), (0.1, 0.4, 3, 0.05)):
        low, high = max(t - h, 0), min(t + h, 1)
        mean, spread = _moments(low, high)
        even_mean, even_spread = _moments(low, high, power=1)
        bias, variance = mean - t**2, (sigma**2 + spread) / k
        slips = {
            "The true mean also varies within the window.": (bias, sigma**2 / k),
            "The estimate is a mean of k responses.": (bias, variance * k),
            "Subtract the true mean at t.": (mean, variance),
            "X is not spread evenly over the window.": (
                even_mean - t**2,
                (sigma**2 + even_spread) / k,
            ),
        }
        wanted = f"the bias and the variance at t = {t}, h = {h}, k = {k} and sigma = {sigma}"
        yield Trial(wanted, window_error(t, h, k, sigma), (bias, variance), slips)


TRIALS = {"M11.5": _quadratic_network, "M11.6": _quadratic_columns, "M11.7": _window_error}
