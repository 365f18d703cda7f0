"""The web edition in Chromium. `visit` blocks any request to another host, and then fails."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from bs4 import BeautifulSoup, SoupStrainer
from playwright.sync_api import expect

from regbook.commands.site import build_site

CHAPTER = "notebooks/08-shrinkage.html"
TYPESET = "new Promise((done) => MathJax.Hub.Register.StartupHook('End', () => done()))"


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    return build_site(tmp_path_factory.mktemp("web édition"), solutions=True).parent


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


def test_a_chapter_shows_mathematics_checks_and_still_pictures(visit, address):
    with visit(f"{address}/index.html") as page:
        page.locator(".sidebar-tree").get_by_role("link", name="Shrinkage").first.click()
        formula = page.locator("div.math .MathJax").first
        expect(formula.locator(".mfrac").first).to_be_visible()
        assert "\\" not in formula.inner_text()
        fonts = "[...document.fonts].filter((f) => f.status == 'loaded').map((f) => f.family)"
        assert "STIXMathJax_Main" in page.evaluate(f"{TYPESET}.then(() => {fonts})")
        expect(page.get_by_text("Agrees with the book.").first).to_be_visible()
        still = page.locator(".still img").first
        expect(still).to_be_visible()
        assert still.evaluate("(image) => image.decode().then(() => image.naturalWidth)") > 400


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
    typeset_anew = """(html) => new Promise((done) => {
        document.querySelector("article").innerHTML = html;
        MathJax.Hub.Queue(["Typeset", MathJax.Hub], () => done());
    })"""
    with visit(f"{served}/notebooks/appendix-a-matrix-algebra.html") as page:
        page.evaluate(TYPESET)
        page.evaluate(typeset_anew, " ".join([*formulas, r'<p class="math">\(\unknown\)</p>']))
        assert page.locator("article .MathJax").count() == len(formulas) + 1 > 100
        errors = page.locator(".noError, .merror, .MathJax [style*='color: red']")
        assert errors.all_inner_texts() == [r"\unknown"]
