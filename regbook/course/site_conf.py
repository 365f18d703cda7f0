"""Sphinx's conf.py. The pages are HTML already; Sphinx adds a theme, menus and a search."""

import json
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.parsers import Parser
from sphinx.search.en import SearchEnglish
from sphinx.writers.html5 import HTML5Translator

SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_text(encoding="utf-8"))

project = html_title = SETTINGS["title"]
source_suffix = {".page": "page"}
extensions = ["sphinx.ext.githubpages"]
exclude_patterns = ["extra", "static"]
smartquotes = False

html_theme = "furo"
html_static_path, html_extra_path = ["static", *SETTINGS["static"]], ["extra"]
html_css_files = ["player.css", "cells.css", "site.css"]
html_js_files = [
    "typed.js",
    "player.js",
    "cells.js",
    "site.js",
    (SETTINGS["mathjax"], {"defer": "defer"}),
]
html_copy_source = html_show_copyright = html_use_index = False
pygments_style, pygments_dark_style = "a11y-light", "github-dark"


class PageParser(Parser):
    """Reads a list in JSON, whose items are pieces of HTML and the headings between them."""

    supported = ("page",)

    def parse(self, inputstring: Any, document: nodes.document) -> None:
        """Make a section of each heading, so that it is in the menus and the search."""
        opened: list[tuple[int, Any]] = [(0, document)]
        collapsed = []
        for part in json.loads(inputstring):
            if isinstance(part, str):
                opened[-1][1].append(_raw(part))
                continue
            while opened[-1][0] >= part["level"]:
                opened.pop()
            title = nodes.title("", "", nodes.inline("", part["title"], classes=["rendered_html"]))
            section = nodes.section("", title, ids=[part["id"]])
            opened[-1][1].append(section)
            opened.append((part["level"], section))
            if part["collapsed"]:
                collapsed.append(section)
        for section in collapsed:
            section.insert(1, _raw('<details class="collapsed"><summary>Show this part</summary>'))
            section.append(_raw("</details>"))
        if document.settings.env.docname == "index":
            document.extend(_menu(caption, pages) for caption, pages in SETTINGS["menus"].items())


def _raw(html: str) -> nodes.raw:
    return nodes.raw("", html, format="html")


def _menu(caption: str, pages: list[str]) -> nodes.compound:
    tree = addnodes.toctree(
        parent="index",
        entries=[(None, page) for page in pages],
        includefiles=pages,
        caption=caption,
        rawcaption=caption,
        maxdepth=-1,
        hidden=True,
        **dict.fromkeys(["glob", "includehidden", "numbered", "titlesonly"], False),
    )
    return nodes.compound("", tree, classes=["toctree-wrapper"])


class Translator(HTML5Translator):
    """Sphinx writes a heading's link unescaped, and our anchors hold whatever a heading does."""

    def add_permalink_ref(self, node: nodes.Element, title: str) -> None:
        """Link to the heading, with its anchor quoted."""
        super().add_permalink_ref(nodes.section(ids=[quote(node["ids"][0])]), title)


class English(SearchEnglish):
    """Sphinx finds each word's stem again on every page, which takes a third of its time."""

    stem = cache(SearchEnglish.stem)


def setup(app: Sphinx) -> None:
    app.add_search_language(English)
    app.set_translator("html", Translator)
    app.add_source_parser(PageParser)
