"""A figure whose fixed parts are drawn once, so that a move costs only what changed."""

import zlib
from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from regbook.plot._style import GREY, STYLE
from regbook.text import literal

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def styled(build: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function draw in the house style, whatever the reader's own settings."""

    @wraps(build)
    def build_in_style(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with mpl.rc_context(STYLE):
            return build(*args, **kwargs)

    return build_in_style


def panels(
    columns: int = 1, *, rows: int = 1, height: float = 3.6, **options: Any
) -> tuple[Figure, Any]:
    """Return an explorer's figure and its axes, as `pyplot.subplots` would, unknown to pyplot."""
    figure = Figure((8.6 if columns > 1 else 7.2, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


class Canvas:
    """Draws a figure's `animated` artists over a stored picture of the rest."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self._agg = FigureCanvasAgg(figure)
        self._inches, self._layout = figure.get_size_inches(), figure.get_layout_engine()
        self._draw_background()

    @styled
    def resize(self, width: int, height: int) -> None:
        """Magnify the figure until it meets two edges, and lay it out to reach the other two."""
        dpi = min((width, height) / self._inches)
        self.figure.set_dpi(dpi)
        # Half a pixel more, because matplotlib rounds down.
        self.figure.set_size_inches((width + 0.5) / dpi, (height + 0.5) / dpi)
        self.figure.set_layout_engine(self._layout)
        for legend in self.figure.legends:  # The layout makes no room for one that is anchored.
            legend.set_bbox_to_anchor(None)
        self._draw_background()

    def _draw_background(self) -> None:
        figure = self.figure
        shown = [artist for artist in self._moving() if artist.get_visible()]
        for artist in shown:  # matplotlib would draw an image into the background, animated or not.
            artist.set_visible(False)
        self._agg.draw()
        self._background = self._agg.copy_from_bbox(figure.bbox)
        for artist in shown:
            artist.set_visible(True)
        figure.set_layout_engine("none")
        for ax in figure.axes:
            ax.set_autoscale_on(False)
        for legend in figure.legends:  # Otherwise it follows the edge when a caption is added.
            legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)

    def _moving(self) -> list[Artist]:
        artists = (child for ax in self.figure.axes for child in ax.get_children())
        return sorted(filter(Artist.get_animated, artists), key=lambda artist: artist.zorder)

    def png(self) -> bytes:
        """Redraw what moves, and encode the picture for speed more than for size."""
        self._agg.restore_region(self._background)
        for artist in self._moving():
            self.figure.draw_artist(artist)
        size = self._agg.get_width_height(physical=True)
        picture = Image.frombuffer("RGBA", size, self._agg.buffer_rgba(), "raw", "RGBA", 0, 1)
        file = BytesIO()
        picture.convert("RGB").save(file, "png", compress_level=1, compress_type=zlib.Z_RLE)
        return file.getvalue()

    def export(self, file: Any, caption: str, **options: Any) -> None:
        """Draw the whole figure afresh into a file, with a caption below."""
        note = self.figure.text(0.01, -0.02, literal(caption), va="top", size=9.5, color=GREY)
        try:
            self.figure.savefig(file, bbox_inches="tight", **options)
        finally:
            note.remove()
