"""The book's numbers and terms on the site: a mention becomes a link, and a search finds each."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, unquote

from bs4 import Tag
from bs4.element import NavigableString

from regbook.course.linked_files import relative_address
from regbook.course.rendering import HEADINGS, soup

NUMBER = r"(?:\d+|A)(?:\.\d+)+"
SECTIONS = re.compile(rf"^{NUMBER}(?:(?:[–-]|, | and ){NUMBER})*")
MENTION = re.compile(
    rf"\b(Section|Figure|Table|Exercise)s?\s({NUMBER})|\b(Chapter|Appendix)\s(\d+|A)\b"
)
EXERCISE_SECTIONS = ["1.22", "2.14", "3.7", "4.9", "5.12", "6.17"]
EXERCISE_SECTIONS += ["7.9", "8.13", "9.14", "10.7", "11.6", "12.5"]
_UNLINKED = ["a", "code", "pre", "strong", "summary", *HEADINGS]
_MATHEMATICS = re.compile(r"\$\$.*?\$\$|\$[^$]*\$|\\begin.*\\end", re.DOTALL)


class Place(NamedTuple):
    """Where something is."""

    page: str
    anchor: str
    title: str

    def address(self, start: str = "") -> str:
        """Return the link to it from the page `start`."""
        return f"{relative_address(self.page, start)}.html#{quote(self.anchor)}"


def link_and_list(pages: Mapping[str, Tag]) -> str:
    """Link each mention in the pages. Return the script that tells a search of every place."""
    places: dict[str, Place] = {}
    for page in sorted(pages, key=lambda name: "solutions/" in name):
        for name, tag, title in _named_parts(page, pages[page]):
            anchor = str(tag.attrs.setdefault("id", name.lower().replace(" ", "-")))
            places.setdefault(name.lower(), Place(page, anchor, " ".join(title.split())[:90]))
    topics = [topic for page, html in pages.items() for topic in _topics(page, html)]
    for page, html in pages.items():
        _link_mentions(page, html, places)
    numbered = {name: [place.address(), place.title] for name, place in places.items()}
    worded = [[words, rank, place.address(), place.title] for words, rank, place in topics]
    return f"regbook.search({json.dumps(numbered)}, {json.dumps(worded)});"


def _prose(html: Tag) -> list[Tag]:
    return html.find_all(class_="text_cell", recursive=False)


def _headings(html: Tag) -> list[Tag]:
    return [heading for cell in _prose(html) for heading in cell(HEADINGS, recursive=False)]


def _named_parts(page: str, html: Tag) -> Iterator[tuple[str, Tag, str]]:
    is_chapter = re.fullmatch(r"notebooks/[^/]+", page)
    for heading in _headings(html):
        title = heading.get_text()
        if page == "docs/differences" and (found := re.match(r"([\w.]+):\S+", title)):
            yield f"erratum {found[1]}", heading, f"Where the book differs: {title}"
            yield found[0], heading, f"Where the book differs: {title}"
        elif found := re.match(rf"(?:Exercise|Math problem) ({NUMBER})", title):
            yield f"exercise {found[1]}" if "Exercise" in found[0] else found[0], heading, title
        elif is_chapter and (found := re.match(r"(Chapter \d+|Appendix A)\b", title)):
            yield found[0], heading, title
        elif found := re.match(r"Exercises . Chapter (\d+)\b", title):
            numbers = (n for n in EXERCISE_SECTIONS if n.startswith(f"{found[1]}."))
            yield from ((f"section {number}", heading, title) for number in numbers)
        elif is_chapter and (found := SECTIONS.match(title)):
            yield from ((f"section {number}", heading, title) for number in _each_number(found[0]))
    for above, cell in pairwise(html.find_all(recursive=False)) if is_chapter else ():
        for caption in cell("p", recursive=False):
            labels = (
                re.match(rf"(Figure|Table)s? ({NUMBER}.*)", s.text) for s in caption("strong")
            )
            is_under_picture = above.img and not caption.find_previous_sibling()
            for found in filter(None, labels):
                for number in _each_number(found[2]):
                    yield (
                        f"{found[1]} {number}",
                        above if is_under_picture else caption,
                        caption.text,
                    )


def _topics(page: str, html: Tag) -> Iterator[tuple[str, int, Place]]:
    """Yield a lesson's terms, which rank first, and its headings."""
    if not re.fullmatch(r"notebooks/[^/]+|course/.+", page) or not (headings := _headings(html)):
        return
    chapter = headings[0].get_text().partition(" · ")[0]
    places = {
        str(h["id"]): Place(page, str(h["id"]), f"{h.get_text()} ({chapter})") for h in headings
    }
    terms = (h.find_next_sibling("ul") for h in headings if h["id"] == "New-terms")
    for term in (link for listed in terms if listed for link in listed("a", href=True)):
        if place := places.get(unquote(str(term["href"])[1:])):
            yield term.get_text().lower(), 0, place
    yield from ((h.get_text().lower(), 1, places[str(h["id"])]) for h in headings)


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


def _link_mentions(page: str, html: Tag, places: dict[str, Place]) -> None:
    for cell in _prose(html):
        for text in cell.find_all(string=MENTION):
            if type(text) is not NavigableString or text.find_parent(_UNLINKED):
                continue
            formulas = [range(*found.span()) for found in _MATHEMATICS.finditer(text)]
            parts, end = list[Tag | str](), 0
            for found in MENTION.finditer(text):
                place = _find(places, found[1] or found[3], found[2] or found[4])
                if place and not any(found.start() in formula for formula in formulas):
                    link = soup(f'<a href="{place.address(page)}">{found[0]}</a>')
                    parts, end = [*parts, text[end : found.start()], link], found.end()
            text.replace_with(*parts, text[end:])
