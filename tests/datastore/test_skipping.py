"""The top-level conftest.py turns missing data into a skip, or under CI into a failure."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest


@pytest.mark.parametrize(
    ("ci", "tally"), [("", "1 failed, 1 passed, 3 skipped"), ("true", "4 failed, 1 passed")]
)
def test_tests_and_notebooks_that_lack_data(site, tmp_path, ci, tally):
    set_up = (
        "import regbook as rb\n"
        "from regbook.datastore.catalogue import Dataset, Source, catalogue\n"
        f"catalogue()['toy'] = {site.offer('toy.csv')!r}\n"
    )
    tests = "def test_data(): rb.load('toy')\ndef test_other_error(): open('absent')\n"
    (tmp_path / "test_it.py").write_text(set_up + tests, encoding="utf-8")
    cells = map(nbformat.v4.new_code_cell, [set_up, "toy = rb.load('toy')", "toy.shape"])
    nbformat.write(nbformat.v4.new_notebook(cells=list(cells)), tmp_path / "lesson.ipynb")
    shutil.copy(Path(__file__).parents[2] / "conftest.py", tmp_path)

    command = [sys.executable, "-m", "pytest", "-q", "-rs", "--nbval", "--nbval-current-env"]
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"CI": ci}, capture_output=True, text=True
    )
    assert tally in run.stdout
    assert ("needs data that could not be downloaded" in run.stdout) == (ci != "true")
