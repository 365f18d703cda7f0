import runpy
import sys
from pathlib import Path

import nbformat

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
WIDGET = """import ipywidgets, PIL.Image
still = {"image/png": PIL.Image.new("RGB", (2, 2))._repr_png_()}
display(ipywidgets.IntSlider()._repr_mimebundle_() | still, raw=True)"""


def store(monkeypatch, *paths):
    monkeypatch.setattr(sys, "argv", ["store_outputs.py", *map(str, paths)])
    return runpy.run_path(SCRIPTS / "store_outputs.py")["main"]()


def test_the_page_of_differences_is_up_to_date():
    script = runpy.run_path(SCRIPTS / "write_differences.py")
    stored = script["PAGE"].read_text(encoding="utf-8")
    assert stored == script["page"](), "run python scripts/write_differences.py"


def test_stored_outputs_are_repeatable_and_need_no_kernel(write_notebook, monkeypatch):
    sources = ["import regbook as rb; rb.check('1.6:n', 1015)", WIDGET, "1", "1"]
    first, second = (write_notebook(name, *sources) for name in ("a.ipynb", "b.ipynb"))
    assert store(monkeypatch, first, second) == 0
    assert first.read_bytes() == second.read_bytes()
    notebook = nbformat.read(first, as_version=4)
    (check,), (widget,) = (cell.outputs for cell in notebook.cells[:2])
    assert check.metadata == {"regbook": {"id": "1.6:n", "values": [1015]}}
    assert check.data.keys() == {"text/plain", "text/html"}
    assert widget.data.keys() == {"text/plain", "image/png"}
    assert notebook.metadata.keys() == {"kernelspec", "language_info"}
    assert [cell.execution_count for cell in notebook.cells] == [1, 2, 3, 4]
    assert len({cell.id for cell in notebook.cells}) == 4


def test_faults_are_printed_and_an_error_stores_nothing(write_notebook, monkeypatch, capsys):
    path = write_notebook(
        "a.ipynb",
        "import regbook as rb; rb.check('1.6:n', 7)",
        "import warnings; warnings.warn('careful')",
        "1 / 0",
    )
    before = path.read_bytes()
    assert store(monkeypatch, path) == 1
    printed = capsys.readouterr().out
    for part in ("✗ 1.6:n", "stderr in cell 2", "error in cell 3 (1 / 0)", "ZeroDivisionError"):
        assert part in printed
    assert path.read_bytes() == before
