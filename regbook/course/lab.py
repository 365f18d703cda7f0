"""`regbook lab`: open a working copy of the notebooks in JupyterLab."""

import os
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jupyterlab.labapp import LabApp

from regbook.book.running import absolute_path_settings
from regbook.book.workspace import USUAL_FOLDER, refresh, working_folder
from regbook.common.commands import python
from regbook.paths import NOTEBOOKS

START_PAGE = "00-start-here.ipynb"
# What the start page will import.
_IMPORTS = "from regbook import glm, load; from regbook.explore import knn"


def lab(folder: Path | None, solutions: bool, jupyter_arguments: Sequence[str]) -> int:
    """Bring the folder up to date, then serve it until it is stopped. Get the data meanwhile."""
    folder = (folder or working_folder() or Path(USUAL_FOLDER)).expanduser().resolve()
    news = refresh(folder, NOTEBOOKS, solutions)
    print(f"Your notebooks are in {folder}", *news, sep="\n", flush=True)
    if "JPY_PARENT_PID" in os.environ:  # A cell would wait for ever on a second server.
        print("Jupyter is running already. Open them from its file browser.")
        return 0
    if version("ipywidgets").startswith("7."):
        raise ValueError(
            "JupyterLab cannot show sliders with ipywidgets 7, which is allowed only for Colab. "
            f"Run this, and then start again:\n    {python('-m pip install --upgrade ipywidgets')}"
        )
    # Prefer this environment's kernel, which has regbook, to one that the user has installed.
    os.environ.update(absolute_path_settings(), JUPYTER_PREFER_ENV_PATH="1")
    # So that `regbook` is a command in JupyterLab's terminals, and `!regbook` in its cells.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    start = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{START_PAGE}"]
    start.append("--LabApp.expose_app_in_browser=True")  # for explore/engine/assets/live.js
    # A process, since parsing in a thread would slow the server.
    fetch = [sys.executable, "-m", "regbook", "fetch", "--quiet"]
    no_bars = os.environ | {"TQDM_DISABLE": "1"}
    with subprocess.Popen(fetch, cwd=folder, env=no_bars, stdin=subprocess.DEVNULL) as fetching:
        try:
            if sys.platform != "win32":
                os.setpriority(os.PRIO_PROCESS, fetching.pid, 19)  # The page comes first.
            server = LabApp.initialize_server([*start, *jupyter_arguments])
            server.config.HTMLExporter.filters = {"clean_html": "regbook.course.export.clean_html"}
            server.io_loop.add_callback(_warm_up, server)
            server.start()
        finally:
            fetching.terminate()
    return 0


async def _warm_up(server: Any) -> None:
    """Start the first page's kernel, and have it import while the browser is still loading."""
    session = await server.session_manager.create_session(START_PAGE, START_PAGE, "notebook")
    client = server.kernel_manager.get_kernel(session["kernel"]["id"]).client()
    client.start_channels()
    try:
        await client.execute(f"exec({_IMPORTS!r}, {{}})", silent=True, reply=True)
    finally:
        client.stop_channels()
