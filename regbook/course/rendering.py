"""A notebook as HTML, by Jupyter's own nbconvert, for the site, the lecture and the report."""

import json
import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import nbconvert
from bs4 import BeautifulSoup, Tag
from bs4.element import AttributeValueList, PreformattedString
from nbconvert import HTMLExporter
from nbconvert.filters import Highlight2HTML
from nbformat import NotebookNode, v4
from traitlets.config import Config

from regbook.common.outputs import MARK, RECORDING, WIDGET_VIEW
from regbook.course.fresh_outputs import is_explorer
from regbook.course.kept import Kept
from regbook.explore.engine.pages import player

ASSETS = Path(__file__).with_name("assets")
HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_STILL = "A still picture: this explorer was not recorded. To move it, run the notebook."
_WIDGET = "A widget stands here, which needs a running notebook."
_NO_ALT = "No description has been provided for this image"  # as nbconvert puts it


@dataclass
class Cell:
    """A cell's `html`, and the notebook's own `metadata` for it."""

    html: Tag
    metadata: dict[str, Any]

    @property
    def is_code(self) -> bool:
        """Whether this is a code cell."""
        return "code_cell" in self.html.get_attribute_list("class")


class _Verbatim(PreformattedString):
    """HTML that is written out as it stands."""


def soup(html: str) -> BeautifulSoup:
    """Parse some HTML."""
    return BeautifulSoup(html, "html.parser")


def as_notebook(markdown: str) -> NotebookNode:
    """Return a notebook that shows a page of Markdown."""
    return v4.new_notebook(cells=[v4.new_markdown_cell(markdown)])


def render(
    notebook: NotebookNode, play: Callable[[str, str], str] = player, keep_as: str = ""
) -> list[Cell]:
    """Render each cell that is not tagged `remove-cell`. `play` writes a recording's HTML.

    With `keep_as`, nbconvert's work is cached under that name.
    """
    cells, kept = list(_cells_to_show(notebook, play)), None
    if keep_as:
        source = [nbconvert.__version__, *(dict(cell, id=None) for cell in cells)]
        kept = Kept(f"pages/{keep_as}", json.dumps(source).encode())
    if not (converted := kept and kept.read()):
        converted = list(_converted(notebook, cells))
        if kept:
            kept.write(converted)
    rendered = []
    for cell, (frame, code) in zip(cells, converted, strict=True):
        if html := soup(frame).find(class_="cell"):
            if code and (area := html.find(class_="input_area")):
                area.append(_Verbatim(code))
            rendered.append(Cell(_tidied(html, cell), cell.metadata))
    return rendered


def _cells_to_show(
    notebook: NotebookNode, play: Callable[[str, str], str]
) -> Iterator[NotebookNode]:
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if "remove-cell" in tags or not cell.source.strip():
            continue
        if cell.cell_type == "code":
            outputs = [] if "remove-output" in tags else cell.outputs
            shown = [
                each for o in outputs for each in _shown(o, cell.metadata.get("alt", ""), play)
            ]
            cell = NotebookNode(cell | {"outputs": shown})
        elif cell.cell_type == "raw":  # JupyterLab shows it as plain text.
            cell = v4.new_markdown_cell(f"<pre>{escape(cell.source)}</pre>", metadata=cell.metadata)
        yield cell


def _converted(notebook: NotebookNode, cells: list[NotebookNode]) -> Iterator[tuple[str, str]]:
    """Yield each cell's HTML, and apart from it the code's, whose many tags need no parsing."""
    name = notebook.metadata.get("language_info", {}).get("name", "python")
    highlight = Highlight2HTML(pygments_lexer="ipython3" if name == "python" else name)
    for cell in cells:
        # One cell at a time, so that a tag that one leaves open cannot swallow the next.
        alone = NotebookNode(notebook | {"cells": [cell], "metadata": NotebookNode()})
        code = highlight(cell.source, metadata=cell.metadata) if cell.cell_type == "code" else ""
        yield _exporter().from_notebook_node(alone)[0], code


@cache
def _exporter() -> HTMLExporter:
    return HTMLExporter(
        Config(
            {f"{name}Preprocessor": {"enabled": False} for name in ("TagRemove", "CSSHTMLHeader")}
        ),
        template_name="classic",
        template_file="base.html.j2",
        default_preprocessors=[],
        # `_converted` highlights the code, and Pygments escapes it.
        filters={"highlight_code": lambda source, metadata: "", "clean_html": lambda html: html},
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
        log=_silent_log(),
    )


def _silent_log() -> logging.Logger:
    """nbconvert would warn of each picture that has no alt text."""
    log = logging.getLogger(__name__)
    log.setLevel(logging.ERROR)
    return log


def _shown(output: NotebookNode, alt: str, play: Callable[[str, str], str]) -> list[NotebookNode]:
    """Put in place of what needs a kernel something that does not."""
    data = output.get("data", {})
    if RECORDING in data:
        return [_html(_result(result, alt, play)) for result in data[RECORDING]]
    if output.get("metadata", {}).get(MARK) == "progress":
        return []
    if is_explorer(output) and "image/png" in data:
        picture = {"image/png": data["image/png"]}
        metadata = output.metadata | {"alt": alt or data.get("text/plain", "")}
        still = v4.new_output("display_data", picture, metadata=metadata)
        return [still, _html(f'<p class="still">{_STILL}</p>')]
    return [_html(f'<p class="still">{_WIDGET}</p>')] if WIDGET_VIEW in data else [output]


def _result(result: dict[str, str], alt: str, play: Callable[[str, str], str]) -> str:
    if "recording" in result:
        return play(result["recording"], alt)
    reason = f"<p>This explorer could not be made.</p><pre>{escape(result['failure'])}</pre>"
    return f'<div class="failure" role="alert">{reason}</div>'


def _html(html: str) -> NotebookNode:
    return v4.new_output("display_data", {"text/html": html})


def _tidied(html: Tag, cell: NotebookNode) -> Tag:
    """Fold what JupyterLab shows folded, and drop what it would not show."""
    tags, hidden = cell.metadata.get("tags", []), cell.metadata.get("jupyter", {})
    html.attrs.pop("id", None)
    if cell.cell_type == "markdown":
        for unsafe in html.find_all(["script", "style"]):
            unsafe.decompose()
        html = html.find(class_="text_cell_render") or html
        html["class"] = AttributeValueList(["cell", "text_cell", "rendered_html"])
    if "remove-input" in tags:
        remove(html, ".input")
    if hidden.get("source_hidden") or "hide-input" in tags:
        _fold(html.select_one(".input"), "Show the code")
    if hidden.get("outputs_hidden") or "hide-output" in tags:
        _fold(html.select_one(".output_wrapper"), "Show the output")
    outputs = [output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", [])]
    if any(text.startswith("<Figure") for text in outputs) and "imshow" not in cell.source:
        html.get_attribute_list("class").append(
            "figure"
        )  # It follows a dark page; a photo may not.
    for image in html.find_all("img", alt=_NO_ALT):
        image["alt"] = cell.metadata.get("alt") or "A picture with no description"
    for heading in html.find_all(HEADINGS):
        heading["id"] = re.sub(r"\s", "-", heading.get_text().strip())  # JupyterLab's anchor
    return html


def _fold(part: Tag | None, summary: str) -> None:
    if part is not None:
        fold: Any = soup(f'<details class="folded"><summary>{summary}</summary></details>').details
        part.wrap(fold)


def remove(html: Tag, selector: str) -> None:
    """Delete the parts that a CSS selector finds."""
    for part in html.select(selector):
        part.extract()
