"""A reader's working copies of the notebooks, kept up to date without losing an edit."""

import errno
import hashlib
import json
from itertools import count
from pathlib import Path

from regbook.common.files import write_whole

RECORD = ".regbook.json"  # for each file, the digest of the shipped version last handed over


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
            f'can write to, as in: regbook lab "{Path.home() / "regbook-notebooks"}"'
        ) from None


def copy_afresh(original: Path, folder: Path) -> Path:
    """Copy a shipped notebook to `folder`, under a name that holds nothing to lose."""
    _require_workable(folder, original.parent)
    copy, content = folder / original.name, original.read_bytes()
    if copy.exists() and copy.read_bytes() != content:
        copy = _place_beside(copy, content)
    write_whole(copy, content)
    return copy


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
    beside = _place_beside(copy, content)
    write_whole(beside, content)
    return [f"Kept your {copy.name}. The new version is beside it, as {beside.name}."]


def _place_beside(copy: Path, content: bytes) -> Path:
    """Return the first of NAME.new.ipynb, NAME.new2.ipynb ... that holds nothing to lose."""
    places = (copy.with_stem(f"{copy.stem}.new{n if n > 1 else ''}") for n in count(1))
    return next(place for place in places if not place.exists() or place.read_bytes() == content)


def _read_record(folder: Path) -> dict[str, str]:
    """Without a sound record every differing file counts as edited, which is the safe side."""
    try:
        return dict(json.loads((folder / RECORD).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
