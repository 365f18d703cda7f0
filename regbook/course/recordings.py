"""Notebooks with their explorers recorded. Those of the shipped chapters are cached."""

import json
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from regbook.common.files import write_whole
from regbook.common.outputs import RECORDING
from regbook.course.fresh_outputs import Outputs, fresh_outputs, is_explorer
from regbook.paths import NOTEBOOKS, cache_folder


def recorded(paths: Sequence[Path]) -> dict[Path, NotebookNode]:
    """Record some notebooks. A reader's own always runs afresh, as its files may have changed."""
    found, package = dict[Path, Outputs](), _package_digest()
    stamps = {p: sha256(package + p.read_bytes()).hexdigest() for p in paths if _is_shipped(p)}
    for path, stamp in stamps.items():
        with suppress(OSError, ValueError, KeyError):
            kept = json.loads(_kept(path).read_text(encoding="utf-8"))[stamp]
            found[path] = {int(at): nbformat.from_dict(outputs) for at, outputs in kept.items()}
    if wanted := [path for path in paths if path not in found]:
        found |= zip(wanted, fresh_outputs(wanted), strict=True)
    notebooks = {path: nbformat.read(path, as_version=4) for path in paths}
    for path, notebook in notebooks.items():
        for position, outputs in found[path].items():
            notebook.cells[position].outputs = outputs
        is_whole = not any(is_explorer(o) for outputs in found[path].values() for o in outputs)
        if path in stamps and path in wanted and is_whole and not failures(notebook):
            with suppress(OSError):  # A shared cache may be read-only.
                write_whole(_kept(path), json.dumps({stamps[path]: found[path]}).encode())
    return notebooks


def failures(notebook: NotebookNode) -> list[str]:
    """Say why each explorer that could not be recorded failed."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    results = (result for output in outputs for result in output.get("data", {}).get(RECORDING, []))
    return [result["failure"] for result in results if "failure" in result]


def _is_shipped(path: Path) -> bool:
    shipped = NOTEBOOKS / path.name
    return shipped.is_file() and shipped.read_bytes() == path.read_bytes()


def _kept(path: Path) -> Path:
    return cache_folder() / "recordings" / f"{path.stem}.json"


def _package_digest() -> bytes:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in sources)).digest()
