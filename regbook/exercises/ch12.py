"""Trials of the functions that Chapter 12's exercises ask for."""

from collections.abc import Callable, Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from sklearn.svm import SVC

import regbook as rb
from regbook.exercises.trials import Trial


def _frequent_words(cull_words: Callable) -> Iterator[Trial]:
    for width, given, kept in ((10, [], 8), (20, [0.25], 5), (20, [7], 7), (10, [1], 1)):
        # The counts are dealt out from known totals, which have no ties.
        generator = np.random.default_rng(width + kept)
        ranks = generator.permutation(width)
        totals = (ranks + 1) ** 2
        counts = generator.multinomial(totals, generator.dirichlet([0.3] * 30, width)).T
        best = np.flatnonzero(ranks >= width - kept)
        by_documents = np.argsort(-(counts > 0).sum(axis=0), kind="stable")[:kept]
        slips = {
            "Those are the rarest words.": np.flatnonzero(ranks < kept),
            "Count positions from 0.": best + 1,
            "Rank by total count, not by the number of documents.": np.sort(by_documents),
            "Only a value below 1 is a share.": np.arange(width),
        }
        size = f"how_many = {given[0]}" if given else "the default how_many"
        wanted = f"the positions of the commonest of {width} words, for {size}"
        yield Trial(wanted, sorted(cull_words(counts, *given)), best, slips)


def _points(ax: Any) -> list[list[float]]:
    """Return the points that `scatter` or `plot` has drawn, in order."""
    drawn = [c.get_offsets() for c in ax.collections] + [line.get_xydata() for line in ax.lines]
    return sorted(point for points in drawn for point in points.tolist())


def _support_vector_plots(svplot: Callable) -> Iterator[Trial]:
    iris = rb.load("iris")
    x = iris.select_dtypes("number").to_numpy()
    for width, given, pairs in (
        (3, [], [(0, 1), (0, 2), (1, 2)]),
        (4, [[(3, 1), (0, 2)]], [(3, 1), (0, 2)]),
        (2, [], [(0, 1)]),
    ):
        svm = SVC().fit(x[:, :width], iris.Species)
        axes = np.ravel(svplot(svm, *given))
        for ax in axes:
            plt.close(ax.figure)
        yield Trial(f"one Axes for each pair, with {width} predictors", len(axes), len(pairs))
        for ax, pair in zip(axes, pairs, strict=True):
            points = x[svm.support_][:, pair]
            slips = {"The first of a pair goes across.": sorted(points[:, ::-1].tolist())}
            wanted = f"the support vectors, and no other points, for the pair {pair}"
            yield Trial(wanted, _points(ax), sorted(points.tolist()), slips)


TRIALS = {"12.4": _frequent_words, "12.5": _support_vector_plots}
