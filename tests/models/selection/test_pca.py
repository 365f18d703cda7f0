import numpy as np
import pytest
from numpy.testing import assert_allclose

import regbook as rb

FIRES = rb.load("forest_fires")[["FFMC", "DMC", "DC", "temp"]]


@pytest.mark.parametrize(("case", "scale"), [("centred", False), ("scaled", True)])
def test_agrees_with_prcomp(r_answers, case, scale):
    r, ours = r_answers("shrinkage")["pca"][case], rb.pca(FIRES, scale=scale)
    signs = np.sign(np.sum(ours.loadings.to_numpy() * r["loadings"], axis=0))
    assert_allclose(ours.sdev, r["sdev"])
    assert_allclose(ours.loadings * signs, r["loadings"])
    assert_allclose(ours.scores.head(3) * signs, r["scores"])
    assert_allclose(ours.variance_share, np.square(r["sdev"]) / np.square(r["sdev"]).sum())


def test_order_changes_nothing_not_even_a_sign():
    moved = rb.pca(FIRES.iloc[::-1, ::-1])
    assert_allclose(moved.scores.sort_index(), rb.pca(FIRES).scores)


def test_new_rows_are_scored_by_name_and_keep_their_place():
    ours = rb.pca(FIRES, scale=True)
    scores = ours.predict(FIRES.iloc[:3, ::-1].assign(DC=[np.nan, *FIRES.DC[1:3]]))
    assert scores.iloc[0].isna().all()
    assert_allclose(scores.iloc[1:], ours.scores.iloc[1:3])


def test_more_columns_than_rows():
    ours = rb.pca(FIRES.head(3))
    assert ours.cumulative_share["PC2"] == pytest.approx(1)
    assert_allclose(ours.scores @ ours.loadings.T + ours.means, FIRES.head(3))


def test_logical_columns_count_as_zero_and_one():
    hot = FIRES.temp > 20
    assert_allclose(rb.pca(FIRES.assign(hot=hot)).sdev, rb.pca(FIRES.assign(hot=hot * 1)).sdev)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (rb.load("iris"), "'Species' holds classes"),
        (FIRES.assign(flat=2.5), "'flat' is 2.5 in every row"),
        (FIRES.head(1), "No column varies"),
    ],
)
def test_unsuitable_columns_are_named(data, cause):
    with pytest.raises(ValueError, match=cause):
        rb.pca(data, scale=True)
