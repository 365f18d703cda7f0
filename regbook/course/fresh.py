"""`regbook fresh`: a clean copy of a chapter, beside the reader's own."""

from pathlib import Path

from regbook.book.workspace import RECORD, copy_afresh
from regbook.course.chapters import shipped_notebook


def fresh(chapter: str, folder: Path | None) -> int:
    """Copy a chapter as it was shipped, with its figures, and say where the copy is."""
    original = shipped_notebook(chapter)
    copy = copy_afresh(original, folder.expanduser() if folder else _working_folder())
    print(f"A clean copy is at {copy}. Nothing of yours was changed.")
    return 0


def _working_folder() -> Path:
    """Find the reader's notebooks from inside their folder, or from where `regbook lab` ran."""
    here = Path.cwd()
    for folder in (here, here / "regbook-notebooks", *here.parents):
        if (folder / RECORD).is_file():
            return folder
    return here
