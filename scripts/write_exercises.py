"""Write notebooks/exercises/ from notebooks/solutions/; then run store_outputs.py on the result.

Cells tagged `solution` are left out. Where a later check needs something that they define, a stub
takes their place: `name = ...`, or a function with its signature and docstring.
"""

import argparse
import ast
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

BLANK = "# Your work here."


def student_copy(solutions: NotebookNode) -> NotebookNode:
    """Return the exercises, not yet run."""
    cells: list[NotebookNode] = []
    hidden: list[ast.stmt] = []
    for cell in solutions.cells:
        if "solution" in cell.metadata.get("tags", []):
            hidden += ast.parse(cell.source).body if cell.cell_type == "code" else []
            continue
        if hidden:
            cells.append(v4.new_code_cell(_stubs(hidden, _checked_names(cell)) or BLANK))
            hidden = []
        make = v4.new_code_cell if cell.cell_type == "code" else v4.new_markdown_cell
        cells.append(make(cell.source))
    if hidden:
        cells.append(v4.new_code_cell(BLANK))
    cells[0].source = cells[0].source.replace("Solutions", "Exercises", 1)
    return v4.new_notebook(cells=cells, metadata=deepcopy(solutions.metadata))


def _checked_names(cell: NotebookNode) -> list[str]:
    """Return the names that a cell passes to `check_answer`."""
    calls = ast.walk(ast.parse(cell.source if cell.cell_type == "code" else ""))
    return [
        ast.unparse(call.args[1])
        for call in calls
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "rb.check_answer"
    ]


def _stubs(hidden: list[ast.stmt], names: list[str]) -> str:
    definitions = {s.name: s for s in hidden if isinstance(s, ast.FunctionDef | ast.ClassDef)}
    stubs = [
        _emptied(definitions[name]) if name in definitions else f"{name} = ..."
        for name in dict.fromkeys(names)
    ]
    return ("\n\n\n" if definitions.keys() & names else "\n").join(stubs)


def _emptied(definition: ast.FunctionDef | ast.ClassDef) -> str:
    """Keep the signatures and docstrings of a function, or of a class and its methods."""
    stub = deepcopy(definition)
    for node in ast.walk(stub):
        if isinstance(node, ast.FunctionDef):
            docstring = node.body[:1] if ast.get_docstring(node) else []
            node.body = [*docstring, *ast.parse("raise NotImplementedError").body]
    return ast.unparse(stub)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solutions", nargs="+", type=Path, metavar="NOTEBOOK")
    for path in parser.parse_args().solutions:
        target = path.resolve().parents[1] / "exercises" / path.name
        nbformat.write(student_copy(nbformat.read(path, as_version=4)), target)
        subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", target], check=True)


if __name__ == "__main__":
    main()
