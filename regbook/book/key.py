"""The answer key: every result that the book prints, with the value that a right analysis gives."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import groupby
from pathlib import Path

from regbook.paths import DATA

CHAPTERS = (*(f"ch{number:02}" for number in range(1, 13)), "appendix-a")
KINDS = ("exact", "seeded", "random", "implementation", "substitute", "slip", "erratum")
KEY_ROUNDING = 1e-9  # the key holds ten significant digits


@dataclass(frozen=True)
class Row:
    """One number of a result. `printed` is empty where `expected` is only R's value."""

    item: str
    printed: str
    expected: float | None
    tolerance: float
    note: str

    def admits(self, value: float | None) -> bool:
        """Say whether `value` is right. None stands for a missing value."""
        if value is None or self.expected is None:
            return value is self.expected
        return abs(value - self.expected) <= self.tolerance + KEY_ROUNDING * abs(self.expected)


@dataclass(frozen=True)
class Result:
    """A scalar, vector or matrix of the book, named `section:name`."""

    id: str
    kind: str
    rows: tuple[Row, ...]

    @property
    def notes(self) -> list[str]:
        """Each distinct note, once."""
        return list(dict.fromkeys(row.note for row in self.rows if row.note))

    def admits(self, values: Sequence[float | None]) -> bool:
        """Say whether there is one right value for each row."""
        return len(values) == len(self.rows) and all(map(Row.admits, self.rows, values))


@cache
def results_of(chapter: str) -> dict[str, Result]:
    """Return a chapter's results by id, in the book's order."""
    with (DATA / "key" / f"{chapter}.csv").open(encoding="utf-8", newline="") as file:
        groups = groupby(csv.DictReader(file), lambda line: (line["id"], line["kind"]))
        return {id: Result(id, kind, tuple(map(_row, lines))) for (id, kind), lines in groups}


def _row(line: dict[str, str]) -> Row:
    expected = None if line["expected"] == "NA" else float(line["expected"])
    return Row(line["item"], line["printed"], expected, float(line["tolerance"]), line["note"])


@cache
def all_results() -> dict[str, Result]:
    """Return the whole book's results by id."""
    return {id: result for chapter in CHAPTERS for id, result in results_of(chapter).items()}


def look_up(id: str) -> Result:
    """Return the result of that id, or raise an error that suggests the nearest ids."""
    results = all_results()
    if not isinstance(id, str):
        raise TypeError(f"The id comes first, as text like '1.6.3:coef'; got {type(id).__name__}.")
    if id not in results:
        nearest = " or ".join(map(repr, get_close_matches(id, results)))
        advice = f"Did you mean {nearest}?" if nearest else "An id looks like '1.6.3:coef'."
        raise ValueError(f"The answer key has no result {id!r}. {advice}")
    return results[id]


def chapter_named(name: str) -> str:
    """Return the key's name for a chapter given as 1, 01, ch01, a or appendix-a."""
    short = name.lower().removeprefix("ch").removeprefix("appendix-")
    chapter = "appendix-a" if short == "a" else f"ch{short:0>2}"
    if chapter not in CHAPTERS:
        raise ValueError(f"There is no chapter {name!r}. Give 1 to 12, or a for the appendix.")
    return chapter


def title_of(chapter: str) -> str:
    """Return "Chapter 1" for ch01, and so on."""
    return "Appendix A" if chapter == "appendix-a" else f"Chapter {int(chapter[2:])}"


def notebook_of(chapter: str, folder: Path) -> Path | None:
    """Return the chapter's notebook in `folder`, if any. Copies of it have longer names."""
    found = folder.glob(f"{chapter.removeprefix('ch')}-*.ipynb")
    return min(found, key=lambda path: len(path.name), default=None)
