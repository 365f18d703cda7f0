"""The web edition in Chromium. `visit` blocks any request to another host, and then fails."""

import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from bs4 import BeautifulSoup, SoupStrainer
from playwright.sync_api import expect

from regbook.paths import NOTEBOOKS

CHAPTER = "notebooks/08-shrinkage.html"
TYPESET = "MathJax.startup.promise.then(() => {})"


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("web édition")
    subprocess.run([sys.executable, "-m", "regbook", "site", folder, "--solutions"], check=True)
    return folder


@pytest.fixture(scope="module")
def served(site):
    """Serve the folder above the site, so that the site is not at the server's root."""
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


@pytest.fixture(params=["server", "folder"])
def address(request, site, served):
    return served if request.param == "server" else site.as_uri()


def test_a_chapter_shows_mathematics_checks_and_explorers(visit, address):
    with visit(f"{address}/index.html") as page:
        page.locator(".sidebar-tree").get_by_role("link", name="Shrinkage").first.click()
        expect(page.locator("div.math mjx-container svg").first).to_be_visible()
        expect(page.get_by_text("Agrees with the book.").first).to_be_visible()
        assert page.locator(".regbook-player svg").count() == 0  # None has come into view.
        page.locator(".regbook-player").first.scroll_into_view_if_needed()
        expect(page.get_by_role("slider").first).to_be_visible()


def test_the_front_page_opens_on_a_slider(visit, served):
    with visit(f"{served}/index.html", width=1280, height=800) as page:
        expect(page.get_by_role("slider")).to_be_in_viewport()
        expect(page.get_by_role("link", name="Start reading")).to_be_in_viewport()
        page.set_viewport_size({"width": 390, "height": 800})
        expect(page.locator(".pane:visible")).to_have_count(2)


MOVES = """async (root) => {
    const player = await regbook.start(root);
    return player.controls.every((control) => {
        const seen = [0, control.written.length - 1].map((place) => {
            control.input.value = place;
            control.input.dispatchEvent(new Event("input"));
            return player.stage.innerHTML + player.numbers.innerHTML;
        });
        control.set(control.start);
        // A menu may make no difference at the start, as for a step that needs no halving.
        return (control.menu || seen[0] != seen[1]) && !seen.join().includes("cannot be drawn");
    });
}"""


def test_every_explorer_is_small_and_moves_on_a_phone(visit, site, served):
    assert max(path.stat().st_size for path in site.glob("_static/explorer-*.js")) < 400_000
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        with visit(f"{served}/notebooks/{path.stem}.html", width=390, height=800) as page:
            players = page.locator(".regbook-player").all()
            assert len(players) == path.read_text(encoding="utf-8").count("### Explore:"), path
            assert [player.evaluate(MOVES) for player in players] == [True] * len(players), path
            assert page.evaluate("document.documentElement.scrollWidth") == 390, path
            assert (
                "Run All" not in page.inner_text("article") and not page.locator(".still").count()
            )


@pytest.mark.parametrize(
    ("query", "page_name", "words"),
    [
        ("6.6.2", "06-model-fit", "6.6"),
        ("Figure 6.7", "06-model-fit", "Figure 6.7"),
        ("exercise 4.1", "exercises/04", "Exercise 4.1"),
        ("5.8.3:realistic-accuracy", "differences", "5.8.3:realistic"),
        ("chapter 8", "08-shrinkage", "Shrinkage"),
    ],
)
def test_a_number_of_the_book_leads_straight_to_its_place(visit, address, query, page_name, words):
    with visit(f"{address}/index.html") as page:
        page.get_by_placeholder("Search").fill(query)
        page.keyboard.press("Enter")
        page.wait_for_url(f"**/{page_name}*#*")
        expect(
            page.locator(":target, :target + p").filter(has_text=words).first
        ).to_be_in_viewport()


def test_a_figure_enlarges_on_a_tap(visit, served):
    with visit(f"{served}/{CHAPTER}", width=390, height=800, has_touch=True) as page:
        page.locator("figure img").first.tap()
        assert page.locator("dialog img").bounding_box()["width"] > 700
        page.locator("dialog").tap()
        expect(page.locator("dialog")).to_have_count(0)


def test_a_search_leads_to_the_chapter(visit, address):
    with visit(f"{address}/index.html") as page:
        page.get_by_placeholder("Search").fill("Stein")
        page.keyboard.press("Enter")
        page.locator(f"ul.search a[href^='{CHAPTER}']").first.click()
        expect(page.locator("h1")).to_contain_text("Shrinkage Estimators")


def test_the_page_follows_the_readers_theme(visit, served):
    with visit(f"{served}/index.html", color_scheme="light") as page:
        expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
        page.emulate_media(color_scheme="dark")
        expect(page.locator("body")).not_to_have_css("background-color", "rgb(255, 255, 255)")


@pytest.mark.parametrize("name", ["docs/r-to-python.html", "notebooks/03-assumptions.html"])
def test_wide_tables_code_and_pictures_fit_a_phone(visit, served, name):
    with visit(f"{served}/{name}", width=390, height=800) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_every_formula_of_the_site_is_understood(visit, site, served):
    only_formulas = SoupStrainer(class_="math notranslate nohighlight")
    formulas = {
        str(formula)
        for path in site.rglob("*.html")
        for formula in BeautifulSoup(path.read_bytes(), "html.parser", parse_only=only_formulas)
    }
    typeset_anew = """(html) => {
        document.querySelector("article").innerHTML = html;
        return MathJax.typesetPromise().then(() => {});
    }"""
    with visit(f"{served}/notebooks/appendix-a-matrix-algebra.html") as page:
        page.evaluate(TYPESET)
        page.evaluate(typeset_anew, " ".join([*formulas, r'<p class="math">\(\unknown\)</p>']))
        assert page.locator("article mjx-container").count() == len(formulas) + 1 > 100
        errors = page.locator("mjx-assistive-mml :is(merror, [mathcolor=red])")
        assert errors.all_text_contents() == [r"\unknown"]
