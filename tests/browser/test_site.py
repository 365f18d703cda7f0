"""The web edition in Chromium. `visit` blocks any request to another host, and then fails."""

import os
import re
import shlex
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from regbook.common.outputs import MARK
from regbook.paths import NOTEBOOKS

CHAPTER = "notebooks/08-shrinkage.html"
EXPLORER = f'"{MARK}": "explorer"'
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
        expect(page.locator("article mjx-container[display] svg").first).to_be_visible()
        expect(page.get_by_text("Agrees with the book.").first).to_be_attached()
        assert page.locator(".regbook-player svg path").count() == 0  # None has come into view.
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


SMALLEST_LETTERING = """(root) => Math.min(...[...root.querySelectorAll(".picture text")].map(
    (text) => {
        const { a, b } = text.getScreenCTM();
        const parts = text.children.length ? [...text.children] : [text];
        const sizes = parts.map((part) => parseFloat(getComputedStyle(part).fontSize));
        return Math.hypot(a, b) * Math.max(...sizes);
    }
))"""


def test_every_explorer_is_small_legible_and_moves_on_a_phone(visit, site, served):
    assert max(path.stat().st_size for path in site.glob("_files/*/explorer-*.js")) < 400_000
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        with visit(f"{served}/notebooks/{path.stem}.html", width=390, height=800) as page:
            players = page.locator(".regbook-player").all()
            assert len(players) == path.read_text(encoding="utf-8").count(EXPLORER), path
            assert [player.evaluate(MOVES) for player in players] == [True] * len(players), path
            assert all(9 <= p.evaluate(SMALLEST_LETTERING) < 20 for p in players), path
            assert page.evaluate("document.documentElement.scrollWidth") == 390, path
            assert "Run ▸ Run All" not in page.inner_text("article"), path
            assert not page.locator(".still").count(), path


@pytest.mark.parametrize(
    ("query", "page_name", "words"),
    [
        ("6.6.2", "06-model-fit", "6.6"),
        ("Figure 6.7", "06-model-fit", "Figure 6.7"),
        ("exercise 4.1", "exercises/04", "Exercise 4.1"),
        ("5.8.3:realistic-accuracy", "differences", "5.8.3:realistic"),
        ("6.17", "exercises/06", "Exercises"),
        ("chapter 8", "08-shrinkage", "Shrinkage"),
    ],
)
def test_a_number_of_the_book_leads_straight_to_its_place(visit, address, query, page_name, words):
    with visit(f"{address}/index.html") as page:
        page.get_by_placeholder("Search").fill(query)
        page.keyboard.press("Enter")
        page.wait_for_url(f"**/{page_name}*#*")
        expect(
            page.locator(":target, :target + .cell").filter(has_text=words).first
        ).to_be_in_viewport()


def test_a_figure_enlarges_on_a_tap(visit, served):
    with visit(f"{served}/{CHAPTER}", width=390, height=800, has_touch=True) as page:
        page.locator(".output_png img").first.tap()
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
    """Nothing that looks like TeX may be left as text, nor turn red."""
    leftovers = """() => {
        const article = document.querySelector("article");
        const all = (selector) => [...article.querySelectorAll(selector)];
        const errors = all("merror, [mathcolor=red]").map((part) => part.textContent);
        const count = all("mjx-container").length;
        all("mjx-container, pre, code, .output_wrapper").forEach((part) => part.remove());
        const untouched = article.textContent.match(/.*(\\\\[a-z]{2}|\\$\\$).*/g) ?? [];
        return [count, [...errors, ...untouched]];
    }"""
    total = 0
    for path in [
        *site.glob("notebooks/*.html"),
        *site.glob("notebooks/solutions/*"),
        site / "docs/glossary.html",
    ]:
        with visit(f"{served}/{path.relative_to(site).as_posix()}") as page:
            page.evaluate(TYPESET)
            count, wrong = page.evaluate(leftovers)
            assert wrong == [], path
            total += count
    assert total > 2000


@pytest.mark.parametrize(
    ("query", "page_name"),
    [("lasso", "08-shrinkage"), ("logistic regression", "0[14]-"), ("forests", "10-trees")],
)
def test_a_search_for_a_topic_finds_its_section_first(visit, served, query, page_name):
    with visit(f"{served}/search.html?q={query}") as page:
        expect(page.locator("ul.search .context").first).to_be_visible()
        expect(page.locator("article li a").first).to_have_attribute(
            "href", re.compile(f"{page_name}.*#.")
        )
        assert "\\" not in page.inner_text("article")


