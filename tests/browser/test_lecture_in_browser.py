"""The lecture view and a saved explorer, as a lecturer meets them."""

import os
import re
import signal
import subprocess
import sys
from io import BytesIO

import numpy as np
import psutil
import pytest
from matplotlib.lines import Line2D
from nbformat import v4, write
from PIL import Image
from playwright.sync_api import expect

import regbook as rb
from regbook.cli import main

QUESTIONS = ["How many neighbours", "What does a penalty do", "How sure must we be"]
DARK = "rgb(18, 18, 18)"


class Played:
    """The recorded explorer that is in view."""

    def __init__(self, page):
        self.page, root = page, page.locator(".regbook-player:visible")
        self.slider, self.setting = (
            root.get_by_role("slider").first,
            root.locator("[type=text]").first,
        )
        self.picture, self.numbers = root.locator(".whole"), root.locator(".regbook-readout")

    def press(self, key):
        """Press a key, and require both the numbers and the picture to change."""
        numbers, pixels = self.numbers.text_content(), self.picture.screenshot()
        self.page.keyboard.press(key)
        expect(self.numbers).not_to_have_text(numbers)
        assert self.picture.screenshot() != pixels


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    path = tmp_path_factory.mktemp("lectern") / "wéek 1.html"
    assert main(["lecture", "start", "--sliders", "--export", str(path)]) == 0
    return path.as_uri()


@pytest.fixture
def page(exported, visit):
    with visit(exported, 1920, 1080) as page:
        yield page


@pytest.fixture
def screens(page):
    """Page through the lecture as a clicker would."""

    def each():
        for question in QUESTIONS:
            expect(page.locator("h1:visible")).to_contain_text(question)
            expect(Played(page).slider).to_be_focused()
            yield Played(page)
            page.keyboard.press("PageDown")

    return each()


def test_arrows_move_each_slider_with_no_click(screens):
    for explorer, setting in zip(screens, ["21", "0.11", "0.51"], strict=True):
        explorer.press("ArrowRight")
        expect(explorer.setting).to_have_value(setting)


def test_shift_takes_ten_steps_and_end_goes_all_the_way(screens):
    explorer = next(screens)
    for key, setting in [("End", "200"), ("Shift+ArrowLeft", "190"), ("Home", "1")]:
        explorer.page.keyboard.press(key)
        expect(explorer.setting).to_have_value(setting)
    expect(explorer.numbers).to_contain_text("training error0leave")


@pytest.mark.parametrize(("typed", "drawn"), [("27", 27), ("27.4", 27), ("-5", 1), ("many", 20)])
def test_a_typed_value_becomes_the_one_that_is_drawn(screens, typed, drawn):
    explorer = next(screens)
    explorer.setting.fill(typed)
    explorer.page.keyboard.press("Enter")
    expect(explorer.setting).to_have_value(str(drawn))
    explorer.press("ArrowRight")
    expect(explorer.setting).to_have_value(str(drawn + 1))


@pytest.mark.parametrize(("width", "height"), [(1024, 768), (1920, 1080)])
def test_a_screen_is_filled_and_nothing_spills_even_with_notes(page, screens, width, height):
    page.set_viewport_size({"width": width, "height": height})
    for explorer in screens:
        assert explorer.picture.bounding_box()["height"] > 0.55 * height
        page.keyboard.press("t")
        assert explorer.picture.bounding_box()["height"] > 0.41 * height
        numbers = explorer.numbers.locator("b:visible").all()
        for part in (explorer.slider, explorer.setting, *numbers, page.locator("aside:visible")):
            expect(part).to_be_in_viewport(ratio=0.99)
        assert numbers[0].bounding_box()["height"] > height / 40
        assert "rb." not in page.inner_text("body")


def test_keys_show_the_task_and_darken_the_page_which_a_reload_keeps(page, screens):
    explorer = next(screens)
    expect(explorer.numbers.locator("details b")).to_be_hidden()
    page.keyboard.press("t")
    expect(page.locator("aside:visible")).to_contain_text("Try this.")
    expect(page.locator("aside:visible mjx-container").first).to_be_visible()
    page.keyboard.press("d")
    next(screens)
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", DARK)
    expect(page.locator("h1:visible")).to_contain_text(QUESTIONS[1])


def test_the_state_on_screen_is_saved(page, screens):
    *_, explorer = screens
    explorer.press("ArrowLeft")
    for kind, mark in [("PNG", b"\x89PNG"), ("SVG", b"threshold = 0.49")]:
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).click()
        assert download.value.suggested_filename == f"threshold_0.49.{kind.lower()}"
        assert mark in download.value.path().read_bytes()
    page.evaluate("() => { window.print = () => (document.title = 'printing'); }")
    page.get_by_role("button", name="PDF").click()
    expect(page).to_have_title("printing")


def test_a_saved_explorer_shows_the_live_one_s_numbers_and_keeps_text_as_text(visit, tmp_path):
    name = "</script><img src=x onerror=alert(1)>"
    cars = rb.load("mtcars").rename(columns={"wt": name})
    live = rb.explore.ridge(f"mpg ~ `{name}` + hp", cars)
    live.save(tmp_path / "k.html")
    with visit((tmp_path / "k.html").as_uri(), 390, 800, has_touch=True) as page:
        explorer = Played(page)
        explorer.setting.fill("1")
        page.keyboard.press("Enter")
        live.set(penalty=1)
        as_text = "(html) => new DOMParser().parseFromString(html, 'text/html').body.textContent"
        expected = page.evaluate(as_text, live.widget.children[-1].value)
        assert explorer.numbers.text_content() == expected and name in expected
        explorer.slider.tap(position={"x": 2, "y": 10})
        expect(explorer.numbers).not_to_have_text(expected)
        assert page.locator("img").count() == 0


