"""How a notebook's outputs are marked, so that a save can tell ours from the rest."""

import os
import sys

MARK = "regbook shows"  # In an output's metadata, "explorer" or "progress".
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
RECORDING = "application/vnd.regbook.recording+json"  # A list of recordings, or of failures.


def widget_view(model_id: str) -> dict[str, object]:
    """Return what an output holds under `WIDGET_VIEW` to show a widget."""
    return {"version_major": 2, "version_minor": 0, "model_id": model_id}


def _shell() -> object:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def in_notebook() -> bool:
    """Say whether this is a notebook's kernel."""
    return hasattr(_shell(), "kernel")


def is_unattended() -> bool:
    """Say whether a program, such as `nbconvert --execute`, runs this notebook for no reader."""
    request = getattr(_shell(), "parent_header", None) or {}
    takes_no_input = request.get("content", {}).get("allow_stdin") is False
    return takes_no_input and "voila" not in os.environ.get("SERVER_SOFTWARE", "")
