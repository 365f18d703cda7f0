"""A picture rebuilt from two thin nonnegative factors."""

from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter
from PIL import Image
from sklearn.decomposition import NMF

from regbook.common.arguments import require_whole
from regbook.common.threads import one_blas_thread
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import stepped
from regbook.explore.engine.explorer import Explorer, Values
from regbook.plot._style import GREEN, GREY, RED, label_axes

__all__ = ["nmf"]

_LONGEST_SIDE = 300
_ITERATIONS = 100


@styled
def nmf(
    picture: Any, *, ranks: Iterable[int] = (1, 2, 3, 5, 8, 12, 20, 30, 50), rank: int | None = None
) -> Explorer:
    """Slide the rank of the factorisation A ≈ WH of a picture's grey levels (Section 9.12.1).

    `picture` is an array such as `plt.imread` returns. Colours are averaged, and a side of over 300
    pixels is scaled down. Each of the `ranks` below its shorter side is fitted once, by 100 rounds
    of scikit-learn's `NMF`. The error is ‖A - WH‖/‖A‖; the storage is the numbers in W and H, as a
    share of those in A.
    """
    grey, note = _grey_levels(picture)
    wanted = {require_whole("Each of the ranks", k) for k in ranks}
    usable = sorted(k for k in wanted if k < min(grey.shape))
    if len(usable) < 2:
        raise ValueError(f"Give two or more ranks below {min(grey.shape)}, the shorter side.")
    storage = pd.Series({k: k * sum(grey.shape) / grey.size for k in usable})

    @cache
    def rebuilt(rank: int) -> tuple[np.ndarray, float]:
        fitted = _product(grey, rank)
        levels = Image.fromarray(np.uint8(255 * fitted.clip(max=1))).convert("RGBA")
        return np.asarray(levels), float(np.linalg.norm(grey - fitted) / np.linalg.norm(grey))

    figure, (left, right) = panels(2, height=3.8)
    pixels, worst = rebuilt(usable[0])
    image = left.imshow(pixels, interpolation="nearest", animated=True)
    left.set_axis_off()
    (curve,) = right.plot(usable[0], worst, "o-", color=RED, label="error", animated=True)
    right.plot(storage, "o--", color=GREEN, label="storage")
    right.set_ylim(bottom=0)
    right.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    label_axes(right, "rank", "share of the original")
    right.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    rule = right.axvline(usable[0], color=GREY, linewidth=1, animated=True)

    def update(rank: int) -> Values:
        pixels, error = rebuilt(rank)
        image.set_data(pixels)
        so_far = [k for k in usable if k <= rank]
        curve.set_data(so_far, [rebuilt(k)[1] for k in so_far])
        rule.set_xdata([rank, rank])
        return {"error": round(error, 2), "storage": round(storage[rank], 3)}

    start = usable[len(usable) // 2] if rank is None else rank
    slider = stepped("rank", usable, start)
    return Explorer(figure, update, note=note, rank=slider).prepare_ahead(rebuilt, product(usable))


def _grey_levels(picture: Any) -> tuple[np.ndarray, str]:
    """Return a matrix whose brightest entry is 1, and a note if it had to be made smaller."""
    array = np.asarray(picture)
    if array.ndim == 3 and array.shape[2] in (3, 4) and array.dtype.kind in "biuf":
        array = array[..., :3].mean(axis=2)
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise ValueError(
            "picture must be an array of grey levels or of colours, such as plt.imread(file) "
            f"returns; got {array.dtype} values of shape {array.shape}."
        )
    if not np.isfinite(array).all() or (array < 0).any() or not array.any():
        raise ValueError("NMF needs values that are 0 or more, none missing and not all 0.")
    small = Image.fromarray(np.float32(array / array.max()))
    small.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), Image.Resampling.BOX)
    grey = np.asarray(small, float)
    note = f"Scaled down to {small.height} by {small.width} pixels"
    return grey, "" if grey.shape == array.shape else note


@one_blas_thread()
def _product(grey: np.ndarray, rank: int) -> np.ndarray:
    model = NMF(rank, init="nndsvd", max_iter=_ITERATIONS, tol=0, random_state=0)
    return model.fit_transform(grey) @ model.components_
