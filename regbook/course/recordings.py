"""Notebooks with their explorers recorded. Those of the shipped chapters are cached."""

from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from regbook.book.running import outputs_of
from regbook.common.outputs import RECORDING
from regbook.course.fresh_outputs import Outputs, fresh_outputs, is_explorer
from regbook.course.kept import Kept
from regbook.paths import NOTEBOOKS


def recorded(paths: Sequence[Path]) -> dict[Path, NotebookNode]:
    """Record some notebooks. A reader's own always runs afresh, as its files may have changed."""
    kept = {p: Kept(f"recordings/{p.stem}", p.read_bytes()) for p in paths if _is_shipped(p)}
    found: dict[Path, Outputs] = {
        path: {int(at): nbformat.from_dict(outputs) for at, outputs in earlier.items()}
        for path, file in kept.items()
        if (earlier := file.read()) is not None
    }
    if wanted := [path for path in paths if path not in found]:
        found |= zip(wanted, fresh_outputs(wanted), strict=True)
    notebooks = {path: nbformat.read(path, as_version=4) for path in paths}
    for path, notebook in notebooks.items():
        for position, outputs in found[path].items():
            notebook.cells[position].outputs = outputs
        # A still picture remains where an explorer's data were missing.
        has_still = any(is_explorer(o) for outputs in found[path].values() for o in outputs)
        if path in kept and path in wanted and not has_still and not failures(notebook):
            kept[path].write(found[path])
    return notebooks


def failures(notebook: NotebookNode) -> list[str]:
    """Say why each explorer that could not be recorded failed."""
    outputs = outputs_of(notebook)
    results = (result for output in outputs for result in output.get("data", {}).get(RECORDING, []))
    return [result["failure"] for result in results if "failure" in result]


def _is_shipped(path: Path) -> bool:
    shipped = NOTEBOOKS / path.name
    return shipped.is_file() and shipped.read_bytes() == path.read_bytes()
