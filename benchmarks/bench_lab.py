"""`regbook lab`, up to a moving slider, beside what JupyterLab takes for a slider of its own."""

from pathlib import Path
from tempfile import TemporaryDirectory

from in_lab import chromium, run_all, serving, write_notebook
from playwright.sync_api import sync_playwright

BARE = """
from ipywidgets import interact
shown = interact(lambda k: print("training error", k), k=(1, 100))
"""
MOVED = """async (root) => {
    const text = () => root.textContent.match(/training error ?[\\d.]+/)?.[0];
    const frame = () => new Promise(requestAnimationFrame);
    while (!text() || !root.querySelector(".noUi-handle")) await frame();
    const [before, key] = [text(), new KeyboardEvent("keydown", { key: "ArrowRight" })];
    root.querySelector(".noUi-handle").dispatchEvent(key);
    while (!text() || text() === before) await frame();
    return 1;
}"""


def lab_start():
    """Both answer 1 once a key press has changed the number shown. Yields the pair."""
    with sync_playwright() as driver:
        browser = chromium(driver)

        def until_it_moves(command, selector):
            with TemporaryDirectory() as folder:
                write_notebook(Path(folder, "bare.ipynb"), BARE)
                with serving(Path(folder), command) as address, run_all(browser, address) as page:
                    return [page.locator(selector).first.evaluate(MOVED)]

        bare = ["jupyterlab", "--LabApp.default_url=/lab/tree/bare.ipynb"]
        peers = {"JupyterLab, with a bare slider": lambda: until_it_moves(bare, ".widget-interact")}
        yield lambda: until_it_moves(["regbook", "lab"], ".regbook-explorer"), peers
