"""Running notebooks to record their explorers, each with the question and notes around it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode, v4

from regbook.book.running import Run, execute, read_cleared
from regbook.common.progress import progress
from regbook.course.screen import RECORDING, Screen

QUESTION = re.compile(r"Explore: *(.+)")
HEADING = re.compile(r"^#+ +(.+)$", re.MULTILINE)
TRY_THIS = re.compile(r"\*\*Try this\.\*\*.*?(?=\n\n(?![-*] |\d+\. )|\n#|\Z)", re.DOTALL)
NUMBER = re.compile(r"(?<![\w.,])[-−]?\d[\d,]*(?:\.\d+)?(?![\w%]|\.\d)")
REFERENCE = re.compile(r"(?:Section|Chapter|Figure|Table)s?\s[\d.]+(?: and [\d.]+)?|\(\d+\.\d+\)")
MAKES_EXPLORER = re.compile(r"\bexplore\.\w+\(|\bExplorer\(")
_IN_KERNEL = "__import__('importlib').import_module('regbook.course.in_kernel')"
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable("image").use(dollarmath_plugin)


def record_notebooks(paths: Sequence[Path]) -> list[list[Screen]]:
    """Run each notebook as far as its last explorer. An error stops only its own cell."""
    sources = [read_cleared(path).notebook.cells for path in paths]
    runs = [Run(path, _script(path, cells)) for path, cells in zip(paths, sources, strict=True)]
    with progress(label="Recording", total=sum(len(run.notebook.cells) for run in runs)) as bar:
        execute([run for run in runs if run.notebook.cells], after_cell=bar.update)
    return [list(_screens(cells, run)) for cells, run in zip(sources, runs, strict=True)]


def _script(path: Path, cells: list[NotebookNode]) -> NotebookNode:
    likely, script = _may_show_explorers(cells), []
    for place, cell in enumerate(cells[: max(likely, default=-1) + 1]):
        if place in likely:
            numbers = _numbers_in(" ".join(_around(cells, place)[1:]))
            script.append(v4.new_code_cell(f"{_IN_KERNEL}.named[:] = {numbers!r}"))
        if cell.cell_type == "code":
            metadata = {"place": place, "tags": ["raises-exception"]}
            script.append(v4.new_code_cell(cell.source, metadata=metadata))
    begin = v4.new_code_cell(f"{_IN_KERNEL}.begin({str(path.parent)!r})")
    return v4.new_notebook(cells=[begin, *script] if script else [])


def _may_show_explorers(cells: list[NotebookNode]) -> list[int]:
    """Find the cells that make an explorer, may hold one by name, or stand under a question."""
    names, places = set[str](), []
    for place, cell in enumerate(cells):
        if cell.cell_type != "code":
            continue
        lines = [line for line in cell.source.splitlines() if _is_about_explorers(line, names)]
        if lines or _around(cells, place)[0]:
            places.append(place)
        names |= {found[1] for line in lines if (found := re.match(r"(\w+) *=", line))}
        names |= set(re.findall(r"(?m)^def (\w+)", cell.source) if lines else ())
    return places


def _is_about_explorers(line: str, names: set[str]) -> bool:
    return bool(MAKES_EXPLORER.search(line) or names.intersection(re.findall(r"\w+", line)))


def _around(cells: list[NotebookNode], place: int) -> tuple[str, str, str]:
    """Return the question that a cell stands under, the words that follow it, and its task."""
    above = _prose(cells[:place])
    *_, heading, setting = ["", *HEADING.split(above)]
    asked = QUESTION.fullmatch(heading.strip())
    task = TRY_THIS.match(_prose(cells[place + 1 :][:1]))
    if not asked or TRY_THIS.search(setting):  # An earlier explorer has answered it.
        return "", "", task[0] if task else ""
    return asked[1], re.sub(r"\*This cell[^*]*\*", "", setting).strip(), task[0] if task else ""


def _prose(cells: list[NotebookNode]) -> str:
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown").strip()


def _numbers_in(text: str) -> list[float]:
    found = NUMBER.findall(REFERENCE.sub("", text))
    return sorted({float(number.replace(",", "").replace("−", "-")) for number in found})


def _screens(cells: list[NotebookNode], run: Run) -> Iterator[Screen]:
    likely, errors = _may_show_explorers(cells), dict[int, str]()
    for number, cell in enumerate(run.notebook.cells, start=1):
        if (place := cell.metadata.get("place")) is None:
            continue
        shown = [o.data[RECORDING] for o in cell.outputs if RECORDING in o.get("data", {})]
        raised = [f"{o.ename}: {o.evalue}" for o in cell.outputs if o.output_type == "error"]
        if run.failure and number >= run.failure.cell:
            raised = [f"The notebook stopped: {run.failure.reason}."]
        if raised:
            errors[place] = raised[0]
            only_prepares = place + 1 in likely and not MAKES_EXPLORER.search(cell.source)
            if place in likely and not only_prepares:
                shown.append({"failure": _with_its_cause(raised[0], cells, errors)})
        question, setting, task = _around(cells, place) if shown else ("", "", "")
        title = question or ["Explore", *HEADING.findall(_prose(cells[:place]))][-1]
        # A lone letter is a symbol, such as k or λ, whose capital would mean something else.
        title = re.sub(r"^[a-z](?=[a-z])", lambda first: first[0].upper(), title.strip())
        notes = _MARKDOWN.render(f"{setting}\n\n{task}")
        alt = cells[place].metadata.get("alt", "")
        for result in shown:
            yield Screen(place, _MARKDOWN.renderInline(title), notes, alt, **result)


def _with_its_cause(error: str, cells: list[NotebookNode], errors: dict[int, str]) -> str:
    """Follow a missing name back to the cell that failed to make it."""
    *earlier, _ = errors
    if missing := re.match(r"NameError: name '(\w+)'", error):
        makes = re.compile(
            rf"(?m)^(?:[\w, ]*\b{missing[1]}\b[\w, ]*=|(?:def|import|from) .*\b{missing[1]}\b)"
        )
        for place in reversed(earlier):
            if makes.search(cells[place].source):
                before = {p: text for p, text in errors.items() if p <= place}
                cause = _with_its_cause(errors[place], cells, before)
                return f"{error}\nThe cell that makes {missing[1]} failed: {cause}"
    return error