def test_every_marker_is_played_as_matplotlib_s_own_svg_draws_it(visit, tmp_path):
    figure, ax = rb.explore.panels()
    for place, marker in enumerate([*Line2D.filled_markers, "+", "x", "|", r"$\beta$"]):
        ax.plot([place, place + 0.5], [0, 1], marker=marker, markersize=16, linestyle="")
    explorer = rb.explore.Explorer(figure, lambda n: {"n": n}, n=rb.explore.whole("n", 0, 1, 0))
    explorer.save(tmp_path / "markers.html")
    with visit((tmp_path / "markers.html").as_uri()) as page:
        picture = Played(page).picture
        expect(picture.locator("path").first).to_be_attached()
        assert picture.locator("use").count() == 0
        played = picture.screenshot()
        page.locator(".regbook-player").evaluate(
            "({ player }) => { player.views[0].back.innerHTML = player.pieces[0]; }"
        )
        assert picture.locator("use").count() > 40
        shots = [Image.open(BytesIO(shot)).convert("L") for shot in (played, picture.screenshot())]
    assert np.abs(np.subtract(*shots, dtype=float)).max() < 64  # Edges are smoothed differently.


OWN = [
    "import pandas as pd, regbook as rb; print('not for the room'); 1 / 0",
    """
figure, ax = rb.explore.panels()
def update(n, sign):
    ax.clear()
    ax.set_title(f"one over {sign}{n}")
    return {"value": float(sign + "1") / n}
n, sign = rb.explore.whole("n", 0, 3, 1), rb.explore.choice("sign", "+-", "+")
rb.explore.Explorer(figure, update, n=n, sign=sign)
""",
    "rb.explore.knn('y ~ x', rb.load('<i>none</i>'))",
    "held = rb.explore.knn('y ~ x', pd.read_csv('marks.csv'))",
    "held",
]


def test_an_instructors_notebook_outlives_its_server(serve, visit, tmp_path):
    (tmp_path / "marks.csv").write_text("x,y\n1,2\n2,3\n3,5\n4,4\n", encoding="utf-8")
    path = tmp_path / "wéek 3.ipynb"
    write(v4.new_notebook(cells=list(map(v4.new_code_cell, OWN))), path)
    before = path.read_bytes()
    with serve("lecture", str(path)) as server, visit(server.address, color_scheme="dark") as page:
        sockets = server.process.net_connections()
        assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}
        assert page.request.get(server.address.partition("?")[0]).status == 403
        assert server.kernels() == []
        server.process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        assert psutil.wait_procs([server.process], timeout=60)[1] == []

        explorer = Played(page)
        expect(page.locator("body")).to_have_css("background-color", DARK)
        expect(explorer.slider).to_be_focused()
        page.keyboard.press("ArrowLeft")
        expect(page.get_by_role("alert")).to_contain_text("division by zero")
        for key in ("End", "ArrowDown", "ArrowRight"):
            page.keyboard.press(key)
        expect(explorer.picture).to_contain_text("one over -3")
        expect(page.get_by_role("combobox")).to_have_css("outline-style", "solid")

        page.keyboard.press("PageDown")
        expect(page.get_by_role("alert")).to_contain_text("<i>none</i>")
        expect(page.get_by_role("alert")).not_to_contain_text("ZeroDivision")
        page.keyboard.press("PageDown")
        expect(explorer.numbers).to_contain_text("best k")
        assert "not for the room" not in page.content()
    assert path.read_bytes() == before
    assert sorted(file.name for file in tmp_path.iterdir()) == ["marks.csv", path.name]


def test_thousands_are_read_a_title_moves_and_a_saved_picture_keeps_the_answer_back(
    visit, tmp_path
):
    code = """
import regbook as rb
figure, ax = rb.explore.panels()
ax.imshow([[1, 2]])
title = ax.set_title("", animated=True)
def update(cost):
    title.set_text(f"Costing {cost:g}")
    return {"best cost": 777}
rb.explore.Explorer(figure, update, cost=rb.explore.real("cost", 0, 42_500, 0, step=500))
"""
    write(v4.new_notebook(cells=[v4.new_code_cell(code)]), tmp_path / "n.ipynb")
    words = ["lecture", tmp_path / "n.ipynb", "--export", tmp_path / "n.html"]
    subprocess.run([sys.executable, "-m", "regbook", *words], check=True)
    with visit((tmp_path / "n.html").as_uri()) as page:
        explorer = Played(page)
        for typed, used in [("3,000", "3000"), ("42500", "42500")]:
            explorer.setting.fill(typed)
            page.keyboard.press("Enter")
            expect(explorer.setting).to_have_value(used)
            expect(explorer.picture.get_by_text(f"Costing {used}")).to_be_in_viewport()
        with page.expect_download() as download:
            page.get_by_role("button", name="SVG").click()
        saved = download.value.path().read_text(encoding="utf-8")
        assert re.findall(r"image/\w+|best cost", saved) == ["image/png"]
