"""A class's marks, as text for the terminal or as CSV."""

from dataclasses import dataclass
from pathlib import Path
from textwrap import fill

from regbook.common.text import printable
from regbook.course.spreadsheet import as_csv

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
    exercises = [f"exercise {id}" for id in students[0].marks]  # A bare 6.10 would become 6.1.
    table: list[list] = [["student", *STATUSES, *exercises, "notes"]]
    for student in students:
        counts = [len(student.ids(status)) for status in STATUSES]
        notes = " | ".join(note[:LONGEST_NOTE] for note in student.notes)
        name = student.name if student.name[:1].isalpha() else f"'{student.name}"  # Keep it text.
        table.append([name, *counts, *student.marks.values(), notes])
    path.write_bytes(as_csv(table))


def _paragraph(student: Student) -> str:
    lines = [
        f"{printable(student.name)}: {len(student.ids('right'))} of {len(student.marks)} right"
    ]
    for status in STATUSES:
        if ids := student.ids(status):
            label = f"  {status}".ljust(17)
            lines.append(fill(" ".join(ids), 96, initial_indent=label, subsequent_indent=" " * 17))
    return "\n".join(lines + [f"  {printable(note[:LONGEST_NOTE])}" for note in student.notes])
