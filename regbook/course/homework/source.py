"""The instructor's solved notebook, and the answers that it gives for each student."""

import ast
import json
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from nbformat import NotebookNode, v4

from regbook.book.running import MOST_KERNELS, Run, code_cells, execute, read_cleared
from regbook.common.progress import progress
from regbook.course.chapters import find_notebook
from regbook.course.homework.judging import is_right
from regbook.course.student_copy import as_python, replaced, student_copy

Answers = dict[str, dict[str, Any]]  # For each question, what `hand_in` recorded.

_STUDENTS_A_KERNEL = 25  # With fewer, another kernel costs more to start than it saves.
_IN_KERNEL = "__import__('importlib').import_module('regbook.course.homework.in_kernel')"


class Solved(NamedTuple):
    """The `answers` for one student's rows, as far as the `error` that stopped the notebook."""

    answers: Answers
    error: str


def read_source(name: str) -> Run:
    """Read the notebook at a path, or a shipped homework by its number."""
    source = read_cleared(find_notebook(f"homework-{name}" if name.isdecimal() else name))
    for number, cell in enumerate(source.notebook.cells, start=1):
        try:
            ast.parse(as_python(cell.source) if cell.cell_type == "code" else "")
        except SyntaxError as error:
            raise ValueError(
                f"Cell {number} of {source.path.name} is not Python: {error}"
            ) from None
    if not any(student_setting(cell.source) for cell in code_cells(source.notebook)):
        raise ValueError(
            f'{source.path.name} sets no id. Start it with a cell that has student = "test".'
        )
    return source


def class_copy(solved: NotebookNode) -> NotebookNode:
    """Return the notebook that the class gets."""
    blank = for_student(student_copy(solved, with_writing=True), "")
    blank.metadata["regbook"] = "homework"
    return blank


def is_class_copy(notebook: NotebookNode) -> bool:
    """Tell the class's notebook from any other."""
    return notebook.metadata.get("regbook") == "homework"


def student_setting(code: str) -> ast.expr | None:
    """Find the expression that some code assigns to `student`."""
    for statement in ast.parse(as_python(code)).body:
        match statement:
            case ast.Assign([ast.Name("student")], value):
                return value
            case ast.AnnAssign(ast.Name("student"), _, value):
                return value
    return None


def for_student(notebook: NotebookNode, student: str) -> NotebookNode:
    """Return a copy of a notebook with another id typed in."""
    copy = deepcopy(notebook)
    for cell in code_cells(copy):
        if setting := student_setting(cell.source):
            typed = json.dumps(student, ensure_ascii=False)
            cell.source = replaced(as_python(cell.source), {setting: typed})
            cell.metadata["tags"] = ["parameters"]
    return copy


def solve(
    source: Run, ids: Sequence[str], *others: NotebookNode
) -> tuple[dict[str, float], list[Solved]]:
    """Return each question's points, and the results: each id's, and then those of `others`."""
    notebooks = [for_student(source.notebook, id) for id in ids]
    again, *results = _run(source.path, [notebooks[0], *notebooks, *others])
    solved = results[: len(ids)]
    if all(each.error for each in solved):
        raise ValueError(f"Your notebook fails for every id. {solved[0].error}")
    records = {id: record for each in solved for id, record in each.answers.items()}
    if not records:
        raise ValueError('Your notebook has no question. Add one, as in rb.hand_in("1a", slope).')
    if unsolved := [id for id, record in records.items() if record["values"] is None]:
        raise ValueError(
            f"Question {unsolved[0]} is not solved. Give your solved notebook, not the blank one."
        )
    for id, right in solved[0].answers.items():
        if not is_right(again.answers.get(id), right):
            raise ValueError(f"Question {id} changes from run to run. Seed every random draw.")
    return {id: record["points"] for id, record in records.items()}, results


def _run(path: Path, notebooks: Sequence[NotebookNode]) -> list[Solved]:
    """Run some notebooks in the folder of `path`. Many share a kernel, and so its imports."""
    kernels = min(MOST_KERNELS, 1 + len(notebooks) // _STUDENTS_A_KERNEL)
    calls = [
        f"{_IN_KERNEL}.run({[cell.source for cell in code_cells(notebook)]!r}, "
        f"past_errors={is_class_copy(notebook)})"
        for notebook in notebooks
    ]
    cells = list(map(v4.new_code_cell, calls))
    with progress(label="Solving", total=len(cells)) as bar:
        # A kernel that dies or hangs costs only the notebook that it had reached.
        while waiting := [cell for cell in cells if not cell.outputs]:
            shares = [waiting[first::kernels] for first in range(min(kernels, len(waiting)))]
            runs = [Run(path, v4.new_notebook(), folder=path.parent) for _ in shares]
            for run, share in zip(runs, shares, strict=True):
                run.notebook.cells = share
            execute(runs, after_cell=bar.update)
            for run in runs:
                if run.failure:
                    stopped = {"application/json": {"answers": {}, "error": run.failure.reason}}
                    cell = run.notebook.cells[run.failure.cell - 1]
                    cell.outputs = [v4.new_output("display_data", stopped)]
    results = ([o for o in cell.outputs if "data" in o][-1] for cell in cells)
    return [Solved(**result.data["application/json"]) for result in results]
