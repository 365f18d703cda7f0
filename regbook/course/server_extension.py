"""A Jupyter server extension that saves each explorer as its latest picture.

JupyterLab prefers a widget to the picture beside it, even when the widget's kernel has gone, and
then shows an error. So each save keeps the picture alone.
"""

from typing import Any

from regbook.common.outputs import MARK, WIDGET_VIEW
from regbook.explore.engine.last_picture import forget_old_pictures, last_picture


def _as_saved(output: dict[str, Any]) -> list[dict[str, Any]]:
    kind = output.get("metadata", {}).get(MARK)
    if kind != "explorer":
        return [] if kind == "progress" else [output]
    widget = str(output["data"].pop(WIDGET_VIEW, {}).get("model_id", ""))
    if (last := last_picture(widget)) is None:
        return [output]
    output["data"] = {"image/png": last["picture"], "text/plain": "An explorer"}
    output["metadata"]["image/png"] = {"width": last["width"]}
    words = {"text/html": last["words"]}
    return [output, {"output_type": "display_data", "data": words, "metadata": {}}]


def before_saving(model: dict[str, Any], **_: Any) -> None:
    """Turn live explorers into pictures, and drop progress bars."""
    if model.get("type") == "notebook" and model.get("content"):
        for cell in model["content"].get("cells", []):
            if cell.get("outputs"):
                cell["outputs"] = [kept for output in cell["outputs"] for kept in _as_saved(output)]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(before_saving)
    forget_old_pictures()


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
