"""The kernel's side of recording a notebook: each explorer that is shown is recorded."""

import os
from typing import Any

from IPython import get_ipython

from regbook.course.screen import RECORDING
from regbook.explore.engine.explorer import Explorer

named: list[float] = []  # The numbers in the text around the next cell.


def begin(folder: str) -> None:
    """Work in the notebook's folder, and show each explorer from now on as its recording."""

    def recorded(explorer: Explorer) -> dict[str, Any]:
        try:
            return {RECORDING: {"recording": explorer.recording(named)}}
        except Exception as error:
            return {RECORDING: {"failure": f"{type(error).__name__}: {error}"}}

    os.chdir(folder)
    shell: Any = get_ipython()
    shell.display_formatter.mimebundle_formatter.for_type(Explorer, recorded)
