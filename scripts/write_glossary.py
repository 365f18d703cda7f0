"""Write each chapter's list of new terms, and docs/glossary.md, from scripts/glossary/.

A chapter's file there has a `[[term]]` or `[[symbol]]` for each that it introduces: its `name`, a
one-sentence `meaning`, and `taught`, the start of the heading that it is taught under. A symbol
may give the `book`'s own. With notebooks named, only their lists are written.
"""

import argparse
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode

from regbook.book.key import CHAPTERS, notebook_of, title_of
from regbook.paths import NOTEBOOKS

SOURCES = Path(__file__).resolve().with_name("glossary")
PAGE = SOURCES.parents[1] / "docs" / "glossary.md"


class Entry(NamedTuple):
    name: str
    meaning: str
    book: str
    chapter: str
    anchor: str


def path_of(chapter: str) -> Path:
    return Path(str(notebook_of(chapter, NOTEBOOKS)))


def headings(cells: list[NotebookNode]) -> list[str]:
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return re.findall(r"(?m)^##+ +(.*?) *$", prose)


def anchor(heading: str) -> str:
    """Return JupyterLab's anchor for a heading."""
    return quote(re.sub(r"[`*]", "", heading).replace(" ", "-"), safe="'?,:")


def entries(chapter: str, kind: str) -> Iterator[Entry]:
    """Yield a chapter's entries of one kind."""
    known = headings(nbformat.read(path_of(chapter), 4).cells)
    source = tomllib.loads((SOURCES / f"{chapter}.toml").read_text(encoding="utf-8"))
    for entry in source.get(kind, []):
        found = [each for each in known if f"{each} ".startswith(f"{entry['taught']} ")]
        if not found:
            raise ValueError(f"{chapter}: no heading starts with {entry['taught']!r}.")
        yield Entry(
            entry["name"], entry["meaning"], entry.get("book", ""), chapter, anchor(found[0])
        )


def list_of_terms(chapter: str) -> str:
    """Return the cell that lists the terms taught in a chapter's lesson or its library section."""
    cells = nbformat.read(path_of(chapter), 4).cells
    early = set(map(anchor, headings(cells[: cells.index(cell_of_terms(cells))])))
    terms = [term for term in entries(chapter, "term") if term.anchor in early]
    lines = [f"- [**{term.name}**](#{term.anchor}): {term.meaning}" for term in terms]
    return "\n".join(["## New terms\n", *lines])


def cell_of_terms(cells: list[NotebookNode]) -> NotebookNode:
    return next(cell for cell in cells if cell.source.startswith("## New terms"))


def page() -> str:
    def link(entry: Entry) -> str:
        target = f"../notebooks/{path_of(entry.chapter).name}#{entry.anchor}"
        return f"[{title_of(entry.chapter)}]({target})"

    def row(*cells: str) -> str:
        return f"| {' | '.join(cells)} |"

    symbols = [entry for chapter in CHAPTERS for entry in entries(chapter, "symbol")]
    terms = [entry for chapter in CHAPTERS for entry in entries(chapter, "term")]
    terms.sort(key=lambda term: term.name.casefold())
    frame = (SOURCES / "page.md").read_text(encoding="utf-8")
    return frame.replace(
        "SYMBOLS", "\n".join(row(s.name, s.book, s.meaning, link(s)) for s in symbols)
    ).replace("TERMS", "\n".join(row(f"**{t.name}**", t.meaning, link(t)) for t in terms))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, metavar="NOTEBOOK")
    named = [path.resolve() for path in parser.parse_args().notebooks]
    for chapter in CHAPTERS:
        if not named or path_of(chapter) in named:
            notebook = nbformat.read(path_of(chapter), 4)
            cell_of_terms(notebook.cells).source = list_of_terms(chapter)
            nbformat.write(notebook, path_of(chapter))
    if not named:
        PAGE.write_text(page(), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
