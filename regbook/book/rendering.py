"""A comparison as plain text and as HTML.

The HTML sets no colour of text or background that a theme could clash with, and its tags alone
carry the meaning, because GitHub strips styles.
"""

from dataclasses import dataclass

from regbook.book.comparison import CROSS, TICK, Comparison
from regbook.book.layout import TableRow, table_of, widths
from regbook.common.text import plain_html

GREEN, BLUE, AMBER, RED = "#1a9a6c", "#3b8ad9", "#c98500", "#e5484d"
COLOURS = {"exact": GREEN, "seeded": GREEN, "slip": AMBER, "erratum": AMBER}
QUIET, GAP = "opacity:.72", " &emsp;"
CELL = "padding:1px 0 1px 1.3em;border:0;text-align:right;white-space:nowrap"


@dataclass(frozen=True, repr=False)
class Rendering:
    """What IPython displays for a check."""

    comparison: Comparison

    def __repr__(self) -> str:
        return as_text(self.comparison)

    def _repr_html_(self) -> str:
        return as_html(self.comparison)


def as_text(comparison: Comparison) -> str:
    """Return the form for terminals, and for nbval to compare."""
    numbers = [f"{source} {text}" for source, text in _scalar(comparison).items()]
    mark = TICK if comparison.passed else CROSS
    lines = ["  ".join([f"{mark} {comparison.result.id}", *numbers, comparison.verdict])]
    if table := _table(comparison):
        sizes = widths(table)
        lines += ["".join(map(str.rjust, row.cells, sizes)).rstrip() for row in table]
    if comparison.note_label:
        lines.append(f"  {comparison.note_label}: {_notes(comparison)}")
    return "\n".join(lines)


def as_html(comparison: Comparison) -> str:
    """Return the form for notebooks. One that agrees is a line, with its digits folded away."""
    colour = COLOURS.get(comparison.result.kind, BLUE) if comparison.passed else RED
    mark = f'<b style="color:{colour}">{TICK if comparison.passed else CROSS}</b>&nbsp; '
    name = f'<span style="{QUIET}">{_escaped(comparison.result.id)}</span>'
    numbers = [
        f'<span style="{QUIET}">{source}</span>&nbsp;{_number(text, source)}'
        for source, text in _scalar(comparison).items()
    ]
    verdict, rest = (
        _escaped(comparison.verdict),
        _table_html(_table(comparison)) + _notes_html(comparison),
    )
    if comparison.passed and comparison.result.kind not in ("slip", "erratum"):
        line = f'<summary style="cursor:pointer">{mark}{name} &emsp;{verdict}</summary>'
        return with_rule(f"<details>{line}{GAP.join(numbers)}{rest}</details>", colour)
    return with_rule(f"<div>{mark}{GAP.join([name, *numbers, verdict])}</div>{rest}", colour)


def with_rule(html: str, colour: str) -> str:
    """Set HTML beside a coloured rule."""
    return (
        f'<div style="border-left:3px solid {colour};padding:1px 0 1px .7em;margin:2px 0;'
        f'line-height:1.5;font-variant-numeric:tabular-nums">{html}</div>'
    )


def _scalar(comparison: Comparison) -> dict[str, str]:
    """Return the numbers that go in the headline: those of a scalar."""
    return {
        source: texts[0]
        for source, texts in comparison.lines.items()
        if len(texts) == 1 and texts[0]
    }


def _table(comparison: Comparison) -> list[TableRow]:
    return table_of(comparison) if comparison.lines and len(comparison.result.rows) > 1 else []


def _notes(comparison: Comparison) -> str:
    return " ".join(note if note.endswith(".") else f"{note}." for note in comparison.result.notes)


def _escaped(text: str) -> str:
    """Escape text. A dollar sign alone in its element opens no formula, even on GitHub."""
    return plain_html(text).replace("$", "<span>$</span>")


def _number(text: str, source: str) -> str:
    if text.startswith(CROSS):
        return f'<b style="color:{RED}">{text}</b>'
    return f"<b>{text}</b>" if source == "ours" else text


def _notes_html(comparison: Comparison) -> str:
    label, notes = comparison.note_label, _escaped(_notes(comparison))
    return f'<div style="max-width:70em"><i>{label}:</i> {notes}</div>' if label else ""


def _table_html(table: list[TableRow]) -> str:
    if not table:
        return ""
    rows = "".join(map(_row_html, table))
    style = "margin:2px 0;border:0;border-collapse:collapse;table-layout:auto;width:auto"
    return f'<div style="overflow-x:auto"><table style="{style}">{rows}</table></div>'


def _row_html(row: TableRow) -> str:
    sources = row.sources or [""] * len(row.cells)
    cell = CELL if row.sources else f"{CELL};padding-top:5px"
    cells = "".join(
        f'<td style="{cell}">{_number(text, source)}</td>'
        if source
        else f'<th style="{cell};font-weight:normal;{QUIET}">{_escaped(text)}</th>'
        for text, source in zip(row.cells, sources, strict=True)
    )
    rule = "" if row.sources else ";border-bottom:1px solid #8886"
    return f'<tr style="background:none{rule}">{cells}</tr>'
