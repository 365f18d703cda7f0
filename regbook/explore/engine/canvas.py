"""A figure whose fixed parts are drawn once, so that a move costs only what changed."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from io import BytesIO
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from regbook.common.text import literal
from regbook.plot._style import GREY, STYLE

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
    """Return a figure for an `Explorer`, and its axes, as `pyplot.subplots` would."""
    # A phone shows one column at a time. A wider one would make its lettering too small there.
    width, dpi = (8.6, 100) if columns > 1 else (5.6, 115)
    figure = Figure((width, height), dpi, layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


class Canvas:
    """Draws a figure's `animated` artists over a stored picture of the rest.

    matplotlib marks a figure as stale when any other artist changes. The rest is then drawn anew.
    """

    def __init__(self, figure: Figure) -> None:
        if figure.canvas.manager is not None:  # Otherwise pyplot would show it a second time.
            from matplotlib import pyplot

            pyplot.close(figure)
        self.figure, figure.stale_callback = figure, None
        self._agg = FigureCanvasAgg(figure)
        self._inches, self._layout = figure.get_size_inches(), figure.get_layout_engine()
        self._backgrounds: dict[float, Any] = {}
        self._keep_text_in_the_background()
        self._lay_out()

    def _keep_text_in_the_background(self) -> None:
        """matplotlib places titles and axis labels as it draws the whole, so none moves alone."""
        figure = self.figure
        texts = figure.findobj(Text)
        own = [text for ax in figure.axes for text in ax.texts]
        for text in set(texts) - set(own):
            text.set_animated(False)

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
        self._lay_out()

    def _lay_out(self) -> None:
        figure = self.figure
        self._backgrounds = {}
        with self.without_moving():
            if engine := figure.get_layout_engine():
                engine.execute(figure)
        figure.set_layout_engine("none")
        for ax in figure.axes:
            ax.get_xlim(), ax.get_ylim()  # Autoscaling waits until it is asked for.
            ax.set_autoscale_on(False)
        for legend in figure.legends:  # Otherwise it follows the edge when a caption is added.
            legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
        figure.stale = False

    def _draw_background(self) -> Any:
        with self.without_moving():
            self._agg.draw()
        return self._agg.copy_from_bbox(self.figure.bbox)

    def moving(self) -> list[Artist]:
        """The artists that a move redraws, from back to front."""
        artists = (child for ax in self.figure.axes for child in ax.get_children())
        return sorted(filter(Artist.get_animated, artists), key=lambda artist: artist.zorder)

    @contextmanager
    def without_moving(self) -> Iterator[None]:
        """Hide what moves. matplotlib would draw an image into the background, animated or not."""
        shown = [artist for artist in self.moving() if artist.get_visible()]
        for artist in shown:
            artist.set_visible(False)
        try:
            yield
        finally:
            for artist in shown:
                artist.set_visible(True)

    def background_changed(self) -> bool:
        """Say whether a fixed artist has changed since this was last asked."""
        changed, self.figure.stale = self.figure.stale, False
        if changed:
            self._backgrounds.clear()
        return changed

    @contextmanager
    def at_dpi(self, dpi: float) -> Iterator[None]:
        """Draw at another resolution, which does not count as a change."""
        usual, stale = self.figure.dpi, self.figure.stale
        self.figure.set_dpi(dpi)
        try:
            yield
        finally:
            self.figure.set_dpi(usual)
            self.figure.stale = stale

    def png(self, scale: int = 1) -> bytes:
        """Redraw what moves, and encode the picture for speed more than for size."""
        self.background_changed()
        with self.at_dpi(dpi := scale * self.figure.dpi):
            if dpi not in self._backgrounds:
                self._backgrounds[dpi] = self._draw_background()
            self._agg.restore_region(self._backgrounds[dpi])
            for artist in self.moving():
                artist.draw(self._agg.get_renderer())
            pixels = self._agg.buffer_rgba()
        picture = Image.frombuffer("RGBA", pixels.shape[1::-1], pixels, "raw", "RGBA", 0, 1)
        file = BytesIO()
        picture.convert("RGB").save(file, "png", compress_level=1, compress_type=zlib.Z_RLE)
        return file.getvalue()

    def export(self, file: Any, caption: str, **options: Any) -> None:
        """Draw the whole figure afresh into a file, with a caption below."""
        with self.at_dpi(self.figure.dpi):
            note = self.figure.text(0.01, -0.02, literal(caption), va="top", size=9.5, color=GREY)
            try:
                self.figure.savefig(file, bbox_inches="tight", **options)
            finally:
                note.remove()

    def with_caption(self, png: bytes, caption: str) -> Image.Image:
        """Put a caption below a picture from `png`. It is much quicker than `export`."""
        picture = Image.open(BytesIO(png))
        strip = Figure((12, 0.17 * len(caption.splitlines()) + 0.1), facecolor="white")
        strip.set_dpi(picture.width / self.figure.get_figwidth())
        text = strip.text(0.005, 0.5, literal(caption), va="center", size=9.5, color=GREY)
        (agg := FigureCanvasAgg(strip)).draw()
        width = max(picture.width, min(int(text.get_window_extent().x1) + 8, int(strip.bbox.width)))
        both = Image.new("RGB", (width, picture.height + int(strip.bbox.height)), "white")
        both.paste(picture)
        both.paste(Image.fromarray(np.asarray(agg.buffer_rgba())), (0, picture.height))
        return both

    @property
    def is_photograph(self) -> bool:
        """Whether the picture must keep its colours on a dark page."""
        return any(ax.images and not ax.axison for ax in self.figure.axes)
