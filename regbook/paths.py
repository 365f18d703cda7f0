"""Where the notebooks, data and manual are: inside the wheel, or beside the package in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent

DATA = SHIPPED / "data"
NOTEBOOKS = SHIPPED / "notebooks"
