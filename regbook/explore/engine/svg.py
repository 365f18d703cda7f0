"""A figure as pieces of SVG: one for its background, and one for each artist that moves."""

import re
from base64 import b64decode, b64encode
from io import BytesIO, StringIO
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.image import AxesImage
from matplotlib.transforms import Bbox
from PIL import Image

from regbook.explore.engine.canvas import Canvas

POINTS = 72  # to the inch. SVG is drawn at this resolution.
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_RASTER_DPI = 160
_PHONE = 405  # the most points that a phone's width shows legibly

_GROUP_NAME = re.compile(r'<g id="[^"]*"')
_OUTLINE = re.compile(r'(?<=<path) d="[^"]*"|(?<=") x="[^"]*" y="[^"]*"(?= style="[^"]*"/>)')
_DIGITS = re.compile(r"(?<=\.\d)\d+")
_PICTURE = re.compile(r'data:image/png;base64,([^"]*)')


def background(canvas: Canvas) -> str:
    """Draw all that stays still."""
    file = StringIO()
    with canvas.without_moving(), canvas.at_dpi(POINTS):
        canvas.figure.savefig(file, format="svg", dpi=_RASTER_DPI, metadata=_NO_METADATA)
    return _compact(file.getvalue())


def piece(artist: Artist) -> str:
    """Draw one artist, in a figure whose resolution is `POINTS`."""
    if not artist.get_visible():
        return ""
    file, figure = StringIO(), artist.get_figure(root=True)
    width, height = figure.bbox.size  # type: ignore[union-attr]
    renderer = RendererSVG(width, height, file, metadata=_NO_METADATA)
    if not isinstance(artist, AxesImage):
        artist.draw(renderer)
        renderer.finalize()
        return _compact(file.getvalue())
    interpolation = artist.get_interpolation()
    artist.set_interpolation("none")  # The browser scales it.
    artist.draw(renderer)
    artist.set_interpolation(interpolation)
    renderer.finalize()
    svg = _compact(file.getvalue())
    return (
        svg if interpolation in ("none", "nearest") else re.sub(r"image-rendering:[\w-]+", "", svg)
    )


def _compact(document: str) -> str:
    """Keep what is drawn, to a tenth of a point. The player has matplotlib's one line of style."""
    body = document.partition("</defs>")[2].rpartition("</svg>")[0]
    body = _OUTLINE.sub(lambda found: _DIGITS.sub("", found[0]), _GROUP_NAME.sub("<g", body))
    return _PICTURE.sub(_as_webp, re.sub(r"\s*\n\s*", " ", body)).strip()


def _as_webp(found: re.Match[str]) -> str:
    """Flat regions stay exact. A photograph, or a smooth tint, need not."""
    picture, file = Image.open(BytesIO(b64decode(found[1]))), BytesIO()
    is_flat = picture.getcolors(32) is not None
    picture.save(file, "webp", lossless=is_flat, quality=10 if is_flat else 85, method=1)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"


def panes(canvas: Canvas) -> list[list[float]]:
    """Divide the figure, for a phone, into its columns of axes and any legend: x, y, w, h."""
    figure: Any = canvas.figure
    with canvas.at_dpi(POINTS):
        whole = figure.bbox.frozen()
        boxes = [ax.get_tightbbox() for ax in figure.axes if ax.get_visible()]
        legends = [legend.get_window_extent() for legend in figure.legends]
    columns: list[Bbox] = []
    for box in sorted(boxes, key=lambda box: box.x0):
        is_small = columns and box.width < 0.2 * whole.width and box.x1 - columns[-1].x0 < _PHONE
        joins = is_small or (columns and box.x0 < columns[-1].x1 - 2)
        columns.append(Bbox.union([columns.pop(), box]) if joins else box)
    if len(columns) < 2 or figure.texts:
        return []
    padded = (box.padded(3) for box in [*columns, *legends])
    return [[round(v, 1) for v in (b.x0, whole.y1 - b.y1, b.width, b.height)] for b in padded]
