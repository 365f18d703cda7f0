"""What a reader is told when data cannot be had: all that is lacking, then the cures."""

import shlex
import subprocess
import sys
from collections.abc import Mapping

from regbook.datastore.catalogue import catalogue
from regbook.progress import in_notebook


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
    again = "run this cell and those below it" if in_notebook() else "try"
    lines = [
        "Could not get these data:",
        *(f"  {name!r} ({reasons})" for name, reasons in lacking.items()),
        "",
        "Any one of these will cure it.",
        f"1. Connect to a network, or wait if the site is at fault, and {again} again.",
        "2. Save these from a browser, on any machine, and put them beside the notebook:",
        *(f"     {address}" for address in addresses),
        "3. If the files are in a folder DIR, set REGBOOK_DATA to it, or run this"
        + (" in a cell:" if in_notebook() else ":"),
        f"     {_regbook()} fetch --from DIR",
    ]
    if any("certificate" in reasons for reasons in lacking.values()):
        lines.append(
            "Only its owner can renew a site's certificate. A browser will warn of it too, and may "
            "let you go on: regbook checks the saved file, and refuses a wrong one."
        )
    return "\n".join(lines)


def _regbook() -> str:
    """Spell the command so that it runs where it is shown, whatever is on the path."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return ("!" if in_notebook() else "") + join([sys.executable, "-m", "regbook"])
