import asyncio
import gc
import inspect
import io
import weakref
from functools import cache

import numpy as np
import pandas as pd
import pytest
from ipywidgets import Widget
from matplotlib import pyplot
from nbclient import NotebookClient
from nbformat import v4
from PIL import Image

import regbook as rb
from regbook.explore.engine.canvas import panels
from regbook.explore.engine.controls import choice, logarithmic, real, stepped, whole
from regbook.explore.engine.explorer import Explorer
from regbook.explore.engine.readout import as_html


def reciprocal():
    figure, ax = panels()
    (line,) = ax.plot([0, 1], [0, 1], animated=True)

    def update(n):
        line.set_ydata([0, 1 / n])
        return {"<b>": 1 / n}

    return Explorer(figure, update, n=whole("n", 0, 5, 1))


@pytest.mark.parametrize("size", [(720, 360), (1853, 771), (983, 540)])
def test_a_move_shows_what_a_full_redraw_would_at_any_size(size):
    explorer = reciprocal()
    explorer.resize(*size)
    explorer.controls["n"].value = 4
    assert explorer.values == {"n": 4, "<b>": 0.25}
    figure, redrawn = explorer._canvas.figure, io.BytesIO()
    figure.savefig(redrawn, format="png", dpi=figure.dpi)
    pictures = [Image.open(file).convert("RGB") for file in (redrawn, io.BytesIO(explorer.png))]
    assert np.array_equal(*pictures)
    assert pictures[1].size == size


def test_lettering_grows_with_the_picture_and_an_absurd_size_is_refused():
    explorer = reciprocal()
    label = explorer._canvas.figure.axes[0].get_xticklabels()[1]
    before = label.get_window_extent().height
    explorer.resize(2000, 2 * round(explorer._canvas.figure.bbox.height))
    assert label.get_window_extent().height == pytest.approx(2 * before, rel=0.1)
    with pytest.raises(ValueError, match="width must be"):
        explorer.resize(10**5, 720)


def test_a_legend_outside_the_axes_stays_outside_at_a_new_size():
    explorer = rb.explore.bivariate_normal()
    explorer.resize(983, 600)
    figure = explorer._canvas.figure
    assert not figure.legends[0].get_window_extent().overlaps(figure.axes[0].bbox)


def test_every_part_of_the_readout_stays_text_and_a_long_one_is_cut():
    table = pd.DataFrame("<i>", ["<i>"], ["<i>"])
    values = {"<i>": "<i>", "<i>a": table, "<i>b": pd.Series(1.5, ["<i>"] * 50)}
    html = as_html(values, note="<i>")
    assert "<i>" not in html
    assert html.count("1.5<") == 12 and "…" in html


def test_an_error_shows_in_the_explorer_which_keeps_working():
    explorer = reciprocal()
    readout = explorer.widget.children[-1]
    explorer.controls["n"].value = 0
    assert "division by zero" in readout.value
    explorer.controls["n"].value = 2
    assert "0.5" in readout.value
    assert "&lt;b&gt;" in readout.value
    with pytest.raises(ZeroDivisionError):
        explorer.set(n=0)


@pytest.mark.parametrize("settings", [{"n": 6}, {"n": 1.5}, {"m": 1}])
def test_set_refuses_what_the_slider_cannot_reach(settings):
    with pytest.raises(ValueError, match="must be"):
        reciprocal().set(**settings)


@pytest.mark.parametrize(
    "make",
    [
        lambda start: real("x", 1, 2, start),
        lambda start: logarithmic("x", 1, 2, start),
        lambda start: stepped("x", [1, 2], start),
        lambda start: choice("x", [1, 2], start),
    ],
)
def test_a_start_outside_the_range_is_refused_not_clamped(make):
    assert make(2).value == 2
    with pytest.raises(ValueError, match="x must be"):
        make(3)


def test_the_output_carries_the_widget_and_a_still_picture():
    bundle, _ = reciprocal()._repr_mimebundle_()
    assert bundle["image/png"].startswith(b"\x89PNG")
    assert bundle["text/plain"] == "n = 1;  <b> = 1"
    assert "application/vnd.jupyter.widget-view+json" in bundle


