"""Write notebooks/exercises/ from notebooks/solutions/; then run store_outputs.py on the result."""

import argparse
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from regbook.course.student_copy import student_copy


def exercises(solutions: NotebookNode) -> NotebookNode:
    notebook = student_copy(solutions)
    notebook.cells[0].source = notebook.cells[0].source.replace("Solutions", "Exercises", 1)
    return notebook


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solutions", nargs="+", type=Path, metavar="NOTEBOOK")
    for path in parser.parse_args().solutions:
        target = path.resolve().parents[1] / "exercises" / path.name
        nbformat.write(exercises(nbformat.read(path, as_version=4)), target)
        subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", target], check=True)


if __name__ == "__main__":
    main()
