"""The chance that many confidence intervals are all right."""

from collections.abc import Iterable

import numpy as np
from matplotlib.ticker import MaxNLocator

from regbook.common.arguments import require_whole
from regbook.explore.engine.canvas import panels, styled
from regbook.explore.engine.controls import choice, whole
from regbook.explore.engine.explorer import Explorer, Values
from regbook.formula.gaps import dropped_note
from regbook.models.base.coefficients import CoefficientFit
from regbook.models.inference.any_fit import as_fit
from regbook.models.inference.simultaneous import joint_multiplier, simultaneous_intervals
from regbook.plot._style import BLUE, GREEN, GREY, RED, label_axes

__all__ = ["joint_coverage"]

_STUDIES, _SHOWN, _MOST = 40_000, 40, 50
_LOOKS = {
    "individual": {"label": "individual", "color": BLUE},
    "bonferroni": {"label": "Bonferroni", "color": RED, "linestyle": "--"},
    "scheffe": {"label": "Scheffé", "color": GREEN, "linestyle": "-."},
}


@styled
def joint_coverage(
    fit: CoefficientFit | None = None,
    which: Iterable[str] | None = None,
    *,
    k: int = 1,
    method: str = "individual",
) -> Explorer:
    """Slide the number of 95% intervals, and see how often all are right (Section 7.6).

    It simulates 40,000 studies with normal estimates. These are independent, or correlated like
    the coefficients of `fit` that `which` lists: from 2 to 50, by default all but the intercept.
    """
    fit = None if fit is None else as_fit(fit, CoefficientFit)
    errors = _errors(np.eye(_MOST) if fit is None else _correlation(fit, which))
    counts = np.arange(1, errors.shape[1] + 1)
    worst = np.maximum.accumulate(abs(errors), axis=1)
    multipliers = {name: [joint_multiplier(count, name) for count in counts] for name in _LOOKS}
    coverage = {name: np.mean(worst <= multipliers[name], axis=0) for name in _LOOKS}
    errors, studies = errors[:_SHOWN].copy(), np.arange(1, _SHOWN + 1)

    figure, (left, right) = panels(2)
    top = max(1.05 * multipliers["scheffe"][-1], 4)
    left.set(xlim=(0, _SHOWN + 1), ylim=(-top, top))
    label_axes(
        left,
        "study",
        "error of each estimate, in std. errors",
        "A cross is an interval that misses",
    )
    (hits,) = left.plot([], [], "o", color=GREY, markersize=2.5, markeredgewidth=0, animated=True)
    (misses,) = left.plot([], [], "x", color=RED, markeredgewidth=1.5, animated=True)
    limits = [left.axhline(0, color="black", linewidth=1, animated=True) for _ in range(2)]
    for name, look in _LOOKS.items():
        right.plot(counts, coverage[name], **look)
    right.set_ylim(0, 1.04)
    right.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    label_axes(right, "number of intervals", "chance that all are right")
    tight = {"borderaxespad": 0, "columnspacing": 1, "handlelength": 1.6}
    right.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, **tight)
    (dot,) = right.plot([], [], "o", color="black", animated=True)

    def update(k: int, method: str) -> Values:
        radius, shown = multipliers[method][k - 1], errors[:, :k]
        missed = abs(shown) > radius
        for points, rows in ((hits, ~missed), (misses, missed)):
            points.set_data(studies[np.nonzero(rows)[0]], shown[rows])
        for line, height in zip(limits, (-radius, radius), strict=True):
            line.set_ydata([height, height])
        dot.set_data([k], [coverage[method][k - 1]])
        return {
            "multiplier": round(radius, 2),
            "chance that all are right": round(coverage[method][k - 1], 3),
            f"studies with a miss, of {_SHOWN}": int(missed.any(axis=1).sum()),
        }

    return Explorer(
        figure,
        update,
        note="" if fit is None else dropped_note(fit.design),
        k=whole("intervals", 1, len(counts), k),
        method=choice("method", _LOOKS, method),
    )


def _correlation(fit: CoefficientFit, which: Iterable[str] | None) -> np.ndarray:
    names = simultaneous_intervals(fit, which if which is None else list(which)).index
    require_whole("The number of coefficients in which", len(names), 2, _MOST)
    cov, errors = fit.cov_params().loc[names, names].to_numpy(), fit.bse[names].to_numpy()
    if not (errors > 0).all():
        raise ValueError("Some of these coefficients have no standard error. Leave them out.")
    return cov / np.outer(errors, errors)


def _errors(correlation: np.ndarray) -> np.ndarray:
    """Draw each study's estimation errors, in standard errors."""
    size = len(correlation)
    root = np.linalg.cholesky(correlation + 1e-10 * np.eye(size))
    return np.random.default_rng(0).standard_normal((_STUDIES, size)) @ root.T
