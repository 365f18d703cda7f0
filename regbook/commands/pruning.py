"""Dropping the statements of a chapter that its explorers do not need, so that it starts quickly.

Reading code cannot reveal every side effect. So only the shipped chapters are pruned, and a test
compares each of their explorers with what the whole chapter gave.
"""

import ast

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

CHANGED_BY_USE = {"rng"}


def prune(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Keep the cells that make a screen and, working backwards, what changes a name they use."""
    needed: set[str] = set()
    for cell in reversed(cells):
        kept: list[ast.stmt] = []
        for statement in reversed(ast.parse(TransformerManager().transform_cell(cell.source)).body):
            if cell.metadata.screen or _changed(statement) & needed:
                kept.insert(0, statement)
                needed = needed - _replaced(statement) | _used(statement)
        cell.source = "\n".join(map(ast.unparse, kept))
    return [cell for cell in cells if cell.source]


def _names(node: ast.AST) -> list[ast.Name]:
    return [part for part in ast.walk(node) if isinstance(part, ast.Name)]


def _used(statement: ast.stmt) -> set[str]:
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    stored = [name for node in targets for name in _names(node) if isinstance(name.ctx, ast.Store)]
    return {name.id for name in _names(statement) if name not in stored}


def _replaced(statement: ast.stmt) -> set[str]:
    """Return the names whose earlier values are certainly lost."""
    if isinstance(statement, ast.Assign):
        return {target.id for target in statement.targets if isinstance(target, ast.Name)}
    return set()


def _changed(statement: ast.stmt) -> set[str]:
    """Return the names that are bound, or whose items or attributes are."""
    changed = _used(statement) & CHANGED_BY_USE
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            changed.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            changed.add(node.name)
        elif isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            changed |= {name.id for name in _names(node)}
    return changed
