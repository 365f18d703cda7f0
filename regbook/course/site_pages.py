"""The web edition's pages in Markdown, laid out as the project is, so that its links hold."""

import re
import shutil
from base64 import b64decode
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from html import escape
from pathlib import Path
from urllib.parse import unquote

import nbformat
from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat import NotebookNode

from regbook.course.screen import Screen

STILL = "A still picture: this explorer was not recorded. To move it, run the notebook."
NEEDS = re.compile(r"\A%%needs .*\n")
RUN_ALL = re.compile(r"(?:(?<=\. )|(?<=\.\n)|^)[^.#]*?\bRun\s+All\b[^.]*\.\s?", re.MULTILINE)
LOCAL_LINK = re.compile(r"(?<=\]\()(?P<path>[\w./-]*)(?:#(?P<heading>[^\s()]+))?(?=\))")
TERMINAL_COLOURS = re.compile(r"\x1b\[[\d;]*m")


Menus = dict[str, dict[str, Path]]  # Under each title, the pages' names and their sources.
Screens = Mapping[Path, list[Screen]]


def contents(project: Path, solutions: bool, added: Sequence[Path]) -> Menus:
    """List the site's pages."""

    def named(*patterns: str) -> dict[str, Path]:
        paths = sorted(path for pattern in patterns for path in project.glob(pattern))
        return {path.relative_to(project).with_suffix("").as_posix(): path for path in paths}

    own = {f"course/{default_slugify(path.stem)}": path.expanduser().resolve() for path in added}
    for path in own.values():
        if path.suffix != ".ipynb" or not path.is_file():
            raise ValueError(f"There is no notebook {path}.")
    if len(own) < len(added):
        raise ValueError("Two of the added notebooks have the same name. Rename one.")
    readme = (project / "README.md").read_text(encoding="utf-8")
    manual = named("docs/*.md", "CHANGELOG.md").items()
    menus = {
        "Course": own,
        "Notebooks": named("notebooks/*.ipynb"),
        "Exercises": named("notebooks/exercises/*.ipynb"),
        "Solutions": named("notebooks/solutions/*.ipynb") if solutions else {},
        "Manual": dict(sorted(manual, key=lambda page: readme.rfind(f"{page[0]}.md"))),
    }
    return {title: pages for title, pages in menus.items() if pages}


def write_pages(project: Path, source: Path, menus: Menus, screens: Screens) -> None:
    """Write a page in `source` for the README, each page of the manual and each notebook."""
    shutil.copytree(project / "docs", source / "docs", copy_function=shutil.copyfile)
    shutil.copyfile(project / "LICENSE", source / "LICENSE")
    (source / "static").mkdir()
    for pages in menus.values():
        for name, path in pages.items():
            page = source / f"{name}.md"
            page.parent.mkdir(exist_ok=True)
            if path.suffix == ".md":
                _write(page, path.read_text(encoding="utf-8"))
            else:
                _write(page, _notebook(path, page, source, screens.get(path, [])))
    front = _front_page(project, source, menus["Notebooks"], screens)
    _write(source / "index.md", "\n\n".join([front, *map(_menu, menus, menus.values())]))


def _front_page(project: Path, source: Path, notebooks: dict[str, Path], screens: Screens) -> str:
    """The README, with the start page's first explorer in place of its picture."""
    title, *rest = (project / "README.md").read_text(encoding="utf-8").split("\n\n")
    name, path = next(iter(notebooks.items()))
    welcome = f'<p><a class="start" href="{escape(name)}.html">Start reading</a></p>'
    for screen in [screen for screen in screens.get(path, []) if screen.recording][:1]:
        welcome = f"<p><b>{screen.question}</b></p>{_player(screen, source, '')}{welcome}"
    parts = [title, _fenced("{raw} html", welcome), *rest]
    return "\n\n".join(part for part in parts if not part.startswith("![") or not screens)


def _menu(title: str, pages: Iterable[str]) -> str:
    return _fenced("{toctree}", "\n".join([":hidden:", f":caption: {title}", "", *pages]))


