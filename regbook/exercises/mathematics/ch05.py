"""Trials of the formulas that Chapter 5's Math problems ask for."""

from collections.abc import Callable, Iterator

import numpy as np
from sklearn.neighbors import KernelDensity, NearestNeighbors

from regbook.exercises.trials import Trial

FAR = 100.0  # Beyond every simulated point.


def _cloud(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return n points in the plane, and a place among them."""
    rng = np.random.default_rng(n)
    return rng.normal([1, -2], [1, 2], (n, 2)), rng.normal([1, -2], 0.3)


def _square_density(square_density: Callable) -> Iterator[Trial]:
    for n, r in ((200, 0.8), (500, 0.3), (90, 1.4)):
        points, t = _cloud(n)
        edges = [[-FAR, centre - r, centre + r, FAR] for centre in t]
        height = np.histogramdd(points, edges, density=True)[0][1, 1]
        slips = {
            "Divide by the area of the square, not by its side.": height * 2 * r,
            "The side of the square is 2r.": height * 4,
            "Both sides of the square are 2r.": height * 2,
            "Use the share of the points, not their number.": height * n,
        }
        wanted = f"the estimate from {n} points, with r = {r}"
        yield Trial(wanted, square_density(points, t, r), height, slips)


def _disc_density(disc_density: Callable) -> Iterator[Trial]:
    for n, k in ((200, 10), (500, 40), (90, 5)):
        points, t = _cloud(n)
        radius, beyond = NearestNeighbors().fit(points).kneighbors([t], k + 1)[0][0, -2:]
        disc = KernelDensity(kernel="tophat", bandwidth=radius * (1 + 1e-9)).fit(points)
        height = np.exp(disc.score([t]))
        slips = {
            "Use the share of the points, not their number.": height * n,
            "The window is a disc, not a square.": height * np.pi / 4,
            "Python counts from 0, so check which neighbour is the kth.": (
                height * (radius / beyond) ** 2
            ),
        }
        wanted = f"the estimate from {n} points, with k = {k}"
        yield Trial(wanted, disc_density(points, t, k), height, slips)


def _least_bills(counts: np.ndarray, costs: np.ndarray) -> list[int]:
    """For each crowd, with `counts` of each class, add up every guess's bill and take the least."""
    classes = np.arange(len(costs))
    crowds = (np.repeat(classes, row) for row in counts)
    return [int(costs[crowd].sum(axis=0).argmin()) for crowd in crowds]


def _cheapest_guesses(cheapest_guesses: Callable) -> Iterator[Trial]:
    for m in (3, 4, 2):
        rng = np.random.default_rng(m)
        counts = rng.multinomial(1000, rng.dirichlet(np.ones(m), 40))
        costs = rng.uniform(1, 9, (m, m)) * (1 - np.eye(m))
        slips = {
            "Those are the likeliest classes, whatever the costs.": counts.argmax(axis=1),
            "A row of the costs is a true class, and a column is a guess.": _least_bills(
                counts, costs.T
            ),
            "Those are the dearest guesses.": _least_bills(counts, -costs),
        }
        got = cheapest_guesses(counts / 1000, costs.copy())
        yield Trial(
            f"a guess for each case, with {m} classes", got, _least_bills(counts, costs), slips
        )


TRIALS = {
    "M5.7a": _square_density,
    "M5.7b": _disc_density,
    "M5.8": _cheapest_guesses,
}
