"""Imports go one way."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "regbook"

# Each part may import those before it, and none after.
ORDER = [
    "paths",
    "common",
    "datastore",
    "formula",
    "models.base",
    "models.regression",
    "models.classification",
    "models.inference",
    "models.neighbours",
    "models.assessment",
    "models.shrinkage",
    "models.selection",
    "models.trees",
    "models.big",
    "simulate",
    "plot",
    "explore",
    "book",
    "exercises",
    "course",
    "cli",
    "__main__",
]


def part_of(module):
    names = module.removeprefix("regbook.").split(".")
    return ".".join(names[:2]) if names[0] == "models" else names[0]


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): set(imports_of(path))
    for path in sorted(PACKAGE.rglob("*.py"))
    if path.name != "__init__.py"
}


def test_no_part_imports_a_later_one():
    backwards = [
        f"{module} imports {name}"
        for module, names in MODULES.items()
        for name in names
        if name.startswith("regbook.")
        if ORDER.index(part_of(name)) > ORDER.index(part_of(module))
    ]
    assert not backwards


@pytest.mark.parametrize("library", ["matplotlib", "ipywidgets"])
def test_models_never_draw(library):
    models = [names for module, names in MODULES.items() if module.startswith("models.")]
    assert models
    assert not [name for names in models for name in names if name.startswith(library)]


def private_names_from_elsewhere(tree):
    """A module may use its own private names, and a class those that it inherits."""
    nodes = list(ast.walk(tree))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name)}
    own |= {a.attr for a in attributes if ast.unparse(a.value) in ("self", "super()")}
    used = {a.attr for a in attributes} | {n.name for n in nodes if isinstance(n, ast.alias)}
    return {name for name in used - own if name.startswith("_") and not name.endswith("__")}


def test_no_module_reads_anothers_private_names():
    of_libraries = {"_replace", "_results"}
    found = {
        (path.name, name)
        for path in PACKAGE.rglob("*.py")
        for name in private_names_from_elsewhere(ast.parse(path.read_text(encoding="utf-8")))
    }
    assert {(file, name) for file, name in found if name not in of_libraries} == set()
