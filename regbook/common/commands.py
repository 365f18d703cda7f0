"""A regbook command, spelt so that it runs where the reader sees it, whatever is on the path."""

import shlex
import sys

from regbook.common.outputs import in_notebook


def command(words: str) -> str:
    """Return the line to put in a cell, in PowerShell or in another shell."""
    return f"%run -m regbook {words}" if in_notebook() else python(f"-m regbook {words}")


def python(words: str) -> str:
    """Return the line that runs this Python, in PowerShell on Windows and in any other shell."""
    if sys.platform == "win32":
        return "& '{}' {}".format(sys.executable.replace("'", "''"), words)
    return f"{shlex.quote(sys.executable)} {words}"
