"""The one engine behind every slider."""

import os
import weakref
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from html import escape
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, Self

import ipywidgets as widgets
from IPython import get_ipython
from matplotlib.figure import Figure

from regbook.common.arguments import require_choice, require_whole
from regbook.common.outputs import MARK, WIDGET_VIEW, is_unattended, widget_view
from regbook.explore.engine import readout
from regbook.explore.engine.canvas import Canvas
from regbook.explore.engine.controls import Control, as_shown, require_control, require_reachable
from regbook.explore.engine.last_picture import forget_picture, keep_last_picture
from regbook.explore.engine.pages import ASSETS, asset, player, whole_page
from regbook.explore.engine.recorder import record
from regbook.explore.engine.rest import Rest

Values = Mapping[str, Any]

PIXELS = (100, 4096)  # the least and greatest side of a picture

RUN_IT = "A still picture. To move the controls in JupyterLab, choose Run ▸ Run All Cells."
_NOTICE = (
    f'<style onload="{escape(asset("typed.js") + asset("live.js"))}">{asset("live.css")}</style>'
    '<div class="regbook-stopped" role="status">The kernel has stopped, or is busy, so the picture '
    "does not follow the controls. If it has stopped, choose Run ▸ Run All Cells.</div>"
)

# For each notebook cell, its latest run and the explorers which that run made.
_made_by_cell: dict[str, tuple[str, list["Explorer"]]] = {}
_by_widget: weakref.WeakValueDictionary[str, "Explorer"] = weakref.WeakValueDictionary()


