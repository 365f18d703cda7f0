"""`regbook lab`: open a working copy of the notebooks in JupyterLab."""

import os
from collections.abc import Sequence
from pathlib import Path

from jupyterlab.labapp import LabApp

from regbook.book.running import absolute_path_settings
from regbook.book.workspace import refresh
from regbook.paths import NOTEBOOKS

START_PAGE = "00-start-here.ipynb"


def lab(folder: Path, solutions: bool, jupyter_arguments: Sequence[str]) -> int:
    """Bring the folder up to date, then serve it until the reader stops JupyterLab."""
    folder = folder.expanduser().resolve()
    news = refresh(folder, NOTEBOOKS, solutions)
    print(f"Your notebooks are in {folder}", *news, sep="\n", flush=True)
    # Prefer this environment's kernel, which has regbook, to one that the user has installed.
    os.environ.update(absolute_path_settings(), JUPYTER_PREFER_ENV_PATH="1")
    start = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{START_PAGE}"]
    LabApp.launch_instance([*start, *jupyter_arguments])
    return 0
