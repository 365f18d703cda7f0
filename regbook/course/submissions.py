"""Finding the exercise notebooks in a folder, and whose they are."""

import re
import shutil
from pathlib import Path

from regbook.book.key import chapter_named
from regbook.exercises.problems import chapter_of
from regbook.paths import NOTEBOOKS

# These are sought in the file's raw text, so that a damaged notebook is still recognised.
TITLE = re.compile(r"# (?:Exercises|Solutions) \S+ (?:Chapter|Appendix) ([1-9]|1[0-2]|A)\b")
ANSWER_CHECK = re.compile(r"""check_answer\(\\?["']([\w.]+)""")
BOOK_CHECK = "rb.check("
SHIPPED_NAMES = {path.name for path in NOTEBOOKS.glob("*.ipynb")}


def ids_checked(path: Path) -> set[str]:
    """Return the ids that a notebook's code passes to `check_answer`."""
    return set(ANSWER_CHECK.findall(_text_of(path)))


def chapters_practised(path: Path) -> set[str]:
    """Return the chapters whose exercises a notebook holds, by its checks or its title."""
    titled = map(chapter_named, TITLE.findall(_text_of(path)))
    return {*titled, *filter(None, map(chapter_of, ids_checked(path)))}


def holds_exercises(folder: Path) -> bool:
    """Say if a folder is one of exercises or submissions, and not of the book's chapters."""
    at_the_top = folder.glob("[0-9][0-9]-*.ipynb")
    if any(BOOK_CHECK in _text_of(path) and not chapters_practised(path) for path in at_the_top):
        return False
    return any(chapters_practised(path) for paths in by_student(folder).values() for path in paths)


def by_student(folder: Path) -> dict[str, list[Path]]:
    """Group the notebooks by student.

    Each subfolder is a student's, and so is each loose notebook that has been renamed. Loose ones
    that have exactly the shipped names belong together, under the name of the folder.
    """
    entries = [entry for entry in sorted(folder.glob("*")) if not _is_passed_over(entry.name)]
    students = {entry.name: _notebooks_under(entry) for entry in entries if entry.is_dir()}
    loose = [entry for entry in entries if entry.suffix == ".ipynb" and not entry.is_dir()]
    for path in loose:
        if path.name not in SHIPPED_NAMES:
            students[path.name if path.stem in students else path.stem] = [path]
    if not_renamed := [path for path in loose if path.name in SHIPPED_NAMES]:
        name = folder.resolve().name
        students[f"{name}/" if name in students else name] = not_renamed
    return dict(sorted(students.items()))


def copy_surroundings(notebook: Path, submissions: Path, scratch: Path) -> Path:
    """Copy the files that came with a notebook, and return its folder among the copies."""
    first, *rest = notebook.relative_to(submissions).parts
    own = submissions / first if rest else submissions

    def left_behind(folder: str, names: list[str]) -> list[str]:
        is_shared = Path(folder) == submissions  # Its subfolders may be other students'.
        return [
            name
            for name in names
            if _is_passed_over(name)
            or name.endswith(".ipynb")
            or (is_shared and _notebooks_under(Path(folder, name)))
        ]

    shutil.copytree(
        own, scratch, ignore=left_behind, dirs_exist_ok=True, ignore_dangling_symlinks=True
    )
    return scratch / notebook.parent.relative_to(own)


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
