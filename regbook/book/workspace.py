"""A reader's working copies of the notebooks, kept up to date without losing an edit."""

import errno
import hashlib
import json
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

from regbook.common.files import write_whole

USUAL_FOLDER = "regbook-notebooks"
RECORD = ".regbook.json"  # for each file, the digest of the shipped version last handed over
_ABOUT_NEW_FILES = (
    "A file with .new in its name is this release's version of a notebook that you had changed. "
    "Yours still runs. Read on in the new one, or delete it."
)


def refresh(folder: Path, shipped: Path, solutions: bool = False) -> list[str]:
    """Copy what is missing, update what is untouched, and return a line on each thing done.

    A changed file stays as it is. A newer version of it is put beside it, once.
    """
    _require_workable(folder, shipped)
    try:
        return _refresh(folder, shipped, solutions)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC):
            raise
        raise OSError(
            f"Your notebooks cannot be saved in {folder}: {error.strerror}. Name a folder that you "
            f'can write to, as in: regbook lab "{Path.home() / USUAL_FOLDER}"'
        ) from None


def copy_afresh(original: Path, folder: Path) -> Path:
    """Copy a shipped notebook to `folder`, under a new name: an open one would be saved over."""
    _require_workable(folder, original.parent)
    first = folder / original.name
    copy = next(place for place in chain([first], _places_beside(first)) if not place.exists())
    write_whole(copy, original.read_bytes())
    return copy


def working_folder() -> Path | None:
    """Find the reader's notebooks from inside their folder, or from where `regbook lab` ran."""
    here = Path.cwd()
    folders = (here, here / USUAL_FOLDER, *here.parents)
    return next((folder for folder in folders if (folder / RECORD).is_file()), None)


def _require_workable(folder: Path, shipped: Path) -> None:
    if folder.resolve().is_relative_to(shipped.resolve()):
        raise ValueError(f"{shipped} holds regbook's originals. Name another folder to work in.")
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder to work in.")


def _refresh(folder: Path, shipped: Path, solutions: bool) -> list[str]:
    folder.mkdir(parents=True, exist_ok=True)
    names, record = _shipped_names(shipped, solutions), _read_record(folder)
    missing = sum(not (folder / name).exists() for name in names)
    news = [f"Copied {missing} {'file' if missing == 1 else 'files'}."] if missing else []
    for name in names:
        content = (shipped / name).read_bytes()
        news += _hand_over(folder / name, content, record.get(name))
        record[name] = _digest(content)
    if any(line.startswith("Kept") for line in news):
        news.append(_ABOUT_NEW_FILES)
    write_whole(folder / RECORD, json.dumps(record, indent=1).encode())
    return news


def _shipped_names(shipped: Path, solutions: bool) -> list[str]:
    patterns = ["*.ipynb", "exercises/**/*", *(["solutions/**/*"] if solutions else [])]
    files = [path for pattern in patterns for path in shipped.glob(pattern) if path.is_file()]
    return sorted(
        name.as_posix()
        for name in (file.relative_to(shipped) for file in files)
        if not any(part.startswith((".", "__")) for part in name.parts)
    )


def _hand_over(copy: Path, content: bytes, last_digest: str | None) -> list[str]:
    if not copy.exists():
        write_whole(copy, content)
        return []
    if last_digest == _digest(content) or (theirs := copy.read_bytes()) == content:
        return []
    if _digest(theirs) == last_digest:
        write_whole(copy, content)
        return [f"Updated {copy.name}, which you had not changed."]
    beside = next(p for p in _places_beside(copy) if not p.exists() or p.read_bytes() == content)
    write_whole(beside, content)
    return [f"Kept your {copy.name}. The new version is beside it, as {beside.name}."]


def _places_beside(copy: Path) -> Iterator[Path]:
    """Yield NAME.new.ipynb, NAME.new2.ipynb, and so on."""
    return (copy.with_stem(f"{copy.stem}.new{n if n > 1 else ''}") for n in count(1))


def _read_record(folder: Path) -> dict[str, str]:
    """Without a sound record every differing file counts as edited, which is the safe side."""
    try:
        return dict(json.loads((folder / RECORD).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
