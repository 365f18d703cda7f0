"""The ids in a class list, as a spreadsheet or a course platform saves it."""

import csv
import re
from collections.abc import Collection
from contextlib import suppress
from io import StringIO
from itertools import zip_longest
from pathlib import Path

from bs4 import UnicodeDammit

from regbook.exercises.homework import plain_id

_HEADING = re.compile(
    r"(?i)^\D*(\b|_)((student|user|net|login)?(id|name)s?|students?|login|e-?mail|number)(\b|_)\D*$"
)


def read_roster(path: Path, handed_in: Collection[str]) -> dict[str, str]:
    """Return each plain id with the roster's spelling of it.

    A roster may have several kinds of id, so the column is the one with most of those handed in.
    """
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise ValueError(f"{path.name} is a workbook. Save it as CSV, and give that.")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    columns: list[tuple[str, ...]] = []
    for separator in ",;\t":
        with suppress(csv.Error):
            rows = csv.reader(StringIO(text, newline=None), delimiter=separator)
            columns += zip_longest(*rows, fillvalue="")

    def known(column: tuple[str, ...]) -> list[int]:
        return [row for row, cell in enumerate(column) if _plain(cell) in handed_in]

    column = max(columns, key=lambda column: len(known(column)), default=())
    if not known(column):
        raise ValueError(
            f"No column of {path.name} has an id that was handed in, such as "
            f"{min(handed_in)!r}. Add a column of the ids that your students type."
        )
    headings = [row for row in range(known(column)[0]) if _HEADING.match(column[row].strip())]
    below = column[headings[-1] + 1 if headings else 0 :]
    return {id: cell.strip() for cell in below if (id := _plain(cell))}


def _plain(cell: str) -> str:
    with suppress(ValueError):
        return plain_id(cell)
    return ""