def _write(page: Path, text: str) -> None:
    """Write a page, pointing its links to notebooks and the README at their pages."""
    page.write_text(LOCAL_LINK.sub(_site_link, text), encoding="utf-8")


def _site_link(link: re.Match[str]) -> str:
    path = re.sub(r"\.ipynb$", ".md", link["path"]).replace("../README.md", "../index.md")
    return path + (f"#{default_slugify(unquote(link['heading']))}" if link["heading"] else "")


def _notebook(path: Path, page: Path, source: Path, screens: list[Screen]) -> str:
    copy, parts = page.with_name(f"files-{page.stem}") / f"{page.stem}.ipynb", []
    copy.parent.mkdir()
    shutil.copyfile(path, copy)
    cells = nbformat.read(path, as_version=4).cells
    up = "../" * (len(page.relative_to(source).parts) - 1)
    for place, cell in enumerate(cells):
        if cell.cell_type == "markdown":
            parts.append(RUN_ALL.sub("", cell.source))
        elif cell.cell_type == "code":
            parts.append(_fenced("python", NEEDS.sub("", cell.source)))
            recorded = [s for s in screens if s.place == place and s.recording]
            outputs = [o for o in cell.outputs if not (recorded and _is_explorer(o))]
            parts += [_output(o, cell.metadata.get("alt", ""), page.parent) for o in outputs]
            parts += [_fenced("{raw} html", _player(screen, source, up)) for screen in recorded]
    text = "\n\n".join(parts).strip()
    title, _, body = text.partition("\n") if text.startswith("# ") else (f"# {path.stem}", "", text)
    offer = f"{{download}}`Download this notebook <{copy.parent.name}/{copy.name}>`"
    return f"{title}\n\n{offer}\n\n{body}"


def _is_explorer(output: NotebookNode) -> bool:
    data = output.get("data", {})
    if "image/png" in data:  # A figure's text is only its size, between angle brackets.
        return not data.get("text/plain", "<").startswith("<")
    return "regbook-readout" in data.get("text/html", "")


def _player(screen: Screen, source: Path, up: str) -> str:
    """Save a recording as a script, which the page asks for when it comes into view."""
    name = f"explorer-{sha256(screen.recording.encode()).hexdigest()[:16]}"
    script = f'regbook.arrive("{name}", "{screen.recording}");'
    (source / "static" / f"{name}.js").write_text(script, encoding="utf-8")
    data = f'data-name="{name}" data-src="{up}_static/{name}.js" data-alt="{escape(screen.alt)}"'
    waiting = "<noscript>This explorer needs JavaScript.</noscript>"
    return f'<div class="regbook-player" {data}>{waiting}</div>'


def _output(output: NotebookNode, alt: str, pictures: Path) -> str:
    """Return an output in the richest form that needs no kernel."""
    data = output.get("data", {})
    text = data.get("text/plain") or output.get("text") or "\n".join(output.get("traceback", []))
    if "image/png" in data:
        return _picture(output, alt, pictures)
    html = data.get("text/html") or f"<pre>{escape(TERMINAL_COLOURS.sub('', text))}</pre>"
    return _fenced("{raw} html", f'<div class="output">{html}</div>')


def _picture(output: NotebookNode, alt: str, folder: Path) -> str:
    """Save a picture. An explorer's text gives the numbers shown; a figure's, only its size."""
    png, is_still = b64decode(output.data["image/png"]), _is_explorer(output)
    name = f"{sha256(png).hexdigest()[:16]}.png"
    (folder / name).write_bytes(png)
    numbers = output.data.get("text/plain", "") if is_still else ""
    words = " ".join((alt or numbers or "The figure that the code above draws").split())
    options = [f":alt: |\n:  {words}"]
    if width := output.metadata.get("image/png", {}).get("width"):
        options.append(f":width: {int(width)}px")
    if not is_still:
        return _fenced(f"{{figure}} {name}", "\n".join(options))
    return _fenced(f"{{figure}} {name}", "\n".join([*options, ":figclass: still", "", STILL]))


def _fenced(kind: str, text: str) -> str:
    """Put text in a fence that no backticks within it can close."""
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return f"{fence}{kind}\n{text}\n{fence}"
