"""The kernel's side of recording a notebook: each explorer that is shown is recorded."""

import os
from typing import Any

import ipywidgets
from IPython import get_ipython

from regbook.common.outputs import RECORDING
from regbook.explore.engine.explorer import Explorer, explorers_in

named: list[float] = []  # The numbers in the text around the next cell.


def begin(folder: str) -> None:
    """Work in the notebook's folder, and show each explorer from now on as its recording."""
    os.chdir(folder)
    shell: Any = get_ipython()
    formatter = shell.display_formatter.mimebundle_formatter
    formatter.for_type(Explorer, lambda explorer: _bundle([explorer]))
    formatter.for_type(ipywidgets.Box, lambda box: _bundle(explorers_in(box)))


def _bundle(explorers: list[Explorer]) -> dict[str, Any]:
    return {RECORDING: list(map(_recorded, explorers))} if explorers else {}


def _recorded(explorer: Explorer) -> dict[str, str]:
    try:
        return {"recording": explorer.recording(named)}
    except Exception as error:
        return {"failure": f"{type(error).__name__}: {error}"}
