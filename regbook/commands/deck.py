"""The notebook that a lecture runs: a source notebook's explorers, and the code behind them."""

import re
from pathlib import Path

from nbformat import NotebookNode, v4

from regbook.book.key import chapter_named, notebook_of
from regbook.book.running import read_cleared
from regbook.commands.pruning import prune
from regbook.paths import NOTEBOOKS

QUESTION = re.compile(r"^#+ +Explore: *(.+)$", re.MULTILINE)
HEADING = re.compile(r"^#+ +(.+)$", re.MULTILINE)
EXPLORER_CALL = re.compile(r"^(\w+\.)?explore\.\w+\(", re.MULTILINE)
TRY_THIS = "**Try this.**"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def find_notebook(name: str) -> Path:
    """Return the notebook that a chapter's number, `a`, `start` or a path stands for."""
    if name.lower().endswith(".ipynb"):
        path = Path(name).expanduser().resolve()
        if not path.is_file():
            raise ValueError(f"There is no notebook {path}.")
        return path
    try:
        chapter = "ch00" if name.lower() in ("0", "00", "start") else chapter_named(name)
    except ValueError as error:
        raise ValueError(f"{error} Or give start, or the path of an .ipynb file.") from None
    if found := notebook_of(chapter, NOTEBOOKS):
        return found
    raise ValueError(f"{NOTEBOOKS} has no notebook for {name!r}. Install regbook again.")


def deck_of(path: Path) -> NotebookNode:
    """Return the code up to the last explorer. Each explorer's cell has `screen` metadata."""
    cells = read_cleared(path).notebook.cells
    screens = {place: screen for place in range(len(cells)) if (screen := _screen(cells, place))}
    if not screens:
        raise ValueError(
            f"{path.name} has no explorer. One is a cell that ends in a call such as "
            "rb.explore.knn(...), under a heading such as '### Explore: how large should k be?'."
        )
    code = [
        v4.new_code_cell(cell.source, metadata={"screen": screens.get(place)})
        for place, cell in enumerate(cells[: max(screens) + 1])
        if cell.cell_type == "code"
    ]
    if path.parent == NOTEBOOKS:
        code = prune(code)
    for number, cell in enumerate(code):
        cell.source += f"\n# {number}"  # Identical cells would pass for one that is run again.
    begin = f"__import__('regbook.commands.screen').commands.screen.begin({str(path.parent)!r})"
    metadata = {"kernelspec": KERNEL, "title": path.stem}
    return v4.new_notebook(cells=[v4.new_code_cell(begin), *code], metadata=metadata)


def _screen(cells: list[NotebookNode], place: int) -> dict[str, str] | None:
    """Return the question and the notes for the cell at `place`, if it shows an explorer."""
    if cells[place].cell_type != "code":
        return None
    above, below = _prose(cells[:place][-1:]), _prose(cells[place + 1 :][:1])
    if asked := list(QUESTION.finditer(above)):
        question, setting = asked[-1][1], above[asked[-1].end() :]
    elif EXPLORER_CALL.search(cells[place].source):
        question, setting = ["Explore", *HEADING.findall(_prose(cells[:place]))][-1], ""
    else:
        return None
    task = HEADING.split(below)[0] if below.startswith(TRY_THIS) else ""
    # A lone letter is a symbol, such as k or λ, whose capital would mean something else.
    question = re.sub(r"^[a-z](?=[a-z])", lambda first: first[0].upper(), question.strip())
    return {"question": question, "notes": f"{setting.strip()}\n\n{task}".strip()}


def _prose(cells: list[NotebookNode]) -> str:
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown").strip()
