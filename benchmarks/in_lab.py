"""Running a notebook in JupyterLab, in Chromium."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import nbformat
from nbformat import v4

QUIET_LAB = {
    "LabApp": {
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "news_url": None,
        "expose_app_in_browser": True,
    }
}


def write_notebook(path, *sources):
    """Write a notebook of code cells."""
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = [v4.new_code_cell(source) for source in sources]
    nbformat.write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


@contextmanager
def serving(folder, command):
    """Run `python -m` with a command that starts JupyterLab, and give its address."""
    (folder / "jupyter_server_config.json").write_text(json.dumps(QUIET_LAB), encoding="utf-8")
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    environment = os.environ | dict.fromkeys(places, str(folder))
    environment.pop("MPLBACKEND", None)
    command = [sys.executable, "-m", *command, "--no-browser", "--allow-root"]
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            yield _address(folder / "log")
        finally:
            server.terminate()


def chromium(driver):
    """Start the browser."""
    return driver.chromium.launch(executable_path=shutil.which("chromium"))


def run_all(browser, address):
    """Open the page, choose Run All as soon as its kernel is ready, and return the page."""
    page = browser.new_page(viewport={"width": 1280, "height": 2600})
    page.set_default_timeout(120_000)
    page.goto(address)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    return page


def _address(log):
    for _ in range(2400):
        if found := re.search(r"http://127\.0\.0\.1:(\d+)\S+", log.read_text(encoding="utf-8")):
            with suppress(OSError), socket.create_connection(("127.0.0.1", int(found[1]))):
                return found[0]
        time.sleep(0.05)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text(encoding='utf-8')}")