class Explorer:
    """A figure with sliders. Show it in a notebook, or move it from code with `set`.

    `update` is called with a keyword for each control. It changes the figure, and returns the
    numbers to show, by name; one named "best ..." starts folded away. It is quickest to change only
    artists that were made with `animated=True`, but it may also clear the axes and draw again.
    `note` is a fixed line below the numbers.

    >>> figure, ax = rb.explore.panels()
    >>> (line,) = ax.plot([0, 1], [0, 1], animated=True)
    >>> def update(slope):
    ...     line.set_ydata([0, slope])
    ...     return {"rise": 100 * slope}
    >>> Explorer(figure, update, slope=rb.explore.real("slope", 0, 1, 1))
    slope = 1;  rise = 100
    """

    def __init__(
        self,
        figure: Figure,
        update: Callable[..., Values | None],
        *,
        note: str = "",
        **controls: Control,
    ) -> None:
        if not isinstance(figure, Figure) or not callable(update) or not controls:
            raise TypeError(
                "Give a figure, a function that changes it, and a control for each of that "
                'function\'s arguments: Explorer(figure, update, k=rb.explore.whole("k", 1, 9, 3)).'
            )
        for name, control in controls.items():
            require_control(name, control)
        self.controls = controls
        self._settings = {name: control.value for name, control in controls.items()}
        self._update, self._note, self._setting = update, note, False
        self._numbers = self._numbers_at(self.settings)
        self._canvas, self._rest = Canvas(figure), Rest()
        self._image = widgets.Image(
            format="png", layout={"max_width": "100%", "align_self": "flex-start"}
        )
        if self._canvas.is_photograph:
            self._image.add_class("regbook-photograph")
        self._text, notice = widgets.HTML(), widgets.HTML(_NOTICE, layout={"margin": "0"})
        bar = widgets.HBox(
            list(controls.values()), layout={"flex_flow": "row wrap", "grid_gap": "0 2em"}
        )
        self._box = widgets.VBox([bar, notice, self._image, self._text])
        self._box.add_class("regbook-explorer")
        _by_widget[self._box.model_id] = self
        self._is_displayed, self._answers = False, count()
        self._waiting: list[Callable[[], object]] = []
        self._png = b""  # A notebook first asks for a sharper one.
        self._show_numbers()

        # ipywidgets keeps every open widget alive, so the widgets must not keep the explorer alive.
        on_move = weakref.WeakMethod(self._on_move)
        for name, control in controls.items():
            control.observe(lambda _, name=name: (method := on_move()) and method(name), "value")
        parts = [self._box, notice, bar, self._image, self._text, *controls.values()]
        self._close_widgets = weakref.finalize(self, _close, parts)
        self._close_widgets.atexit = False
        _replace_earlier_run(self)

    @property
    def settings(self) -> dict[str, Any]:
        """Where each control stands."""
        return dict(self._settings)

    @property
    def values(self) -> dict[str, Any]:
        """The settings and the numbers now shown."""
        return self.settings | dict(self._numbers)

    @property
    def png(self) -> bytes:
        """The picture now shown."""
        if not self._png:
            self._require_open()
            self._png = self._canvas.png()
        return self._png

    @property
    def widget(self) -> widgets.VBox:
        """The controls, the picture and the numbers, as one of ipywidgets' boxes."""
        self._image.value = self._image.value or self.png
        return self._box

    def set(self, **settings: Any) -> None:
        """Move controls, as in `set(k=30)`, and redraw once."""
        self._require_open()
        for name, value in settings.items():
            require_choice("A setting", name, self.controls)
            require_reachable(name, self.controls[name], value)
        self._setting = True
        for name, value in settings.items():
            self.controls[name].value = value
            self._settings[name] = self.controls[name].value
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
        """Save the picture and its numbers as PNG, SVG or PDF: by `format`, or by the ending.

        HTML is one page whose controls work offline, with no Python.
        """
        self._require_open()
        if (format or Path(str(path)).suffix[1:]).lower() not in ("html", "htm"):
            self._canvas.export(path, self._caption(self._numbers), dpi=dpi, format=format)
            return
        title = ", ".join(control.description for control in self.controls.values())
        page = whole_page(title, player(self.recording()), ASSETS / "player").encode()
        if isinstance(path, str | os.PathLike):
            Path(path).write_bytes(page)
        else:
            path.write(page)

    def recording(self, named: Collection[float] = ()) -> str:
        """Record every position for the player, keeping the `named` values if it must thin them."""

        def move(settings: dict[str, Any]) -> tuple[str, str, bool]:
            try:
                numbers = self._numbers_at(settings)
            except Exception as error:
                return readout.as_alert(_failure(error)), "", False
            return readout.as_html(numbers, self._note), self._caption(numbers, settings), True

        try:
            return record(self._canvas, self.controls, move, named)
        finally:
            self._redraw()

    def close(self) -> None:
        """Release the figure, the data and the widgets."""
        if self._close_widgets.alive:
            self._close_widgets()
            self._rest.cancel()
            del self._canvas, self._update, self._waiting

    def _require_open(self) -> None:
        if not self._close_widgets.alive:
            raise RuntimeError(
                "This explorer was closed, or its cell was run again. Make a new one."
            )

    def _on_move(self, name: str) -> None:
        if not self._setting:
            self._settings[name] = as_shown(self.controls[name], self.controls[name].value)
            self._redraw()

    def _numbers_at(self, settings: dict[str, Any]) -> Values:
        numbers = self._update(**settings)
        if not isinstance(numbers, Mapping | None):
            raise TypeError('update must return numbers by name, as in {"error": 0.5}, or nothing.')
        return numbers or {}

    def _redraw(self) -> Exception | None:
        try:
            self._numbers = self._numbers_at(self.settings)
            self._show()
        except Exception as error:
            self._numbers = _failure(error)
            self._answer(readout.as_alert(self._numbers))
            return error
        return None

    def _show(self) -> None:
        self._image.value = self._png = self._canvas.png()
        self._show_numbers()
        if self._is_displayed:
            self._keep_for_saving()
            self._rest.then(self._settle)

    def _show_numbers(self) -> None:
        self._image.width = str(round(self._canvas.figure.bbox.width))
        self._answer(readout.as_html(self._numbers, self._note))

    def _answer(self, html: str) -> None:
        """Number each answer, so that assets/live.js sees even one that repeats the last."""
        self._text.value = f'{html}<i class="regbook-answer" data-n="{next(self._answers)}"></i>'

    def _settle(self) -> None:
        """Once the slider stops moving, redraw at twice the resolution."""
        self._image.value = self._canvas.png(scale=2)
        self._keep_for_saving()
        self._get_ready()

    def _keep_for_saving(self) -> None:
        shown = self._labelled(self.settings) | dict(self._numbers)
        words = readout.as_html(shown, f"{self._note} {RUN_IT}".strip())
        keep_last_picture(self._box.model_id, self._image.value, int(self._image.width), words)

    def prepare_ahead(self, work: Callable[..., object], arguments: Iterable[tuple]) -> Self:
        """Have a cached function called while the kernel is idle, before `update` needs it."""
        self._waiting += [partial(work, *each) for each in arguments]
        return self

    def _get_ready(self) -> None:
        """Draw what the first move needs; then work ahead, giving way to any move or cell."""
        self._png = self.png
        if self._waiting:
            with suppress(Exception):  # The move that needs it will show the error.
                self._waiting.pop(0)()
            self._rest.then(self._get_ready, seconds=0.01)

    def _labelled(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {self.controls[name].description: value for name, value in settings.items()}

    def _caption(self, numbers: Values, settings: dict[str, Any] | None = None) -> str:
        """The words under a picture, which leave out what the screen keeps folded."""
        shown = {name: value for name, value in numbers.items() if not readout.is_answer(name)}
        return self._as_text(shown, settings or self.settings)

    def _as_text(self, numbers: Values, settings: dict[str, Any]) -> str:
        return f"{readout.as_text(self._labelled(settings) | dict(numbers))}\n{self._note}".strip()

    def __repr__(self) -> str:
        return self._as_text(self._numbers, self.settings)

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Offer the live widget, and a still picture for a page with no kernel."""
        self._require_open()
        self._is_displayed, still = True, BytesIO()
        self._image.value = sharp = self._canvas.png(scale=2)
        captioned = self._canvas.with_caption(sharp, f"{self._caption(self._numbers)}\n{RUN_IT}")
        captioned.save(still, "png", compress_level=2)
        self._rest.then(self._get_ready)
        data: dict[str, Any] = {"image/png": still.getvalue(), "text/plain": repr(self)}
        if not is_unattended():  # A page made from the saved file would prefer a dead widget.
            data[WIDGET_VIEW] = widget_view(self._box.model_id)
            self._keep_for_saving()
        return data, {MARK: "explorer", "image/png": {"width": captioned.width // 2}}


def explorers_in(box: widgets.Widget) -> list[Explorer]:
    """Find the explorers whose `widget` is this one, or lies within it."""
    if (owner := _by_widget.get(box.model_id)) is not None:
        return [owner]
    return [found for child in getattr(box, "children", ()) for found in explorers_in(child)]


def _failure(error: Exception) -> Values:
    return {"This position cannot be drawn": str(error) or repr(error)}


def _close(parts: list[widgets.Widget]) -> None:
    forget_picture(parts[0].model_id)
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
