"""A Jupyter server extension that saves each explorer as its latest picture.

JupyterLab prefers a widget to the picture beside it, even when the widget's kernel has gone, and
then shows an error. So each save keeps the picture alone, and the widget is put back only while
its kernel lives.
"""

from collections.abc import Callable
from functools import partial
from inspect import isawaitable
from pathlib import Path
from typing import Any

from regbook.common.outputs import MARK, WIDGET_VIEW, widget_view
from regbook.explore.engine.last_picture import forget_old_pictures, is_live, last_picture

_WIDGET = "regbook widget"  # In the metadata of a saved picture and of its words.


def _as_saved(output: dict[str, Any]) -> list[dict[str, Any]]:
    kind = output.get("metadata", {}).get(MARK)
    if kind != "explorer":
        return [] if kind == "progress" else [output]
    widget = str(output["data"].pop(WIDGET_VIEW, {}).get("model_id", ""))
    if (last := last_picture(widget)) is None:
        return [output]
    output["data"] = {"image/png": last["picture"], "text/plain": "An explorer"}
    output["metadata"]["image/png"] = {"width": last["width"]}
    output["metadata"][_WIDGET] = widget
    words = {"text/html": last["words"]}
    return [output, {"output_type": "display_data", "data": words, "metadata": {_WIDGET: widget}}]


def _as_opened(notebook: Path, output: dict[str, Any]) -> list[dict[str, Any]]:
    metadata = output.get("metadata", {})
    if not is_live(widget := str(metadata.get(_WIDGET, "")), notebook):
        return [output]
    output["data"][WIDGET_VIEW] = widget_view(widget)
    return [output] if MARK in metadata else []


def _change_outputs(model: dict[str, Any], change: Callable[[Any], list]) -> dict[str, Any]:
    if model.get("type") == "notebook" and model.get("content"):
        for cell in model["content"].get("cells", []):
            if cell.get("outputs"):
                cell["outputs"] = [kept for output in cell["outputs"] for kept in change(output)]
    return model


def before_saving(model: dict[str, Any], **_: Any) -> None:
    """Turn live explorers into pictures, and drop progress bars."""
    _change_outputs(model, _as_saved)


def _reviving(get: Callable[..., Any], root: str) -> Callable[..., Any]:
    """Wrap a contents manager's `get`, which may be asynchronous. Jupyter has no hook for it."""

    def revived(model: dict[str, Any]) -> dict[str, Any]:
        return _change_outputs(model, partial(_as_opened, Path(root, model["path"])))

    async def when_read(model: Any) -> dict[str, Any]:
        return revived(await model)

    def get_revived(*arguments: Any, **options: Any) -> Any:
        model = get(*arguments, **options)
        return when_read(model) if isawaitable(model) else revived(model)

    return get_revived


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(before_saving)
    server.contents_manager.get = _reviving(server.contents_manager.get, server.root_dir)
    forget_old_pictures()


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
