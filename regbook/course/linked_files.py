"""The files beside a notebook that its links and pictures point to."""

import mimetypes
import posixpath
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from bs4 import Tag

from regbook.paths import NOTEBOOKS

MOST_BYTES = 100_000_000  # of one linked file


class Link(NamedTuple):
    """A `tag` whose `attribute` points to a `path`, and perhaps to a `fragment` within it."""

    tag: Tag
    attribute: str
    path: Path
    fragment: str

    def point_to(self, address: str) -> None:
        """Change where it leads."""
        self.tag[self.attribute] = address

    def drop(self) -> None:
        """Keep only its words."""
        if self.tag.name == "a":
            self.tag.unwrap()
        else:
            self.tag.replace_with(f"[{self.tag.get('alt') or self.path.name}]")


def local_links(html: Tag, source: Path) -> Iterator[Link]:
    """Yield the links and pictures whose addresses are relative to the file `source`."""
    for tag in html.find_all(lambda tag: ("href" if tag.name == "a" else "src") in tag.attrs):
        attribute = "href" if tag.name == "a" else "src"
        address = urlsplit(str(tag[attribute]))
        if address.path and not (address.scheme or address.netloc or address.path[0] in "/\\"):
            path = (source.parent / unquote(address.path)).resolve()
            yield Link(tag, attribute, path, address.fragment)


def relative_address(target: str, page: str) -> str:
    """Return the link from one page of a site to a file in it."""
    return quote(posixpath.relpath(f"/{target}", f"/{posixpath.dirname(page)}"))


def book_page(path: Path) -> str | None:
    """Name the notebook of ours that a path stands for, wherever a reader keeps their copy."""
    folder = f"{path.parent.name}/" if path.parent.name in ("exercises", "solutions") else ""
    is_ours = path.suffix == ".ipynb" and (NOTEBOOKS / folder / path.name).is_file()
    return f"notebooks/{folder}{path.stem}" if is_ours else None


def content_of(link: Link, source: Path) -> bytes | None:
    """Read a linked file, or say why it is left out."""
    path, problem = link.path, ""
    if not path.is_file():
        problem = "there is no such file"
    elif any(part.startswith(".") for part in set(path.parts) - set(source.parts)):
        problem = "hidden files are never published"
    elif path.stat().st_size > MOST_BYTES:
        problem = f"it is over {MOST_BYTES // 10**6} MB"
    if problem:
        print(f"{source.name} links to {path.name}, which is left out: {problem}.")
    return None if problem else path.read_bytes()


def embed_files(html: Tag, source: Path) -> None:
    """Put each linked file inside the page. A link to another chapter keeps only its words."""
    for link in list(local_links(html, source)):
        if link.path == source:
            link.point_to(f"#{link.fragment}")
        elif book_page(link.path) or (content := content_of(link, source)) is None:
            link.drop()
        else:
            kind = mimetypes.guess_type(link.path)[0] or "application/octet-stream"
            link.point_to(f"data:{kind};base64,{b64encode(content).decode()}")
            if link.tag.name == "a":
                link.tag["download"] = link.path.name
    for image in html.select("img[src^='http']"):
        print(f"{source.name} shows {image['src']}, which needs a network. Save a copy.")
