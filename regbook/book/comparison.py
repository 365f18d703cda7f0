"""What a check has to say: the numbers side by side, and the verdict in words."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from regbook.book.digits import NEAR_BOOK, SAME_AS_BOOK, shown
from regbook.book.key import Result, Row

TICK, CROSS = "✓", "✗"
VERDICTS = {
    "exact": "Agrees with the book.",
    "seeded": "Agrees with the book, on R's random numbers.",
    "random": "Within chance; the book's run had no seed.",
    "implementation": "Within tolerance; the digits depend on the software.",
    "substitute": "Agrees with R on our stand-in data; the book used other data.",
    "slip": "A harmless slip in the book; ours is right.",
    "erratum": "Erratum in the book; ours is the corrected value.",
}
VERDICTS_WITHOUT_DIGITS = {
    "exact": "Agrees with R; not compared with the book.",
    "seeded": "Agrees with R, on R's random numbers; not compared with the book.",
    "random": "Within chance of R's value; not compared with the book.",
    "implementation": "Within tolerance of R's value; not compared with the book.",
}


@dataclass(frozen=True)
class Comparison:
    """`lines` maps "book", "R", "expected" and "ours" to a text for each row, empty for none."""

    result: Result
    passed: bool
    verdict: str
    lines: dict[str, list[str]] = field(default_factory=dict)

    @property
    def note_label(self) -> str:
        """The word that introduces the key's notes, or nothing where they would be clutter."""
        if not self.result.notes or (self.passed and self.result.kind in SAME_AS_BOOK):
            return ""
        if not self.passed:
            return "Hint"
        return "Cause" if self.result.kind in ("slip", "erratum") else "Note"


def compare(result: Result, values: Sequence[float | None]) -> Comparison:
    """Judge the values, one for each row of the result."""
    rows, kind = result.rows, result.kind
    pairs = list(zip(rows, values, strict=True))
    wrong = sum(not row.admits(value) for row, value in pairs)
    lines = {
        "book": [row.printed for row in rows],
        "R": ["" if row.printed else shown(row.expected, row, kind) for row in rows],
        "expected": ["" if row.admits(value) else _expected(row, kind) for row, value in pairs],
        "ours": [_ours(value, row, kind, marked=len(rows) > 1) for row, value in pairs],
    }
    verdict = _failure(wrong, len(rows)) if wrong else _success(result)
    return Comparison(result, not wrong, verdict, lines)


def _ours(value: float | None, row: Row, kind: str, marked: bool) -> str:
    text = shown(value, row, kind)
    return f"{CROSS} {text}" if marked and not row.admits(value) else text


def _expected(row: Row, kind: str) -> str:
    """Return the value aimed at, unless the book's or R's digits already show it."""
    if kind in NEAR_BOOK:
        return f"{shown(row.expected, row, kind)} ± {row.tolerance:g}"
    return "" if kind in SAME_AS_BOOK or not row.printed else shown(row.expected, row, kind)


def _failure(wrong: int, size: int) -> str:
    return "Does not match." if size == 1 else f"Does not match in {wrong} of {size} values."


def _success(result: Result) -> str:
    printed = sum(bool(row.printed) for row in result.rows)
    others = len(result.rows) - printed
    if not printed:
        return VERDICTS_WITHOUT_DIGITS.get(result.kind, VERDICTS[result.kind])
    if others and result.kind in SAME_AS_BOOK:
        size = len(result.rows)
        return f"Agrees with the book in {printed} of {size} values, and with R in the rest."
    return VERDICTS[result.kind]
