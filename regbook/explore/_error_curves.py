"""The panel that sets training error against leave-one-out error."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from regbook.explore.engine.explorer import Values
from regbook.plot._style import GREEN, GREY, RED, label_axes


class ErrorCurves:
    """Draws the two columns of `errors` against a tuning parameter, with a marker that moves."""

    def __init__(self, ax: Axes, errors: pd.DataFrame, parameter: str, measure: str) -> None:
        self._ax, self._errors, self._parameter = ax, errors, parameter
        training, held_out = errors.columns
        self.lines = ax.plot(errors[training], color=GREEN, linestyle="--", label=training)
        self.lines += ax.plot(errors[held_out], color=RED, label=held_out)
        # An error that explodes must not flatten the rest of the curve.
        top = min(errors.max().max(), 2.5 * max(errors[held_out].min(), errors[training].max()))
        pad = 0.06 * (top - errors.min().min()) or 1
        ax.set_ylim(errors.min().min() - pad, top + pad)
        if len(errors) > 30:
            ax.set_xscale("log")
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            ax.xaxis.set_major_formatter("{x:.0f}")
        else:
            ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        label_axes(ax, parameter, measure)
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
        self._rule = ax.axvline(errors.index[0], color=GREY, linewidth=1, animated=True)
        (self._dots,) = ax.plot([], [], "o", color="black", clip_on=False, animated=True)

    def replace(self, errors: pd.DataFrame) -> None:
        """Show other errors, on the same axes."""
        self._errors = errors
        for line, name in zip(self.lines, errors, strict=True):
            line.set_data(errors.index, errors[name])

    def mark(self, value: int) -> Values:
        """Move the marker, and return the errors there."""
        here = self._errors.loc[value]
        self._rule.set_xdata([value, value])
        self._dots.set_data([value, value], here.to_numpy().clip(max=self._ax.get_ylim()[1]))
        best = {f"best {self._parameter}": int(self._errors.iloc[:, 1].idxmin())}
        return {f"{name} error": float(error) for name, error in here.items()} | best