def test_a_jump_on_a_phone_lands_on_its_section_and_stays_there(visit, served):
    with visit(f"{served}/search.html?q=8.7", width=390, height=844, has_touch=True) as page:
        expect(page.locator(".places a")).to_have_text(
            [re.compile("^8.7"), re.compile("^Exercise")]
        )
        page.locator(".places a").first.tap()
        page.wait_for_url("**/08-shrinkage*#*")
        page.evaluate(TYPESET)
        growth = """async (root) => {
            const before = root.offsetHeight;
            await regbook.start(root);
            return root.offsetHeight - before;
        }"""
        assert {player.evaluate(growth) for player in page.locator(".regbook-player").all()} == {0}
        assert 0 <= page.locator(":target").bounding_box()["y"] < 150
        page.locator(".toc-header-icon").click()
        page.locator(".toc-drawer").get_by_role("link", name="What to take away").click()
        expect(page.locator(".toc-drawer")).not_to_be_in_viewport()
        expect(page.get_by_role("heading", name="What to take away")).to_be_in_viewport()


def test_a_visitor_can_install_the_sites_wheel_and_run_their_download(visit, served, tmp_path):
    with visit(f"{served}/notebooks/00-start-here.html") as page:
        command = shlex.split(page.locator("[data-system=posix]").text_content())
        with page.expect_download() as download:
            page.get_by_role("link", name="Download this notebook").click()
        download.value.save_as(tmp_path / command[-1])
    # The libraries are here already, so only regbook itself is installed, ahead of this copy.
    options = ["--no-deps", "--no-index", "--proxy=", "--target", tmp_path / "installed"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, command[command.index("install") + 1]],
        check=True,
    )
    visitor = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "installed")}}
    where = subprocess.check_output(
        [sys.executable, "-c", "import regbook.paths as p; print(p.DATA)"], **visitor
    )
    assert b"installed" in where
    subprocess.run([sys.executable, "-m", "regbook", "report", command[-1]], check=True, **visitor)


@pytest.mark.parametrize("chapter", [*map(str, range(1, 13)), "a"])
def test_every_slide_of_a_chapter_fits_at_a_size_that_a_room_can_read(
    visit, site, tmp_path, chapter
):
    """The site's build has recorded the chapters. lecture.js says whether its least size fits."""
    path = tmp_path / "lecture.html"
    subprocess.run(
        [sys.executable, "-m", "regbook", "lecture", chapter, "--export", path], check=True
    )
    faults = """async () => {
        const found = [];
        for (const slide of document.querySelectorAll("section.slide")) {
            slide.querySelectorAll(".fragment").forEach((part) => part.classList.add("shown"));
            await Promise.all([...slide.querySelectorAll(".regbook-player")].map(regbook.start));
            dispatchEvent(new Event("resize"));
            const content = slide.querySelector(".content");
            const name = `${location.hash} ${slide.firstChild.textContent}`;
            if (content.dataset.fits !== "true") found.push(name);
            const lettering = (SMALLEST_LETTERING)(slide);
            if (lettering < innerHeight / 55) found.push(`${name}: ${lettering} px`);
            dispatchEvent(new KeyboardEvent("keydown", { key: "PageDown" }));
        }
        return found;
    }""".replace("SMALLEST_LETTERING", SMALLEST_LETTERING)
    with visit(path.as_uri(), 1920, 1080) as page:
        page.evaluate(TYPESET)
        assert page.locator("section.slide").count() >= 25 and page.evaluate(faults) == []
        page.set_viewport_size({"width": 1024, "height": 768})
        page.keyboard.press("Home")
        assert page.evaluate(faults) == []


def test_the_site_meets_wcag_on_a_desk_and_on_a_phone(visit, served, violations):
    names = ["index.html", "search.html?q=lasso", "docs/r-to-python.html", CHAPTER]
    names += ["notebooks/exercises/08-shrinkage.html"]
    for width, scheme in [(1280, "light"), (390, "dark")]:
        for name in names:
            with visit(f"{served}/{name}", width, 800, color_scheme=scheme) as page:
                page.evaluate(TYPESET)
                for player in page.locator(".regbook-player").all():
                    player.evaluate("async (root) => void await regbook.start(root)")
                assert violations(page) == [], (name, width)


def test_an_enlarged_figure_closes_from_the_keyboard(visit, served):
    with visit(f"{served}/{CHAPTER}") as page:
        for key in ("Escape", "Enter"):
            page.locator(".output_png img").first.press("Enter")
            expect(page.locator("dialog img")).to_be_visible()
            page.keyboard.press(key)
            expect(page.locator("dialog")).to_have_count(0)
