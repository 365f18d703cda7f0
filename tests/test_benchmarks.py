"""The benchmark covers every public function, and its checks can fail. Nothing here is timed."""

import inspect
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import regbook as rb

FOLDER = Path(__file__).parents[1] / "benchmarks"


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return import_module


def test_every_public_function_is_surveyed(module):
    packages = {"": rb, "plot.": rb.plot, "explore.": rb.explore, "simulate.": rb.simulate}
    public = {
        prefix + name
        for prefix, package in packages.items()
        for name in package.__all__
        if inspect.isfunction(getattr(package, name))
    }
    assert public == module("calls").CALLS.keys() | module("calls").UNSIZED


def test_every_comparison_names_a_function(module):
    for name, comparison in module("targets").COMPARISONS.items():
        assert f"def {name}(" in (FOLDER / f"{comparison.module}.py").read_text(encoding="utf-8")


@pytest.mark.parametrize("peer", [[1, 2.001], [1, np.nan], [1], [[1, 2]]])
def test_a_different_answer_fails(module, peer):
    with pytest.raises(AssertionError, match="the peer"):
        module("jobs").agree({"ours": [1, 2], "the peer": peer}, 1e-8)


def test_only_settled_places_are_compared_and_there_must_be_some(module):
    answers = {"ours": [1, 2], "peer": [1, 3]}
    module("jobs").agree(answers, 1e-8, [0])
    with pytest.raises(AssertionError, match="empty"):
        module("jobs").agree(answers, 1e-8, [])


def test_the_ratio_is_to_the_fastest_peer(module):
    costs = {"ours": (1, 0), "slow": (9, 0), "quick": (1.5, 0)}
    row = module("run").comparison_row("knn_repeated_rows", costs)
    assert row[2:6] == ["quick", "1.5 s", "1.50x", "2x, **missed**"]


@pytest.mark.parametrize(
    ("last", "verdict"), [((2, 1e8), "met"), ((20, 1e8), "**missed**"), ((2, 1e9), "**missed**")]
)
def test_growth_like_n_by_n_is_a_miss(module, last, verdict):
    costs = [(100, 0.02, 1e6), (1000, 0.2, 1e7), (10_000, *last)]
    assert module("run").survey_row("lm", costs)[-1] == verdict


def test_the_page_has_every_row_with_its_target(module):
    lines = module("run").PAGE.read_text(encoding="utf-8").splitlines()
    for row in module("targets").COMPARISONS.values():
        found = [line for line in lines if line.startswith(f"| {row.work} |")]
        assert row.large or (len(found) == 1 and f"| {row.target}x, " in found[0]), row.work


def test_the_page_has_every_wait(module):
    page = module("run").PAGE.read_text(encoding="utf-8")
    assert [name for name in module("waits").WAITS if f"| {name} |" not in page] == []
