import runpy
import sys
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import nbformat
import numpy as np
from PIL import Image

from regbook.book.key import CHAPTERS
from regbook.book.running import execute, outputs_of, read_cleared

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
WIDGET = """import ipywidgets, PIL.Image
still = {"image/png": PIL.Image.new("RGB", (2, 2))._repr_png_()}
view = {"model_id": ipywidgets.IntSlider().model_id, "version_major": 2, "version_minor": 0}
live = {"text/plain": "IntSlider()", "application/vnd.jupyter.widget-view+json": view}
display(live | still, raw=True)"""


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


def test_the_glossary_and_each_chapters_terms_are_up_to_date_and_define_a_term_once():
    script = runpy.run_path(SCRIPTS / "write_glossary.py")
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"]()
    for chapter in CHAPTERS:
        cells = nbformat.read(script["path_of"](chapter), 4).cells
        assert script["cell_of_terms"](cells).source == script["list_of_terms"](chapter)
    names = [term.name.casefold() for c in CHAPTERS for term in script["entries"](c, "term")]
    assert len(set(names)) == len(names)


def test_a_stored_picture_looks_like_a_fresh_one(write_notebook, monkeypatch):
    drawing = """import matplotlib.pyplot as plt, numpy as np, regbook as rb
rb.plot.use_style()
rb.plot.class_regions(rb.knn("Species ~ Sepal.Length + Sepal.Width", rb.load("iris")))
plt.show()
plt.imshow(np.add.outer(np.arange(99), np.arange(99)), cmap="coolwarm")
plt.show()"""
    path = write_notebook("a.ipynb", drawing)
    execute([fresh := read_cleared(path)])
    assert store(monkeypatch, path) == 0

    def pictures(notebook):
        files = (BytesIO(b64decode(output.data["image/png"])) for output in outputs_of(notebook))
        return [np.asarray(Image.open(file).convert("RGB"), int) for file in files]

    pairs = list(zip(pictures(fresh.notebook), pictures(nbformat.read(path, 4)), strict=True))
    assert len(pairs) == 2 and all(abs(new - stored).max() <= 10 for new, stored in pairs)
