"""Sphinx's conf.py for the web edition."""

from typing import Any

from jupyter_server_mathjax.app import STATIC_ASSETS_PATH
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

project = html_title = "regbook"
extensions = ["myst_parser", "sphinx.ext.githubpages"]
smartquotes = False

myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_labels = False
myst_dmath_double_inline = True
myst_heading_anchors = 4
myst_update_mathjax = False
suppress_warnings = ["myst.header"]  # A notebook may skip a level of heading.

html_theme = "furo"
html_static_path = ["site.css", str(STATIC_ASSETS_PATH)]
html_css_files = ["site.css"]
html_copy_source = html_show_copyright = html_use_index = False
pygments_style, pygments_dark_style = "default", "github-dark"

# Jupyter's copy of MathJax, which has one font and one renderer, goes into the site.
mathjax_path = "MathJax.js"
mathjax2_config = {
    "config": ["TeX-AMS-MML_HTMLorMML-full.js"],
    "tex2jax": {"ignoreClass": "page", "processClass": "math"},
    "HTML-CSS": {
        "availableFonts": [],
        "preferredFont": None,
        "imageFont": None,
        "webFont": "STIX-Web",
        "linebreaks": {"automatic": True},
    },
    "fast-preview": {"disabled": True},
    "messageStyle": "none",
    "showMathMenu": False,
}


def unlink_absent_files(app: Sphinx, page: Any) -> None:
    """Keep only the words of a link to a file that the site lacks, such as a solution."""
    for link in list(page.findall(pending_xref)):
        if link["reftarget"] not in app.env.found_docs:
            link.replace_self(link.children[0].children)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", unlink_absent_files)
