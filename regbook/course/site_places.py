"""A Sphinx extension for the book's numbers: it links each mention, and lists them for searches."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from docutils import nodes
from sphinx.application import Sphinx

NUMBER = r"(?:\d+|A)(?:\.\d+)+"
SECTIONS = re.compile(rf"^{NUMBER}(?:(?:[–-]|, | and ){NUMBER})*")
MENTION = re.compile(
    rf"\b(Section|Figure|Table|Exercise)s?\s({NUMBER})|\b(Chapter|Appendix)\s(\d+|A)\b"
)
_UNLINKED = (
    nodes.title,
    nodes.reference,
    nodes.literal,
    nodes.FixedTextElement,
    nodes.math,
    nodes.strong,
)


class Place(NamedTuple):
    """Where something is. Of places with one name, that of least `rank` is meant."""

    rank: int
    page: str
    anchor: str
    title: str


def _places(app: Sphinx) -> dict[str, Place]:
    return vars(app.env).setdefault("regbook_places", {})


def _note_places(app: Sphinx, tree: Any) -> None:
    page, places = app.env.docname, _places(app)
    for name, node, title in _named_parts(page, tree):
        if not node["ids"]:
            node["ids"].append(nodes.make_id(name))
        place = Place("solutions/" in page, page, node["ids"][0], " ".join(title.split())[:90])
        if name not in places or place.rank < places[name].rank:  # The lesson comes first.
            places[name] = place


def _named_parts(page: str, tree: Any) -> Iterator[tuple[str, Any, str]]:
    is_chapter = re.fullmatch(r"notebooks/[^/]+", page)
    for section in tree.findall(nodes.section):
        title = section[0].astext()
        if page == "docs/differences" and (found := re.match(r"([\w.]+):\S+", title)):
            yield f"erratum {found[1]}".lower(), section, f"Where the book differs: {title}"
            yield found[0].lower(), section, f"Where the book differs: {title}"
        elif (found := re.match(rf"Exercise {NUMBER}", title)) or (
            is_chapter and (found := re.match(r"(Chapter \d+|Appendix A)\b", title))
        ):
            yield found[0].lower(), section, title
        elif is_chapter and (found := SECTIONS.match(title)):
            for number in _each_number(found[0]):
                yield f"section {number}".lower(), section, title
    for strong in tree.findall(nodes.strong) if is_chapter else ():
        if found := re.match(rf"(Figure|Table)s? ({NUMBER}.*)", strong.astext()):
            caption = strong.parent
            above = caption.previous_sibling()
            node = above if isinstance(above, nodes.figure) else caption
            for number in _each_number(found[2]):
                yield f"{found[1]} {number}".lower(), node, caption.astext()


def _each_number(text: str) -> Iterator[str]:
    """Read "5.8.1–5.8.3" as three numbers."""
    for first, last in re.findall(rf"({NUMBER})(?:(?:[–-]| to )({NUMBER}))?", text):
        stem, _, start = first.rpartition(".")
        other, _, end = last.rpartition(".")
        between = range(int(start), int(end)) if stem == other else ()
        yield from filter(None, [first, *(f"{stem}.{number}" for number in between), last])


def _find(places: dict[str, Place], kind: str, number: str) -> Place | None:
    """A section with no heading of its own is found under the one that holds it."""
    name = f"{kind} {number}".lower()
    if name not in places and kind == "Section" and number.count(".") > 1:
        return _find(places, kind, number.rpartition(".")[0])
    return places.get(name)


def _link_mentions(app: Sphinx, tree: Any, page: str) -> None:
    for text in list(tree.findall(nodes.Text)):
        if isinstance(text.parent, _UNLINKED) or isinstance(text.parent.parent, _UNLINKED):
            continue
        parts, end = list[nodes.Node](), 0
        for found in MENTION.finditer(text):
            place = _find(_places(app), found[1] or found[3], found[2] or found[4])
            if place is not None:
                address = f"{app.builder.get_relative_uri(page, place.page)}#{place.anchor}"
                link = nodes.reference(found[0], found[0], refuri=address, internal=True)
                parts += [nodes.Text(text[end : found.start()]), link]
                end = found.end()
        if parts:
            text.parent.replace(text, [*parts, nodes.Text(text[end:])])


def _write_places(app: Sphinx, error: Exception | None) -> None:
    listed = {name: [f"{p.page}.html#{p.anchor}", p.title] for name, p in _places(app).items()}
    if error is None:
        script = f"regbook.search({json.dumps(listed)});"
        Path(app.outdir, "_static", "places.js").write_text(script, encoding="utf-8")


def setup(app: Sphinx) -> None:
    """Register the extension."""
    app.connect("doctree-read", _note_places)
    app.connect("doctree-resolved", _link_mentions)
    app.connect("build-finished", _write_places)
