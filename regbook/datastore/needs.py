"""`%%needs NAME`: the first line of a cell that is skipped while its data are lacking."""

import ast
import sys
from typing import Any

SOME_SKIPPED = "The cells that open with %%needs will be skipped. The rest will run."

_at_hand: dict[str, bool] = {}


def register(at_hand: dict[str, bool]) -> None:
    """Note which data sets are at hand, and teach a running IPython the magic."""
    _at_hand.update(at_hand)
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.register_magic_function(lambda line, cell: _needs(shell, line, cell), "cell", "needs")


def _needs(shell: Any, line: str, cell: str) -> Any:
    wanted = line.strip()
    found = [is_there for name, is_there in _at_hand.items() if name.startswith(wanted)]
    if not wanted or not found:
        raise ValueError(f"%%needs takes a name that rb.require was given; got {wanted!r}.")
    if not all(found):
        print(f"Skipped: this cell needs the {wanted} data. The first cell says how to get them.")
        return None
    # Unlike shell.run_cell, this lets an error stop Run All, and gives the value to this cell.
    source = shell.transform_cell(cell)
    file, tree = shell.compile.cache(source), ast.parse(source)
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, file, "exec"), shell.user_ns)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), file, "eval"), shell.user_ns)
    return None
