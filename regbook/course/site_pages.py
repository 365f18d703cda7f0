"""The site's pages as HTML, with their links, pictures, downloads and recordings in place."""

import gzip
import json
import re
from base64 import b64decode
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from hashlib import sha256
from html import escape
from io import BytesIO
from mimetypes import guess_extension
from pathlib import Path
from urllib.parse import quote

import nbformat
from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode
from PIL import Image, UnidentifiedImageError

from regbook.course.linked_files import book_page, content_of, local_links, relative_address
from regbook.course.rendering import ASSETS, HEADINGS, Cell, as_notebook, render, soup
from regbook.course.site_contents import Contents
from regbook.course.slides import explorer_screens
from regbook.paths import SHIPPED


class Pages:
    """Makes each page's `html`. The files that they point to go in the folder `extra`."""

    def __init__(
        self, contents: Contents, recorded: Mapping[Path, NotebookNode], extra: Path, wheel: str
    ) -> None:
        self._contents, self._recorded, self._extra, self._wheel = contents, recorded, extra, wheel
        sources = contents.pages | ({"index": contents.home} if contents.home else {})
        self._names = {path.resolve(): name for name, path in sources.items()}
        self.html = {name: self._page(name, path) for name, path in sources.items()}
        if contents.home is None:
            self.html["index"] = self._front_page()

    def _cells(self, name: str, path: Path) -> list[Cell]:
        """Only our own pages are cached, since others may be able to read the cache."""
        if path.suffix.lower() == ".md":
            notebook = as_notebook(path.read_text(encoding="utf-8-sig"))
        else:
            notebook = self._recorded.get(path) or nbformat.read(path, as_version=4)
        source = self._names[path.resolve()]  # The front page borrows a lesson's cells.
        is_ours = path == SHIPPED / f"{source}{path.suffix}" and "solutions/" not in source
        return render(notebook, partial(self._player, name), name if is_ours else "")

    def _page(self, name: str, path: Path) -> BeautifulSoup:
        page = soup("")
        for cell in self._cells(name, path):
            first = None if cell.is_code else cell.html.find(HEADINGS, recursive=False)
            if first is not None and cell.metadata.get("jp-MarkdownHeadingCollapsed"):
                first["data-collapsed"] = ""
            page.append(cell.html)
        _give_title_and_anchors(page, path)
        self._link(page, name, path)
        for image in page.find_all("img", src=re.compile("^data:image/")):
            self._store_picture(image, name)
        if path.suffix.lower() == ".ipynb" and page.h1:
            page.h1.insert_after(soup(self._offer(name, path)))
        return page

    def _front_page(self) -> BeautifulSoup:
        """Say what this is, show the first page's first explorer, and list the lessons."""
        contents = self._contents
        lessons = contents.menus.get("Notebooks") or contents.menus["Lessons"]
        name, path = next(iter(lessons.items()))
        screens = explorer_screens(self._cells("index", path))
        playable = (
            s for s in screens if "regbook-player" in s.content[0].get_attribute_list("class")
        )
        explorer = next((f"<p><b>{s.title}</b></p>{s.content[0]}" for s in playable), "")
        titles = {lesson: self.html[lesson].select("h1")[0].get_text() for lesson in lessons}
        parts = {
            "title": escape(contents.title),
            "explorer": explorer,
            "first": quote(name),
            "lessons": "".join(
                f'<li><a href="{quote(lesson)}.html">{escape(title)}</a></li>'
                for lesson, title in titles.items()
            ),
        }
        return soup((ASSETS / "front.html").read_text(encoding="utf-8").format(**parts))

    def _link(self, page: Tag, name: str, source: Path) -> None:
        """Point links at pages and copied files. One to an absent page keeps only its words."""
        for link in list(local_links(page, source)):
            target = self._names.get(link.path) or book_page(link.path)
            if target in self._names.values():
                fragment = f"#{link.fragment}" if link.fragment else ""
                link.point_to(relative_address(f"{target}.html", name) + fragment)
                continue
            is_withheld = target is not None or self._is_withheld(link.path)
            if is_withheld or (content := content_of(link, source)) is None:
                link.drop()
            else:
                link.point_to(self._store(content, link.path.name, name))

    def _is_withheld(self, path: Path) -> bool:
        """A course publishes only the pages that it lists, and no site an unlisted solution."""
        is_a_page = path.suffix.lower() in (".ipynb", ".md")
        return is_a_page and (self._contents.is_course or path.parent.name == "solutions")

    def _store(self, content: bytes, file_name: str, page: str) -> str:
        """Save a file in the site, and return its address from a page."""
        path = self._extra / "_files" / sha256(content).hexdigest()[:12] / file_name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return relative_address(path.relative_to(self._extra).as_posix(), page)

    def _store_picture(self, image: Tag, page: str) -> None:
        """Save a picture as a file, and keep its room free while it loads."""
        kind, is_encoded, encoded = str(image["src"]).removeprefix("data:").partition(";base64,")
        if not is_encoded:
            return
        content = b64decode(encoded)
        image["src"] = self._store(content, f"picture{guess_extension(kind) or ''}", page)
        with suppress(UnidentifiedImageError):
            width, height = Image.open(BytesIO(content)).size
            if "width" not in image.attrs and "height" not in image.attrs:
                image["width"] = str(width)
            image["style"] = f"aspect-ratio: {width} / {height}; {image.get('style', '')}"
            image["loading"] = "lazy"

    def _player(self, page: str, recording: str, alt: str) -> str:
        """Save a recording as a script, which the page asks for when it comes into view."""
        name = f"explorer-{sha256(recording.encode()).hexdigest()[:16]}"
        script = f'regbook.arrive("{name}", "{recording}");'
        address = self._store(script.encode(), f"{name}.js", page)
        data = {"name": name, "src": address, "alt": alt, "outline": _outline(recording)}
        attributes = " ".join(f'data-{key}="{escape(value)}"' for key, value in data.items())
        waiting = "<noscript>This explorer needs JavaScript.</noscript>"
        return f'<div class="regbook-player" {attributes}>{waiting}</div>'

    def _offer(self, name: str, path: Path) -> str:
        """Offer the download, with the commands that run it and any solutions."""
        *_, folder, stem = "", "", *name.split("/")
        file = f"{stem}-{folder}.ipynb" if folder in ("exercises", "solutions") else f"{stem}.ipynb"
        solutions = name.replace("/exercises/", "/solutions/")
        has_solutions = solutions != name and solutions in self._contents.pages
        link = (
            f' · <a href="{relative_address(solutions, name)}.html">Solutions</a>'
            if has_solutions
            else ""
        )
        offer = (ASSETS / "offer.html").read_text(encoding="utf-8")
        address = self._store(path.read_bytes(), file, name)
        wheel = relative_address(self._wheel, name)
        return offer.format(address=address, file=file, solutions=link, wheel=wheel)


def _give_title_and_anchors(page: BeautifulSoup, source: Path) -> None:
    """A Markdown file's anchors are GitHub's, and a notebook's are JupyterLab's."""
    first = page.select_one(".cell > *")
    if first is None or first.name != "h1":
        page.insert(
            0, soup(f'<div class="text_cell"><h1 id="top">{escape(source.stem)}</h1></div>')
        )
    seen: Counter[str] = Counter()
    for heading in page.find_all(HEADINGS, id=True):
        anchor = str(heading["id"])
        if source.suffix.lower() == ".md":
            anchor = re.sub(r"[^\w-]", "", anchor.lower())
        heading["id"] = f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor or "section"
        seen[anchor] += 1


def _outline(recording: str) -> str:
    """A recording's controls and first numbers, from which the player can take its full height."""
    whole = json.loads(gzip.decompress(b64decode(recording)))
    start = 0
    for control in whole["controls"]:
        start = start * len(control["written"]) + control["start"]
        shown = control["written"] if control["menu"] else [control["written"][control["start"]]]
        control.update(written=shown, numbers=[], start=0)
    return json.dumps(
        whole | {"texts": [whole["texts"][whole["frames"][start][0]]], "frames": [[0]]}
    )
