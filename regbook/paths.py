"""Where the notebooks, data and manual are: inside the wheel, or beside the package in a clone."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent

DATA = SHIPPED / "data"
NOTEBOOKS = SHIPPED / "notebooks"


def cache_folder() -> Path:
    """Return the folder that REGBOOK_CACHE names, or else the system's usual place."""
    chosen = os.environ.get("REGBOOK_CACHE")
    if chosen:
        return Path(chosen).expanduser()
    return platformdirs.user_cache_path("regbook", appauthor=False)
