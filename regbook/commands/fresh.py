"""`regbook fresh`: a clean copy of a chapter, beside the reader's own."""

from pathlib import Path

from regbook.book.workspace import RECORD, copy_afresh
from regbook.paths import NOTEBOOKS

_PREFIXES = {"start": "00", "a": "appendix"}


def fresh(chapter: str, folder: Path | None) -> int:
    """Copy a chapter as it was shipped, with its figures, and say where the copy is."""
    prefix = _PREFIXES.get(chapter.lower(), chapter.zfill(2))
    found = [path for path in NOTEBOOKS.glob("*.ipynb") if path.name.startswith(f"{prefix}-")]
    if not found:
        raise ValueError(f"There is no chapter {chapter!r}. Give 1 to 13, start, or a.")
    copy = copy_afresh(found[0], folder.expanduser() if folder else _working_folder())
    print(f"A clean copy is at {copy}. Nothing of yours was changed.")
    return 0


def _working_folder() -> Path:
    """Find the reader's notebooks from inside their folder, or from where `regbook lab` ran."""
    here = Path.cwd()
    for folder in (here, here / "regbook-notebooks", *here.parents):
        if (folder / RECORD).is_file():
            return folder
    return here
