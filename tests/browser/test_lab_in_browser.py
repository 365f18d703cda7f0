"""JupyterLab, as `regbook lab` opens it."""

import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def page(serve, visit, write_notebook, tmp_path_factory):
    folder = tmp_path_factory.mktemp("my notés")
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
