"""A table as a CSV file that a spreadsheet opens safely."""

import csv
from io import StringIO
from typing import Any

from regbook.common.text import printable


def as_csv(rows: list[list[Any]]) -> bytes:
    """Return the file. Its byte-order mark tells Excel the encoding."""
    file = StringIO()
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_safe, row) for row in rows)
    return file.getvalue().encode("utf-8-sig")


def _safe(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
