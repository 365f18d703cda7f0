"""The form of the committed notebooks. nbval runs them."""

import ast
import re
import socket
from urllib.parse import unquote, urlsplit

import nbformat
import pytest

from regbook.book.key import CHAPTERS, notebook_of, results_of
from regbook.book.running import code_cells, execute, outputs_of, read_cleared
from regbook.book.stored_checks import judge
from regbook.datastore.catalogue import catalogue
from regbook.datastore.search import search
from regbook.paths import NOTEBOOKS

PATHS = sorted(p for p in NOTEBOOKS.rglob("*.ipynb") if ".ipynb_checkpoints" not in p.parts)
every_notebook = pytest.mark.parametrize(
    "path", PATHS, ids=lambda path: path.relative_to(NOTEBOOKS).as_posix()
)


def read(path):
    return nbformat.read(path, as_version=4)


def prose(path):
    """Return the Markdown, less its code and mathematics."""
    text = "\n\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")
    return re.sub(r"(?s)```.*?```|\$\$.*?\$\$", "", text)


def anchors(path):
    """Return JupyterLab's anchors: each heading, with hyphens for spaces."""
    headings = re.findall(r"(?m)^#+ +(.*?) *$", prose(path))
    return {re.sub(r"[`*]", "", heading).replace(" ", "-") for heading in headings}


@every_notebook
def test_it_was_run_from_top_to_bottom(path):
    counts = [cell.execution_count for cell in code_cells(read(path))]
    left_to_the_reader = path.parent.name == "exercises" and not any(counts)
    assert left_to_the_reader or counts == list(range(1, len(counts) + 1))


@every_notebook
def test_it_is_valid_small_and_free_of_widget_state(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert path.stat().st_size < 4_000_000
    assert notebook.metadata.kernelspec.name == "python3"
    assert "application/vnd.jupyter.widget" not in path.read_text(encoding="utf-8")


@every_notebook
def test_it_stores_no_error_warning_or_cross(path):
    notebook = read(path)
    outputs = list(outputs_of(notebook))
    assert [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"] == []
    assert judge(notebook).failed == {}


@pytest.mark.parametrize("chapter", [c for c in CHAPTERS if notebook_of(c, NOTEBOOKS)])
def test_a_chapter_stores_a_passing_check_for_each_result(chapter):
    passed = judge(read(notebook_of(chapter, NOTEBOOKS))).passed
    assert [id for id in results_of(chapter) if id not in passed] == []


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.name)
def test_a_chapter_opens_with_how_to_run_it_and_all_that_it_downloads(path):
    notebook = read(path)
    assert any(re.search(r"Run\s+All", cell.source) for cell in notebook.cells[:4])
    code = "\n".join(cell.source for cell in code_cells(notebook))
    opening = code.partition("rb.load(")[0].partition("rb.require(")[2].partition(")")[0]
    loaded = re.findall(r'rb\.load\("(\w+)"\)', code)
    downloaded = {name for name in loaded if not catalogue()[name].shipped}
    assert set(re.findall(r'"(\w+)"', opening)) == downloaded


@pytest.mark.parametrize("chapter", ["ch03", "ch07"])
def test_a_chapter_runs_to_its_end_without_movielens(chapter, tmp_path, monkeypatch):
    run = read_cleared(notebook_of(chapter, NOTEBOOKS))
    for name in ("baseball", "census"):
        found = search(catalogue()[name])
        (tmp_path / found.file).write_bytes(found.content)
    monkeypatch.setenv("REGBOOK_DATA", str(tmp_path))
    monkeypatch.setenv("REGBOOK_CACHE", str(tmp_path / "cache"))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        execute([run])
    assert run.failure is None
    assert any(o.get("text", "").startswith("Skipped") for o in outputs_of(run.notebook))
    verdict = judge(run.notebook)
    assert verdict.passed and not verdict.failed


@every_notebook
def test_its_relative_links_resolve(path):
    text = re.sub(r"`[^`\n]*`|\$[^$\n]*\$", "", prose(path))
    for link in map(urlsplit, re.findall(r"\]\(((?:[^()\s]|\([^()\s]*\))+)\)", text)):
        if link.scheme:
            continue
        target = (path.parent / unquote(link.path)).resolve() if link.path else path
        assert target.exists(), link.geturl()
        assert target.is_relative_to(NOTEBOOKS), f"regbook lab does not copy {link.path}"
        assert not link.fragment or unquote(link.fragment) in anchors(target), link.geturl()


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_each_picture_has_its_own_alt_text_and_each_glm_names_its_family(path):
    cells = code_cells(read(path))
    drawn = [c for c in cells if any("image/png" in o.get("data", {}) for o in c.outputs)]
    assert len({cell.metadata["alt"] for cell in drawn}) == len(drawn)
    code = "\n".join(cell.source for cell in cells).replace("%%needs", "#").replace("%run", "... #")
    for call in ast.walk(ast.parse(code)):
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "rb.glm":
            assert "family" in [keyword.arg for keyword in call.keywords], ast.unparse(call)
