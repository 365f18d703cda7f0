"""Writing the marks: a gradebook for the instructor, and a page of feedback for each student."""

import re
from dataclasses import dataclass, field
from hashlib import sha256
from html import escape
from itertools import count
from pathlib import Path

from regbook.common.files import write_whole
from regbook.course.homework.judging import fault
from regbook.course.homework.source import Answers
from regbook.course.homework.submissions import Submission
from regbook.course.rendering import ASSETS
from regbook.course.spreadsheet import as_csv
from regbook.course.student_copy import WRITE_HERE
from regbook.exercises.homework import as_words


@dataclass
class Row:
    """A student, or a file that is nobody's. The `total` is None where we would have to guess."""

    student: str
    files: list[str]
    notes: list[str] = field(default_factory=list)
    total: float | None = None
    earned: dict[str, float] = field(default_factory=dict)
    submission: Submission | None = None
    right: Answers = field(default_factory=dict)


def write_gradebook(rows: list[Row], questions: dict[str, float], path: Path) -> None:
    """Keep any earlier gradebook, to which the instructor may have added marks."""
    table: list[list] = [
        ["student", "total", "out of", *(f"question {id}" for id in questions), "file", "notes"]
    ]
    for row in rows:
        marks = [row.total, sum(questions.values()), *map(row.earned.get, questions)]
        table.append([row.student, *marks, " | ".join(row.files), " ".join(row.notes)])
    content = as_csv(table)
    if path.exists() and path.read_bytes() != content:
        names = (path.with_stem(f"{path.stem}.earlier{number}") for number in count(1))
        print(f"The last gradebook is now {path.rename(next(n for n in names if not n.exists()))}.")
    write_whole(path, content)


def write_feedback(
    rows: list[Row], questions: dict[str, float], prompts: list[str], folder: Path
) -> None:
    """A page is fit to send to its student, so it has none of the notes, which may name others."""
    frame = (ASSETS / "feedback.html").read_text(encoding="utf-8")
    for row in rows:
        name = re.sub(r"[^\w@.-]|^\.", "_", row.student)[:60]
        if name != row.student:  # Two ids must not come to share a page.
            name += f"-{sha256(row.student.encode()).hexdigest()[:8]}"
        if row.submission is None:
            (folder / f"{name}.html").unlink(
                missing_ok=True
            )  # An earlier marking may have left it.
            continue
        parts = {
            "student": escape(row.student),
            "total": "?" if row.total is None else f"{row.total:g}",
            "most": f"{sum(questions.values()):g}",
            "marks": "".join(_line(row, id, points) for id, points in questions.items()),
            "writing": _writing(row.submission.prose, prompts) or "<p>None.</p>",
        }
        write_whole(folder / f"{name}.html", frame.format(**parts).encode(errors="replace"))


def _line(row: Row, question: str, points: float) -> str:
    given = row.submission.answers.get(question) if row.submission else None
    cells = [
        question,
        "?",
        as_words((given and given["values"]) or []),
        "",
        "To be marked by hand.",
    ]
    if right := row.right.get(question):
        cells[1] = f"{row.earned[question]:g} of {points:g}"
        cells[3:] = as_words(right["values"]), fault(given, right) or "Right."
    return f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"


def _writing(prose: list[str], prompts: list[str]) -> str:
    """Show each cell of text that the student wrote, under the question that stands above it."""
    parts, prompt = [], ""
    for text in prose:
        if text in prompts:
            prompt = prompt if text == WRITE_HERE else text
        elif text := text.replace(WRITE_HERE, "").strip():
            parts.append(f"<blockquote>{escape(prompt)}</blockquote>" if prompt else "")
            parts.append(f"<p>{escape(text)}</p>")
            prompt = ""
    return "".join(parts)
