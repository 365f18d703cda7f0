"""The blank project, filled in as a student would, and the reports that the projects make."""

import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from jupyter_client.manager import start_new_kernel

from regbook.book.running import code_cells
from regbook.paths import NOTEBOOKS

BLANK = NOTEBOOKS / "13-your-own-project.ipynb"
STAND_INS = [
    'rb.load("mtcars")',
    '"mpg"',
    '["wt", "hp", "am"]',
    "rb.lm",
    '"mpg ~ wt + hp + factor(am)"',
    '"wt"\n',
    '{"wt": [2.5, 3.5], "hp": 120, "am": 0}',
    '"mpg ~ wt + factor(am)"',
]


def is_left_out(cell):
    return bool({"prompt", "remove-cell"} & set(cell.metadata.get("tags", [])))


@pytest.fixture
def fill_in(monkeypatch):
    """Run the blank project's code with a student's choices, and return its variables."""
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))

    def run(data, response, predictors, method, left, right, cases):
        formula, focus = repr(f"{left} ~ {right}"), f"{predictors[0]!r}\n"
        chosen = [data, repr(response), repr(predictors), method, formula, focus, repr(cases)]
        cells = code_cells(nbformat.read(BLANK, as_version=4))
        code = "\n".join(cell.source for cell in cells if not is_left_out(cell))
        for old, new in zip(STAND_INS, [*chosen, formula], strict=True):
            assert old in code
            code = code.replace(old, new, 1)
        names = {"display": repr}
        options = "display.float_format", None, "display.max_rows", 60
        with plt.rc_context(), pd.option_context(*options):
            exec(code, names)
        return names

    return run


def test_a_logged_response_of_15_rows_with_a_level_of_one(fill_in):
    data = 'rb.load("mtcars").head(15).assign(engine=["rotary"] + ["4", "6"] * 7)'
    cases = {"disp": [200, 201], "engine": "4"}
    names = fill_in(
        data, "mpg", ["disp", "engine"], "rb.lm", "log(mpg)", "disp + factor(engine)", cases
    )
    low, high = names["predicted"].estimate
    assert 15 < low < 25
    assert names["effects"](names["fit"]).estimate["disp"] == pytest.approx(100 * (high / low - 1))


@pytest.mark.parametrize(
    ("response", "method", "counts"),
    [("treat", "rb.glm", [429, 185]), ("race", "rb.multinomial", [243, 72, 299])],
)
def test_a_response_of_classes(fill_in, response, method, counts):
    cases = {"age": [20, 30], "married": 0}
    data, left = 'rb.load("lalonde")', f"factor({response})"
    names = fill_in(data, response, ["age", "married"], method, left, "age + married", cases)
    confusion = names["confusion"]
    assert confusion.sum(axis=1).tolist() == counts
    accuracy = names["contest"].table.accuracy["the model"]
    assert confusion.to_numpy().trace() / sum(counts) == pytest.approx(accuracy)


def test_the_blank_report_has_only_headings_for_prose():
    cells = nbformat.read(BLANK, as_version=4).cells
    for cell in (cell for cell in cells if not is_left_out(cell)):
        if cell.cell_type == "markdown":
            assert not cell.source or (cell.source.startswith("#") and "\n" not in cell.source)
        else:
            assert "# " not in cell.source


def test_the_last_cell_makes_the_report_even_if_it_was_saved_unrun(tmp_path):
    notebook = nbformat.read(BLANK, as_version=4)
    for cell in code_cells(notebook):
        cell.outputs, cell.execution_count = [], None
    nbformat.write(notebook, tmp_path / BLANK.name)
    manager, client = start_new_kernel(cwd=str(tmp_path))
    try:
        client.execute_interactive(code_cells(notebook)[-1].source, allow_stdin=True, timeout=300)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    text = BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser").main.get_text()
    assert "Fitted to 32 of the 32 rows" in text and "Run All" not in text
