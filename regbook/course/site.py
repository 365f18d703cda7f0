"""`regbook site`: the book, or a course, as a static site."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bs4 import Tag

from regbook.course.one_file import mathjax
from regbook.course.recordings import failures, recorded
from regbook.course.rendering import ASSETS, HEADINGS
from regbook.course.site_contents import Contents
from regbook.course.site_pages import Pages
from regbook.course.site_places import link_and_list
from regbook.course.wheel import write_wheel
from regbook.explore.engine import pages as engine

RECORD = ".regbook-site"  # lists the files of the last build, which the next one may replace


def build_site(folder: Path, contents: Contents, *, stills: bool = False) -> Path:
    """Build the site in `folder`, and return its front page.

    Unless `stills`, notebooks are run where they have explorers or no stored outputs. `folder` is
    new, empty or an earlier site, whose added files are kept.
    """
    _require_ours(folder)
    sources = [*contents.pages.values(), *filter(None, [contents.home])]
    notebooks = {} if stills else recorded([p for p in sources if p.suffix.lower() == ".ipynb"])
    for path, notebook in notebooks.items():
        if failed := failures(notebook):
            print(f"{path.name} has {len(failed)} explorers that could not be made. {failed[0]}")
    with TemporaryDirectory(prefix="regbook-site-") as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "html")
        (extra := source / "extra").mkdir(parents=True)
        solutions = {path.name for path in contents.menus.get("Solutions", {}).values()}
        pages = Pages(contents, notebooks, extra, write_wheel(extra, solutions).name).html
        _write_for_sphinx(source, contents, pages)
        options = ["--quiet", "--doctree-dir", str(Path(scratch, "doctrees"))]
        command = [sys.executable, "-P", "-m", "sphinx", *options, str(source), str(built)]
        if subprocess.run(command).returncode:
            raise OSError(f"Sphinx stopped with the error above. {folder} is unchanged.")
        _publish(built, folder)
    return (folder / "index.html").resolve()


def _write_for_sphinx(source: Path, contents: Contents, pages: dict[str, Any]) -> None:
    static = [mathjax(), engine.ASSETS / "typed.js", *engine.ASSETS.glob("player.*")]
    static += [*ASSETS.glob("cells.*"), *ASSETS.glob("site.*")]
    settings = {
        "title": escape(contents.title),  # The theme writes it as it stands.
        "menus": {caption: list(menu) for caption, menu in contents.menus.items()},
        "static": list(map(str, static)),
        "mathjax": mathjax().name,
    }
    files = {"settings.json": json.dumps(settings), "static/places.js": link_and_list(pages)}
    files |= {f"{name}.page": json.dumps(list(_parts(html))) for name, html in pages.items()}
    files["conf.py"] = Path(__file__).with_name("site_conf.py").read_text(encoding="utf-8")
    for name, text in files.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text, encoding="utf-8")


def _parts(page: Tag) -> Iterator[str | dict[str, Any]]:
    """Split a page at its headings. Only the first may be its title."""
    least_level = 1
    for cell in page.find_all(recursive=False):
        if "text_cell" not in cell.get_attribute_list("class"):
            yield str(cell)
            continue
        runs: Any = groupby(cell.children, lambda child: getattr(child, "name", None) in HEADINGS)
        for are_headings, children in runs:
            if not are_headings:
                html = "".join(c.decode() if c.name else c.output_ready() for c in children)
                yield (
                    f'<div class="cell text_cell rendered_html">{html}</div>'
                    if html.strip()
                    else ""
                )
            for heading in children if are_headings else ():
                level, least_level = max(int(heading.name[1]), least_level), 2
                collapsed = heading.has_attr("data-collapsed")
                yield {
                    "level": level,
                    "id": heading["id"],
                    "title": heading.get_text(),
                    "collapsed": collapsed,
                }


def _require_ours(folder: Path) -> None:
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Name a new or empty folder for the site.")
    held = [path for path in folder.glob("*") if path.name != ".git"]
    if held and not (folder / RECORD).is_file():
        raise ValueError(
            f"{folder} holds files that `regbook site` did not make. Name a new or empty folder."
        )


def _publish(built: Path, folder: Path) -> None:
    """Replace the last build's files with the new ones, and touch no others."""
    record = folder / RECORD
    recorded = set(record.read_text(encoding="utf-8").splitlines()) if record.exists() else set()
    present, new = _files_in(folder), _files_in(built)
    if in_the_way := sorted((present - recorded) & new):
        raise ValueError(
            f"The site needs the name {folder / in_the_way[0]}, which a file of yours has. Move it."
        )
    for name in present & recorded:
        (folder / name).unlink()
    folder.mkdir(parents=True, exist_ok=True)
    record.write_text("\n".join(sorted(new)), encoding="utf-8")
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(built / name, folder / name)


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
