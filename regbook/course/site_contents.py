"""Which pages a site has: the whole book, or what a course's file lists."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from regbook.course.chapters import shipped_notebook
from regbook.course.linked_files import book_page
from regbook.paths import NOTEBOOKS, SHIPPED

Pages = dict[str, Path]  # Each page's name in the site, and its source.

FOR_STUDENTS = "glossary r-to-python your-own-data libraries big-data differences data api"
_KINDS = {"title": str, "home": str, "pages": list, "exercises": list, "solutions": list}


@dataclass(frozen=True)
class Contents:
    """A site's `title`, its `menus` of pages, and the source of its front page, if not our own."""

    title: str
    menus: dict[str, Pages]
    home: Path | None = None
    is_course: bool = False

    @property
    def pages(self) -> Pages:
        """Every page but the front one."""
        return {name: path for menu in self.menus.values() for name, path in menu.items()}


def book_contents(project: Path, solutions: bool, added: Sequence[Path]) -> Contents:
    """List the book and its manual, after any notebooks that are added."""

    def named(*patterns: str) -> Pages:
        paths = sorted(path for pattern in patterns for path in project.glob(pattern))
        return {path.relative_to(project).with_suffix("").as_posix(): path for path in paths}

    readme = (project / "README.md").read_text(encoding="utf-8")
    manual = named("README.md", "docs/*.md", "CHANGELOG.md").items()
    menus = {
        "Course": _named([(_own_name(path), _existing(path)) for path in added]),
        "Notebooks": named("notebooks/*.ipynb"),
        "Exercises": named("notebooks/exercises/*.ipynb"),
        "Solutions": named("notebooks/solutions/*.ipynb") if solutions else {},
        "Manual": dict(sorted(manual, key=lambda page: readme.rfind(f"{page[0]}.md"))),
    }
    return Contents("regbook", {title: pages for title, pages in menus.items() if pages})


def course_contents(file: Path) -> Contents:
    """Read a course's file. Its paths start from its own folder."""
    settings, folder = _settings(file), file.expanduser().resolve().parent

    def page(entry: Any, kind: str = "") -> tuple[str, Path]:
        if Path(str(entry)).suffix.lower() in (".ipynb", ".md"):
            path = _existing(folder / Path(entry).expanduser())
        elif not (path := NOTEBOOKS / kind / shipped_notebook(str(entry)).name).is_file():
            raise ValueError(
                f"{file.name} lists {entry!r} under {kind}, but that notebook has no {kind}."
            )
        return book_page(path) or _own_name(path), path

    manual = (SHIPPED / "docs" / f"{name}.md" for name in FOR_STUDENTS.split())
    menus = {
        "Lessons": _named([page(entry) for entry in settings["pages"]]),
        "Exercises": _named([page(entry, "exercises") for entry in settings.get("exercises", [])]),
        "Solutions": _named([page(entry, "solutions") for entry in settings.get("solutions", [])]),
        "Reference": {f"docs/{path.stem}": path for path in manual if path.is_file()},
    }
    _named([entry for menu in menus.values() for entry in menu.items()])
    home = _existing(folder / Path(settings["home"]).expanduser()) if "home" in settings else None
    menus = {title: pages for title, pages in menus.items() if pages}
    return Contents(settings.get("title", "Regression"), menus, home, is_course=True)


def _settings(file: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(file.expanduser().read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ValueError(
            f"{file.name} is not TOML in UTF-8: {error}. Put text in quotation marks, and write "
            "paths with forward slashes."
        ) from None
    for key, value in settings.items():
        if key not in _KINDS:
            raise ValueError(f"{file.name} has the key {key!r}. The keys are {', '.join(_KINDS)}.")
        if not isinstance(value, _KINDS[key]):
            wanted = "a list, such as [1, 2]" if _KINDS[key] is list else "text in quotation marks"
            raise ValueError(f"In {file.name}, {key} must be {wanted}; got {value!r}.")
    if not settings.get("pages"):
        raise ValueError(
            f'{file.name} lists no pages. Add a line such as pages = [1, "week2.ipynb"].'
        )
    return settings


def _existing(path: Path) -> Path:
    path = path.expanduser().resolve()
    if path.suffix.lower() not in (".ipynb", ".md") or not path.is_file():
        raise ValueError(f"There is no notebook or Markdown file {path}.")
    return path


def _own_name(path: Path) -> str:
    return "course/" + (re.sub(r"\W+", "-", path.stem.lower()).strip("-") or "page")


def _named(entries: list[tuple[str, Path]]) -> Pages:
    pages: Pages = {}
    for name, path in entries:
        if name in pages:
            raise ValueError(f"Two pages would have the name of {path.name}. Rename or remove one.")
        pages[name] = path
    return pages
