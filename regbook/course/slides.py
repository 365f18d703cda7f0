"""Cutting cells into slides: by their `slideshow` metadata, or one for each explorer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

from bs4 import Tag

from regbook.course.rendering import HEADINGS, Cell, remove, soup

EXPLORER = ".regbook-player, .failure"


@dataclass
class Slide:
    """A `title`, the `content` under it, and the lecturer's `notes`. All are HTML."""

    title: str
    content: list[Tag] = field(default_factory=list)
    notes: list[Tag] = field(default_factory=list)

    def __str__(self) -> str:
        content, notes = ("".join(map(str, parts)) for parts in (self.content, self.notes))
        aside = f'<aside tabindex="0" aria-label="Notes">{notes}</aside>' if notes.strip() else ""
        body = f'<h1 class="rendered_html">{self.title}</h1><div class="content">{content}</div>'
        return f'<section class="slide" hidden>{body}{aside}</section>'


def slide_type(cell: Cell) -> str:
    """Return what JupyterLab's "Slide Type" menu says of a cell."""
    return cell.metadata.get("slideshow", {}).get("slide_type") or "-"


def slides(cells: list[Cell], title: str) -> list[Slide]:
    """Cut as nbconvert and RISE do. A slide with no heading has that of its section."""
    deck: list[Slide] = []
    title = escape(title)
    for cell in cells:
        kind, html = slide_type(cell), cell.html
        if kind in ("slide", "subslide") or (not deck and kind != "skip"):
            own = _take_opening_heading(cell)
            deck.append(Slide(_as_title(own) if own else title))
            if own and not _is_explorer_heading(own):
                title = deck[-1].title
        elif (
            kind in ("skip", "notes") and not cell.is_code and (heading := html.find(HEADINGS[:3]))
        ):
            title = title if _is_explorer_heading(heading) else _as_title(heading)
        if kind == "notes":
            deck[-1].notes.append(html)
        elif kind != "skip":
            _add(deck[-1], cell, is_fragment=kind == "fragment")
    return deck


def _add(slide: Slide, cell: Cell, is_fragment: bool) -> None:
    html, explorer = cell.html, cell.html.select_one(EXPLORER)
    has_picture = html.select_one(".output img") is not None
    remove(html, ".folded:has(> .input)")
    if "output-only" in cell.metadata.get("tags", []) or explorer:
        remove(html, ".input")
    marks = {"fragment": is_fragment, "has-explorer": explorer, "has-picture": has_picture}
    html.get_attribute_list("class").extend(mark for mark, applies in marks.items() if applies)
    if explorer and not any(part.select_one(EXPLORER) for part in slide.content):
        slide.notes[:0], slide.content = slide.content, []  # It needs the whole screen.
    if html.get_text().strip() or html.select_one(".input, img, script, iframe, video, svg"):
        slide.content.append(html)


def explorer_screens(cells: list[Cell]) -> Iterator[Slide]:
    """Give each explorer a screen under the nearest heading, with the text around it as notes."""
    title, introduction = "Explore", list[Tag]()
    for cell, following in zip(cells, [*cells[1:], None], strict=False):
        if headings := [] if cell.is_code else cell.html.find_all(HEADINGS):
            title, introduction = _as_title(headings[-1]), []
            if _is_explorer_heading(headings[-1]):
                introduction = [_prose(headings[-1].find_next_siblings())]
        elif introduction and not cell.is_code:
            introduction.append(cell.html)
        explorers = cell.html.select(EXPLORER) if cell.is_code else []
        for explorer in explorers:
            yield Slide(title, [explorer], [*introduction, *_task(following)])
        if explorers:
            introduction = []


def _task(cell: Cell | None) -> list[Tag]:
    """A paragraph that starts "Try this", with any list or folded answer after it."""
    parts = [] if cell is None or cell.is_code else cell.html.find_all(recursive=False)
    if not parts or not parts[0].get_text().startswith("Try this"):
        return []
    rest = (i for i, part in enumerate(parts[1:], 1) if part.name not in ("ul", "ol", "details"))
    return [_prose(parts[: next(rest, None)])]


def _prose(parts: list) -> Tag:
    return soup(f'<div class="rendered_html">{"".join(map(str, parts))}</div>')


def _take_opening_heading(cell: Cell) -> Tag | None:
    first = None if cell.is_code else cell.html.find(recursive=False)
    return first.extract() if first is not None and first.name in HEADINGS else None


def _is_explorer_heading(heading: Tag) -> bool:
    return heading.get_text().startswith("Explore:")


def _as_title(heading: Tag) -> str:
    """A lone first letter is a symbol, such as k or λ, whose capital would mean something else."""
    title = heading.decode_contents().strip().removeprefix("Explore:").strip()
    return re.sub(r"^[a-z](?=[a-z])", lambda first: first[0].upper(), title)
