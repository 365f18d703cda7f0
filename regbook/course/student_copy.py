"""A solved notebook without its solutions, for the exercises and for homework.

Cells tagged `solution` are left out. Where an answer needs something that they define, a stub takes
their place: `name = ...`, or a function with its signature and docstring.
"""

import ast
import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import groupby

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode, v4

BLANK = "# Your work here."
WRITE_HERE = "*Double-click here, and write your answer.*"


def student_copy(solved: NotebookNode, *, with_writing: bool = False) -> NotebookNode:
    """Return the notebook, not yet run. `with_writing` leaves room for each written answer."""
    runs = [(hidden, list(cells)) for hidden, cells in groupby(solved.cells, _is_solution)]
    kept: list[NotebookNode] = []
    for (is_hidden, cells), (_, following) in zip(runs, [*runs[1:], (False, [])], strict=True):
        if not is_hidden:
            kept += map(_without_answers, cells)
            continue
        if code := [cell.source for cell in cells if cell.cell_type == "code"]:
            later = [cell.source for cell in following if cell.cell_type == "code"]
            kept.append(v4.new_code_cell(_stubs(code, later) or BLANK))
        if with_writing and len(code) < len(cells):
            kept.append(v4.new_markdown_cell(WRITE_HERE))
    known = {key: solved.metadata.get(key) for key in ("kernelspec", "language_info")}
    return v4.new_notebook(cells=kept, metadata={k: deepcopy(v) for k, v in known.items() if v})


def as_python(source: str) -> str:
    """Return a cell's code, with any of IPython's magics written as calls."""
    try:
        ast.parse(source)
    except SyntaxError:
        return TransformerManager().transform_cell(source)
    return source


def replaced(source: str, changes: dict[ast.expr, str]) -> str:
    """Put new text in place of some expressions, and keep every comment."""
    lines = source.encode().splitlines(keepends=True)  # ast counts columns in bytes.
    for node in sorted(changes, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
        lines[first : last + 1] = [before + changes[node].encode() + after]
    return b"".join(lines).decode()


def _is_solution(cell: NotebookNode) -> bool:
    return "solution" in map(str.casefold, cell.metadata.get("tags", []))


def _answers(source: str) -> Iterator[tuple[ast.Call, ast.expr]]:
    """Yield each call that checks an answer or hands one in, with the answer's expression."""
    for call in ast.walk(ast.parse(as_python(source))):
        if isinstance(call, ast.Call) and _name_of(call) in ("check_answer", "hand_in"):
            named = (each.value for each in call.keywords if each.arg in ("answer", "value"))
            yield from ((call, answer) for answer in [*call.args[1:2], *named])


def _name_of(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _without_answers(cell: NotebookNode) -> NotebookNode:
    """Copy a cell's text alone. An answer that is worked out within its call becomes `...`."""
    if cell.cell_type != "code":
        pictures = {"attachments": cell.attachments} if cell.get("attachments") else {}
        make = v4.new_raw_cell if cell.cell_type == "raw" else v4.new_markdown_cell
        return make(cell.source, **pictures)
    worked = {a: "..." for _, a in _answers(cell.source) if not isinstance(a, ast.Name)}
    return v4.new_code_cell(replaced(as_python(cell.source), worked) if worked else cell.source)


def _stubs(hidden: list[str], later: list[str]) -> str:
    """A stub for each name that later cells pass as an answer; then any hidden `hand_in`."""
    statements = [each for source in hidden for each in ast.parse(as_python(source)).body]
    definitions = {s.name: s for s in statements if isinstance(s, ast.FunctionDef | ast.ClassDef)}
    handed_in = [pair for s in hidden for pair in _answers(s) if _name_of(pair[0]) == "hand_in"]
    answers = [answer for source in later for _, answer in _answers(source)]
    passed = [*(answer for _, answer in handed_in), *answers]
    nodes = (node for statement in statements for node in ast.walk(statement))
    assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    wanted = dict.fromkeys(answer.id for answer in passed if isinstance(answer, ast.Name))
    for source in hidden:  # A magic such as %time holds its assignment as text.
        assigned.update(re.findall(r"(?m)^%\w+ +(\w+) *=", source))
    names = [name for name in wanted if name in assigned or name in definitions]
    stubs = [_emptied(definitions[n]) if n in definitions else f"{n} = ..." for n in names]
    stubs += [_without_answers(v4.new_code_cell(ast.unparse(c))).source for c, _ in handed_in]
    return ("\n\n\n" if definitions.keys() & names else "\n").join(stubs)


def _emptied(definition: ast.FunctionDef | ast.ClassDef) -> str:
    """Keep the signatures and docstrings of a function, or of a class and its methods."""
    stub = deepcopy(definition)
    for node in ast.walk(stub):
        if isinstance(node, ast.FunctionDef):
            docstring = node.body[:1] if ast.get_docstring(node) else []
            node.body = [*docstring, *ast.parse("raise NotImplementedError").body]
    return ast.unparse(stub)
