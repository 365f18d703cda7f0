"""What a reader is told when data cannot be had: all that is lacking, then the cures."""

import sys
from collections.abc import Mapping

from regbook.common.commands import command
from regbook.common.outputs import in_notebook
from regbook.datastore.catalogue import catalogue


class MissingDataError(OSError):
    """A data set is in no folder and could not be downloaded."""

    def __init__(self, message: str, reasons: str = "") -> None:
        super().__init__(message)
        self.reasons = reasons

    def _render_traceback_(self) -> list[str]:
        """Have Jupyter show the message alone: the fault is not in any code."""
        return [f"MissingDataError: {self}"]


def explain(lacking: Mapping[str, str]) -> str:
    """Describe the data sets that are `lacking`, each with its reasons, and how to get them."""
    addresses = dict.fromkeys(catalogue()[name].sources[0].url for name in lacking)
    if in_notebook():
        again = "Run All"
        from_folder = "run this in a new cell, with its path for DIR:\n     %env REGBOOK_DATA=DIR"
    else:
        again = "try"
        shell = " in PowerShell" if sys.platform == "win32" else ""
        from_folder = f"set REGBOOK_DATA to it, or run{shell}:\n     {command('fetch --from DIR')}"
    lines = [
        "Could not get these data:",
        *(f"  {name!r} ({reasons})" for name, reasons in lacking.items()),
        "",
        f"Do any one of these, and then {again} again.",
        "1. Connect to a network, or wait if the site is at fault.",
        "2. Save these from a browser, on any machine, and put them beside the notebook:",
        *(f"     {address}" for address in addresses),
        f"3. If the files are in a folder, {from_folder}",
    ]
    if any("certificate has expired" in reasons for reasons in lacking.values()):
        lines.append(
            "Only its owner can renew a site's certificate. A browser will warn of it too, and may "
            "let you go on: regbook checks the saved file, and refuses a wrong one."
        )
    return "\n".join(lines)


def reading_meanwhile() -> str:
    """In a notebook, say how to get back the stored figures that a stopped Run All has cleared."""
    if not in_notebook():
        return ""
    return (
        "\n\nTo read on without the data, get a copy with its figures. Run this in a new cell, "
        f"with the chapter's number for N:\n     {command('fresh N')}"
    )
