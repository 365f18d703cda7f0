"""The kernel's side of solving a homework: the notebook is run afresh for each student."""

import sys
from typing import Any

from IPython import get_ipython
from IPython.display import display
from IPython.utils.capture import capture_output

from regbook.exercises.homework import ANSWER


def run(cells: list[str], past_errors: bool) -> None:
    """Show what the cells hand in. After an error, later cells could be using stale values."""
    shell: Any = get_ipython()
    names, error = dict(shell.user_ns), ""
    formatters = shell.display_formatter.formatters
    for kind, formatter in formatters.items():  # Nobody sees the figures, and they are slow.
        formatter.enabled = not kind.startswith("image/")
    with capture_output() as captured:
        for source in cells:
            try:
                exec(shell.transform_cell(source), shell.user_ns)
            except Exception as raised:
                error = error or f"{type(raised).__name__}: {raised}"
                if not past_errors:
                    break
    shell.user_ns.clear()
    shell.user_ns.update(names)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    records = [output.data[ANSWER] for output in captured.outputs if ANSWER in output.data]
    answers = {record["question"]: record for record in records}
    if len(answers) < len(records):
        error = error or "Two calls of hand_in name the same question. Give each its own id."
    display({"application/json": {"answers": answers, "error": error}}, raw=True)
