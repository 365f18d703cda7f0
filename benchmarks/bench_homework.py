"""Marking Homework 1, through each tool's own command. A time is for one student."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import pandas as pd
from nbformat import v4

from regbook.course.homework.source import for_student, read_source, solve
from regbook.exercises.homework import ANSWER

CLASS, FOR_NBGRADER = 200, 4  # nbgrader starts a kernel for each student, so a few show its pace.


def homework_class():
    """Both give the share of the class with full marks. Yields the pair."""
    source, ids = read_source("1"), [f"s{number}" for number in range(CLASS)]
    with TemporaryDirectory() as name:
        folder = Path(name)
        for id, solved in zip(ids, solve(source, ids)[1], strict=True):
            notebook = for_student(source.notebook, id)
            shown = [v4.new_output("display_data", {ANSWER: a}) for a in solved.answers.values()]
            notebook.cells.append(v4.new_code_cell(outputs=shown))
            _write(notebook, folder / "handed-in" / f"{id}.ipynb")
        _set_up_nbgrader(folder, source.notebook, ids[:FOR_NBGRADER])

        def ours():
            _run(folder, "regbook homework mark 1 handed-in --csv marks.csv")
            return [pd.read_csv(folder / "marks.csv").total.eq(10).mean()]

        def peer():
            _run(folder, "nbgrader autograde one --force")
            return [len(list(folder.glob("autograded/*/one/*.ipynb"))) / FOR_NBGRADER]

        yield ours, {"`nbgrader autograde`": peer}


def _set_up_nbgrader(folder, notebook, ids):
    settings = 'c.CourseDirectory.course_id = "regression"'
    (folder / "nbgrader_config.py").write_text(settings, encoding="utf-8")
    _write(notebook, folder / "source" / "one" / "work.ipynb")
    _run(folder, "nbgrader generate_assignment one")
    for id in ids:
        _write(for_student(notebook, id), folder / "submitted" / id / "one" / "work.ipynb")


def _write(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def _run(folder, command):
    words = [sys.executable, "-m", *command.split()]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
