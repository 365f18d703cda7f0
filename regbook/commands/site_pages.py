"""The web edition's pages in Markdown, laid out as the project is, so that its links hold."""

import re
import shutil
from base64 import b64decode
from hashlib import sha256
from html import escape
from pathlib import Path
from urllib.parse import unquote

import nbformat
from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat import NotebookNode

STILL = "A still picture. To move the controls, open this notebook with `regbook lab`."
LOCAL_LINK = re.compile(r"(?<=\]\()(?P<path>[\w./-]*)(?:#(?P<heading>[^\s()]+))?(?=\))")
TERMINAL_COLOURS = re.compile(r"\x1b\[[\d;]*m")


def write_pages(project: Path, source: Path, solutions: bool) -> None:
    """Write a page in `source` for the README, each page of the manual and each notebook."""
    shutil.copytree(project / "docs", source / "docs", copy_function=shutil.copyfile)
    shutil.copyfile(project / "LICENSE", source / "LICENSE")
    readme = (project / "README.md").read_text(encoding="utf-8")
    manual = [*_names(project, "docs/*.md"), *_names(project, "CHANGELOG.md")]
    sections = {
        "Notebooks": _names(project, "notebooks/*.ipynb"),
        "Manual": sorted(manual, key=readme.rfind),  # in the README's order
        "Exercises": _names(project, "notebooks/exercises/*.ipynb"),
        "Solutions": _names(project, "notebooks/solutions/*.ipynb") if solutions else [],
    }
    for names in sections.values():
        for name in names:
            page = (source / name).with_suffix(".md")
            page.parent.mkdir(exist_ok=True)
            _write(page, _markdown(project / name, page.parent))
    menus = [_menu(title, names) for title, names in sections.items() if names]
    _write(source / "index.md", "\n\n".join([readme, *menus]))


def _names(project: Path, pattern: str) -> list[str]:
    return sorted(path.relative_to(project).as_posix() for path in project.glob(pattern))


def _menu(title: str, names: list[str]) -> str:
    pages = [name.rpartition(".")[0] for name in names]
    return _fenced("{toctree}", "\n".join([":hidden:", f":caption: {title}", "", *pages]))


def _write(page: Path, text: str) -> None:
    """Write a page, pointing its links to notebooks and the README at their pages."""
    page.write_text(LOCAL_LINK.sub(_site_link, text), encoding="utf-8")


def _site_link(link: re.Match[str]) -> str:
    path = re.sub(r"\.ipynb$", ".md", link["path"]).replace("../README.md", "../index.md")
    return path + (f"#{default_slugify(unquote(link['heading']))}" if link["heading"] else "")


def _markdown(path: Path, pictures: Path) -> str:
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    parts = []
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown":
            parts.append(cell.source)
        elif cell.cell_type == "code":
            parts.append(_fenced("python", cell.source))
            parts += [_output(output, pictures) for output in cell.outputs]
    return "\n\n".join(parts)


def _output(output: NotebookNode, pictures: Path) -> str:
    """Return an output in the richest form that needs no kernel."""
    data = output.get("data", {})
    text = data.get("text/plain") or output.get("text") or "\n".join(output.get("traceback", []))
    if "image/png" in data:
        return _picture(b64decode(data["image/png"]), text, pictures)
    html = data.get("text/html") or f"<pre>{escape(TERMINAL_COLOURS.sub('', text))}</pre>"
    return _fenced("{raw} html", f'<div class="output">{html}</div>')


def _picture(png: bytes, text: str, folder: Path) -> str:
    """Save a picture. An explorer's text gives the numbers shown; a figure's, only its size."""
    name = f"{sha256(png).hexdigest()[:16]}.png"
    (folder / name).write_bytes(png)
    if text.startswith("<Figure"):
        return _fenced(f"{{figure}} {name}", ":alt: The figure that the code above draws")
    alt = " ".join(text.split())
    return _fenced(f"{{figure}} {name}", f":alt: |\n:  {alt}\n:figclass: still\n\n{STILL}")


def _fenced(kind: str, text: str) -> str:
    """Put text in a fence that no backticks within it can close."""
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return f"{fence}{kind}\n{text}\n{fence}"
