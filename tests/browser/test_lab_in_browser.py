"""JupyterLab, as `regbook lab` opens it."""

import re
import shutil
import socket
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbformat import read, v4, write
from playwright.sync_api import expect

import regbook as rb

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("my notés")


@pytest.fixture(scope="module")
def page(serve, visit, write_notebook, folder):
    write_notebook(folder / "slow.ipynb")
    with serve("lab", str(folder)) as server, visit(server.address, height=3600) as page:
        yield page


def run_all(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    # The run must be over before a slider takes the focus, or JupyterLab may take it back.
    page.evaluate("""async () => {
        const limit = new Promise((_, reject) => setTimeout(reject, 120000, "still running"));
        await Promise.race([jupyterapp.commands.execute("notebook:run-all-cells"), limit]);
        for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    }""")


def test_the_start_page_has_still_pictures_that_come_to_life(page, shown):
    expect(page.locator(".jp-RenderedImage img")).to_have_count(3)
    run_all(page)
    explorers = page.locator(".regbook-explorer")
    expect(explorers).to_have_count(3)
    expect(page.locator(".jp-RenderedImage img")).to_have_count(0)
    for place, (label, setting) in enumerate([("k", "21"), ("λ", "0.112"), ("threshold", "0.51")]):
        explorer = shown(explorers.nth(place))
        expect(explorer.root.locator(".widget-label").first).to_have_text(label)
        explorer.handle.focus()
        explorer.press("ArrowRight")
        expect(explorer.setting).to_have_text(setting)


def test_an_error_shows_and_a_fast_drag_skips_to_its_end(
    page, shown, require_recovery_and_skipping
):
    page.get_by_text("slow.ipynb").dblclick()
    page.wait_for_function("jupyterapp.shell.currentWidget.title.label == 'slow.ipynb'")
    run_all(page)
    explorer = shown(page.locator(".regbook-explorer", has=page.get_by_role("combobox")))
    explorer.handle.focus()
    require_recovery_and_skipping(explorer)


SECOND_DAY = [
    """
import os, time
import regbook as rb
from regbook.common.progress import progress
os.environ.pop("TQDM_DISABLE", None)
for _ in progress(range(15), label="Waiting"):
    time.sleep(0.1)
""",
    "rb.explore.knn('mpg ~ wt', rb.load('mtcars'), k=5)",
]


@pytest.mark.parametrize(
    "stop", ["session.kernel.restart()", "shutdown()", "session.kernel.requestExecute({code})"]
)
def test_run_save_stop_and_reopen(page, folder, shown, until, stop):
    path = folder / f"day {len(stop)}.ipynb"
    write(v4.new_notebook(cells=list(map(v4.new_code_cell, SECOND_DAY)), metadata=KERNEL), path)
    opened(page, path)
    run_all(page)
    notebook = page.locator(".jp-NotebookPanel", has_text="Waiting")
    explorer = shown(notebook.locator(".regbook-explorer"))
    explorer.handle.focus()
    explorer.press("ArrowRight")
    notice = notebook.get_by_text("The kernel has stopped")
    expect(notice).to_be_hidden()
    code = "import os; os._exit(1)"
    page.evaluate(
        f"(code) => void (window.stopping = jupyterapp.shell.currentWidget.sessionContext.{stop})",
        code,
    )
    if "code" in stop:
        page.locator(".jp-Dialog .jp-mod-accept").click()
    if "shutdown" in stop:
        page.wait_for_function("!jupyterapp.shell.currentWidget.sessionContext.session")
        explorer.handle.press("ArrowRight")
    expect(notice).to_be_visible()
    if "restart" in stop:
        page.evaluate("window.stopping")

    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    until(lambda: "image/png" in path.read_text(encoding="utf-8"))
    assert read(path, 4).cells[0].outputs == []
    opened(page, path)
    expect(notebook.locator(".jp-RenderedImage img")).to_be_visible()
    expect(notebook).to_contain_text(re.compile(r"k\s*6\s*training error.*Run All Cells", re.S))
    expect(notebook).not_to_contain_text("Error displaying")


def test_an_export_under_the_default_keeps_tables_headings_and_folds(page, folder):
    table = rb.load("mtcars").head(1)._repr_html_() + "<script>alert(1)</script>"
    outputs = [v4.new_output("display_data", {"text/html": table})]
    prose = v4.new_markdown_cell("## Title\n\n<details><summary>Hint</summary>Think.</details>")
    cells = [prose, v4.new_code_cell("1", outputs=outputs)]
    write(v4.new_notebook(cells=cells, metadata=KERNEL), folder / "e.ipynb")
    opened(page, folder / "e.ipynb")
    page.evaluate("void jupyterapp.commands.execute('notebook:export-to-format', {format: 'html'})")
    with page.context.expect_event("request", lambda r: "/nbconvert/html" in r.url) as asked:
        page.locator(".jp-Dialog", has_text="Sanitize").locator(".jp-mod-accept").click()
    assert "sanitize_html=true" in asked.value.url
    answer = page.request.get(asked.value.url, headers={"Referer": page.url})
    body = BeautifulSoup(answer.text(), "html.parser").body
    assert body.select_one("thead").text.split()[:2] == ["model", "mpg"]
    assert body.select_one("details summary").text == "Hint" and body.h2.text.startswith("Title")
    assert "<" not in body.text and "alert" not in str(body)


def opened(page, path, *code):
    """Write a notebook if there is code for one, and open it alone."""
    if code:
        write(v4.new_notebook(cells=list(map(v4.new_code_cell, code)), metadata=KERNEL), path)
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")
    opening = """async (path) => {
        await jupyterapp.restored;
        const open = (path) => jupyterapp.commands.execute("docmanager:open", { path });
        const earlier = [...jupyterapp.shell.widgets("main")];
        const launcher = await jupyterapp.commands.execute("launcher:create");
        earlier.forEach((tab) => tab.dispose());
        await (await open(path)).revealed;
        launcher.dispose();
    }"""
    page.evaluate(opening, path.name)
    page.wait_for_function(f"jupyterapp.shell.currentWidget?.title.label == '{path.name}'")


def choose_run_all(page):
    """Do as our messages say."""
    page.wait_for_function(
        "jupyterapp.shell.currentWidget.sessionContext.session?.kernel?.status == 'idle'"
    )
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()


SAVE = "jupyterapp.shell.currentWidget.context.save()"
IS_CHANGED = "jupyterapp.shell.currentWidget.context.model.dirty"
PENALTY = [
    "import time, matplotlib.pyplot as plt, regbook as rb\nplt.plot([1, 2]);",
    "plt.imshow([[1, 2]]);",
    """
figure, ax = rb.explore.panels()
def update(penalty):
    time.sleep(0.3)
    return {"used": f"{penalty!r};"}
rb.explore.Explorer(figure, update, penalty=rb.explore.logarithmic("λ", 1, 100_000, 10))
""",
]


@pytest.fixture
def penalty(page, folder, shown, request):
    path = folder / f"{request.node.name[5:25]}.ipynb"
    opened(page, path, *PENALTY)
    run_all(page)
    return path, shown(page.locator(".regbook-explorer"))


def test_the_number_shown_is_the_number_used(penalty):
    _, explorer = penalty
    for typed, used in [("2", 2.0), ("10,000", 10_000.0), ("44700", 44_700.0)]:
        explorer.setting.fill(typed)
        explorer.setting.press("Enter")
        expect(explorer.numbers).to_contain_text(f"used{used};")
        assert float(explorer.setting.text_content()) == used
        assert explorer.setting.evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_a_move_is_a_change_and_a_hasty_save_catches_up(page, penalty, until):
    path, explorer = penalty
    page.evaluate(SAVE)
    assert not page.evaluate(IS_CHANGED)
    explorer.drag_to_the_end(steps=10)
    assert page.evaluate(IS_CHANGED)
    page.evaluate(SAVE)
    until(lambda: "100000.0;" in path.read_text(encoding="utf-8"))


def test_a_reload_keeps_it_live_and_after_a_restart_its_advice_works(page, penalty, until):
    path, explorer = penalty
    page.evaluate(SAVE)
    assert "widget-view" not in path.read_text(encoding="utf-8")
    opened(page, Path(shutil.copy(path, path.with_stem("a copy"))))
    expect(page.get_by_text("A still picture")).to_be_visible()
    page.on("dialog", lambda leaving: leaving.accept())
    opened(page, path)
    page.wait_for_url(f"**/{path.name}")  # After a reload, JupyterLab opens the file named there.
    page.reload()
    page.wait_for_function(f"window.jupyterapp?.shell.currentWidget?.title.label == '{path.name}'")
    explorer.handle.press("End")
    expect(explorer.numbers).to_contain_text("100000.0;")

    page.evaluate(SAVE)
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.session.kernel.restart()")
    opened(page, path)
    expect(page.get_by_text("choose Run ▸ Run All Cells").locator("visible=true")).to_be_visible()
    choose_run_all(page)
    expect(explorer.numbers).to_contain_text("used10.0;")
    expect(page.locator(".jp-InputPrompt:visible", has_text="[3]").last).to_be_visible()
    explorer.handle.press("Home")
    expect(explorer.numbers).to_contain_text("used1.0;")


def test_a_live_explorer_is_accessible_and_figures_follow_the_dark(page, penalty, violations):
    _, explorer = penalty
    expect(page.get_by_role("slider", name="λ")).to_have_attribute("aria-valuetext", "10.0")
    expect(explorer.root.locator("[aria-live=polite]")).to_contain_text("used")
    assert violations(page, ".regbook-explorer") == []
    page.evaluate("document.body.dataset.jpThemeLight = false")
    figure, photograph = page.locator(".jp-RenderedImage img").all()
    expect(figure).to_have_css("filter", re.compile("invert"))
    expect(photograph).to_have_css("filter", "none")
    page.evaluate("document.body.dataset.jpThemeLight = true")


@pytest.mark.parametrize("chapter", ["02-linear-models", "12-big-data"])
def test_with_no_data_run_all_ends_on_its_advice(page, folder, chapter):
    notebook = read(folder / f"{chapter}.ipynb", 4)
    first = next(cell for cell in notebook.cells if "rb.require(" in cell.source)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        offline = dict.fromkeys(["REGBOOK_DATA", "REGBOOK_CACHE"], str(folder / "none"))
        offline |= {"https_proxy": f"http://127.0.0.1:{deaf.getsockname()[1]}", "no_proxy": "x"}
        first.source = f"import os; os.environ.update({offline!r})\n{first.source}"
        write(notebook, path := folder / f"offline {chapter}.ipynb")
        opened(page, path)
        choose_run_all(page)
        advice = page.get_by_text("Could not get these data")
        expect(advice).to_be_in_viewport()
        page.wait_for_timeout(2000)
        expect(advice).to_be_in_viewport()
