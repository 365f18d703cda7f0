"""Imports go one way."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "regbook"

# Each part may import those before it, and none after.
ORDER = [
    "helpers",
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
    "commands",
    "cli",
    "__main__",
]


def part_of(module):
    names = module.removeprefix("regbook.").split(".")
    part = ".".join(names[:2]) if names[0] == "models" else names[0]
    is_helper = part not in ORDER and (PACKAGE / f"{part}.py").exists()
    return "helpers" if is_helper else part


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
