"""The sparse algebra and the search, against the likelihood written with n by n matrices."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from regbook.formula.values import joint_codes
from regbook.models.base.basis import Basis
from regbook.models.regression.random_effects import elimination
from regbook.models.regression.random_effects.blocks import Block
from regbook.models.regression.random_effects.likelihood import Point, Profile
from regbook.models.regression.random_effects.newton_step import Coordinates
from regbook.models.regression.random_effects.search import best_point

ROWS = 90
# Each term's grouping, and its number of effects.
DESIGNS = {
    "intercepts": [("a", 1)],
    "slopes": [("a", 3)],
    "crossed": [("b", 1), ("a", 1), ("c", 1)],
    "crossed slopes": [("a", 2), ("b", 2)],
    "nested": [("a", 2), ("ab", 1)],
    "nested and crossed": [("a", 2), ("c", 1), ("ab", 2)],
    "split plot": [("a", 1), ("ab", 1), ("ac", 1)],
}


def sample(design, rng):
    """Unbalanced groups, whose effects often have a singular covariance."""
    columns = {
        name: (n * rng.random(ROWS) ** 2).astype(int)
        for name, n in {"a": 9, "b": 4, "c": 3}.items()
    }
    x = np.column_stack([np.ones(ROWS), rng.normal(2, 3, size=(ROWS, 2))])
    y, blocks, ratios = x @ [5, 1, -1] + rng.normal(size=ROWS), [], []
    for grouping, width in DESIGNS[design]:
        codes, basis = joint_codes([columns[name] for name in grouping]), Basis(x[:, :width])
        blocks.append(Block(grouping, ["Intercept", "x", "w"][:width], codes, basis.x, basis.r))
        root = rng.normal(size=(width, width)) * (rng.random(width) < 0.7)
        y += np.sum(basis.x * (rng.normal(size=blocks[-1].shape) @ root.T)[codes], axis=1)
        ratios.append(root @ root.T)
    return x, y, blocks, ratios


def dense(x, y, blocks, ratios, reml):
    """The deviance, the coefficients, their covariance and the predicted effects."""
    pairs = list(zip(blocks, ratios, strict=True))
    v = np.eye(ROWS) + sum((b.codes[:, None] == b.codes) * (b.z @ g @ b.z.T) for b, g in pairs)
    weights = np.linalg.inv(v)
    information = x.T @ weights @ x
    params = np.linalg.solve(information, x.T @ weights @ y)
    residuals, df = weights @ (y - x @ params), ROWS - reml * x.shape[1]
    scale = (y - x @ params) @ residuals / df
    deviance = df * (np.log(2 * np.pi * scale) + 1) + np.linalg.slogdet(v)[1]
    deviance += reml * np.linalg.slogdet(information)[1]
    effects = [np.eye(b.shape[0])[b.codes].T @ (b.z * residuals[:, None]) @ g for b, g in pairs]
    return deviance, params, scale * np.linalg.inv(information), effects


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("reml", [True, False])
@pytest.mark.parametrize("sparse_cost", [0, 1, np.inf])
@pytest.mark.parametrize("band", [0, np.inf])
def test_any_point_and_its_gradient_are_the_dense_ones(
    design, reml, sparse_cost, band, monkeypatch
):
    monkeypatch.setattr(elimination, "_SMALL", 0)
    monkeypatch.setattr(elimination, "_WIDEST_BAND", band)
    monkeypatch.setattr(elimination, "_FEWER_ENTRIES", sparse_cost)
    monkeypatch.setattr(elimination, "_NARROWER", 0)
    for seed in range(3):
        x, y, blocks, ratios = sample(design, np.random.default_rng(seed))
        point = Point(Profile(Basis(x), y, blocks, reml=reml), ratios)
        deviance, params, cov, effects = dense(x, y, blocks, ratios, reml)
        assert point.deviance == pytest.approx(deviance, abs=1e-8)
        assert_allclose(point.params, params)
        assert_allclose(point.cov, cov, atol=1e-12)
        for ours, theirs in zip(point.effects, effects, strict=True):
            assert_allclose(ours, theirs, atol=1e-9)

        coordinates = Coordinates([len(ratio) for ratio in ratios])
        here = coordinates.pack(ratios)
        ends = [
            [dense(x, y, blocks, coordinates.unpack(here + step), reml)[0] for step in steps]
            for steps in (1e-6 * np.eye(len(here)), -1e-6 * np.eye(len(here)))
        ]
        differences = np.subtract(*ends) / 2e-6
        assert_allclose(coordinates.pack(point.gradient), differences, rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("seed", range(4))
def test_scipy_finds_no_higher_point_nearby(design, seed):
    x, y, blocks, _ = sample(design, rng := np.random.default_rng(seed))
    reml = seed % 2 == 0
    best = best_point(Profile(Basis(x), y, blocks, reml=reml))
    coordinates = Coordinates([len(ratio) for ratio in best.ratios])

    def deviance(packed):
        return dense(x, y, blocks, [root @ root for root in coordinates.unpack(packed)], reml)[0]

    symmetric = [u * s @ u.T for u, s, _ in map(np.linalg.svd, best.roots)]
    start = coordinates.pack(symmetric)
    assert deviance(start) == pytest.approx(best.deviance, abs=1e-8)
    found = optimize.minimize(deviance, rng.normal(start, 0.01), tol=1e-4)
    assert found.fun > best.deviance - 1e-8
