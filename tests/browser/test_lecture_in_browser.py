"""The lecture view, as a lecturer meets it."""

import os
import signal
from urllib.parse import urlsplit

import psutil
import pytest
from nbformat import v4
from playwright.sync_api import expect

SHARP = """() => {
    const picture = document.querySelector(".current img");
    if (!picture?.naturalWidth) return false;
    const { width, height } = picture.getBoundingClientRect();
    return Math.hypot(picture.naturalWidth - width, picture.naturalHeight - height) < 1;
}"""
QUESTIONS = ["How many neighbours", "What does a penalty do", "How sure must we be"]


@pytest.fixture(scope="module")
def server(serve):
    with serve("lecture", "start") as server:
        yield server


@pytest.fixture(scope="module")
def start_page(server, visit):
    with visit(server.address, 1920, 1080) as page:
        yield page


@pytest.fixture
def screens(start_page, shown):
    """Page through the lecture as a clicker would, giving each explorer once it is sharp."""

    def each():
        for _ in QUESTIONS:
            start_page.keyboard.press("PageUp")
        for question in QUESTIONS:
            expect(start_page.locator("h1:visible")).to_contain_text(question)
            start_page.wait_for_function(SHARP)
            yield shown(start_page.locator(".regbook-explorer:visible"))
            start_page.keyboard.press("PageDown")

    return each()


def test_arrows_move_each_slider_with_no_click(screens):
    for explorer, setting in zip(screens, ["21", "0.112", "0.51"], strict=True):
        explorer.press("ArrowRight")
        expect(explorer.setting).to_have_text(setting)
        explorer.press("ArrowLeft")


def test_shift_takes_ten_steps_and_end_goes_all_the_way(screens):
    explorer = next(screens)
    for key, setting in [("End", "200"), ("Shift+ArrowLeft", "190"), ("Home", "1")]:
        explorer.page.keyboard.press(key)
        expect(explorer.setting).to_have_text(setting)
    expect(explorer.numbers).to_contain_text("training error0leave")


def test_the_arrows_carry_on_from_a_typed_value(screens):
    explorer = next(screens)
    explorer.setting.click()
    explorer.setting.fill("27")
    explorer.press("Enter")
    expect(explorer.handle).to_be_focused()
    explorer.press("ArrowRight")
    expect(explorer.setting).to_have_text("28")


@pytest.mark.parametrize(("width", "height"), [(1024, 768), (1920, 1080)])
def test_a_screen_is_filled_and_nothing_spills(start_page, screens, width, height):
    start_page.set_viewport_size({"width": width, "height": height})
    for explorer in screens:
        picture = explorer.picture.bounding_box()
        assert picture["width"] > 0.9 * width and picture["height"] > 0.55 * height
        for part in (explorer.handle, explorer.setting, *explorer.numbers.locator("b").all()):
            expect(part).to_be_in_viewport(ratio=1)
        assert explorer.numbers.locator("b").first.bounding_box()["height"] > height / 40
        assert "rb." not in start_page.inner_text("body")


def test_keys_show_the_task_and_darken_the_page(start_page, screens):
    next(screens)
    start_page.keyboard.press("t")
    expect(start_page.locator("aside:visible")).to_contain_text("Try this.")
    expect(start_page.locator("aside:visible mjx-container").first).to_be_visible()
    for paper in ("rgb(18, 18, 18)", "rgb(255, 255, 255)"):
        start_page.keyboard.press("d")
        expect(start_page.locator("body")).to_have_css("background-color", paper)


def test_the_state_on_screen_is_saved(start_page, screens):
    *_, explorer = screens
    explorer.press("ArrowLeft")
    for kind, mark in [("PNG", b"\x89PNG"), ("PDF", b"%PDF"), *[("SVG", b"threshold = 0.49")] * 2]:
        with start_page.expect_download() as download:
            start_page.get_by_role("button", name=kind).click()
        assert download.value.suggested_filename == f"threshold_0.49.{kind.lower()}"
        assert mark in download.value.path().read_bytes()
    explorer.press("ArrowRight")


def test_it_is_on_loopback_behind_a_token(server, visit):
    processes = [server.process, *server.process.children(recursive=True)]
    sockets = [one for process in processes for one in process.net_connections()]
    assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}
    with visit(server.address.partition("?")[0]) as page:
        assert urlsplit(page.url).path == "/login"


def test_an_instructors_notebook(
    serve, visit, shown, until, write_notebook, require_recovery_and_skipping, tmp_path
):
    (tmp_path / "marks.csv").write_text("x,y\n1,2\n2,3\n3,5\n4,4\n", encoding="utf-8")
    path = write_notebook(
        tmp_path / "wéek 3.ipynb",
        v4.new_code_cell("import pandas as pd, regbook as rb; print('not for the room')"),
        v4.new_code_cell("rb.explore.knn('y ~ x', rb.load('<i>none</i>'))"),
        v4.new_code_cell("rb.explore.knn('y ~ x', pd.read_csv('marks.csv'))"),
    )
    before = path.read_bytes()
    with serve("lecture", str(path)) as server, visit(server.address, color_scheme="dark") as page:
        page.wait_for_function(SHARP)
        expect(page.locator("body")).to_have_css("background-color", "rgb(18, 18, 18)")
        explorer = shown(page.locator(".regbook-explorer:visible"))
        require_recovery_and_skipping(explorer)
        page.keyboard.press("ArrowDown")
        page.keyboard.press("ArrowRight")
        expect(explorer.numbers).to_contain_text("-200.")

        page.keyboard.press("PageDown")
        expect(page.get_by_role("alert")).to_contain_text("<i>none</i>")
        page.keyboard.press("PageDown")
        assert "not for the room" not in page.content()

        (first_kernel,) = server.kernels()
        page.reload()
        expect(explorer.numbers).to_contain_text("best k")
        until(lambda: not first_kernel.is_running())
        (kernel,) = server.kernels()
        server.process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        assert psutil.wait_procs([server.process, kernel], timeout=60)[1] == []
    assert path.read_bytes() == before
    assert sorted(file.name for file in tmp_path.iterdir()) == ["marks.csv", path.name]
