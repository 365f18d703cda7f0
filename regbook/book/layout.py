"""Arranging a comparison's numbers in a table that is never too wide and seldom tall."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from regbook.book.comparison import Comparison

WIDTH = 100  # characters
GAP = 2
TALL = 8  # rows
BOTH = "book = ours"

Lines = dict[str, list[str]]


@dataclass(frozen=True)
class TableRow:
    """A row whose first cell is its label. `sources` names the line that each number is from."""

    cells: list[str]
    sources: list[str] | None = None  # None in a heading


def table_of(comparison: Comparison) -> list[TableRow]:
    """Lay the numbers out. A tall table shows digits once if the book's and ours are the same."""
    items = [row.item for row in comparison.result.rows]
    lines = _filled(comparison.lines)
    table = _arranged(items, lines)
    if len(table) > TALL and lines.keys() == {"book", "ours"} and lines["book"] == lines["ours"]:
        return _arranged(items, {BOTH: lines["ours"]})
    return table


def _arranged(items: list[str], lines: Lines) -> list[TableRow]:
    """Lay out a matrix as a matrix, and a vector across the page."""
    matrix = _as_matrix(items, lines)
    if matrix is None:
        return _wrapped(items, {"": lines})
    beside = _side_by_side(*matrix)
    return beside if sum(widths(beside)) <= WIDTH else _wrapped(*matrix)


def widths(table: list[TableRow]) -> list[int]:
    """Return the width of each column, with the gap before it."""
    count = max(len(row.cells) for row in table)
    return [GAP + max(len(r.cells[i]) for r in table if i < len(r.cells)) for i in range(count)]


def _filled(lines: Lines, part: slice = slice(None)) -> Lines:
    """Cut each line to `part`, and drop those left blank."""
    return {source: texts[part] for source, texts in lines.items() if any(texts[part])}


def _as_matrix(items: list[str], lines: Lines) -> tuple[list[str], dict[str, Lines]] | None:
    """Return the columns and each row's lines, if items like r1c2 or NO:V1 form a grid."""
    pairs = [tuple(re.split(r":|(?<=\d)(?=c\d+$)", item, maxsplit=1)) for item in items]
    place = {pair: index for index, pair in enumerate(pairs) if len(pair) == 2}
    rows = Counter(row for row, _ in place)
    fullest_first = sorted(place, key=lambda pair: -rows[pair[0]])
    columns = list(dict.fromkeys(column for _, column in fullest_first))
    nearly_full = len(items) == len(place) > 0.9 * len(rows) * len(columns)
    if not nearly_full or min(len(rows), len(columns)) < 2:
        return None

    def across(row: str, texts: list[str]) -> list[str]:
        return [texts[place[row, column]] if (row, column) in place else "" for column in columns]

    return columns, {row: {source: across(row, lines[source]) for source in lines} for row in rows}


def _side_by_side(columns: list[str], by_row: dict[str, Lines]) -> list[TableRow]:
    """Put the book's matrix on the left and ours on the right, a blank column apart."""
    names = list(next(iter(by_row.values())))
    table = [TableRow([cell for name in names for cell in ("", name, *columns)][1:])]
    sources = [source for name in names for source in ("", "", *[name] * len(columns))][1:]
    for row, lines in by_row.items():
        cells = [cell for name in names for cell in ("", row, *lines[name])][1:]
        table.append(TableRow(cells, sources))
    return table


def _wrapped(columns: list[str], by_row: dict[str, Lines]) -> list[TableRow]:
    """Put ours under the book's, in as few bands of equal length as fit the page."""
    for bands in range(1, len(columns) + 1):
        step = math.ceil(len(columns) / bands)
        parts = [slice(start, start + step) for start in range(0, len(columns), step)]
        table = [row for part in parts for row in _band(columns, by_row, part)]
        if sum(widths(table)) <= WIDTH:
            break
    return table


def _band(columns: list[str], by_row: dict[str, Lines], part: slice) -> list[TableRow]:
    shared = all(row and BOTH in lines for row, lines in by_row.items())
    band = [TableRow([BOTH if shared else "", *columns[part]])]
    for row, lines in by_row.items():
        for source, texts in _filled(lines, part).items():
            label = row if shared else f"{row} {source}".strip()
            band.append(TableRow([label, *texts], ["", *[source] * len(texts)]))
    return band
