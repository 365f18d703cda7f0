from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure

from regbook.exercises.marking import mark


def culler(score, is_share=lambda how_many: how_many < 1):
    def cull_words(counts, how_many=0.8):
        kept = round(how_many * counts.shape[1]) if is_share(how_many) else how_many
        return np.argsort(-score(counts), kind="stable")[:kept]

    return cull_words


def plotter(choose):
    def svplot(svm, pairs=None):
        pairs = choose(pairs, list(combinations(range(svm.n_features_in_), 2)))
        axes = Figure().subplots(len(pairs), squeeze=False)
        for ax, pair in zip(axes.flat, pairs, strict=True):
            ax.plot(*svm.support_vectors_[:, pair].T, "o")
        return axes

    return svplot


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("12.4", culler(lambda counts: -counts.sum(0)), "rarest"),
        ("12.4", culler(lambda counts: (counts > 0).sum(0)), "number of documents"),
        ("12.4", culler(lambda counts: counts.sum(0), lambda n: n <= 1), "below 1"),
        ("12.5", plotter(lambda pairs, every: every), "one Axes for each pair"),
        ("12.5", plotter(lambda pairs, every: [p[::-1] for p in pairs or every]), "goes across"),
    ],
)
def test_a_plausible_mistake_is_named(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words


def test_support_vectors_may_be_drawn_with_plot_as_well_as_scatter():
    assert mark("12.5", plotter(lambda pairs, every: pairs or every)).status == "right"
