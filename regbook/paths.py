"""Where the notebooks, data and manual are: inside the wheel, or beside the package in a clone."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent

DATA = SHIPPED / "data"
NOTEBOOKS = SHIPPED / "notebooks"


def folder_named_by(variable: str) -> Path | None:
    """Return the folder in an environment variable. `%env` and `set` keep any quotation marks."""
    named = os.environ.get(variable, "").strip().strip("\"'")
    return Path(named).expanduser() if named else None


def cache_folder() -> Path:
    """Return the folder that REGBOOK_CACHE names, or else the system's usual place."""
    usual = platformdirs.user_cache_path("regbook", appauthor=False)
    return folder_named_by("REGBOOK_CACHE") or usual