@pytest.mark.parametrize(("ending", "mark"), [("png", b"PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
def test_a_state_can_be_saved(ending, mark, tmp_path):
    explorer = reciprocal()
    before = explorer.png
    explorer.save(tmp_path / f"slide.{ending}")
    assert mark in (tmp_path / f"slide.{ending}").read_bytes()[:300]
    explorer.set(n=1)
    assert explorer.png == before


def open_widgets():
    gc.collect()
    return sum(issubclass(type(o), Widget) and o.comm is not None for o in gc.get_objects())


def test_a_forgotten_explorer_frees_its_figure_and_widgets():
    widgets_before = open_widgets()
    explorer = rb.explore.bivariate_normal()
    assert open_widgets() > widgets_before
    figure = weakref.ref(explorer._canvas.figure)
    del explorer
    gc.collect()
    gc.collect()
    assert figure() is None
    assert open_widgets() == widgets_before


TINY = """
from regbook.explore.engine.controls import whole
from regbook.explore.engine.explorer import Explorer
def tiny():
    return Explorer(mf.Figure((1, 1)), lambda n: {}, n=whole("n", 0, 5, 1))
"""


def test_running_a_cell_100_times_leaks_no_figures():
    start = "import gc, regbook as rb, matplotlib.figure as mf; from ipywidgets import Widget\n"
    start += inspect.getsource(open_widgets)
    count = "gc.collect(); sum(type(o) is mf.Figure for o in gc.get_objects()), open_widgets()"
    again = ["tiny()"]
    cells = [start, TINY, *again, count, *again * 100, count]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(source) for source in cells])
    NotebookClient(notebook, timeout=120, store_widget_state=False).execute()
    first, last = (notebook.cells[n].outputs[0].data["text/plain"] for n in (3, -1))
    assert first.startswith("(1, ")
    assert last == first


def test_only_a_photograph_is_marked_to_keep_its_colours_in_the_dark():
    photograph = rb.explore.nmf(np.arange(36).reshape(6, 6), ranks=[1, 2])
    marks = [tuple(explorer._image._dom_classes) for explorer in (photograph, reciprocal())]
    assert marks == [("regbook-photograph",), ()]


def test_an_update_may_clear_the_axes_and_draw_again():
    figure, ax = pyplot.subplots()

    def update(n):
        ax.clear()
        ax.plot(np.arange(5) ** n)

    explorer = rb.explore.Explorer(figure, update, n=whole("n", 1, 3, 1))
    first = explorer.png
    explorer.set(n=3)
    assert explorer.png != first and not pyplot.fignum_exists(figure.number)
    explorer.set(n=1)
    assert explorer.png == first


def test_a_wrong_control_or_result_is_explained():
    with pytest.raises(TypeError, match="n must be a control"):
        Explorer(panels()[0], lambda n: {}, n=(1, 5))
    with pytest.raises(TypeError, match="numbers by name"):
        Explorer(panels()[0], lambda n: n, n=whole("n", 1, 3, 1))


def test_other_positions_are_worked_out_after_the_first_picture_not_before():
    figure, _ = rb.explore.panels()
    worked = []

    @cache
    def work(k):
        worked.append(k)
        return {"inverse": 1 / k}

    async def show():
        explorer = rb.explore.Explorer(figure, lambda k: work(k), k=rb.explore.whole("k", 0, 3, 2))
        explorer.prepare_ahead(work, [(0,), (1,), (2,), (3,)])._repr_mimebundle_()
        assert worked == [2]
        while explorer._waiting:
            await asyncio.sleep(0.01)

    asyncio.run(asyncio.wait_for(show(), 60))
    assert worked == [2, 0, 1, 3]


@pytest.mark.parametrize("part", ["png", "widget"])
def test_an_explorer_closed_before_it_was_drawn_says_so(part):
    explorer = rb.explore.knn("mpg ~ wt", rb.load("mtcars"))
    explorer.close()
    with pytest.raises(RuntimeError, match="Make a new one"):
        getattr(explorer, part)
