"""The numbers under an explorer's picture."""

import textwrap
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from regbook.common.text import some_of

_MOST_ITEMS = 12
_LINE = 108
_CLASSES = "regbook-readout tex2jax_ignore mathjax_ignore"
_STYLE = "display:grid;gap:.3em;font-size:1.1em;line-height:1.4;font-variant-numeric:tabular-nums"
_CELL = "padding:0 0 0 .8em;text-align:right;font-weight:normal"
_ALERT = "border-left:.3em solid #D55E00;padding-left:.6em"


def _show(value: Any) -> str:
    if isinstance(value, float | np.floating):
        value = float(value)
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value + 0.0:.4g}"
    if isinstance(value, pd.Series):
        shown = [f"{name}: {_show(item)}" for name, item in value.head(_MOST_ITEMS + 1).items()]
        return f"({some_of(shown, _MOST_ITEMS)})"
    return str(value)


def is_answer(name: Any) -> bool:
    """A value named "best ..." is what the reader is asked to find, so it starts folded away."""
    return str(name).startswith("best ")


def as_text(values: Mapping[str, Any]) -> str:
    """Write the values as a few lines of plain text, with a line for each row of a table."""
    lines: list[str] = []
    table_lines = []
    for name, value in values.items():
        if isinstance(value, pd.DataFrame):
            for label, row in value.head(_MOST_ITEMS).iterrows():
                table_lines += textwrap.wrap(f"{name}, {label} = {_show(row)}", _LINE)
            continue
        item = f"{name} = {_show(value)}"
        if lines and len(lines[-1]) + len(item) < _LINE:
            lines[-1] += f";  {item}"
        else:
            lines += textwrap.wrap(item, _LINE)
    return "\n".join(lines + table_lines)


def _name(name: Any) -> str:
    return f'<div style="opacity:.8">{escape(_show(name))}</div>'


def _number(value: Any) -> str:
    """Leave room to spare, so that its neighbours keep still as a number changes."""
    return f'<b style="display:block;min-width:6ch">{escape(_show(value))}</b>'


def _flow(parts: Iterable[str], style: str) -> str:
    return f'<div style="display:flex;flex-wrap:wrap;{style}">{"".join(parts)}</div>'


def _series(name: str, series: pd.Series) -> str:
    shown = series.head(_MOST_ITEMS).items()
    items = [f"<div>{_name(label)}{_number(item)}</div>" for label, item in shown]
    more = ["…"] if len(series) > _MOST_ITEMS else []
    return _flow([_name(f"{name}:"), *items, *more], "gap:0 1em")


def _table(name: str, frame: pd.DataFrame) -> str:
    def line(label: Any, cells: Iterable[str], tag: str) -> str:
        rest = "".join(f'<{tag} style="{_CELL}">{cell}</{tag}>' for cell in cells)
        return f'<tr><th style="{_CELL}">{_name(label)}</th>{rest}</tr>'

    shown = frame.iloc[:_MOST_ITEMS, :_MOST_ITEMS]
    lines = [line(name if shown.shape == frame.shape else f"{name}…", map(_name, shown), "th")]
    lines += [line(label, map(_number, row), "td") for label, *row in shown.itertuples(name=None)]
    return f'<table style="border-collapse:collapse;align-self:start">{"".join(lines)}</table>'


def as_html(values: Mapping[str, Any], note: str = "") -> str:
    """Lay out the tables, with the single numbers beside them, and then any lists of numbers."""
    tables, singles, lists = [], [], []
    for name, value in values.items():
        if isinstance(value, pd.DataFrame):
            tables.append(_table(name, value))
        elif isinstance(value, pd.Series):
            lists.append(_series(name, value))
        elif is_answer(name):
            summary = f'<summary style="cursor:pointer;opacity:.8">{escape(name)}</summary>'
            singles.append(f"<details>{summary}{_number(value)}</details>")
        else:
            singles.append(_flow([_name(name), _number(value)], "gap:0 .5em;flex-wrap:nowrap"))
    beside = _flow(singles, "flex:1 1 20em;gap:0 1.5em;align-content:start")
    rows = [[*tables, beside], lists, [_name(note)] if note else []]
    parts = [_flow(row, "gap:.3em 2.5em") for row in rows if row]
    return f'<div class="{_CLASSES}" style="{_STYLE}">{"".join(parts)}</div>'


def as_alert(values: Mapping[str, Any]) -> str:
    """Lay the values out as a warning."""
    return f'<div role="alert" style="{_ALERT}">{as_html(values)}</div>'
