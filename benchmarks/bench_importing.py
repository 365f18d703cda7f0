"""`import regbook` beside `import pandas`. Both times include starting Python."""

import subprocess
import sys
from functools import partial


def import_regbook():
    """The answer is the exit status of a new Python, which must be 0."""
    return partial(_import, "regbook"), {"`import pandas`": partial(_import, "pandas")}


def _import(name):
    return [subprocess.run([sys.executable, "-c", f"import {name}"], check=True).returncode]
