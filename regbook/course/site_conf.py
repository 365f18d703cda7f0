"""Sphinx's conf.py for the web edition."""

from importlib.resources import files
from typing import Any

from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

from regbook.course.recordings import mathjax
from regbook.explore.engine.pages import ASSETS

project = html_title = "regbook"
extensions = ["myst_parser", "sphinx.ext.githubpages", "regbook.course.site_places"]
smartquotes = False

myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_labels = False
myst_dmath_double_inline = True
myst_heading_anchors = 4
myst_update_mathjax = False
suppress_warnings = ["myst.header"]  # A notebook may skip a level of heading.

html_theme = "furo"
html_static_path = [
    "static",
    *map(
        str,
        [
            mathjax(),
            *ASSETS.glob("player.*"),
            *(files("regbook.course") / "assets" / name for name in ("site.css", "site.js")),
        ],
    ),
]
html_css_files, html_js_files = ["player.css", "site.css"], ["player.js", "site.js"]
html_scaled_image_link = html_copy_source = html_show_copyright = html_use_index = False
pygments_style, pygments_dark_style = "default", "github-dark"

mathjax_path = mathjax().name
mathjax3_config = {"options": {"ignoreHtmlClass": "page", "processHtmlClass": "math"}}


def unlink_absent_files(app: Sphinx, page: Any) -> None:
    """Keep only the words of a link to a file that the site lacks, such as a solution."""
    for link in list(page.findall(pending_xref)):
        if link["reftarget"] not in app.env.found_docs:
            link.replace_self(link.children[0].children)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", unlink_absent_files)
