"""The shipped notebook that a word on the command line stands for."""

from pathlib import Path

from regbook.book.key import chapter_named, notebook_of
from regbook.paths import NOTEBOOKS

_NOT_IN_THE_BOOK = {"start": "ch00", "0": "ch00", "00": "ch00", "13": "ch13"}


def shipped_notebook(name: str) -> Path:
    """Return the notebook for a chapter's number, `a`, `start` or `homework-1`."""
    if name.startswith("homework-"):
        for path in NOTEBOOKS.glob("homework/*.ipynb"):
            if path.name.startswith(f"{name}-"):
                return path
        raise ValueError(f"There is no {name}. Give 1, 2, 3 or the path of your own notebook.")
    try:
        chapter = _NOT_IN_THE_BOOK.get(name.lower()) or chapter_named(name)
    except ValueError:
        raise ValueError(
            f"There is no chapter {name!r}. Give 1 to 13, start, or a for the appendix."
        ) from None
    if found := notebook_of(chapter, NOTEBOOKS):
        return found
    raise ValueError(f"{NOTEBOOKS} has no notebook for {name!r}. Install regbook again.")


def find_notebook(name: str) -> Path:
    """Return the notebook that a chapter's number, `a`, `start` or a path stands for."""
    if not name.lower().endswith(".ipynb"):
        return shipped_notebook(name)
    path = Path(name).expanduser().resolve()
    if not path.is_file():
        raise ValueError(f"There is no notebook {path}.")
    return path
