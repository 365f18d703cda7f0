"""Finding the exercise notebooks in a folder, and whose they are."""

import re
from pathlib import Path

from regbook.exercises.problems import CHAPTERS

# These are sought in the file's raw text, so that a damaged notebook is still recognised.
TITLE = re.compile(r"# (?:Exercises|Solutions) \S+ Chapter (\d{1,2})\b")
ANSWER_CHECK = re.compile(r"""check_answer\(\\?["'](\d{1,2})\.""")
BOOK_CHECK = "rb.check("
SHIPPED_NAME = re.compile(r"\d\d-")


def chapters_practised(path: Path) -> set[int]:
    """Return the chapters whose exercises a notebook holds: none, for one of the lessons."""
    text = _text_of(path)
    numbers = TITLE.findall(text) or ([] if BOOK_CHECK in text else ANSWER_CHECK.findall(text))
    return set(map(int, numbers)).intersection(CHAPTERS)


def holds_exercises(folder: Path) -> bool:
    """Say if a folder is one of exercises or submissions, and not of the book's chapters."""
    at_the_top = (path for path in folder.glob("*.ipynb") if SHIPPED_NAME.match(path.name))
    if any(BOOK_CHECK in _text_of(path) and not chapters_practised(path) for path in at_the_top):
        return False
    return any(chapters_practised(path) for paths in by_student(folder).values() for path in paths)


def by_student(folder: Path) -> dict[str, list[Path]]:
    """Group the notebooks by student.

    Each subfolder is a student's, and so is each loose notebook that has been renamed. Loose ones
    that keep their numbered names belong together, under the name of the folder.
    """
    students: dict[str, list[Path]] = {}
    for entry in sorted(folder.glob("*")):
        if _is_passed_over(entry.name):
            continue
        if entry.is_dir():
            students.setdefault(entry.name, []).extend(_notebooks_under(entry))
        elif entry.suffix == ".ipynb":
            name = folder.resolve().name if SHIPPED_NAME.match(entry.name) else entry.stem
            students.setdefault(name, []).append(entry)
    return students


def _notebooks_under(folder: Path) -> list[Path]:
    found = sorted(folder.rglob("*.ipynb"))
    return [path for path in found if not any(map(_is_passed_over, path.relative_to(folder).parts))]


def _is_passed_over(name: str) -> bool:
    return name.startswith((".", "__")) or name == "solutions"


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
