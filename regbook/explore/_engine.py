"""The one engine behind every slider."""

import weakref
from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import ipywidgets as widgets
from IPython import get_ipython
from matplotlib.figure import Figure

from regbook.arguments import require_choice, require_whole
from regbook.explore import _readout
from regbook.explore._canvas import Canvas
from regbook.explore._controls import Control, require_reachable

Values = Mapping[str, Any]

PIXELS = (100, 4096)  # the least and greatest side of a picture

# For each notebook cell, its latest run and the explorers which that run made.
_made_by_cell: dict[str, tuple[str, list["Explorer"]]] = {}


class Explorer:
    """A figure with sliders. Show it in a notebook, or move it from code with `set`.

    `update` is called with a keyword for each control. It changes the figure's artists that were
    made with `animated=True`, and returns the numbers to show, by name. `note` is a fixed line
    below them. During a fast drag, ipywidgets holds back all but the newest position.
    """

    def __init__(
        self, figure: Figure, update: Callable[..., Values], *, note: str = "", **controls: Control
    ) -> None:
        self.controls = controls
        self._update, self._note, self._setting = update, note, False
        self._numbers = update(**self.settings)
        self._canvas = Canvas(figure)
        self._image = widgets.Image(
            format="png", layout={"max_width": "100%", "align_self": "flex-start"}
        )
        if any(ax.images and not ax.axison for ax in figure.axes):
            self._image.add_class("regbook-photograph")  # A dark lecture must not invert it.
        self._text = widgets.HTML()
        bar = widgets.HBox(
            list(controls.values()), layout={"flex_flow": "row wrap", "grid_gap": "0 2em"}
        )
        self.widget = widgets.VBox([bar, self._image, self._text]).add_class("regbook-explorer")
        self._show()

        # ipywidgets keeps every open widget alive, so the widgets must not keep the explorer alive.
        on_move = weakref.WeakMethod(self._on_move)
        for control in controls.values():
            control.observe(lambda _: (method := on_move()) and method(), "value")
        parts = [self.widget, bar, self._image, self._text, *controls.values()]
        self._close_widgets = weakref.finalize(self, _close, parts)
        self._close_widgets.atexit = False
        _replace_earlier_run(self)

    @property
    def settings(self) -> dict[str, Any]:
        """Where each control stands."""
        return {name: control.value for name, control in self.controls.items()}

    @property
    def values(self) -> dict[str, Any]:
        """The settings and the numbers now shown."""
        return self.settings | dict(self._numbers)

    @property
    def png(self) -> bytes:
        """The picture now shown."""
        return bytes(self._image.value)

    def set(self, **settings: Any) -> None:
        """Move controls, as in `set(k=30)`, and redraw once."""
        self._require_open()
        for name, value in settings.items():
            require_choice("A setting", name, self.controls)
            require_reachable(name, self.controls[name], value)
        self._setting = True
        for name, value in settings.items():
            self.controls[name].value = value
        self._setting = False
        if error := self._redraw():
            raise error

    def resize(self, width: int, height: int) -> None:
        """Redraw the picture at this many pixels. Its lettering and lines grow with it."""
        self._require_open()
        width = require_whole("width", width, *PIXELS)
        height = require_whole("height", height, *PIXELS)
        self._canvas.resize(width, height)
        self._redraw()

    def save(
        self, path: str | Path | BinaryIO, *, dpi: float = 200, format: str | None = None
    ) -> None:
        """Save the picture and its numbers as PNG, SVG or PDF: by `format`, or by the ending."""
        self._require_open()
        self._canvas.export(path, self._caption(), dpi=dpi, format=format)

    def close(self) -> None:
        """Release the figure, the data and the widgets."""
        if self._close_widgets.alive:
            self._close_widgets()
            del self._canvas, self._update

    def _require_open(self) -> None:
        if not self._close_widgets.alive:
            raise RuntimeError(
                "This explorer was closed, or its cell was run again. Make a new one."
            )

    def _on_move(self) -> None:
        if not self._setting:
            self._redraw()

    def _redraw(self) -> Exception | None:
        try:
            self._numbers = self._update(**self.settings)
            self._show()
        except Exception as error:
            self._numbers = {"This position cannot be drawn": str(error) or repr(error)}
            self._text.value = _readout.as_alert(self._numbers)
            return error
        return None

    def _show(self) -> None:
        self._image.value = self._canvas.png()
        self._text.value = _readout.as_html(self._numbers, self._note)

    def _caption(self) -> str:
        settings = {control.description: control.value for control in self.controls.values()}
        return f"{_readout.as_text(settings | dict(self._numbers))}\n{self._note}".strip()

    def __repr__(self) -> str:
        return self._caption()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """Offer the live widget, and a still picture for a page with no kernel."""
        self._require_open()
        still = BytesIO()
        self._canvas.export(still, self._caption(), format="png")
        live = self.widget._repr_mimebundle_(**options)
        return live | {"image/png": still.getvalue(), "text/plain": repr(self)}


def _close(parts: list[widgets.Widget]) -> None:
    for part in parts:
        for widget in (part, part.layout, getattr(part, "style", part)):
            widget.close()


def _replace_earlier_run(explorer: Explorer) -> None:
    """In a notebook, keep an explorer alive until the cell that made it runs again."""
    request = getattr(get_ipython(), "parent_header", None)
    if not request or "code" not in request["content"]:
        return
    cell = request["metadata"].get("cellId", request["content"]["code"])
    run = request["header"]["msg_id"]
    earlier_run, made = _made_by_cell.get(cell, (run, []))
    while made and earlier_run != run:
        made.pop().close()
    _made_by_cell[cell] = run, [*made, explorer]
