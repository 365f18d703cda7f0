"""`regbook verify` on exercises: run each student's notebooks afresh, and collect the marks."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import v4

from regbook.book.key import chapter_named, title_of
from regbook.book.running import Run, execute, outputs_of, read_cleared
from regbook.common.progress import progress
from regbook.course.mark_sheet import STATUSES, Student, report, write_csv
from regbook.course.submissions import (
    by_student,
    chapters_practised,
    copy_surroundings,
    ids_checked,
)
from regbook.exercises.problems import PRACTISED, chapter_of, problems

WARNING = "This runs the code in these notebooks, with your access to files and the network."


def verify_exercises(
    names: Sequence[str], folder: Path, cell_seconds: int, csv: Path | None = None
) -> int:
    """Print the marks for the named chapters, or for all that anyone handed in.

    Return 1 if an answer is wrong or a check did not run, and otherwise 0.
    """
    submissions = by_student(folder)
    notebooks = [path for paths in submissions.values() for path in paths]
    wanted = set(map(chapter_named, names)) or set().union(*map(chapters_practised, notebooks))
    ids = _ids_to_mark(wanted, set().union(*map(ids_checked, notebooks)))
    if csv:
        csv.open("a").close()  # Fail now, and not after the whole class has run.
    print(WARNING, file=sys.stderr)
    students = [
        _mark(name, paths, folder, ids, cell_seconds)
        for name, paths in progress(submissions.items(), label="Marking", unit="student")
    ]
    print(report(students))
    if csv:
        write_csv(students, csv)
    return int(any(student.ids("wrong") or student.ids("not run") for student in students))


def _ids_to_mark(chapters: set[str], checked: set[str]) -> list[str]:
    """List the chapters' exercises, with those Math problems that anyone's notebook checks."""

    def by_number(id: str) -> tuple[int, str]:
        return int(re.findall(r"\d+", id)[-1]), id

    return [
        id
        for chapter in PRACTISED
        if chapter in chapters
        for id in sorted(problems(chapter), key=by_number)
        if id in checked or not id.startswith("M")
    ]


def _mark(name: str, paths: list[Path], folder: Path, ids: list[str], cell_seconds: int) -> Student:
    """Mark one student. Of several notebooks for a chapter, the best verdict counts."""
    verdicts: list[dict[str, str]] = []
    chapters = {id: str(chapter_of(id)) for id in ids}
    notes, present = [], set()
    for path in paths:
        practised = chapters_practised(path)
        present |= practised
        try:
            run = _fresh_copy(path)
            if practised.intersection(chapters.values()):
                with TemporaryDirectory(prefix="regbook-", ignore_cleanup_errors=True) as scratch:
                    run.folder = copy_surroundings(path, folder, Path(scratch))
                    execute([run], cell_seconds)
                verdicts.append(_verdicts(run))
                notes += [f"{path.name}, {trouble}" for trouble in _troubles(run)]
        except Exception as error:  # Whatever one file does, the rest of the class is marked.
            notes.append(f"{path.name} could not be run: {error}")
    absent = [chapter for chapter in dict.fromkeys(chapters.values()) if chapter not in present]
    notes += [f"No notebook for {title_of(chapter)}" for chapter in absent]
    marks = {}
    for id, chapter in chapters.items():
        found = [each[id] for each in verdicts if id in each]
        unmarked = "not attempted" if chapter in absent else "not run"
        marks[id] = min(found, key=STATUSES.index, default=unmarked)
    return Student(name, marks, notes)


def _fresh_copy(path: Path) -> Run:
    """Keep only the cells' code, and let the run go on past an error in one exercise."""
    cells = [
        v4.new_code_cell(cell.source, metadata={"tags": ["raises-exception"]})
        if cell.cell_type == "code"
        else v4.new_markdown_cell()
        for cell in read_cleared(path).notebook.cells
    ]
    return Run(path, v4.new_notebook(cells=cells))


def _verdicts(run: Run) -> dict[str, str]:
    """Return the last verdict that the run showed on each exercise."""
    records = (output.get("metadata", {}).get("regbook", {}) for output in outputs_of(run.notebook))
    return {each["exercise"]: each["status"] for each in records if each.get("status") in STATUSES}


def _troubles(run: Run) -> list[str]:
    """Describe each error, and why the run stopped if it did."""
    troubles = [
        f"cell {number}: {output.ename}: {output.evalue}"
        for number, cell in enumerate(run.notebook.cells, start=1)
        for output in cell.get("outputs", [])
        if output.output_type == "error"
    ]
    if run.failure:
        troubles.append(f"stopped in cell {run.failure.cell}: {run.failure.reason}")
    return troubles
