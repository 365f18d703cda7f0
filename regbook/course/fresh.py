"""`regbook fresh`: a clean copy of a chapter or of its solutions, beside the reader's own."""

from pathlib import Path

from regbook.book.workspace import copy_afresh, working_folder
from regbook.course.chapters import shipped_notebook


def fresh(chapter: str, folder: Path | None, solutions: bool = False) -> int:
    """Copy a notebook as it was shipped, with its figures, and say where the copy is."""
    original = shipped_notebook(chapter)
    folder = folder.expanduser() if folder else working_folder() or Path.cwd()
    if solutions:
        original, folder = original.parent / "solutions" / original.name, folder / "solutions"
        if not original.is_file():
            raise ValueError(f"This copy of regbook has no solutions for {chapter!r}.")
    copy = copy_afresh(original, folder)
    print(
        f"A clean copy is at {copy}. Open it from the file browser. Nothing of yours was changed."
    )
    return 0
