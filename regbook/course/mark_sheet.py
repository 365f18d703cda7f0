"""A class's marks, as text for the terminal or as CSV."""

import csv
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill

STATUSES = ("right", "wrong", "not attempted", "not run")  # best first
LONGEST_NOTE = 200


@dataclass(frozen=True)
class Student:
    """A student's status on each exercise, and what went amiss in running the notebooks."""

    name: str
    marks: dict[str, str]
    notes: list[str]

    def ids(self, status: str) -> list[str]:
        """Return the exercises that have this status."""
        return [id for id, mark in self.marks.items() if mark == status]


def report(students: list[Student]) -> str:
    """Return a paragraph for each student."""
    return "\n\n".join(map(_paragraph, students))


def write_csv(students: list[Student], path: Path) -> None:
    """Write a row for each student: the counts, the status on each exercise, and the notes."""
    # The byte-order mark tells Excel the encoding. A bare 6.10 would be read as the number 6.1.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        exercises = [f"exercise {id}" for id in students[0].marks]
        writer.writerow(["student", *STATUSES, *exercises, "notes"])
        for student in students:
            counts = [len(student.ids(status)) for status in STATUSES]
            notes = _as_text(" | ".join(note[:LONGEST_NOTE] for note in student.notes))
            writer.writerow([_as_text(student.name), *counts, *student.marks.values(), notes])


def _paragraph(student: Student) -> str:
    lines = [
        f"{_printable(student.name)}: {len(student.ids('right'))} of {len(student.marks)} right"
    ]
    for status in STATUSES:
        if ids := student.ids(status):
            label = f"  {status}".ljust(17)
            lines.append(fill(" ".join(ids), 96, initial_indent=label, subsequent_indent=" " * 17))
    return "\n".join(lines + [f"  {_printable(note[:LONGEST_NOTE])}" for note in student.notes])


def _printable(text: str) -> str:
    """Spell out line breaks and other characters that a terminal would act on."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _as_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet might take for a formula or a number."""
    shown = _printable(text)
    return shown if not shown or shown[0].isalpha() else f"'{shown}"
