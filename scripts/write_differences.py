"""Write docs/differences.md from the errata and slips in the answer key."""

from itertools import groupby
from pathlib import Path

from regbook.book.digits import shown
from regbook.book.key import CHAPTERS, Result, Row, all_results, results_of, title_of

PAGE = Path(__file__).resolve().parents[1] / "docs" / "differences.md"
MOST_VALUES = 4

INTRODUCTION = """\
# Where our results differ from the book's

We recompute {total} of the book's results. This page lists the {errata} **errata**, where
the printed value is not what the text sets out to compute, and the {slips} **slips**, where it is
rounded or miscounted by a little and nothing follows. One cause often accounts for several
results, so there are fewer mistakes than entries.

Each corrected value was computed in R 4.2, and the chapter's notebook checks Python's value against
it. A result is named by its section. For a long one the tables give the first {most} values that
differ, and the notebook shows them all.

Other results can differ with nothing wrong: {random} come from runs with no seed, {implementation}
depend on ties, round-off or where an optimiser stops, and {substitute} are computed on stand-in
data. Their checks say so.

`python scripts/write_differences.py` writes this page from the answer key in `data/key/`.
"""


def page() -> str:
    kinds = [result.kind for result in all_results().values()]
    counts = {kind: kinds.count(kind) for kind in kinds}
    introduction = INTRODUCTION.format(
        total=len(kinds), errata=counts["erratum"], slips=counts["slip"], most=MOST_VALUES, **counts
    )
    return "\n".join([introduction, *filter(None, map(section, CHAPTERS))])


def section(chapter: str) -> str:
    """Return a chapter's entries. Neighbouring results with one cause state it once."""
    results = [r for r in results_of(chapter).values() if r.kind in ("erratum", "slip")]
    if not results:
        return ""
    parts = [f"## {title_of(chapter)}\n"]
    for notes, group in groupby(results, lambda result: result.notes):
        for index, result in enumerate(group):
            why = "As above." if index else escaped(" ".join(notes))
            parts += [f"### `{result.id}`\n", f"*{result.kind.title()}.* {why}\n", values(result)]
    return "\n".join(parts)


def values(result: Result) -> str:
    """Return a table with a line for each value that differs."""

    def ours(row: Row) -> str:
        return shown(row.expected, row, result.kind)

    rows = [row for row in result.rows if row.printed not in ("", ours(row))] or result.rows
    lines = ["| Value | Book | Ours |", "| --- | --: | --: |"]
    lines += [f"| {escaped(r.item)} | {r.printed or '–'} | {ours(r)} |" for r in rows[:MOST_VALUES]]
    if len(rows) > MOST_VALUES:
        lines.append(f"| {len(rows) - MOST_VALUES} more | … | … |")
    return "\n".join(lines) + "\n"


def escaped(text: str) -> str:
    return "".join(f"\\{letter}" if letter in "\\|*_$<`~[" else letter for letter in text)


if __name__ == "__main__":
    PAGE.parent.mkdir(exist_ok=True)
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
