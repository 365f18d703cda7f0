"""The numbers under an explorer's picture."""

import textwrap
from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np
import pandas as pd

_MOST_ITEMS = 12
_LINE = 108
_CLASSES = "regbook-readout tex2jax_ignore mathjax_ignore"
_TILES = "display:flex;flex-wrap:wrap;gap:.3em 2em;line-height:1.4"
_CELL = 'style="padding:0 .6em;text-align:right"'


def _show(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value + 0.0:.4g}"
    if isinstance(value, pd.Series):
        shown = [f"{name}: {_show(item)}" for name, item in value.head(_MOST_ITEMS).items()]
        return "(" + ", ".join(shown + ["..."] * (len(value) > _MOST_ITEMS)) + ")"
    if isinstance(value, pd.DataFrame):
        return ", ".join(f"{name} {_show(row)}" for name, row in value.iterrows())
    return str(value)


def as_text(values: Mapping[str, Any]) -> str:
    """Write the values as a few lines of plain text."""
    lines: list[str] = []
    for name, value in values.items():
        item = f"{name} = {_show(value)}"
        if lines and len(lines[-1]) + len(item) < _LINE:
            lines[-1] += f";  {item}"
        else:
            lines += textwrap.wrap(item, _LINE)
    return "\n".join(lines)


def _table(frame: pd.DataFrame) -> str:
    rows = [["", *frame.columns], *frame.iloc[:_MOST_ITEMS].itertuples(name=None)]
    cells = ("".join(f"<td {_CELL}>{escape(_show(cell))}</td>" for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def as_html(values: Mapping[str, Any], note: str = "") -> str:
    """Lay the values out side by side, each under its name."""
    tiles = []
    for name, value in values.items():
        if isinstance(value, pd.Series):
            value = value.head(_MOST_ITEMS).to_frame("").T
        body = (
            _table(value) if isinstance(value, pd.DataFrame) else f"<b>{escape(_show(value))}</b>"
        )
        tiles.append(f'<div><div style="opacity:.75">{escape(name)}</div>{body}</div>')
    if note:
        tiles.append(f'<div style="width:100%;opacity:.75">{escape(note)}</div>')
    return f'<div class="{_CLASSES}" style="{_TILES}">{"".join(tiles)}</div>'
