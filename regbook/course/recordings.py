"""A notebook's recorded explorers. Those of the shipped chapters are kept in the cache."""

import json
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path

from regbook.common.files import write_whole
from regbook.course.screen import Screen
from regbook.paths import NOTEBOOKS, cache_folder


def screens_of(paths: Sequence[Path]) -> dict[Path, list[Screen]]:
    """Record some notebooks. A reader's own always runs afresh, as its files may have changed."""
    found, package = {}, _package_digest()
    stamps = {p: sha256(package + p.read_bytes()).hexdigest() for p in paths if _is_shipped(p)}
    for path, stamp in stamps.items():
        with suppress(OSError, ValueError, KeyError):
            kept = json.loads(_kept(path).read_text(encoding="utf-8"))[stamp]
            found[path] = [Screen(*screen) for screen in kept]
    if wanted := [path for path in paths if path not in found]:
        # A kernel's machinery is slow to import.
        from regbook.course.deck import record_notebooks

        found |= zip(wanted, record_notebooks(wanted), strict=True)
    for path in stamps.keys() & wanted:
        if not any(screen.failure for screen in found[path]):
            with suppress(OSError):  # A shared cache may be read-only.
                write_whole(_kept(path), json.dumps({stamps[path]: found[path]}).encode())
    return found


def mathjax() -> Path:
    """Return MathJax as one script, which draws in SVG and so needs no fonts."""
    name = "sphinx-mathjax-offline"
    return Path(str(distribution(name).locate_file(f"{name}/static/mathjax/tex-svg-full.js")))


def _is_shipped(path: Path) -> bool:
    shipped = NOTEBOOKS / path.name
    return shipped.is_file() and shipped.read_bytes() == path.read_bytes()


def _kept(path: Path) -> Path:
    return cache_folder() / "recordings" / f"{path.stem}.json"


def _package_digest() -> bytes:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in sources)).digest()
