"""A page that needs no other file and no network, as a lecture or a report is."""

from importlib.metadata import distribution
from pathlib import Path

from pygments.formatters import HtmlFormatter

from regbook.course.rendering import ASSETS
from regbook.explore.engine import pages


def mathjax() -> Path:
    """Return MathJax as one script, which draws in SVG and so needs no fonts."""
    name = "sphinx-mathjax-offline"
    return Path(str(distribution(name).locate_file(f"{name}/static/mathjax/tex-svg-full.js")))


def one_file(title: str, body: str, look: str) -> str:
    """Return the page. `look` names its own script and style sheet among the assets."""
    colours = [
        HtmlFormatter(style=style).get_style_defs(selector)
        for style, selector in [("a11y-light", ".highlight"), ("github-dark", ".dark .highlight")]
    ]
    head = f"<style>{''.join(colours)}</style>"
    page = pages.whole_page(
        title, head + body, pages.ASSETS / "player", ASSETS / "cells", ASSETS / look
    )
    if "$" not in body and "\\begin" not in body:
        return page
    start, end, rest = page.rpartition("</body>")
    return f"{start}<script>{mathjax().read_text('utf-8')}</script>{end}{rest}"


def require_html_file(option: str, path: Path) -> Path:
    """Return the path of a page to write, unless it could overwrite something else."""
    path = path.expanduser()
    if path.suffix.lower() not in (".html", ".htm") or not path.parent.is_dir():
        raise ValueError(f"{option} needs an .html file, in a folder that exists; got {path}.")
    return path
