"""Recording an explorer at each position, so that a page can play it with no kernel."""

import gzip
import json
from base64 import b64encode
from collections.abc import Callable, Collection, Mapping
from itertools import product
from math import isfinite, prod
from numbers import Real
from typing import Any
from uuid import uuid4

import matplotlib as mpl

from regbook.common.progress import progress
from regbook.explore.engine import svg
from regbook.explore.engine.canvas import Canvas
from regbook.explore.engine.controls import Control, digits_shown, written
from regbook.explore.engine.thinning import is_menu, thinned

MOST_BYTES = 395_000  # of a recording, as it is sent
_MOST_FRAMES, _MOST_REDRAWN, _TRIAL_FRAMES = 1000, 100, 12

# Moves the artists to some settings. Gives the numbers as HTML and text, and whether it could.
Move = Callable[[dict[str, Any]], tuple[str, str, bool]]


def record(
    canvas: Canvas, controls: Mapping[str, Control], move: Move, named: Collection[float] = ()
) -> str:
    """Return the recording: gzipped JSON, in base 64. assets/player.js reads it."""
    style: Any = {"svg.fonttype": "none", "svg.image_inline": True, "savefig.bbox": "standard"}
    with mpl.rc_context(style | {"svg.hashsalt": uuid4().hex}):
        panes = svg.panes(canvas)
        camera = _Camera(canvas, controls, move)
        grid = thinned(controls, _TRIAL_FRAMES, ())
        trial = camera.packed(grid, panes)
        fixed = len(_pack(camera.background))
        each = max(len(trial) - fixed, 1) / _size(grid)
        most = min(
            _MOST_REDRAWN if camera.redraws else _MOST_FRAMES, 1.3 * (MOST_BYTES - fixed) / each
        )
        while True:
            before, grid = grid, thinned(controls, max(int(most), _TRIAL_FRAMES), named)
            packed = camera.packed(grid, panes)
            if len(packed) <= MOST_BYTES or (grid == before and most < _TRIAL_FRAMES):
                return packed
            most = min(most, _size(grid)) * 0.9 * MOST_BYTES / len(packed)


class _Camera:
    """Draws each position once, however often it is asked for."""

    def __init__(self, canvas: Canvas, controls: Mapping[str, Control], move: Move) -> None:
        self._canvas, self._controls, self._move = canvas, controls, move
        self._frames: dict[str, list[str]] = {}
        self.background, self.redraws = svg.background(canvas), False

    def _frame(self, values: tuple) -> list[str]:
        """The numbers as HTML and as text, and then the pieces of the picture."""
        if (key := repr(values)) not in self._frames:
            canvas = self._canvas
            html, text, is_drawn = self._move(dict(zip(self._controls, values, strict=True)))
            if canvas.background_changed():
                self.background, self.redraws = svg.background(canvas), True
            with canvas.at_dpi(svg.POINTS):
                pieces = [self.background, *map(svg.piece, canvas.moving())] if is_drawn else []
            self._frames[key] = [html, text, *pieces]
        return self._frames[key]

    def packed(self, grid: dict[str, list], panes: list[list[float]]) -> str:
        """Each text is stored once, and a frame lists the numbers of its own."""
        steps = progress(product(*grid.values()), label="Recording", total=_size(grid))
        frames = [self._frame(values) for values in steps]
        # Texts of one kind stand together, where gzip can see how alike they are.
        depth = max(map(len, frames))
        texts = dict.fromkeys(f[layer] for layer in range(depth) for f in frames if layer < len(f))
        numbers = {text: number for number, text in enumerate(texts)}
        return _pack(
            {
                "size": (svg.POINTS * self._canvas.figure.get_size_inches()).round(2).tolist(),
                "panes": panes,
                "photograph": self._canvas.is_photograph,
                "controls": [_described(n, self._controls[n], grid[n]) for n in grid],
                "texts": list(texts),
                "frames": [[numbers[text] for text in frame] for frame in frames],
            }
        )


def _described(name: str, control: Control, values: list) -> dict[str, Any]:
    return {
        "name": name,
        "label": control.description,
        "menu": is_menu(control),
        "written": [written(value, digits_shown(control)) for value in values],
        "numbers": [float(v) if isinstance(v, Real) and isfinite(v) else None for v in values],
        "start": values.index(control.value),
    }


def _size(grid: dict[str, list]) -> int:
    return prod(map(len, grid.values()))


def _pack(content: Any) -> str:
    return b64encode(gzip.compress(json.dumps(content).encode(), 6, mtime=0)).decode()
