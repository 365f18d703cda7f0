"""Running notebooks for what their files lack: recordings of explorers, and cleared outputs."""

import re
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from regbook.book.running import Run, execute, read_cleared
from regbook.common.outputs import MARK, RECORDING, WIDGET_VIEW
from regbook.common.progress import progress

Outputs = dict[int, list[NotebookNode]]  # by the cell's position in its notebook

NUMBER = re.compile(r"(?<![\w.,])[-−]?\d[\d,]*(?:\.\d+)?(?![\w%]|\.\d)")
REFERENCE = re.compile(r"(?:Section|Chapter|Figure|Table)s?\s[\d.]+(?: and [\d.]+)?|\(\d+\.\d+\)")
MAKES_EXPLORER = re.compile(r"\bexplore\.\w+\(|\bExplorer\(")
_IN_KERNEL = "__import__('importlib').import_module('regbook.course.in_kernel')"


def is_explorer(output: NotebookNode) -> bool:
    """Tell whether a stored output is an explorer's picture or its numbers."""
    is_marked = output.get("metadata", {}).get(MARK) == "explorer"
    return is_marked or "regbook-readout" in output.get("data", {}).get("text/html", "")


def fresh_outputs(paths: Sequence[Path]) -> list[Outputs]:
    """Run each notebook in its folder, as far as needed. An error stops only its own cell."""
    for path in paths:
        read_cleared(path)  # It refuses a damaged file.
    sources = [nbformat.read(path, as_version=4).cells for path in paths]
    runs = [Run(path, _script(path, cells)) for path, cells in zip(paths, sources, strict=True)]
    with progress(label="Recording", total=sum(len(run.notebook.cells) for run in runs)) as bar:
        execute([run for run in runs if run.notebook.cells], after_cell=bar.update)
    return [_outputs(cells, run) for cells, run in zip(sources, runs, strict=True)]


def _needs_running(cell: NotebookNode) -> bool:
    if cell.cell_type != "code" or not cell.source.strip():
        return False
    if cell.execution_count is None and not cell.outputs:
        return True
    bundles = [output.get("data", {}) for output in cell.outputs]
    has_widget = any(
        WIDGET_VIEW in b or "Box(children=" in b.get("text/plain", "") for b in bundles
    )
    return has_widget or any(map(is_explorer, cell.outputs))


def _script(path: Path, cells: list[NotebookNode]) -> NotebookNode:
    last = max((i for i, cell in enumerate(cells) if _needs_running(cell)), default=-1)
    script = [v4.new_code_cell(f"{_IN_KERNEL}.begin({str(path.parent)!r})")]
    for position, cell in enumerate(cells[: last + 1]):
        if cell.cell_type == "code":
            if _needs_running(cell):
                named = _numbers_in(_prose_around(cells, position))
                script.append(v4.new_code_cell(f"{_IN_KERNEL}.named[:] = {named!r}"))
            metadata = {"position": position, "tags": ["raises-exception"]}
            script.append(v4.new_code_cell(cell.source, metadata=metadata))
    return v4.new_notebook(cells=script if last >= 0 else [])


def _prose_around(cells: list[NotebookNode], position: int) -> str:
    """The nearest text above a cell, and any straight after it."""
    above = [cell for cell in cells[:position] if cell.cell_type == "markdown"][-1:]
    below = [cell for cell in cells[position + 1 : position + 2] if cell.cell_type == "markdown"]
    return " ".join(cell.source for cell in [*above, *below])


def _numbers_in(text: str) -> list[float]:
    found = NUMBER.findall(REFERENCE.sub("", text))
    return sorted({float(number.replace(",", "").replace("−", "-")) for number in found})


def _outputs(cells: list[NotebookNode], run: Run) -> Outputs:
    """A cell that should have shown an explorer, and did not, gets a recording of its failure."""
    found, errors = Outputs(), dict[int, str]()
    for number, ran in enumerate(run.notebook.cells, start=1):
        if (position := ran.metadata.get("position")) is None:
            continue
        cell, outputs = cells[position], ran.outputs
        raised = [f"{o.ename}: {o.evalue}" for o in outputs if o.output_type == "error"]
        if run.failure and number >= run.failure.cell:
            raised = [f"The notebook stopped: {run.failure.reason}."]
            outputs = [v4.new_output("stream", name="stderr", text=raised[0])]
        if raised:
            errors[position] = raised[0]
        if not _needs_running(cell):
            continue
        if raised and (MAKES_EXPLORER.search(cell.source) or any(map(is_explorer, cell.outputs))):
            failure = {"failure": _with_its_cause(raised[0], cells, errors)}
            outputs = [*cell.outputs, v4.new_output("display_data", {RECORDING: [failure]})]
        elif cell.outputs and not any(RECORDING in o.get("data", {}) for o in outputs):
            outputs = cell.outputs  # It was skipped for want of data, or is another kind of widget.
        found[position] = outputs
    return found


def _with_its_cause(error: str, cells: list[NotebookNode], errors: dict[int, str]) -> str:
    """Follow a missing name back to the cell that failed to make it."""
    *earlier, _ = errors
    if missing := re.match(r"NameError: name '(\w+)'", error):
        makes = re.compile(
            rf"(?m)^(?:[\w, ]*\b{missing[1]}\b[\w, ]*=|(?:def|import|from) .*\b{missing[1]}\b)"
        )
        for position in reversed(earlier):
            if makes.search(cells[position].source):
                before = {p: text for p, text in errors.items() if p <= position}
                cause = _with_its_cause(errors[position], cells, before)
                return f"{error}\nThe cell that makes {missing[1]} failed: {cause}"
    return error
