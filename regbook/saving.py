"""What a notebook's file keeps of an explorer. This is also a Jupyter server extension.

JupyterLab prefers a widget to the picture beside it, even when the widget's kernel has gone, and
then shows an error. So each save keeps the picture alone. The kernel leaves an explorer's latest
one in Jupyter's private runtime folder, because to send it as an output would interrupt a drag.
"""

import json
import time
from base64 import b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_runtime_dir

MARK = "regbook shows"  # In an output's metadata, "explorer" or "progress".
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_KEPT_SECONDS = 7 * 24 * 3600


def _folder() -> Path:
    return Path(jupyter_runtime_dir(), "regbook")


def keep_last_picture(widget: str, png: bytes, width: int, words: str) -> None:
    """Note how an explorer looks now. If that fails, a save keeps its first picture."""
    last = {"picture": b64encode(png).decode(), "width": width, "words": words}
    with suppress(OSError):
        _folder().mkdir(0o700, parents=True, exist_ok=True)
        (_folder() / widget).write_text(json.dumps(last), encoding="utf-8")


def _as_saved(output: dict[str, Any]) -> list[dict[str, Any]]:
    kind = output.get("metadata", {}).get(MARK)
    if kind != "explorer":
        return [] if kind == "progress" else [output]
    widget = str(output["data"].pop(WIDGET_VIEW, {}).get("model_id", ""))
    with suppress(OSError, ValueError):
        if widget.isalnum():
            last = json.loads((_folder() / widget).read_text(encoding="utf-8"))
            output["data"] = {"image/png": last["picture"], "text/plain": "An explorer"}
            output["metadata"]["image/png"] = {"width": last["width"]}
            words = {"text/html": last["words"]}
            return [output, {"output_type": "display_data", "data": words, "metadata": {}}]
    return [output]


def before_saving(model: dict[str, Any], **_: Any) -> None:
    """Turn live explorers into pictures, and drop progress bars."""
    if model.get("type") == "notebook" and model.get("content"):
        for cell in model["content"].get("cells", []):
            if cell.get("outputs"):
                cell["outputs"] = [kept for output in cell["outputs"] for kept in _as_saved(output)]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(before_saving)
    for path in _folder().glob("*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
