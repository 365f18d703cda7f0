"""How a result is shown, in a notebook and in a terminal."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from regbook.common.text import plain_html

_MOST_ROWS = 80
_FEW_GROUPS = 20


def _digits(number: float) -> str:
    return f"{number:.0f}" if 1e5 <= abs(number) < 1e12 else f"{number:.5g}"


@dataclass(frozen=True, repr=False)
class Summary:
    """A title, an optional table and some lines of notes. It shows no date, so output repeats."""

    title: str
    table: pd.DataFrame | None = None
    notes: Sequence[str] = ()

    def __repr__(self) -> str:
        lines = [self.title]
        if self.table is not None:
            lines.append(self.table.to_string(float_format=_digits, max_rows=_MOST_ROWS))
        return "\n".join([*lines, *self.notes])

    def _repr_html_(self) -> str:
        table = ""
        if self.table is not None:
            options = {"float_format": _digits, "max_rows": _MOST_ROWS, "border": 0}
            table = self.table.to_html(classes="tex2jax_ignore mathjax_ignore", **options)
            table = table.replace("<table ", '<table style="margin-left:0" ', 1)
        notes = "<br>".join(map(plain_html, self.notes))
        return f"<div><b>{plain_html(self.title)}</b>{table}<div>{notes}</div></div>"


class Summarised:
    """Anything that is displayed as its `summary()`."""

    def summary(self) -> Summary:
        """Describe the result."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def spread_note(scale: float, df_resid: float) -> str:
    """Report the residual standard deviation, given its square."""
    return f"s = {scale**0.5:.4g} on {df_resid:,} degrees of freedom"


def few_groups_note(count: int) -> str:
    """Return the caution, if any, that follows a number of groups or clusters."""
    return " (so few that intervals may be too narrow)" if count < _FEW_GROUPS else ""
